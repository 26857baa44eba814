//! z²+c in fixed point of any length, which may change at every step.

mod digits;
mod limbs;

use crate::numeric::WideComplex;
use crate::view::Centre;
use digits::DigitOrbit;
use fearless_simd::Level;
use limbs::LimbOrbit;

pub trait ExactOrbit {
    /// Takes a step that keeps at least `bits` after the point, and returns the new z. The old z
    /// must not have escaped.
    fn step(&mut self, bits: u32) -> WideComplex;
}

/// Starts at z = 0. No step will keep more than `most_bits` after the point.
pub fn start(c: &Centre, most_bits: u32, level: Level) -> Box<dyn ExactOrbit> {
    if most_bits <= digits::MOST_BITS {
        Box::new(DigitOrbit::new(c, most_bits, level))
    } else {
        Box::new(LimbOrbit::new(c, most_bits))
    }
}
