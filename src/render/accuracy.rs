//! How far a count is from the true one, as a distance in the picture.

use crate::engine::{Detail, Sample};

/// In pixels: the most that a count may be off by, which is the promise of every engine.
pub const MAX_SHIFT: f64 = 0.01;
/// A count may err by this much anywhere: far from the set no small shift would explain it.
const COUNT_SLACK: f64 = 0.002;

/// The estimated distance from the set, in pixels.
pub fn distance(detail: Detail) -> f64 {
    detail.distance[0].hypot(detail.distance[1]).into()
}

/// How many pixels a point that truly escapes would have to move to explain the `claim`ed count.
/// It is infinite if the claim is that it does not escape.
///
/// The smooth count is a constant less log₂ ln|z|, so its gradient has the length
/// |dz/dc| / (|z|·ln|z|·ln 2), which is 1 / (distance · ln 2).
pub fn shift(claim: Sample, truth: Sample, true_detail: Detail) -> f64 {
    let error = (claim.smooth_count() - truth.smooth_count()).abs();
    let error = if error.is_nan() { f64::INFINITY } else { (error - COUNT_SLACK).max(0.0) };
    error * distance(true_detail) * std::f64::consts::LN_2
}
