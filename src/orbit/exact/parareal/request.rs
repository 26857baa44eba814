//! What a slab starts from.

use crate::orbit::exact::{ExactOrbit, FixedComplex, start_on_one_core};
use fearless_simd::Level;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A slab takes no more than a few megabytes, nor, in steps times bits, more than half a second.
const MAX_STEPS: usize = 1 << 16;
const MAX_WORK: usize = 1 << 31;

#[derive(Clone)]
pub struct SlabRequest {
    pub c: Arc<FixedComplex>,
    pub level: Level,
    pub segments: usize,
    /// No pass needs to keep more bits than these.
    pub max_bits: u32,
    pub z: FixedComplex,
    /// The slab's errors must amount to no more than rounding `z` to these.
    pub bits: u32,
    /// For how many steps the caller has only stepped, and so is likely to go on.
    pub streak: usize,
    pub abandoned: Arc<AtomicBool>,
}

impl SlabRequest {
    pub fn max_steps(&self) -> usize {
        (4 * self.streak).min(MAX_STEPS).min(MAX_WORK / self.bits as usize)
    }

    pub fn orbit(&self, z: &FixedComplex, bits: u32) -> Box<dyn ExactOrbit> {
        let mut orbit = start_on_one_core(&self.c, bits, self.level);
        orbit.set_z(z);
        orbit
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Relaxed)
    }
}
