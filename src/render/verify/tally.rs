//! Counts the pixels that are off.

use crate::engine::{Detail, Sample, Status, Tile};
use crate::render::accuracy;
use std::iter::zip;

/// A pixel is off beyond this many pixels.
pub const MAX_SHIFT: f64 = 0.01;
/// Nearer to the set than this many pixels, counts are chaotic and prove nothing.
const MIN_DISTANCE: f64 = 0.005;

/// In pixels: infinite if only one of the two escapes, and `None` if it is too near the set to tell.
fn shift(claim: Sample, truth: Sample, true_detail: Detail, limit: u64) -> Option<f64> {
    let stays = claim.is(Status::Interior) || claim.is(Status::LimitReached);
    if !truth.is(Status::Escaped) || (stays && truth.count > limit) {
        return Some(if stays { 0.0 } else { f64::INFINITY });
    }
    let is_usable = accuracy::distance(true_detail) >= MIN_DISTANCE;
    is_usable.then(|| accuracy::shift(claim, truth, true_detail))
}

/// The pixels that have been compared so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub checked: usize,
    /// Of those checked: shifted too far, or escaping on one side only.
    pub off: usize,
    /// Of those off.
    pub one_sided: usize,
    /// Not counted as checked.
    pub chaotic: usize,
    /// In pixels, leaving out those that escape on one side only.
    pub worst_shift: f64,
}

impl Tally {
    /// `limit` is that of the `claims`; the `truths` may have been followed further.
    pub fn add(&mut self, claims: &[Sample], truths: &Tile, limit: u64) {
        for (&claim, (&truth, &detail)) in zip(claims, zip(&truths.samples, &truths.details)) {
            let Some(shift) = shift(claim, truth, detail, limit) else {
                self.chaotic += 1;
                continue;
            };
            self.checked += 1;
            self.off += usize::from(shift > MAX_SHIFT);
            if shift.is_finite() {
                self.worst_shift = self.worst_shift.max(shift);
            } else {
                self.one_sided += 1;
            }
        }
    }

    /// One pixel and one in a hundred may be off, since the distance is only an estimate.
    pub fn holds(&self) -> bool {
        self.off <= 1 + self.checked / 100
    }
}
