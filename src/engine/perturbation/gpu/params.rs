//! What the shader is told of a lattice.

use super::super::{ENTRY_ROUNDS, EXIT_ROUNDS, ScaledLattice, attracting_cycle};
use super::arithmetic::Arithmetic;
use super::julia::JuliaParams;
use crate::engine::gpu_runner::{KernelCost, TileInput};
use crate::engine::rough_exp::RoughExp;
use crate::gpu::{Layout, shader_struct};
use crate::numeric::Complex;
use crate::orbit::{
    FEW_ROWS, Jump, JumpRow, JumpRules, LEAF_STEPS, LevelRules, MAX_JUMPS, MAX_LEVELS, ORDERS,
    Orbit, ROWS, Row, Terms, Tower, TowerRules,
};
use crate::view::Points;
use bytemuck::Zeroable;
use std::f64::consts::{LN_2, TAU};

/// The flag of the kernel for levels with more than a few rows. It needs many more registers, and
/// so slows every other move.
pub const MANY_TERMS: &str = "MANY_TERMS";
/// Points wait up to so many moves for a search or a short jump. For a long jump they wait one move
/// for every so many of its terms, which is about as long as it takes.
const WAITING_MOVES: usize = 4;
const JUMP_TERMS_IN_MOVE: usize = 16;
/// The shader reads a level's rows in fours after the first, so one more follows them.
const LEVEL_ROWS: usize = ROWS + 1;
/// A move may search the whole height of the BLA tree and walk through a leaf, while its neighbours
/// change level.
const LOOP_TURNS_PER_MOVE: usize = 280;
/// The runs in one move of the tower, where its steps cost little beside the rest of the move.
pub const CHEAP_RUNS: usize = 4;
/// A smooth view's points are done within so many moves, and a dense one's are far apart by then.
const MOVES_IN_FIRST_PASS: u32 = 16;

shader_struct! {
    /// Twin: `shaders/perturbation/kernel.wesl`.
    pub struct Params {
        origin: Complex,
        across: Complex,
        up: Complex,
        julia: JuliaParams,
        jumps: [JumpParams; MAX_JUMPS],
        constants: Constants,
        pixel: RoughExp,
        limit: u64,
        exponent: i32,
        density: f32,
        margin: f32,
        budget_used: f32,
        ending: u32,
        level_count: u32,
        jump_count: u32,
        tail: u32,
        starts_inside: u32,
        has_inside: u32,
        min_growth: f32,
        tower_moves: u32,
        jump_moves: u32,
        search_moves: u32,
    }

    /// Twin: `shaders/perturbation/tower.wesl`.
    struct Level {
        factor: Complex,
        scale: Complex,
        inverse_scale: Complex,
        inward: RoughExp,
        outward: RoughExp,
        rest: Series,
        whole_rest: Series,
        period: u64,
        factor_exponent: i32,
        scale_exponent: i32,
        centre_orders: u32,
        resolves: u32,
        reach: f32,
        exact_reach: f32,
        log2_radius: f32,
        log2_min_z: f32,
        radius: f32,
        inner_radius: f32,
        min_growth: f32,
        rough_growth: f32,
        inside_margin: f32,
        log2_pixel: f32,
        min_attraction: f32,
        padding: [u32; 3],
    }

    /// Twin: `shaders/perturbation/series.wesl`.
    struct Series {
        first: u32,
        rows: u32,
        precise_rows: u32,
        orders: u32,
    }

    /// Twin: `shaders/perturbation/functions.wesl`.
    struct Constants {
        ln_2: Complex,
        turn: Complex,
        inverse_turn: Complex,
        inverse_factorial: Complex,
    }

    /// Twin: `shaders/perturbation/jump.wesl`.
    struct JumpParams {
        gap: Complex,
        inverse_unit: Complex,
        middle: Complex,
        guess: Complex,
        size: Complex,
        inverse_size: Complex,
        edge: Complex,
        inverse_edge: Complex,
        inverse_petals: Complex,
        iterations: Complex,
        time: Series,
        outward: Series,
        first: u32,
        level: u32,
        petals: u32,
        orders: u32,
        widest: f32,
        narrowest: f32,
        min_growth: f32,
        entry_precision: f32,
        lead: f32,
        entry_radius: f32,
        padding: [u32; 2],
    }
}

/// The rows that the shader finds after the orbit's steps: each level's, and then each jump's.
pub fn tower_rows(tower: &Tower) -> Vec<Row> {
    let levels = tower
        .levels
        .iter()
        .flat_map(|level| level.without_square().terms.into_iter().chain([Row::default()]));
    levels.chain(tower.jumps.iter().flat_map(|jump| jump.rows.iter().copied())).collect()
}

