//! Counts the pixels that are off.

use crate::engine::{Sample, Status, Tile};
use crate::render::accuracy::{self, MAX_SHIFT};
use serde::{Deserialize, Serialize};
use std::iter::zip;

/// Nearer to the set than this many pixels, counts are chaotic and prove nothing.
const MIN_DISTANCE: f64 = 0.005;

/// The pixels that have been compared so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// Pixels that prove something. The chaotic and the undecided ones are not among them.
    pub checked: usize,
    /// How many of those are shifted too far, or escape on one side only.
    pub off: usize,
    /// How many of those that are off escape on one side only.
    pub one_sided: usize,
    /// Pixels too near the set for their counts to be compared.
    pub chaotic: usize,
    /// Pixels that rightly reached the limit, which says nothing of what they would become.
    pub undecided: usize,
    /// In pixels, leaving out those that escape on one side only.
    pub worst_shift: f64,
}

impl Tally {
    /// `limit` is that of the `claims`; the `truths` may have been followed further.
    pub(super) fn add(&mut self, claims: &[Sample], truths: &Tile, limit: u64) {
        for (&claim, (&truth, &detail)) in zip(claims, zip(&truths.samples, &truths.details)) {
            let outlasts_limit = !truth.is(Status::Escaped) || truth.count > limit;
            if outlasts_limit && claim.is(Status::LimitReached) {
                self.undecided += 1;
            } else if !truth.is(Status::Escaped) {
                self.add_shift(if claim.is(Status::Interior) { 0.0 } else { f64::INFINITY });
            } else if accuracy::distance(detail) < MIN_DISTANCE {
                self.chaotic += 1;
            } else {
                self.add_shift(accuracy::shift(claim, truth, detail));
            }
        }
    }

    /// A `shift` is infinite if only one of the two escapes.
    fn add_shift(&mut self, shift: f64) {
        self.checked += 1;
        self.off += usize::from(shift > MAX_SHIFT);
        if shift.is_finite() {
            self.worst_shift = self.worst_shift.max(shift);
        } else {
            self.one_sided += 1;
        }
    }

    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            checked: self.checked + other.checked,
            off: self.off + other.off,
            one_sided: self.one_sided + other.one_sided,
            chaotic: self.chaotic + other.chaotic,
            undecided: self.undecided + other.undecided,
            worst_shift: self.worst_shift.max(other.worst_shift),
        }
    }

    /// One pixel and one in a hundred may be off, since the distance is only an estimate.
    pub(super) fn holds(&self) -> bool {
        self.off <= 1 + self.checked / 100
    }
}
