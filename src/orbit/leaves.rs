//! Cuts single steps into the leaves of the skip table.

use crate::numeric::Complex;

/// The longest leaf of single steps. A point that cannot take its jump takes them one by one.
pub const LEAF_STEPS: usize = 32;
/// With this little strain and shrinkage, a point that cannot jump a leaf has a δ so large that
/// even two f32 limbs hold it without an exponent.
const LEAF_STRAIN: f64 = (1u64 << 36) as f64;
const LEAF_SHRINKAGE: f64 = 1.0 / (1u64 << 16) as f64;
/// How many octaves deeper a dip must be to be worth an uneven cut.
pub const UNEVEN_OCTAVES: f32 = 4.0;

/// Goes from `start` as far as a leaf may within `steps`, then back to the best dip.
pub fn leaf_end(steps: &[Complex], start: usize) -> usize {
    let (mut growth, mut strain) = (1.0, 0.0);
    let (mut furthest, last) = (start + 1, (start + LEAF_STEPS).min(steps.len() - 1));
    while furthest < last {
        let factor = 2.0 * steps[furthest].norm();
        strain += growth / factor;
        growth *= factor;
        if strain > LEAF_STRAIN || growth < LEAF_SHRINKAGE {
            break;
        }
        furthest += 1;
    }
    if furthest == steps.len() - 1 {
        return furthest;
    }
    let late = furthest - (furthest - start) / 4;
    let penalty = f64::from(2.0 * UNEVEN_OCTAVES).exp2();
    let cost = |end: usize| steps[end].norm_squared() * if end < late { penalty } else { 1.0 };
    (start + 1..=furthest).rev().min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(furthest)
}
