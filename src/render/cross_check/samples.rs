//! Compares a GPU's count and distance with the CPU's.

use super::evidence::Finding;
use crate::engine::{Detail, Sample, Status};
use crate::render::accuracy::{self, distance, shift};

/// In pixels. Nearer to the set, a count is too chaotic to be compared by itself.
const MIN_DISTANCE: f64 = 0.05;
/// Each side may be off by the allowed shift, and the distance that turns a count into a shift may
/// be out by a factor of two.
const MAX_SHIFT: f64 = 4.0 * accuracy::MAX_SHIFT;

pub fn compare(
    (claim, claimed_detail): (Sample, Option<Detail>),
    (truth, detail): (Sample, Detail),
    limit: u64,
) -> Finding {
    if truth.is(Status::Escaped) && distance(detail) >= MIN_DISTANCE {
        let is_near = |claimed: Detail| distances_agree(claimed, detail);
        let count_agrees = shift(claim, truth, detail) <= MAX_SHIFT;
        Finding::wrong_unless(count_agrees && claimed_detail.is_none_or(is_near))
    } else if !truth.is(Status::Escaped) && !claim.is(Status::Escaped) {
        Finding::Agrees
    } else if truth.is(Status::Interior) {
        Finding::Wrong
    } else {
        let steps = |sample: Sample| if sample.is(Status::Escaped) { sample.count } else { limit };
        match steps(claim) as f64 / steps(truth) as f64 {
            ..0.9 => Finding::Lower,
            1.111.. => Finding::Higher,
            _ => Finding::Inconclusive,
        }
    }
}

/// A shift moves the distance vector by a few times itself, and the derivative has f32's errors.
fn distances_agree(claimed: Detail, truth: Detail) -> bool {
    let [x, y] = [0, 1].map(|axis| claimed.distance[axis] - truth.distance[axis]);
    f64::from(x.hypot(y)) <= 5.0 * MAX_SHIFT + 0.1 * distance(truth)
}
