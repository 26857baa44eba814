//! What the shader is told of a lattice.

use super::super::ScaledLattice;
use super::super::renormalisation::{Crossing, MAX_PLANES, Renormalisation};
use super::arithmetic::Arithmetic;
use crate::engine::slope::Scaled;
use crate::gpu::{Layout, layout};
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::{Orbit, Row, SERIES_TERMS};
use crate::view::Points;
use bytemuck::{Pod, Zeroable};
use std::f64::consts::{LN_2, TAU};

/// Points wait up to so many legs for a gate, a search or a bent plane.
pub const WAITING_LEGS: u32 = 4;

/// Twin: `shaders/perturbation/kernel.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    origin: Complex,
    unit: Complex,
    planes: [Plane; MAX_PLANES],
    gate: Gate,
    pixel: Scaled,
    limit: u64,
    exponent: i32,
    density: f32,
    margin: f32,
    spent: f32,
    ending: u32,
    plane_count: u32,
    gate_legs: u32,
    search_legs: u32,
    padding: [u32; 2],
}

/// Twin: `shaders/perturbation/renormalised.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Plane {
    centre: Complex,
    factor: Complex,
    scale: Complex,
    inverse_scale: Complex,
    terms: [Complex; SERIES_TERMS],
    inward: Scaled,
    outward: Scaled,
    entry: [f32; 2],
    factor_exponent: i32,
    scale_exponent: i32,
    period: u32,
    term_count: u32,
    precise_terms: u32,
    resolves: u32,
    exact_reach: f32,
    tail_reach: f32,
    tail_gain: f32,
    dip_squared: f32,
    radius_squared: f32,
    inside_margin: f32,
    pixel_octaves: f32,
    legs: u32,
}

/// Twin: `shaders/perturbation/gate.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Gate {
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

impl Params {
    pub const LAYOUTS: [Layout; 3] = [
        layout!(Params: origin, unit, planes, gate, pixel, limit, exponent, density, margin, spent,
            ending, plane_count, gate_legs, search_legs),
        layout!(Plane: centre, factor, scale, inverse_scale, terms, inward, outward, entry,
            factor_exponent, scale_exponent, period, term_count, precise_terms, resolves,
            exact_reach, tail_reach, tail_gain, dip_squared, radius_squared, inside_margin,
            pixel_octaves, legs),
        layout!(Gate: gap, inverse_unit, middle, size, inverse_size, edge, inverse_edge,
            inverse_petals, ln_2, turn, inverse_turn, inverse_factorial, series, first_step, plane,
            petals, iterations, orders, widest, narrowest, gap_error, margin),
    ];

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
            unit: arithmetic.encode(lattice.unit),
            pixel: lattice.pixel.into(),
            limit,
            exponent: lattice.exponent as i32,
            density: lattice.density as f32,
            margin: lattice.margin as f32,
            spent: lattice.spent as f32,
            ending: orbit.jumps.len() as u32 - 1,
            plane_count: lattice.planes.len() as u32,
            gate_legs: WAITING_LEGS - 1,
            // A software driver's loops have turns for only one search in a pass.
            search_legs: if is_software { u32::MAX } else { WAITING_LEGS - 1 },
            ..Self::zeroed()
        };
        for (number, within) in lattice.planes.iter().enumerate() {
            params.planes[number] = Plane::new(within, lattice.pixel, arithmetic);
            if let Some(crossing) = &within.crossing {
                let gate = Gate::new(crossing, within.plane.period, arithmetic);
                params.gate =
                    Gate { plane: number as u32, first_step: orbit.steps().len() as u32, ..gate };
            }
        }
        params
    }
}

impl Plane {
    fn new(within: &Renormalisation, pixel: ComplexExp, arithmetic: Arithmetic) -> Self {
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
            entry: within.entry.map(|octaves| octaves as f32),
            factor_exponent: plane.factor.exponent as i32,
            scale_exponent: plane.scale.exponent as i32,
            period: plane.period,
            term_count: plane.terms.len() as u32,
            precise_terms: plane.terms_above(f32::EPSILON.into()) as u32,
            resolves: within.resolves.into(),
            exact_reach: within.exact_reach as f32,
            tail_reach: within.tail_reach as f32,
            tail_gain: within.tail_gain as f32,
            dip_squared: (within.dip * within.dip) as f32,
            radius_squared: (plane.radius * plane.radius) as f32,
            inside_margin: within.inside_margin as f32,
            pixel_octaves: plane.measure(pixel.norm()).log2() as f32,
            // In limbs a leg here is dear, and neighbours on the reference would wait for each one.
            legs: match arithmetic {
                Arithmetic::F64 => 0,
                Arithmetic::Double(_) if plane.terms.is_empty() => 1,
                Arithmetic::Double(_) => WAITING_LEGS - 1,
            },
        }
    }
}

impl Gate {
    fn new(crossing: &Crossing, period: u32, arithmetic: Arithmetic) -> Self {
        let (gate, real) = (crossing.gate, |value: f64| arithmetic.encode(Complex::ONE * value));
        let first_row =
            |series: usize| Row::Series as usize + gate.terms[..series].iter().sum::<usize>();
        Self {
            gap: arithmetic.encode(gate.gap),
            inverse_unit: arithmetic.encode(gate.unit.recip()),
            middle: arithmetic.encode(gate.rows[Row::Point as usize][0]),
            size: real(gate.size),
            inverse_size: real(gate.size.recip()),
            edge: real(gate.edge),
            inverse_edge: real(gate.edge.recip()),
            inverse_petals: real((gate.petals() as f64).recip()),
            ln_2: real(LN_2),
            turn: real(TAU),
            inverse_turn: real(TAU.recip()),
            inverse_factorial: real(f64::from((1..=9).product::<u32>()).recip()),
            series: std::array::from_fn(|series| first_row(series) as u32),
            petals: gate.petals() as u32,
            iterations: (gate.steps() as u32 * period) as i32,
            orders: crossing.orders as u32,
            widest: crossing.widest as f32,
            narrowest: crossing.narrowest as f32,
            gap_error: gate.gap_error as f32,
            margin: crossing.margin as f32,
            ..Self::zeroed()
        }
    }
}
