//! sRGB bytes and linear light. Twin: `shaders/colour.wesl`.
//!
//! The powers are polynomials in a root, good to a fifth of a 16-bit level, so that loops over
//! them compile to vector instructions.

use crate::error::{ColourError, Error, Result};
use serde::{Deserialize, Serialize};

/// Red, green and blue, stored as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Srgb(pub [u8; 3]);

impl Srgb {
    pub const fn from_hex(hex: u32) -> Self {
        Self([(hex >> 16) as u8, (hex >> 8) as u8, hex as u8])
    }

    /// The nearest bytes, without dither.
    pub fn from_linear(linear: [f32; 3]) -> Self {
        Self(linear.map(|channel| (encode(channel) * 255.0).round() as u8))
    }

    pub fn to_linear(self) -> [f32; 3] {
        self.0.map(|byte| decode(f32::from(byte) / 255.0))
    }
}

impl TryFrom<String> for Srgb {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.strip_prefix('#')
            .filter(|hex| hex.len() == 6 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .and_then(|hex| u32::from_str_radix(hex, 16).ok())
            .map(Self::from_hex)
            .ok_or(ColourError::MalformedColour.into())
    }
}

impl From<Srgb> for String {
    fn from(Srgb([red, green, blue]): Srgb) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// Linear light to sRGB, both from 0 to 1.
#[inline(always)]
pub fn encode(linear: f32) -> f32 {
    /// Approximates 1.055·s^(5/3) − 0.055, where s is the fourth root of the light.
    const CURVE: [f32; 7] =
        [-0.05964175, 0.14077678, 1.3602256, -0.83896536, 0.63876945, -0.30603698, 0.06487332];
    let linear = linear.clamp(0.0, 1.0);
    let curved = polynomial(CURVE, linear.sqrt().sqrt());
    if linear <= 0.003_130_8 { linear * 12.92 } else { curved }
}

/// sRGB to linear light, both from 0 to 1.
#[inline(always)]
pub fn decode(encoded: f32) -> f32 {
    /// Approximates s^0.8, where s is the square root of the base.
    const CURVE: [f32; 7] =
        [0.031431895, 1.3856672, -1.0283719, 1.2923286, -1.1181022, 0.55598485, -0.118940204];
    let base = (encoded + 0.055) * (1.0 / 1.055);
    let curved = base * base * polynomial(CURVE, base.sqrt());
    if encoded <= 0.040_45 { encoded * (1.0 / 12.92) } else { curved }
}

#[inline(always)]
fn polynomial(terms: [f32; 7], x: f32) -> f32 {
    let [a, b, c, d, e, f, g] = terms;
    a + x * (b + x * (c + x * (d + x * (e + x * (f + x * g)))))
}

/// What to add to an 8-bit level before rounding. It stays under a half, so that a colour which
/// bytes can hold comes out unchanged. The pattern is Roberts's R2 sequence.
#[inline(always)]
pub fn dither(x: u32, y: u32) -> f32 {
    let bits = x.wrapping_mul(0xc13f_a9a9).wrapping_add(y.wrapping_mul(0x91e1_0da5));
    ((bits >> 16) as f32 / 65535.0 - 0.5) * 0.98
}

/// The dithered bytes of the pixel at `x`, `y`.
#[inline(always)]
pub fn to_8_bits(linear: [f32; 3], x: u32, y: u32) -> [u8; 3] {
    let dither = dither(x, y);
    linear.map(
        #[inline(always)]
        |channel| nearest_whole(encode(channel) * 255.0 + dither) as u8,
    )
}

#[inline(always)]
pub fn to_16_bits(linear: f32) -> u16 {
    nearest_whole(encode(linear) * 65535.0) as u16
}

/// Rounds a value from −½ to 2²². A cast would check the range, and so not run in vectors.
#[inline(always)]
pub(super) fn nearest_whole(value: f32) -> u32 {
    const UNIT_SPACED: f32 = (3 << 22) as f32;
    (value + UNIT_SPACED).to_bits().wrapping_sub(UNIT_SPACED.to_bits())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_decoding_dither_and_encoding() {
        for byte in 0..=255 {
            let linear = Srgb([byte; 3]).to_linear();
            assert_eq!(linear.map(to_16_bits), [u16::from(byte) * 257; 3]);
            assert!((0..400).all(|at| to_8_bits(linear, at % 20, at / 20) == [byte; 3]));
        }
    }

    #[test]
    fn the_polynomials_follow_the_standard() {
        for level in 0..=u16::MAX {
            let encoded = f64::from(level) / 65535.0;
            let curved = ((encoded + 0.055) / 1.055).powf(2.4);
            let linear = if encoded <= 0.04045 { encoded / 12.92 } else { curved };
            assert!((f64::from(decode(encoded as f32)) - linear).abs() <= 5e-6 * linear);
            assert!((f64::from(encode(linear as f32)) - encoded).abs() <= 0.2 / 65535.0);
        }
    }

    #[test]
    fn dither_keeps_the_mean_between_levels() {
        let linear = [decode(100.3 / 255.0); 3];
        let sum: f32 = (0..4096).map(|at| f32::from(to_8_bits(linear, at % 64, at / 64)[0])).sum();
        assert!((sum / 4096.0 - 100.3).abs() < 0.02);
    }
}
