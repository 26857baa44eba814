//! The error budget, which decides the BLA steps that a point may take.
//! Twin: `shaders/perturbation/step.wesl`.
//!
//! While a point follows the reference closely, δ is about dz/dc·δc. A relative error ε in δ is
//! then the same as moving the point by ε·|δc|. So for a point that is d pixels from the reference,
//! an error of 2⁻⁹/d is a shift of 2⁻⁹ pixel. That error is the point's *tolerance*, and since it
//! comes from pixels, a poster is as accurate as a preview.
//!
//! No point knows how many steps it will take. So it counts its *budget used*, s, which starts
//! at one. A step may have an error of the tolerance over s. If it has a share x of that, it adds x
//! to s. Its shift is `2⁻⁹·x/s` pixel, and `x/s ≤ log₂(1 + x/s)`, so all shifts together come to at
//! most `2⁻⁹·log₂ s`. That is below 0.01 pixel up to s = 34, and still below 0.04 at a million,
//! even if every error were as large as its bound and all had the same direction.
//!
//! `orbit/bla/map.rs` derives a step's error: `|v|⁵` from the series, where v is N_u·u, and
//! `N_c·|δc|` from the offset. The larger of the two stands for both.
//!
//! All this is to first order, and is no proof. Once an orbit has spread, δ stays bounded while
//! dz/dc usually goes on growing, so later errors count for less than they are charged. The tests
//! against direct iteration have the last word. Everything here is a log₂, since exponents are
//! unbounded.

use super::JuliaRules;
use crate::numeric::FloatExp;
use crate::orbit::{Ending, Orbit, SERIES_TERMS};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::{Add, Mul, Neg, Sub};

/// log₂ of the shift, in pixels, that a point's first BLA step may cause. It is a fifth of the 0.01
/// pixel by which a picture is judged.
pub const LOG2_SHIFT_BUDGET: f64 = -9.0;
/// No step is asked for a smaller relative error than two f32 limbs make in a single step.
pub const LOG2_MIN_ERROR: f64 = -46.0;
/// The first power of v that the series leaves out.
pub const ERROR_POWER: f64 = SERIES_TERMS as f64 + 1.0;
/// The series' coefficients have so many bits, which adds a relative error of `2⁻²⁴·|v|`.
pub const SERIES_BITS: f64 = 24.0;
/// A point that comes back from the tower counts as having used at most two to this power of its
/// budget.
pub const LOG2_MAX_BUDGET_USED: f64 = 40.0;
/// Its budget is cut by two to this power more than its distance requires, for the many BLA steps
/// that follow.
pub const LOG2_BUDGET_RESERVE: f64 = 4.0;
/// Every point counts as so many pixels further from the reference than it is, so that even the
/// nearest have a tolerance of at most 2⁻¹⁵.
const MIN_PIXELS: f64 = 64.0;

/// One number, for the tracer, or one in each lane, for the engine.
pub trait Numbers:
    Copy
    + Add<Output = Self>
    + Neg<Output = Self>
    + Sub<Output = Self>
    + Add<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    fn at_least(self, bound: f64) -> Self;
    fn at_most(self, bound: Self) -> Self;
}

/// log₂ of the greatest terms that a point's next BLA step may have.
pub struct Allowed<T> {
    /// The bound on `N_u·|u|`.
    pub by_u: T,
    /// The bound on `N_c·|δc|`.
    pub by_c: T,
}

/// The pixels to add to each point's distance from the reference. More than it is capped at would
/// change no tolerance.
pub fn margin(orbit: &Orbit, pitch: FloatExp, julia: Option<JuliaRules>) -> f64 {
    let pixels = (orbit.drift() / pitch).to_f64() + julia.map_or(0.0, |julia| julia.margin);
    MIN_PIXELS + pixels.min((-LOG2_MIN_ERROR).exp2())
}

/// How much of its budget a point starts with having used. One that runs off the end of an orbit
/// that was left to the tower has a δ as large as the level's minibrot.
pub fn used_at_start(orbit: &Orbit, pitch: FloatExp) -> f64 {
    let log2_used = match orbit.ending {
        Ending::InTower { size, .. } => (size / pitch).log2(),
        _ => 0.0,
    };
    log2_used.clamp(0.0, LOG2_MAX_BUDGET_USED).floor().exp2()
}

/// log₂ of the budget used by a point that comes back to the reference, and then seems to be two to
/// the power `log2_pixels` from it. That distance is z² over its derivative by c.
#[inline(always)]
pub fn used_on_return<T: Numbers>(tolerance: T, log2_pixels: T) -> T {
    let log2_used = tolerance + log2_pixels + (LOG2_BUDGET_RESERVE - LOG2_SHIFT_BUDGET);
    -(-log2_used.at_least(0.0)).at_least(-LOG2_MAX_BUDGET_USED)
}

/// log₂ of the tolerance, from that of the distance with its margin.
#[inline(always)]
pub fn tolerance<T: Numbers>(log2_pixels: T) -> T {
    -log2_pixels + LOG2_SHIFT_BUDGET
}

#[inline(always)]
pub fn allowed<T: Numbers>(tolerance: T, log2_budget_used: T) -> Allowed<T> {
    let error = (tolerance - log2_budget_used).at_least(LOG2_MIN_ERROR);
    Allowed { by_u: (error * ERROR_POWER.recip()).at_most(error + SERIES_BITS), by_c: error }
}

/// log₂ of the allowed error over a step's own, from how far its two terms are below what is
/// [`Allowed`]. The step may be taken if that is positive, and then uses `2^−slack` of the budget.
#[inline(always)]
pub fn slack<T: Numbers>(spare_u: T, spare_c: T) -> T {
    (spare_u * ERROR_POWER).at_most(spare_c)
}

impl Numbers for f64 {
    #[inline(always)]
    fn at_least(self, bound: f64) -> Self {
        self.max(bound)
    }

    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        self.min(bound)
    }
}

impl<S: Simd> Numbers for f64x8<S> {
    #[inline(always)]
    fn at_least(self, bound: f64) -> Self {
        self.max(bound)
    }

    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        self.min(bound)
    }
}
