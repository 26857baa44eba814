//! The serial pass over a block, at a small part of the precision.

use super::task::Task;
use crate::numeric::FloatExp;
use crate::orbit::exact::FixedComplex;

/// The survey keeps one in so many of the bits, and no fewer than these, which cost hardly more
/// than any fewer.
const BITS_PART: u32 = 12;
const MIN_BITS: u32 = 800;
/// Segments start at marks. Each has between half this many and this many.
const MARKS_PER_SEGMENT: usize = 16;
const FIRST_STRIDE: usize = 16;

/// A place in the block, where a segment may start.
#[derive(Clone)]
pub struct Mark {
    pub step: usize,
    pub z: FixedComplex,
    /// log₂ of how much an error grows from the block's start to here.
    pub growth: i64,
}

/// Accuracy is counted in bits after the point, of an equivalent error at the block's start.
pub struct Survey {
    /// Where each segment starts.
    pub marks: Vec<Mark>,
    pub steps: usize,
    /// As for a mark, at the end.
    pub growth: i64,
    /// Of the marks.
    pub accuracy: i64,
    /// The bits that a pass must keep beyond the accuracy that it is to give.
    pub noise: i64,
    /// A step of Newton's method doubles the accuracy, less this.
    curvature: i64,
}

impl Survey {
    pub fn bits(task: &Task) -> u32 {
        (task.bits / BITS_PART).max(MIN_BITS)
    }

    /// Stops before the errors would grow too far, or z would come too near to zero.
    pub fn new(task: &Task) -> Self {
        let (bits, most_steps) = (Self::bits(task), task.most_steps());
        // Every step adds to the errors.
        let summing = i64::from(most_steps.ilog2()) + 4;
        let most_loss = i64::from(bits - bits / 3) - 2 * summing;
        let mut orbit = task.orbit(&task.z, bits);
        let (mut z, mut gain_squared) = (task.z.to_wide(), FloatExp::ONE);
        let (mut steps, mut growth, mut shrinkage, mut strain) = (0, 0, 0, -z.exponent.min(0));
        let (mut marks, mut stride) = (Vec::new(), FIRST_STRIDE);

        while steps < most_steps && z.exponent <= 1 && !task.is_abandoned() {
            if steps & (stride - 1) == 0 {
                let z = if steps == 0 { task.z.clone() } else { orbit.z() };
                marks.push(Mark { step: steps, z, growth });
                if marks.len() > MARKS_PER_SEGMENT * task.segments {
                    stride *= 2;
                    marks.retain(|mark| mark.step.is_multiple_of(stride));
                }
            }
            gain_squared =
                gain_squared * FloatExp::new(z.mantissa.norm_squared(), 2 * z.exponent + 2);
            z = orbit.step(bits);
            let grown = gain_squared.exponent / 2;
            let (shrunk, strained) = (shrinkage.max(-grown), strain.max(grown - z.exponent));
            if shrunk + strained > most_loss || z.exponent > 1 {
                break;
            }
            (steps, growth, shrinkage, strain) = (steps + 1, grown, shrunk, strained);
        }

        let nearest = |segment: usize| (2 * segment * steps / task.segments / stride).div_ceil(2);
        let marks = (0..task.segments).filter_map(|segment| marks.get(nearest(segment)).cloned());
        let (noise, curvature) = (shrinkage + summing, strain + summing);
        Self {
            marks: marks.collect(),
            steps,
            growth,
            accuracy: i64::from(bits) - noise,
            noise,
            curvature,
        }
    }

    /// Whether the segments are long enough to repay the work of joining them.
    pub fn is_worthwhile(&self, task: &Task) -> bool {
        self.steps >= 2 * FIRST_STRIDE * task.segments
    }

    /// The accuracy from which one step of Newton's method gives `goal`.
    pub fn needed_for(&self, goal: i64) -> i64 {
        (goal + self.curvature + 1) / 2
    }
}
