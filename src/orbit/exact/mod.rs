//! z²+c in fixed point of any length, which may change at every step.

mod ahead;
mod digits;
mod fixed;
mod gpu;
mod leading;
#[cfg(target_arch = "x86_64")]
mod limbs;
mod parareal;
mod schoolbook;
mod single;
mod transform;
mod vectors;

pub use fixed::{FixedComplex, complex_product};
pub use gpu::{OrbitGpu, Shape, Stepper};
pub use leading::Leading;
pub use single::start_on_one_core;

use crate::numeric::ComplexExp;
use crate::view::Centre;
use ahead::{AheadOrbit, SlabSource};
use fearless_simd::Level;
use gpu::GpuSlabs;
use parareal::PararealSlabs;
use std::sync::Arc;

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

    /// How many times as fast as one core it can go, to judge by its steps so far.
    fn lead(&self) -> f64 {
        1.0
    }
}

/// Starts at z = 0, on as much of the `gpu` and of rayon's cores as the orbit can use. No step will
/// keep more than `max_bits` after the point.
pub fn start(
    c: &Centre,
    max_bits: u32,
    level: Level,
    gpu: Option<&OrbitGpu>,
) -> Box<dyn ExactOrbit> {
    let c = Arc::new(FixedComplex::from_centre(c, max_bits + SPARE_BITS));
    let serial = start_on_one_core(&c, max_bits, level);
    let mut sources: Vec<Box<dyn SlabSource>> = Vec::new();
    if let Some(on_gpu) = gpu.and_then(|gpu| GpuSlabs::new(gpu, c.clone(), max_bits)) {
        sources.push(Box::new(on_gpu));
    }
    if let Some(on_cores) = PararealSlabs::new(c, max_bits, level) {
        sources.push(Box::new(on_cores));
    }
    if sources.is_empty() { serial } else { Box::new(AheadOrbit::new(serial, max_bits, sources)) }
}
