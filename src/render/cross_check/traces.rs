//! Compares a GPU's trace with the CPU's.

use super::evidence::Finding;
use crate::engine::{Detail, Sample, Status, Trace, Tracing};
use crate::numeric::FloatExp;
use crate::render::accuracy::distance;

/// In pixels. Nearer to the set, the allowed shift changes these signals altogether.
const MIN_DISTANCE: f64 = 0.2;
/// What any signal may differ by, of its range from 0 to 1: about five 8-bit levels.
const TOLERANCE: f64 = 0.02;
/// At a distance d from the set, a shift s moves log z by s·ln|z| / d. The error budget keeps s near
/// 2⁻⁹ pixel, and ln|z| is at most 11 at the last iteration, so their product is this.
const DRIFT_AT_ONE_PIXEL: f64 = 0.02;
/// Nearer to the edge of a component, either side may fail to find the cycle.
const MAX_MULTIPLIER: f32 = 0.9;

/// `modulus` gives the true |z| at an iteration.
pub fn compare(
    (claim, claimed): (Sample, Trace),
    (truth, detail): (Sample, Detail),
    tracing: Tracing,
    modulus: impl Fn(u32) -> FloatExp,
) -> Finding {
    let expected = detail.trace;
    if !truth.is(Status::Escaped) {
        let is_clear = expected.period > 0 && expected.multiplier().0 <= MAX_MULTIPLIER;
        return match is_clear && !claim.is(Status::Escaped) {
            true => Finding::wrong_unless(cycles_agree(claimed, expected)),
            false => Finding::Inconclusive,
        };
    }
    if !tracing.follows_escapes() || claim.count != truth.count || distance(detail) < MIN_DISTANCE {
        return Finding::Inconclusive;
    }
    let drift = DRIFT_AT_ONE_PIXEL / distance(detail);
    let is_close = |claimed: f32, expected: f32, sensitivity: f64| {
        f64::from(claimed - expected).abs() <= TOLERANCE + sensitivity * drift
    };
    let window_agrees = tracing.window.is_none_or(|window| {
        is_close(claimed.stripes(), expected.stripes(), f64::from(window.stripes) / 2.0)
            && is_close(claimed.trap(), expected.trap(), 1.0)
    });
    let (true_steps, true_overshoot, true_angle) = expected.escape();
    // If |z| only just passed the radius, as at the set's tip, rounding chose the moment.
    let escape_agrees = tracing.escape.is_none() || f64::from(true_overshoot) < TOLERANCE || {
        let (steps, overshoot, angle) = claimed.escape();
        is_close(steps + overshoot, true_steps + true_overshoot, 1.0)
            && is_close(turns_between(angle, true_angle), 0.0, 1.0)
    };
    // An orbit that circles a repelling cycle comes equally near to zero on each turn.
    let atom_agrees = claimed.period == expected.period
        || ((1..=truth.count).contains(&u64::from(claimed.period))
            && modulus(claimed.period) <= modulus(expected.period) * (1.0 + TOLERANCE + drift));
    Finding::wrong_unless(window_agrees && escape_agrees && atom_agrees)
}

fn cycles_agree(claimed: Trace, expected: Trace) -> bool {
    let (magnitude, angle) = claimed.multiplier();
    let (true_magnitude, true_angle) = expected.multiplier();
    let around = turns_between(angle, true_angle) * true_magnitude;
    claimed.period == expected.period
        && f64::from((magnitude - true_magnitude).hypot(around)) <= TOLERANCE
}

/// From −½ to ½.
fn turns_between(one: f32, other: f32) -> f32 {
    (one - other + 0.5).rem_euclid(1.0) - 0.5
}
