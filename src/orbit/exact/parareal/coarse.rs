//! The coarse pass: a serial run over a slab, at a small part of the precision.

use super::request::SlabRequest;
use crate::numeric::FloatExp;
use crate::orbit::exact::FixedComplex;

/// The coarse pass keeps one in so many of the bits, and no fewer than `MIN_BITS`, which cost
/// hardly more than any fewer.
const BITS_PART: u32 = 12;
const MIN_BITS: u32 = 800;
/// Segments start at marks. There are between half this many and this many for each segment.
const MARKS_PER_SEGMENT: usize = 16;
const FIRST_STRIDE: usize = 16;

/// A place in the slab, where a segment may start.
#[derive(Clone)]
pub struct CoarseMark {
    pub step: usize,
    pub z: FixedComplex,
    /// log₂ of how much an error grows from the slab's start to here.
    pub growth: i64,
}

/// Accuracy is counted in bits after the point, of an equivalent error at the slab's start.
pub struct CoarsePass {
    /// Where each segment starts.
    pub marks: Vec<CoarseMark>,
    pub steps: usize,
    /// log₂ of how much an error grows from the slab's start to its end.
    pub growth: i64,
    /// The accuracy of the marks.
    pub accuracy: i64,
    /// The bits that a pass must keep beyond the accuracy that it is to give.
    pub noise: i64,
    /// A step of Newton's method doubles the accuracy, less this.
    curvature: i64,
}

impl CoarsePass {
    pub fn bits(request: &SlabRequest) -> u32 {
        (request.bits / BITS_PART).max(MIN_BITS)
    }

    /// Runs the pass. It stops before the errors would grow too far, or z would come too near to
    /// zero.
    pub fn new(request: &SlabRequest) -> Self {
        let bits = Self::bits(request);
        let max_steps = request.max_steps();
        // Every step adds to the errors.
        let summing = i64::from(max_steps.ilog2()) + 4;
        let max_loss = i64::from(bits - bits / 3) - 2 * summing;
        let mut orbit = request.orbit(&request.z, bits);
        let mut z = request.z.to_complex_exp();
        let mut dz_dz1_squared = FloatExp::ONE;
        let mut steps = 0;
        let mut growth = 0;
        let mut shrinkage = 0;
        let mut nonlinearity = -z.exponent.min(0);
        let mut marks = Vec::new();
        let mut stride = FIRST_STRIDE;

        while steps < max_steps && z.exponent <= 1 && !request.is_abandoned() {
            if steps & (stride - 1) == 0 {
                let z = if steps == 0 { request.z.clone() } else { orbit.z() };
                marks.push(CoarseMark { step: steps, z, growth });
                if marks.len() > MARKS_PER_SEGMENT * request.segments {
                    stride *= 2;
                    marks.retain(|mark| mark.step.is_multiple_of(stride));
                }
            }
            dz_dz1_squared =
                dz_dz1_squared * FloatExp::new(z.mantissa.norm_squared(), 2 * z.exponent + 2);
            z = orbit.step(bits);
            let grown = dz_dz1_squared.exponent / 2;
            let new_shrinkage = shrinkage.max(-grown);
            let new_nonlinearity = nonlinearity.max(grown - z.exponent);
            if new_shrinkage + new_nonlinearity > max_loss || z.exponent > 1 {
                break;
            }
            steps += 1;
            growth = grown;
            shrinkage = new_shrinkage;
            nonlinearity = new_nonlinearity;
        }

        let nearest =
            |segment: usize| (2 * segment * steps / request.segments / stride).div_ceil(2);
        let marks =
            (0..request.segments).filter_map(|segment| marks.get(nearest(segment)).cloned());
        let noise = shrinkage + summing;
        let curvature = nonlinearity + summing;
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
    pub fn is_worthwhile(&self, request: &SlabRequest) -> bool {
        self.steps >= 2 * FIRST_STRIDE * request.segments
    }

    /// The accuracy from which one step of Newton's method gives `goal`.
    pub fn needed_for(&self, goal: i64) -> i64 {
        (goal + self.curvature + 1) / 2
    }
}
