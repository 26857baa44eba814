//! z²+c in fixed point of any length, which may change at every step.

mod digits;
mod fixed;
mod limbs;

pub use fixed::FixedComplex;

use crate::error::{Error, Result};
use crate::numeric::WideComplex;
use crate::view::Centre;
use digits::DigitOrbit;
use fearless_simd::Level;
use limbs::LimbOrbit;

/// From this length a product takes longer than handing it to a thread that is awake.
const PARALLEL_BITS: u32 = 12_000;
/// One for each product of a step.
const THREADS: usize = 3;

pub trait ExactOrbit {
    /// Takes a step that keeps at least `bits` after the point, and returns the new z. The old z
    /// must not have escaped.
    fn step(&mut self, bits: u32) -> WideComplex;

    /// The present z, with every bit that the last step kept.
    fn z(&self) -> FixedComplex;

    /// Goes on from `z`, whose parts are within ±512. Later steps then depend on that value alone.
    /// Without this call they also depend on how z was split into digits, so an orbit that is to
    /// be resumed bit for bit passes its own z through here wherever it may be stored.
    fn set_z(&mut self, z: &FixedComplex);
}

/// Runs `steps` where its products can be shared. A small pool of its own stays awake between
/// steps, where a large one would be woken for each.
pub fn with_threads<T: Send>(most_bits: u32, steps: impl FnOnce() -> T + Send) -> Result<T> {
    if most_bits < PARALLEL_BITS {
        return Ok(steps());
    }
    let threads = rayon::current_num_threads().min(THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    Ok(pool.map_err(|error| Error::Failed(error.to_string()))?.install(steps))
}

/// Starts at z = 0. No step will keep more than `most_bits` after the point.
pub fn start(c: &Centre, most_bits: u32, level: Level) -> Box<dyn ExactOrbit> {
    if most_bits <= digits::MOST_BITS {
        Box::new(DigitOrbit::new(c, most_bits, level))
    } else {
        Box::new(LimbOrbit::new(c, most_bits))
    }
}
