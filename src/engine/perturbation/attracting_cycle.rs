//! Proves a point of a plane interior by finding its attracting cycle, however weak that is.
//!
//! The period is one of the steps at which |w| reaches a new low (Munafo's atom domains), and
//! Newton's method finds the cycle from there, as Heiland-Allen describes.
//! Twin: `shaders/perturbation/attracting_cycle.wesl`.

use crate::numeric::Complex;
use crate::orbit::RenormalisedPlane;

/// A search is made when a point's steps in the plane pass each of these bits. It may take one part
/// in `SEARCH_PARTS` of those steps, so searches that fail add only that share to the cost.
pub const SEARCH_STEPS: u32 = 1 << 11 | 1 << 13 | 1 << 15 | 1 << 17;
pub const SEARCH_PARTS: u32 = 32;
/// Near a parabolic cycle, each of Newton's steps only halves the distance.
pub const NEWTON_STEPS: u32 = 24;
/// The multiplier λ has settled once a step changes it by less than this share of its *attraction*
/// 1 − |λ|². Even if each later change is half of the one before, they then cannot take λ out of
/// the unit circle, which is at least half the attraction away.
pub const SETTLED: f64 = 1.0 / 64.0;
/// With an attraction below this, which means |λ| above 4, a period is given up at once.
pub const HOPELESS: f64 = -15.0;
/// A rounding error in one period moves the cycle, and so λ, by about that error over |1 − λ|. So
/// the attraction times |1 − λ| must exceed this, which is 2¹² roundings of the least precise
/// arithmetic.
pub const MIN_ATTRACTION: f64 = 1.0 / (1u64 << 34) as f64;

/// Whether a point is due for a search when its steps go from `before` to `after`.
pub fn is_due(before: u32, after: u32) -> bool {
    after & SEARCH_STEPS > before && before ^ after > before
}

/// Whether the point `c` has an attracting cycle that can be found within so many `steps`.
pub fn exists(plane: &RenormalisedPlane, c: Complex, mut steps: u32) -> bool {
    let mut critical = Complex::ZERO;
    let mut lowest = f64::MAX;
    let mut period = 0;
    while steps > 0 {
        critical = plane.step(critical, c)[0];
        period += 1;
        steps -= 1;
        if critical.norm_squared() < lowest {
            lowest = critical.norm_squared();
            let mut w = critical;
            let mut before = Complex::ONE * 1e9;
            for _ in 0..NEWTON_STEPS {
                let Some(left) = steps.checked_sub(period) else { return false };
                steps = left;
                let (correction, multiplier) = plane.newton_step(w, c, period as usize);
                let attraction = 1.0 - multiplier.norm_squared();
                let change = (multiplier - before).norm();
                if change < SETTLED * attraction
                    && attraction * (Complex::ONE - multiplier).norm() > MIN_ATTRACTION
                {
                    return true;
                }
                if change < -SETTLED * attraction || attraction < HOPELESS || !change.is_finite() {
                    break;
                }
                w = w + correction;
                before = multiplier;
            }
        }
    }
    false
}
