//! z²+c in fixed point of any length, which may change at every step.

mod digits;
mod fixed;
mod leading;
#[cfg(target_arch = "x86_64")]
mod limbs;
mod parareal;
mod schoolbook;
mod single;
mod transform;
mod vectors;

pub use fixed::FixedComplex;
pub use leading::Leading;
pub use single::start_on_one_core;

use crate::numeric::ComplexExp;
use crate::view::Centre;
use fearless_simd::Level;
use parareal::PararealOrbit;

/// More bits of c than an orbit holds, whose length is rounded up to whole vectors.
const SPARE_BITS: u32 = 512;

pub trait ExactOrbit: Send {
    /// Takes a step that keeps at least `bits` after the point, and returns the new z. The old z
    /// must be within 256 of zero.
    fn step(&mut self, bits: u32) -> ComplexExp;

    /// The first 112 bits of the present z. Reading them costs next to nothing, at any precision.
    fn leading(&self) -> Leading;

    /// The present z, with every bit that the last step kept. This is slow, and an orbit that is
    /// read every few hundred steps stays on one core: see [`Self::leading`].
    fn z(&mut self) -> FixedComplex;

    /// Goes on from `z`.
    fn set_z(&mut self, z: &FixedComplex);
}

/// Starts at z = 0, on as many cores as rayon has and the orbit can use. No step will keep more
/// than `max_bits` after the point.
pub fn start(c: &Centre, max_bits: u32, level: Level) -> Box<dyn ExactOrbit> {
    let c = FixedComplex::from_centre(c, max_bits + SPARE_BITS);
    let threads = rayon::current_num_threads();
    if threads >= parareal::MIN_THREADS && max_bits >= parareal::MIN_BITS {
        Box::new(PararealOrbit::new(c, max_bits, level, threads))
    } else {
        start_on_one_core(&c, max_bits, level)
    }
}

/// About how many steps an orbit from [`start`] takes while each of many orbits side by side takes
/// one.
pub fn lead_over_one_core(bits: u32) -> u64 {
    let threads = rayon::current_num_threads();
    let is_shared = threads >= parareal::MIN_THREADS && bits >= parareal::MIN_BITS;
    if is_shared { threads.min(parareal::MAX_THREADS) as u64 / 4 } else { 1 }
}
