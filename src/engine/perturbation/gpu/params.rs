//! What the shader is told of a lattice.

use super::super::ScaledLattice;
use super::super::renormalisation::{MAX_PLANES, PassageRules, PlaneRules};
use super::arithmetic::Arithmetic;
use crate::engine::rough_exp::RoughExp;
use crate::gpu::{Layout, shader_struct};
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::{Orbit, PassageRow, SERIES_TERMS};
use crate::view::Points;
use bytemuck::Zeroable;
use std::f64::consts::{LN_2, TAU};

/// Points wait up to so many moves for a passage, a search or a distorted plane.
pub const WAITING_MOVES: u32 = 4;

shader_struct! {
    /// Twin: `shaders/perturbation/kernel.wesl`.
    pub struct Params {
        origin: Complex,
        across: Complex,
        up: Complex,
        planes: [PlaneParams; MAX_PLANES],
        passage: PassageParams,
        pixel: RoughExp,
        limit: u64,
        exponent: i32,
        density: f32,
        margin: f32,
        budget_used: f32,
        ending: u32,
        plane_count: u32,
        passage_moves: u32,
        search_moves: u32,
        padding: [u32; 2],
    }

    /// Twin: `shaders/perturbation/renormalised.wesl`.
    struct PlaneParams {
        centre: Complex,
        factor: Complex,
        scale: Complex,
        inverse_scale: Complex,
        terms: [Complex; SERIES_TERMS],
        inward: RoughExp,
        outward: RoughExp,
        entry: [f32; 2],
        factor_exponent: i32,
        scale_exponent: i32,
        period: u32,
        term_count: u32,
        precise_terms: u32,
        resolves: u32,
        exact_reach: f32,
        tail_reach: f32,
        min_tail_growth: f32,
        min_norm_squared: f32,
        radius_squared: f32,
        inside_margin: f32,
        log2_pixel: f32,
        moves: u32,
    }

    /// Twin: `shaders/perturbation/passage.wesl`.
    struct PassageParams {
        gap: Complex,
        inverse_unit: Complex,
        middle: Complex,
        size: Complex,
        inverse_size: Complex,
        edge: Complex,
        inverse_edge: Complex,
        inverse_petals: Complex,
        ln_2: Complex,
        turn: Complex,
        inverse_turn: Complex,
        inverse_factorial: Complex,
        series: [u32; 4],
        first_step: u32,
        plane: u32,
        petals: u32,
        iterations: i32,
        orders: u32,
        widest: f32,
        narrowest: f32,
        gap_error: f32,
        margin: f32,
        padding: [u32; 3],
    }
}

impl Params {
    pub const LAYOUTS: [Layout; 3] = [Self::LAYOUT, PlaneParams::LAYOUT, PassageParams::LAYOUT];

    pub fn new(
        points: &Points,
        orbit: &Orbit,
        arithmetic: Arithmetic,
        limit: u64,
        is_software: bool,
    ) -> Self {
        let lattice = ScaledLattice::new(&points.lattice, orbit, arithmetic.bits());
        let mut params = Self {
            origin: arithmetic.encode(lattice.origin),
            across: arithmetic.encode(lattice.steps.across),
            up: arithmetic.encode(lattice.steps.up),
            pixel: lattice.pixel.into(),
            limit,
            exponent: lattice.exponent as i32,
            density: lattice.density as f32,
            margin: lattice.margin as f32,
            budget_used: lattice.budget_used as f32,
            ending: orbit.bla_table.len() as u32 - 1,
            plane_count: lattice.planes.len() as u32,
            passage_moves: WAITING_MOVES - 1,
            // A software driver's loops have turns for only one search in a pass.
            search_moves: if is_software { u32::MAX } else { WAITING_MOVES - 1 },
            ..Self::zeroed()
        };
        for (number, within) in lattice.planes.iter().enumerate() {
            params.planes[number] = PlaneParams::new(within, lattice.pixel, arithmetic);
            if let Some(crossing) = &within.crossing {
                let passage = PassageParams::new(crossing, within.plane.period, arithmetic);
                params.passage = PassageParams {
                    plane: number as u32,
                    first_step: orbit.steps().len() as u32,
                    ..passage
                };
            }
        }
        params
    }
}

impl PlaneParams {
    fn new(within: &PlaneRules, pixel: ComplexExp, arithmetic: Arithmetic) -> Self {
        let plane = within.plane;
        let term = |at: usize| arithmetic.encode(plane.terms.get(at).copied().unwrap_or_default());
        Self {
            centre: arithmetic.encode(plane.centre),
            factor: arithmetic.encode(plane.factor.mantissa),
            scale: arithmetic.encode(plane.scale.mantissa),
            inverse_scale: arithmetic.encode(plane.scale.mantissa.recip()),
            terms: std::array::from_fn(term),
            inward: (plane.scale / plane.factor).into(),
            outward: (plane.factor / plane.scale).into(),
            entry: within.entry.map(|bound| bound as f32),
            factor_exponent: plane.factor.exponent as i32,
            scale_exponent: plane.scale.exponent as i32,
            period: plane.period,
            term_count: plane.terms.len() as u32,
            precise_terms: plane.terms_above(f32::EPSILON.into()) as u32,
            resolves: within.resolves.into(),
            exact_reach: within.exact_reach as f32,
            tail_reach: within.tail_reach as f32,
            min_tail_growth: within.min_tail_growth as f32,
            min_norm_squared: (within.min_norm * within.min_norm) as f32,
            radius_squared: (plane.radius * plane.radius) as f32,
            inside_margin: within.inside_margin as f32,
            log2_pixel: plane.measure(pixel.norm()).log2() as f32,
            // In limbs a move here is costly, and neighbours on the reference would wait for each
            // one.
            moves: match arithmetic {
                Arithmetic::F64 => 0,
                Arithmetic::Double(_) if plane.terms.is_empty() => 1,
                Arithmetic::Double(_) => WAITING_MOVES - 1,
            },
        }
    }
}

impl PassageParams {
    fn new(crossing: &PassageRules, period: u32, arithmetic: Arithmetic) -> Self {
        let passage = crossing.passage;
        let real = |value: f64| arithmetic.encode(Complex::ONE * value);
        let first_row = |series: usize| {
            PassageRow::Series as usize + passage.terms[..series].iter().sum::<usize>()
        };
        Self {
            gap: arithmetic.encode(passage.gap),
            inverse_unit: arithmetic.encode(passage.unit.recip()),
            middle: arithmetic.encode(passage.rows[PassageRow::Point as usize][0]),
            size: real(passage.size),
            inverse_size: real(passage.size.recip()),
            edge: real(passage.edge),
            inverse_edge: real(passage.edge.recip()),
            inverse_petals: real((passage.petals() as f64).recip()),
            ln_2: real(LN_2),
            turn: real(TAU),
            inverse_turn: real(TAU.recip()),
            inverse_factorial: real(f64::from((1..=9).product::<u32>()).recip()),
            series: std::array::from_fn(|series| first_row(series) as u32),
            petals: passage.petals() as u32,
            iterations: (passage.steps() as u32 * period) as i32,
            orders: crossing.orders as u32,
            widest: crossing.widest as f32,
            narrowest: crossing.narrowest as f32,
            gap_error: passage.gap_error as f32,
            margin: crossing.margin as f32,
            ..Self::zeroed()
        }
    }
}