/// Neighbours wait while a point sums the many terms of a Siegel disc's ψ. On an H200 that cost more
/// than it saved, except where a step has several terms in two limbs. But a Julia set's points
/// lie all over the disc, and not just at its edge, so there it saves nearly all of their steps.
pub fn pays(jump: &Jump, orbit: &Orbit, arithmetic: Arithmetic) -> bool {
    jump.passage.is_some()
        || orbit.julia.is_some()
        || arithmetic != Arithmetic::F64 && jump.level > 0
}

pub fn has_many_terms(tower: &TowerRules) -> bool {
    tower.levels.iter().any(|rules| rules.terms.rows > FEW_ROWS)
}

/// The loops' turns are bounded by the longest series that the `tower` has.
pub fn cost(tower: Option<&Tower>) -> KernelCost {
    let in_jump = |jump: &Jump| {
        let terms = jump.rows.as_flattened().iter().filter(|&&term| term != Complex::ZERO).count();
        (ENTRY_ROUNDS.max(EXIT_ROUNDS) + 1) * (terms + jump.rows.len())
    };
    let in_jump = tower.iter().flat_map(|tower| &tower.jumps).map(in_jump).max().unwrap_or(0);
    KernelCost {
        operations_per_step: 700,
        loop_turns_per_step: (LOOP_TURNS_PER_MOVE
            + (2 + CHEAP_RUNS) * LEAF_STEPS
            + 6 * ORDERS
            + 2 * MAX_LEVELS) as u32,
        loop_turns_per_pass: (in_jump + 3 * attracting_cycle::MAX_TERMS / 2) as u32,
        shortest_pass: MOVES_IN_FIRST_PASS,
    }
}

impl Params {
    pub const LAYOUTS: [Layout; 5] =
        [Self::LAYOUT, Level::LAYOUT, Series::LAYOUT, Constants::LAYOUT, JumpParams::LAYOUT];

    pub fn input(
        points: &Points,
        orbit: &Orbit,
        arithmetic: Arithmetic,
        (limit, tail): (u64, u32),
        is_software: bool,
    ) -> TileInput {
        let mut lattice = ScaledLattice::new(&points.lattice, orbit, arithmetic.bits(), tail);
        lattice.tower.jumps.retain(|rules| pays(rules.jump, orbit, arithmetic));
        let tower = &lattice.tower;
        let first_of = |row: usize| (orbit.steps().len() + row * ORDERS) as u32;
        let level =
            |rules: &LevelRules| Level::new(rules, first_of(rules.index * LEVEL_ROWS), arithmetic);
        let levels = Vec::from_iter(tower.levels.iter().map(level));
        let mut jumps = [JumpParams::zeroed(); MAX_JUMPS];
        for (params, rules) in jumps.iter_mut().zip(&tower.jumps) {
            let before =
                orbit.tower.jumps.iter().take_while(|&jump| !std::ptr::eq(jump, rules.jump));
            let row = orbit.tower.levels.len() * LEVEL_ROWS
                + before.map(|jump| jump.rows.len()).sum::<usize>();
            *params = JumpParams::new(rules, first_of(row), &lattice, arithmetic);
        }
        let real = |value: f64| arithmetic.encode(Complex::ONE * value);
        let admitting =
            |level: &Level| if level.exact_reach > 0.0 { f32::MIN } else { level.min_growth };
        // A software driver's loops have turns for only one jump and one search in a pass.
        let waiting = |moves: usize| match is_software {
            true => u32::MAX,
            false => moves.next_power_of_two().max(WAITING_MOVES) as u32 - 1,
        };
        let jump_terms =
            tower.jumps.iter().map(|rules| rules.series[1].rows * rules.series[1].orders);
        let params = Self {
            origin: arithmetic.encode(lattice.origin),
            across: arithmetic.encode(lattice.steps.across),
            up: arithmetic.encode(lattice.steps.up),
            julia: JuliaParams::new(lattice.julia, orbit, arithmetic),
            jumps,
            constants: Constants {
                ln_2: real(LN_2),
                turn: real(TAU),
                inverse_turn: real(TAU.recip()),
                inverse_factorial: real(f64::from((1..=9).product::<u32>()).recip()),
            },
            pixel: lattice.pixel.into(),
            limit,
            exponent: lattice.exponent as i32,
            density: lattice.density as f32,
            margin: lattice.margin as f32,
            budget_used: lattice.budget_used as f32,
            ending: orbit.last_entry(),
            level_count: levels.len() as u32,
            jump_count: tower.jumps.len() as u32,
            tail,
            starts_inside: tower.starts_inside.into(),
            has_inside: tower.levels.iter().any(|rules| rules.inside_margin.is_some()).into(),
            min_growth: levels.iter().map(admitting).fold(f32::MAX, f32::min),
            // In limbs a move in the tower is costly, and neighbours on the reference would wait
            // for each one.
            tower_moves: (arithmetic != Arithmetic::F64).into(),
            jump_moves: waiting(jump_terms.max().unwrap_or(0) / JUMP_TERMS_IN_MOVE),
            search_moves: waiting(0),
        };
        let table = bytemuck::cast_slice(&levels).into();
        TileInput {
            params: bytemuck::bytes_of(&params).into(),
            table,
            flag: has_many_terms(tower).then_some(MANY_TERMS),
        }
    }
}

