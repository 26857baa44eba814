//! How many bits an orbit needs.
//!
//! The *footprint* is the pixel pitch times |dZ/dc|: how far apart the orbits of neighbouring
//! pixels are. To first order, an error e in Z at some step has the same effect as moving c by
//! e / |dZ/dc|, with the derivative taken at that step. In pixels, that shift is e over the
//! footprint. So a step needs only a fixed number of bits below the footprint, and the precision
//! tapers as the footprint grows.

/// The bits that each step keeps below the footprint, so that it shifts the orbit by 2⁻¹¹² pixel.
const GUARD_BITS: i64 = 112;
/// log₂ of the shift, in pixels, from all the errors of an orbit. It allows for 2³² roundings in
/// the same direction. No value is stored more finely than 2⁻⁴⁸ of the footprint, so this is at
/// most 2⁻³² of a stored value's last bit.
pub const LOG2_ORBIT_ERROR: i64 = 32 - GUARD_BITS;

/// The bits after the point that serve a footprint of two to this power.
#[inline]
pub fn bits_for(exponent: i64) -> u32 {
    (GUARD_BITS - exponent.min(0)) as u32
}
