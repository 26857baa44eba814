//! sRGB bytes and linear light. Twin: `shaders/colour.wgsl`.

use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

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
            .ok_or_else(|| Error::Input("a colour is written \"#rrggbb\"".into()))
    }
}

impl From<Srgb> for String {
    fn from(Srgb([red, green, blue]): Srgb) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// Linear light to sRGB, both from 0 to 1.
pub fn encode(linear: f32) -> f32 {
    let linear = linear.clamp(0.0, 1.0);
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub fn decode(encoded: f32) -> f32 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// [`decode`] from a table, to a twentieth of a 16-bit level. Every sample needs three.
#[inline(always)]
pub(super) fn decode_quickly(encoded: [f32; 3]) -> [f32; 3] {
    // A multiple of 255, so that bytes are decoded exactly.
    const STEPS: usize = 4 * 255;
    static TABLE: LazyLock<[f32; STEPS + 2]> =
        LazyLock::new(|| std::array::from_fn(|step| decode(step as f32 / STEPS as f32)));
    let table = &*TABLE;
    encoded.map(|channel| {
        let place = channel * STEPS as f32;
        let step = (place as i32).clamp(0, STEPS as i32);
        let (below, above) = (table[step as usize], table[step as usize + 1]);
        below + (above - below) * (place - step as f32)
    })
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
    let rounding = dither(x, y) + 0.5;
    linear.map(|channel| (encode(channel) * 255.0 + rounding) as u8)
}

#[inline(always)]
pub fn to_16_bits(linear: [f32; 3]) -> [u16; 3] {
    linear.map(|channel| (encode(channel) * 65535.0 + 0.5) as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_decoding_dither_and_encoding() {
        for byte in 0..=255 {
            let linear = decode_quickly([f32::from(byte) / 255.0; 3]);
            assert_eq!(to_16_bits(linear), [u16::from(byte) * 257; 3]);
            assert!((0..400).all(|at| to_8_bits(linear, at % 20, at / 20) == [byte; 3]));
        }
    }

    #[test]
    fn dither_keeps_the_mean_between_levels() {
        let linear = [decode(100.3 / 255.0); 3];
        let sum: f32 = (0..4096).map(|at| f32::from(to_8_bits(linear, at % 64, at / 64)[0])).sum();
        assert!((sum / 4096.0 - 100.3).abs() < 0.02);
    }
}
