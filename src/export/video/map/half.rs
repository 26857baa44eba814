//! Half-precision floats, as EXR has them. Twin: `shaders/video/half.wesl`.
//!
//! They are converted with integers, since a GPU's own conversion may flush small ones to zero.

/// The least normal half, and the greatest half.
const MIN_NORMAL: f32 = 1.0 / (1 << 14) as f32;
const MAX: f32 = 65504.0;
/// A subnormal half counts in steps of one over this.
const SUBNORMAL_STEPS: f32 = (1 << 24) as f32;
/// What the bias of an f32's exponent exceeds a half's by, at the place of a half's exponent.
const REBIAS: u32 = (127 - 15) << 10;

/// Distances run down to 2⁻⁶⁰ and below, and dense areas are shaded by their logarithms. So each
/// halving below this knee is stored as an eighth of one. To any other reader, such a distance is
/// still a small fraction of a pixel.
const KNEE: f32 = 1.0 / 256.0;
const SQUEEZE: u32 = 8;
/// The shortest distance that is told from others, and what that is stored as.
const SHORTEST: f32 = f32::from_bits((127 - 96) << 23);
const SHORTEST_STORED: f32 = f32::from_bits((127 - 19) << 23);

/// The bits of the nearest half that is finite.
#[inline(always)]
pub fn to_half(value: f32) -> u32 {
    let size = value.abs().min(MAX);
    let bits = match size < MIN_NORMAL {
        true => (size * SUBNORMAL_STEPS + 0.5) as u32,
        false => ((size.to_bits() + (1 << 12)) >> 13) - REBIAS,
    };
    bits | value.to_bits() >> 31 << 15
}

/// The value of the half in the low 16 `bits`.
#[inline(always)]
pub fn from_half(bits: u32) -> f32 {
    let size = match bits & 0x7fff {
        steps @ ..0x400 => steps as f32 / SUBNORMAL_STEPS,
        normal => f32::from_bits((normal + REBIAS) << 13),
    };
    f32::from_bits(size.to_bits() | (bits & 0x8000) << 16)
}

/// A distance vector within the range of halves. The bits of a float serve as its logarithm.
#[inline(always)]
pub fn squeezed(distance: [f32; 2]) -> [f32; 2] {
    let extent = distance[0].abs().max(distance[1].abs()).clamp(SHORTEST, KNEE);
    let stored = f32::from_bits(KNEE.to_bits() - (KNEE.to_bits() - extent.to_bits()) / SQUEEZE);
    distance.map(|part| part * (stored / extent))
}

/// The inverse of [`squeezed`].
#[inline(always)]
pub fn unsqueezed(stored: [f32; 2]) -> [f32; 2] {
    let extent = stored[0].abs().max(stored[1].abs()).clamp(SHORTEST_STORED, KNEE);
    let own = f32::from_bits(KNEE.to_bits() - (KNEE.to_bits() - extent.to_bits()) * SQUEEZE);
    stored.map(|part| part * (own / extent))
}

#[cfg(test)]
mod tests {
    use super::*;
    use exr::prelude::f16;

    #[test]
    fn halves_are_those_of_the_exr_library() {
        for bits in (0..=u16::MAX).filter(|&bits| f16::from_bits(bits).is_finite()) {
            let value = f16::from_bits(bits).to_f32();
            assert_eq!((from_half(bits.into()), to_half(value)), (value, bits.into()));
            let near = value * 0.999_87;
            assert_eq!(to_half(near), u32::from(f16::from_f32(near).to_bits()), "{near}");
        }
        assert_eq!(from_half(to_half(f32::INFINITY)), MAX);
    }

    #[test]
    fn a_distance_of_any_size_keeps_its_length_and_direction() {
        for step in -560..150 {
            let length = (step as f32 / 10.0).exp2();
            let distance = [-0.8 * length, 0.6 * length];
            let back = unsqueezed(squeezed(distance).map(to_half).map(from_half));
            let apart = (back[0] - distance[0]).hypot(back[1] - distance[1]);
            assert!(apart < 0.01 * length, "{distance:?} became {back:?}");
        }
        assert_eq!(unsqueezed(squeezed([0.0; 2])), [0.0; 2]);
    }
}
