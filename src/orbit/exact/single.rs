//! Chooses the arithmetic for an orbit on one core.

use super::digits::DigitOrbit;
use super::{ExactOrbit, FixedComplex};
use fearless_simd::{Level, dispatch};

/// Starts at z = 0, for orbits that run side by side. No step will keep more than `max_bits`
/// after the point.
pub fn start_on_one_core(c: &FixedComplex, max_bits: u32, level: Level) -> Box<dyn ExactOrbit> {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = level.as_avx512().filter(|_| max_bits <= super::limbs::MAX_BITS) {
        return Box::new(super::limbs::LimbOrbit::new(simd, c, max_bits));
    }
    dispatch!(level, simd => Box::new(DigitOrbit::new(simd, c, max_bits)))
}
