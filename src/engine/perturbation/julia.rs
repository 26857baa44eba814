//! What the engine and the tracer must know of a lattice in a Julia set.
//!
//! A point starts with its offset as its δ, and all points have the same δc, which is usually zero.
//! The tower's rules are written for pixels in c. So each point is given the pixel in c that is as
//! sensitive as its own, and its |dz/dz₁| is scaled to match. `docs/internals/julia.md` derives
//! that, and the test for the interior.

use crate::numeric::{ComplexExp, FloatExp};
use crate::orbit::{Basin, BlaStep, LOG2_INTERIOR_BOUND, Orbit};
use crate::view::Lattice;

/// No fall of a derivative reaches this bound.
const NO_INTERIOR: f64 = -1e30;

#[derive(Clone, Copy)]
pub struct JuliaRules {
    /// The entry of the BLA table at which points start.
    pub first_entry: u32,
    /// δc. Its exponent is within the range of a BLA step's.
    pub c_offset: ComplexExp,
    /// The pitch in c for which the tower's rules are made.
    pub c_pitch: FloatExp,
    pub sensitivity: FloatExp,
    /// How many of those pixels to add to each point's distance from the reference.
    pub margin: f64,
    /// log₂|dz/dz₁|² before the first step.
    pub first_growth: f64,
    /// A point is interior once log₂|dz/dz₁|², less its highest value so far, plus `count_power`
    /// times log₂ of its count, is below `interior_bound`.
    pub interior_bound: f64,
    pub count_power: f64,
}

impl JuliaRules {
    pub fn of(orbit: &Orbit, lattice: &Lattice) -> Option<Self> {
        let julia = orbit.julia.as_ref()?;
        let pitch = lattice.pitch();
        let finer = (pitch / orbit.pitch).min(FloatExp::ONE);
        let footprint = julia.least_footprint * finer * finer;
        let c_pitch = julia.c_pitch() * finer * finer;
        let ComplexExp { mantissa, exponent } = lattice.c_offset;
        // Only the orbit's own c is known to have an interior.
        let basin = julia.basin.filter(|_| lattice.c_offset.is_zero());
        let bound = |basin: Basin| 2.0 * (LOG2_INTERIOR_BOUND + basin.radius.log2());
        Some(Self {
            first_entry: julia.first_entry,
            c_offset: ComplexExp { mantissa, exponent: exponent.max(BlaStep::MIN_EXPONENT.into()) },
            c_pitch,
            sensitivity: julia.sensitivity,
            margin: ((julia.critical_drift + lattice.c_offset.norm()) / c_pitch).to_f64(),
            first_growth: (2.0 * (pitch / footprint).log2()).floor(),
            interior_bound: basin.map_or(NO_INTERIOR, bound),
            count_power: if basin.is_some_and(|basin| basin.may_linger) { 4.0 } else { 0.0 },
        })
    }
}
