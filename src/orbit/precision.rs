//! How many bits an orbit needs.
//!
//! The *footprint* is the pixel pitch times |dZ/dc|: how far apart the orbits of neighbouring
//! pixels are. An error far below it moves no pixel, so the precision tapers as they spread.

/// Bits below the footprint. With these the errors of the longest orbit add up to far less than
/// the last bit of any stored value.
const GUARD_BITS: i64 = 112;
/// All the errors of an orbit move it by less than two to this power of the pitch.
pub const ERROR_OCTAVES: i64 = 32 - GUARD_BITS;

/// The bits after the point that serve a footprint of two to this power.
#[inline]
pub fn bits_for(exponent: i64) -> u32 {
    (GUARD_BITS - exponent.min(0)) as u32
}