/// A bound that may be beyond the range of an f32, which has no infinity in a shader.
fn bound(value: f64) -> f32 {
    value.clamp(-1e30, 1e30) as f32
}

impl Series {
    fn new(first: u32, Terms { rows, precise_rows, orders }: Terms) -> Self {
        Self { first, rows: rows as u32, precise_rows: precise_rows as u32, orders: orders as u32 }
    }
}

impl Level {
    /// Its rows begin at the `first` of the stored values.
    fn new(rules: &LevelRules, first: u32, arithmetic: Arithmetic) -> Self {
        let level = rules.level;
        let rows = level.series.rows - 1;
        let all = Terms { rows, precise_rows: rows, orders: level.series.orders };
        Self {
            factor: arithmetic.encode(level.factor.mantissa),
            scale: arithmetic.encode(level.scale.mantissa),
            inverse_scale: arithmetic.encode(level.scale.mantissa.recip()),
            inward: rules.inward[1].into(),
            outward: rules.outward[1].into(),
            rest: Series::new(first + ORDERS as u32, rules.terms),
            whole_rest: Series::new(first + ORDERS as u32, all),
            min_attraction: rules.min_attraction as f32,
            period: level.period,
            factor_exponent: level.factor.exponent as i32,
            scale_exponent: level.scale.exponent as i32,
            centre_orders: rules.centre_orders as u32,
            resolves: rules.resolves.into(),
            reach: rules.reach as f32,
            exact_reach: rules.exact_reach as f32,
            log2_radius: rules.log2_radius as f32,
            log2_min_z: rules.log2_min_z() as f32,
            radius: rules.radius as f32,
            inner_radius: rules.inner_radius as f32,
            min_growth: bound(rules.min_growth),
            rough_growth: bound(rules.rough_growth),
            inside_margin: bound(rules.inside_margin.unwrap_or(f64::MAX)),
            log2_pixel: rules.log2_pixel as f32,
            padding: [0; 3],
        }
    }
}

impl JumpParams {
    /// Its rows begin at the `first` of the stored values.
    fn new(rules: &JumpRules, first: u32, lattice: &ScaledLattice, arithmetic: Arithmetic) -> Self {
        let period = lattice.tower.levels[rules.level].level.period;
        let jump = rules.jump;
        let real = |value: f64| arithmetic.encode(Complex::ONE * value);
        let edge = jump.passage.map_or(1.0, |passage| passage.edge);
        let [time, outward] = [0, 1].map(|number| {
            Series::new(first + (jump.series()[number].start * ORDERS) as u32, rules.series[number])
        });
        Self {
            gap: arithmetic.encode(jump.gap),
            inverse_unit: arithmetic.encode(jump.unit.recip()),
            middle: arithmetic.encode(jump.row(JumpRow::Point)[0]),
            guess: arithmetic.encode(jump.guess),
            size: real(jump.size),
            inverse_size: real(jump.size.recip()),
            edge: real(edge),
            inverse_edge: real(edge.recip()),
            inverse_petals: real((jump.petals().max(1) as f64).recip()),
            iterations: real(jump.steps() as f64 * period as f64),
            time,
            outward,
            first,
            level: rules.level as u32,
            petals: jump.petals() as u32,
            orders: rules.orders as u32,
            widest: rules.widest as f32,
            narrowest: rules.narrowest as f32,
            min_growth: bound(rules.min_growth),
            entry_precision: rules.entry_precision as f32,
            lead: lattice.lead(rules) as f32,
            entry_radius: rules.entry_radius as f32,
            padding: [0; 2],
        }
    }
}
