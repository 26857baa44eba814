//! Perturbation, after K. I. Martin: each point is followed as its difference δ from one precise
//! orbit Z, by `δ ← (2Z + δ)·δ + δc`.
//!
//! A point takes the longest jump of the skip table that its error allowance permits, and single
//! steps where it permits none. When it comes nearer to zero than to Z, or Z ends, Zhuoran's
//! rebasing applies: δ becomes z, and the point starts again from Z₀ = 0. Points that the
//! reference no longer helps are iterated without it: see [`Renormalisation`].

mod attracting_cycle;
mod cpu;
mod gpu;
mod renormalisation;

pub use cpu::{CpuPerturbation, Rising};
pub use gpu::{Arithmetic, Table, kernel, on_gpu, table_shader};

use crate::numeric::{Complex, ComplexExp};
use crate::orbit::{Ending, Orbit, SERIES_TERMS};
use crate::view::{Lattice, SUBPIXELS};
use renormalisation::{MAX_SPENT_OCTAVES, Renormalisation};

/// log₂ of the shift, in pixels, that a point's first jump may cause. Later jumps get this over
/// one plus the number of allowances used so far, so the total grows only as a logarithm.
pub(super) const SHIFT_OCTAVES: f64 = -9.0;
/// No jump is asked for a smaller relative error than rounding causes anyway.
pub(super) const ROUNDING_OCTAVES: f64 = -46.0;
/// A jump's error is this power of its strain times |u|.
pub(super) const ERROR_POWER: f64 = SERIES_TERMS as f64 + 1.0;
/// The bits in a coefficient of a jump's series.
pub(super) const SERIES_BITS: f64 = 24.0;
/// Points count as at least this many pixels from the reference.
pub(super) const MIN_PIXELS: f64 = 64.0;

/// A lattice in units of one power of two, so that the points' offsets need no exponent each.
struct ScaledLattice<'a> {
    origin: Complex,
    unit: Complex,
    exponent: i64,
    /// The inverse of the pixel pitch.
    density: f64,
    /// Pixels added to each point's distance from the reference. A relative error in δ shifts a
    /// point by that fraction of the distance.
    margin: f64,
    /// The allowances that a point starts with having used.
    spent: f64,
    pixel: ComplexExp,
    planes: Vec<Renormalisation<'a>>,
}

impl<'a> ScaledLattice<'a> {
    /// `bits` is the precision of the arithmetic.
    fn new(lattice: &Lattice, orbit: &'a Orbit, bits: i64) -> Self {
        let ComplexExp { mantissa: unit, exponent } = lattice.unit;
        // A point that runs off a parabolic orbit's end has a δ as large as the minibrot.
        let spent = match orbit.ending {
            Ending::Parabolic { .. } => -orbit.planes[0].measure(lattice.pitch()).log2(),
            _ => 0.0,
        };
        Self {
            origin: lattice.origin.in_units_of(exponent),
            unit,
            exponent,
            density: (unit.norm() * f64::from(SUBPIXELS)).recip(),
            margin: MIN_PIXELS + (orbit.drift() / lattice.pitch()).to_f64(),
            spent: spent.clamp(0.0, MAX_SPENT_OCTAVES).floor().exp2(),
            pixel: lattice.pixel(),
            planes: Renormalisation::all(orbit, lattice.pitch(), bits),
        }
    }
}
