//! Proves a point of a plane interior by finding its attracting cycle, however weak that is.
//!
//! The period is one of the steps at which |w| reaches a new low (Munafo's atom domains), and
//! Newton's method finds the cycle from there, as Heiland-Allen describes.
//! Twin: `shaders/perturbation/attracting_cycle.wesl`.

use crate::numeric::Complex;
use crate::orbit::Plane;

/// A search is made when a point's steps in the plane pass each of these bits, and may take one
/// part in so many of them.
pub const SEARCH_STEPS: u32 = 1 << 11 | 1 << 13 | 1 << 15 | 1 << 17;
pub const SEARCH_PARTS: u32 = 32;
/// Near a parabolic cycle, each of Newton's steps only halves the distance.
pub const NEWTON_STEPS: u32 = 24;
/// The multiplier is settled once a step changes it by this share of its distance from the circle.
pub const SETTLED: f64 = 1.0 / 64.0;
/// With 1 − |λ|² below this, a period is given up at once.
pub const HOPELESS: f64 = -15.0;
/// Rounding moves a multiplier λ by about its own size over |1 − λ|.
pub const MIN_ATTRACTION: f64 = 1.0 / (1u64 << 34) as f64;

/// Whether a point is due for a search when its steps go from `before` to `after`.
pub fn is_due(before: u32, after: u32) -> bool {
    after & SEARCH_STEPS > before && before ^ after > before
}

/// Gives up after so many `steps`.
pub fn exists(plane: &Plane, c: Complex, mut steps: u32) -> bool {
    let (mut critical, mut lowest, mut period) = (Complex::ZERO, f64::MAX, 0);
    while steps > 0 {
        (critical, period, steps) = (plane.step(critical, c)[0], period + 1, steps - 1);
        if critical.norm_squared() < lowest {
            lowest = critical.norm_squared();
            let (mut w, mut before) = (critical, Complex::ONE * 1e9);
            for _ in 0..NEWTON_STEPS {
                let Some(left) = steps.checked_sub(period) else { return false };
                steps = left;
                let (end, multiplier) = (0..period).fold((w, Complex::ONE), |(w, product), _| {
                    let [next, slope, _] = plane.step(w, c);
                    (next, product * slope)
                });
                let (room, tilt) = (1.0 - multiplier.norm_squared(), Complex::ONE - multiplier);
                let change = (multiplier - before).norm();
                if change < SETTLED * room && room * tilt.norm() > MIN_ATTRACTION {
                    return true;
                } else if change < -SETTLED * room || room < HOPELESS || !change.is_finite() {
                    break;
                }
                (w, before) = (w + (end - w) / tilt, multiplier);
            }
        }
    }
    false
}
