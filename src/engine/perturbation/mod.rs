//! Each point is followed as its difference δ from one precise orbit Z: `δ ← (2Z + δ)·δ + δc`.
//!
//! A point takes the longest jump of the skip table that its error allowance permits, and single
//! steps where it permits none. When it comes nearer to zero than to Z, or Z ends, it is *rebased*:
//! δ becomes z, and it starts again from Z₀ = 0.

mod cpu;

pub use cpu::{CpuPerturbation, Work};

use crate::numeric::{Complex, WideComplex};
use crate::orbit::Orbit;
use crate::view::{Lattice, SUBPIXELS};

/// log₂ of the shift, in pixels, that a point's first jump may cause. Later jumps get this over
/// one plus the number of allowances used so far, so the total grows only as a logarithm.
const SHIFT_OCTAVES: f64 = -10.0;
/// No jump is asked for a smaller relative error than rounding causes anyway.
const ROUNDING_OCTAVES: f64 = -46.0;
/// Points count as at least this many pixels from the reference.
const LEAST_PIXELS: f64 = 64.0;

/// A lattice in units of one power of two, so that the points' offsets need no exponent each.
struct ScaledLattice {
    origin: Complex,
    unit: Complex,
    exponent: i64,
    /// The inverse of the pixel pitch.
    density: f64,
    /// Pixels added to each point's distance from the reference. A relative error in δ shifts a
    /// point by that fraction of the distance.
    margin: f64,
    pixel: WideComplex,
}

impl ScaledLattice {
    fn new(lattice: &Lattice, orbit: &Orbit) -> Self {
        let WideComplex { mantissa: unit, exponent } = lattice.unit;
        Self {
            origin: lattice.origin.in_units_of(exponent),
            unit,
            exponent,
            density: (unit.norm() * f64::from(SUBPIXELS)).recip(),
            margin: LEAST_PIXELS + (orbit.drift() / lattice.pitch()).to_f64(),
            pixel: lattice.pixel(),
        }
    }
}
