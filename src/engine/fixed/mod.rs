//! z²+c in multi-limb integers. Counts and fractions have the same bits on every device.

mod cpu;
mod escape;
pub mod number;
mod shader;

pub use shader::{Multiplier, on_gpu};

use super::{CpuEngine, Task};
use crate::error::{EngineError, Result};
use crate::view::{Layout, Points, SUBPIXELS};
use number::{LIMB_BITS, MAX_LIMBS, fraction_bits, from_float};
use rug::Float;

/// This gives 140 bits, of which 112 are after the point.
const MIN_LIMBS: usize = 5;
/// The bits kept below the task's resolution. A product errs by under one unit for each of at most 127
/// limbs, so a step errs by at most 2⁹ units, or 2⁻¹³ pixel.
const GUARD_BITS: i64 = 22;
/// A point further out would not fit the whole part.
const MAX_DISTANCE: f64 = (1 << 26) as f64;

/// Each limb of the real and the imaginary parts of the origin, the two axes and a Julia set's c.
/// There is one more limb at the bottom, so that a far site is as exact as a near one.
type LatticeLimbs = Vec<[[i32; 4]; 2]>;

/// What both twins take from a task.
struct FixedFormat {
    limbs: usize,
    reference: (Float, Float),
    task: Task,
}

pub fn on_cpu(task: &Task) -> Result<impl CpuEngine + use<>> {
    FixedFormat::new(task).map(cpu::CpuFixed)
}

pub fn limbs_for(task: &Task) -> usize {
    let bits = (GUARD_BITS - task.resolution().exponent).max(0) as usize;
    (bits.div_ceil(LIMB_BITS as usize) + 1).max(MIN_LIMBS)
}

/// Refuses a task that needs more limbs than there can be.
pub fn check_depth(task: &Task) -> Result<()> {
    if limbs_for(task) <= MAX_LIMBS {
        return Ok(());
    }
    let bits = fraction_bits(MAX_LIMBS);
    let digits = ((i64::from(bits) - GUARD_BITS) as f64 * std::f64::consts::LOG10_2).floor();
    Err(EngineError::TooDeepForFixedPoint { digits: digits as u32, bits }.into())
}

impl FixedFormat {
    fn new(task: &Task) -> Result<Self> {
        check_depth(task)?;
        let limbs = limbs_for(task);
        let reference = task.reference.to_floats(fraction_bits(limbs) + 4 * LIMB_BITS);
        Ok(Self { limbs, reference, task: task.clone() })
    }

    fn lattice(&self, points: &Points) -> Result<LatticeLimbs> {
        let lattice = points.lattice;
        let (re, im) = self.reference.clone();
        let [across, up] = lattice.axes();
        let reach = (across + up).norm().max((across - up).norm()) * site_extent(points);
        if reach + lattice.origin.norm() > MAX_DISTANCE.into() {
            return Err(EngineError::TooWideForFixedPoint { max_distance: MAX_DISTANCE }.into());
        }
        let julia_c = self.task.julia_c(&lattice, re.prec());
        let [c_re, c_im] = julia_c.unwrap_or_else(|| [Float::new(1), Float::new(1)]);
        let origin = lattice.origin;
        let parts = [
            [re + origin.re().to_float(), across.re().to_float(), up.re().to_float(), c_re],
            [im + origin.im().to_float(), across.im().to_float(), up.im().to_float(), c_im],
        ]
        .map(|numbers| numbers.map(|number| from_float(number, self.limbs + 1)));
        let limb = |at: usize| parts.each_ref().map(|part| part.each_ref().map(|limbs| limbs[at]));
        Ok((0..=self.limbs).map(limb).collect())
    }
}

/// An upper bound on the magnitude of each coordinate of the points' sites.
fn site_extent(points: &Points) -> f64 {
    let extent = |index| points.site(index).map(i32::unsigned_abs).into_iter().max();
    let extent = match points.layout {
        Layout::Grid(_) if !points.is_empty() => extent(0).max(extent(points.len() - 1)),
        _ => (0..points.len()).filter_map(extent).max(),
    };
    f64::from(extent.unwrap_or(0)) + f64::from(SUBPIXELS)
}
