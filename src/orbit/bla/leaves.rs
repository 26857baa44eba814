//! Cuts single steps into the leaves of the BLA table.

use crate::numeric::Complex;

/// The most single steps in a leaf. A point that cannot take the leaf's BLA step walks through
/// them.
pub const LEAF_STEPS: usize = 32;
/// These two bounds let a point walk through a leaf with no exponent on its δ.
///
/// The error budget refuses a step only if N_u·|u| is above 2⁻²², or N_c·|δc| above 2⁻⁴⁶.
/// So with N_u below 2³⁶, a point that is refused for its u has |u| above 2⁻⁵⁸. Within the leaf
/// that shrinks at most to 2⁻⁷⁴, where even the lower of two f32 limbs is a normal number.
const MAX_LEAF_NONLINEARITY: f64 = (1u64 << 36) as f64;
const MIN_LEAF_GROWTH: f64 = 1.0 / (1u64 << 16) as f64;
/// A cut is made far from the best place for balance only if |Z| is lower there by two to this
/// power.
pub const LOG2_UNEVEN_CUT: f32 = 4.0;

/// Returns where the leaf from `start` ends. It goes as far as a leaf may within `steps`, and then
/// back to the lowest |Z|, preferring one in the last quarter.
pub fn leaf_end(steps: &[Complex], start: usize) -> usize {
    let mut growth = 1.0;
    let mut nonlinearity = 0.0;
    let mut furthest = start + 1;
    let last = (start + LEAF_STEPS).min(steps.len() - 1);
    while furthest < last {
        let factor = 2.0 * steps[furthest].norm();
        nonlinearity += growth / factor;
        growth *= factor;
        if nonlinearity > MAX_LEAF_NONLINEARITY || growth < MIN_LEAF_GROWTH {
            break;
        }
        furthest += 1;
    }
    if furthest == steps.len() - 1 {
        return furthest;
    }
    let late = furthest - (furthest - start) / 4;
    let penalty = f64::from(2.0 * LOG2_UNEVEN_CUT).exp2();
    let cost = |end: usize| steps[end].norm_squared() * if end < late { penalty } else { 1.0 };
    (start + 1..=furthest).rev().min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(furthest)
}
