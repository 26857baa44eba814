//! Proves a point of the tower interior by finding its attracting cycle, however weak that is.
//!
//! The period is one of the steps at which |w| reaches a new low (Munafo's atom domains), and
//! Newton's method finds the cycle from there, as Heiland-Allen describes.
//! Twin: `shaders/perturbation/attracting_cycle.wesl`.

use crate::numeric::Complex;
use crate::orbit::LevelRules;

/// A search is made when a point's steps in the tower pass each of these bits. It may take one part
/// in `SEARCH_PARTS` of those steps, so searches that fail add only that share to the cost.
pub const SEARCH_STEPS: u32 = 1 << 11 | 1 << 13 | 1 << 15 | 1 << 17;
pub const SEARCH_PARTS: u32 = 32;
/// Nor does it evaluate more terms than this.
pub const MAX_TERMS: usize = 1 << 13;
/// Near a parabolic cycle, each of Newton's steps only halves the distance.
pub const NEWTON_STEPS: u32 = 24;
/// The multiplier λ has settled once a step changes it by less than this share of its *attraction*
/// 1 − |λ|². Even if each later change is half of the one before, they then cannot take λ out of
/// the unit circle, which is at least half the attraction away.
pub const SETTLED: f64 = 1.0 / 64.0;
/// With an attraction below this, which means |λ| above 4, a period is given up at once.
pub const HOPELESS: f64 = -15.0;

/// Whether a point is due for a search when its steps go from `before` to `after`.
pub fn is_due(before: u32, after: u32) -> bool {
    after & SEARCH_STEPS > before && before ^ after > before
}

/// Whether the point at this `offset` has an attracting cycle within its level. It has `taken` so
/// many steps.
pub fn exists(rules: &LevelRules, offset: Complex, taken: u32) -> bool {
    let map = rules.level.at(offset);
    let terms = rules.level.series.rows - 1;
    let mut steps = (taken / SEARCH_PARTS).min((MAX_TERMS / terms) as u32);
    let mut critical = Complex::ZERO;
    let mut lowest = f64::MAX;
    let mut period = 0;
    while steps > 0 && critical.norm() <= rules.radius {
        critical = map.step(critical)[0];
        period += 1;
        steps -= 1;
        if critical.norm_squared() < lowest {
            lowest = critical.norm_squared();
            let mut w = critical;
            let mut before = Complex::ONE * 1e9;
            for _ in 0..NEWTON_STEPS {
                let Some(left) = steps.checked_sub(period) else { return false };
                steps = left;
                let Some([correction, multiplier]) =
                    map.newton_step(w, period as usize, rules.radius)
                else {
                    break;
                };
                let attraction = 1.0 - multiplier.norm_squared();
                let size = (4.0 * w.norm_squared()).min(1.0);
                let change = (multiplier - before).norm();
                if change < SETTLED * attraction
                    && attraction * size * (Complex::ONE - multiplier).norm() > rules.min_attraction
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
