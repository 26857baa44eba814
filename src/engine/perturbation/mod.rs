//! Perturbation, after K. I. Martin: each point is followed as its difference δ from one precise
//! orbit Z, by `δ ← (2Z + δ)·δ + δc`.
//!
//! A point takes the longest step of the BLA table that its [error budget](budget) permits, and
//! single steps where it permits none. When it comes nearer to zero than to Z, or Z ends, Zhuoran's
//! rebasing applies: δ becomes z, and the point starts again from Z₀ = 0. Points that the reference
//! no longer helps are iterated without it, in a [renormalised plane](PlaneRules).

mod attracting_cycle;
pub(super) mod budget;
mod cpu;
mod gpu;
mod renormalisation;

pub use cpu::{CpuPerturbation, Rising};
pub use gpu::{Arithmetic, GpuBlaTable, kernel, on_gpu, table_shader};

use crate::numeric::{Complex, ComplexExp};
use crate::orbit::{Ending, Orbit};
use crate::view::{Lattice, Matrix, SUBPIXELS};
use renormalisation::{LOG2_MAX_BUDGET_USED, PlaneRules};

/// A lattice in units of one power of two, so that the points' offsets need no exponent each.
struct ScaledLattice<'a> {
    origin: Complex,
    steps: Matrix,
    exponent: i64,
    /// The inverse of the pixel pitch.
    density: f64,
    /// The [margin](budget::margin) of the error budget.
    margin: f64,
    /// How much of its error budget a point starts with having used.
    budget_used: f64,
    pixel: ComplexExp,
    planes: Vec<PlaneRules<'a>>,
}

impl<'a> ScaledLattice<'a> {
    /// `bits` is the precision of the arithmetic.
    fn new(lattice: &Lattice, orbit: &'a Orbit, bits: i64) -> Self {
        let ComplexExp { mantissa: unit, exponent } = lattice.unit;
        // A point that runs off a parabolic orbit's end has a δ as large as the minibrot.
        let log2_used = match orbit.ending {
            Ending::Parabolic { .. } => -orbit.planes[0].measure(lattice.pitch()).log2(),
            _ => 0.0,
        };
        Self {
            origin: lattice.origin.in_units_of(exponent),
            steps: lattice.steps(),
            exponent,
            density: (unit.norm() * f64::from(SUBPIXELS)).recip(),
            margin: budget::margin(orbit, lattice.pitch()),
            budget_used: log2_used.clamp(0.0, LOG2_MAX_BUDGET_USED).floor().exp2(),
            pixel: lattice.pixel(),
            planes: PlaneRules::all(orbit, lattice.pitch(), bits),
        }
    }
}
