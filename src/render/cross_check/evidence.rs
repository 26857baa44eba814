//! Decides from many comparisons whether a GPU is wrong.
//!
//! No single one can, since the distance to the set is only an estimate, and now and then a point
//! lies on a step of the function that is compared.

use crate::engine::Sample;
use crate::error::GpuError;
use crate::numeric::ComplexExp;
use std::collections::VecDeque;

/// Only the latest findings count, so that a long good run cannot hide a fault.
const MAX_FINDINGS: usize = 512;
/// The GPU is wrong when at least this many results are, and over this share of them. The accuracy
/// check lets a sound engine miss one point in a hundred, at a quarter of our tolerance.
const MIN_WRONG: usize = 4;
const MAX_WRONG_SHARE: f64 = 0.05;
/// Chaotic counts differ both ways. So it is also wrong when at least this many differ, and under
/// this share goes one way. That is the sign test: a fair coin gives 4 of 48 once in 10⁹ tries.
const MIN_APART: usize = 48;
const MIN_RARER_SHARE: f64 = 0.1;

/// What comparing one point has shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Agrees,
    Wrong,
    /// The point is chaotic, and the GPU's count is over a tenth higher.
    Higher,
    /// The point is chaotic, and the GPU's count is over a tenth lower.
    Lower,
    Inconclusive,
}

impl Finding {
    pub fn wrong_unless(agrees: bool) -> Self {
        if agrees { Self::Agrees } else { Self::Wrong }
    }
}

/// An offset and its true sample, which tells apart equal offsets from different references.
pub type Point = (ComplexExp, Sample);

#[derive(Default)]
pub struct Evidence(VecDeque<(Point, Finding)>);

impl Evidence {
    pub fn add(&mut self, point: Point, finding: Finding) {
        // A point that is sampled again is no new evidence, and would tip the sign test.
        self.0.retain(|(earlier, _)| *earlier != point);
        self.0.push_front((point, finding));
        self.0.truncate(MAX_FINDINGS);
    }

    pub fn verdict(&self) -> Result<(), GpuError> {
        let count = |kind: Finding| self.0.iter().filter(|(_, finding)| *finding == kind).count();
        let wrong = count(Finding::Wrong);
        if are_too_many(wrong, wrong + count(Finding::Agrees)) {
            return Err(GpuError::WrongSamples { wrong, of: self.0.len() });
        }
        let apart = count(Finding::Higher) + count(Finding::Lower);
        let rarer = count(Finding::Higher).min(count(Finding::Lower));
        if apart >= MIN_APART && (rarer as f64) < MIN_RARER_SHARE * apart as f64 {
            return Err(GpuError::WrongSamples { wrong: apart, of: self.0.len() });
        }
        Ok(())
    }
}

/// Whether so many `wrong` results among those `compared` are more than chance.
pub fn are_too_many(wrong: usize, compared: usize) -> bool {
    wrong >= MIN_WRONG && wrong as f64 > MAX_WRONG_SHARE * compared as f64
}
