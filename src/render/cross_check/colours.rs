//! Compares a shader's colours with those of its twin on the CPU.

use super::evidence::are_too_many;
use crate::error::{GpuError, Result};

/// In sRGB. The twins agree to one 8-bit level, and either may have been rounded to 8 bits.
const TOLERANCE: f32 = 3.0 / 255.0;

/// Fails if the colours of the same pixels differ, in linear light. It needs some dozens of pixels,
/// since a few may fall on either side of a hard edge in the palette.
pub fn check_colours(on_gpu: &[[f32; 3]], on_cpu: &[[f32; 3]]) -> Result<()> {
    let agree = |(gpu, cpu): &(&[f32; 3], &[f32; 3])| {
        gpu.iter().zip(*cpu).all(|(&gpu, &cpu)| (gpu - cpu).abs() <= TOLERANCE * srgb_slope(cpu))
    };
    let of = on_gpu.len().min(on_cpu.len());
    let wrong = of - on_gpu.iter().zip(on_cpu).filter(agree).count();
    if are_too_many(wrong, of) || (wrong > 1 && wrong == of) {
        return Err(GpuError::WrongColours { wrong, of }.into());
    }
    Ok(())
}

/// The change in linear `light` for a unit change in sRGB: the derivative of the standard's curve,
/// which is a line near black and a power of 2.4 above it.
fn srgb_slope(light: f32) -> f32 {
    (2.4 / 1.055 * light.max(0.0).powf(1.4 / 2.4)).max(1.0 / 12.92)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_level_and_a_stray_pixel_pass_but_a_tint_does_not() {
        let light = |level: f32| ((level / 255.0 + 0.055) / 1.055).powf(2.4);
        let ramp =
            |shift: f32| Vec::from_iter((2..42).map(|it| [light(6.0 * it as f32 + shift); 3]));
        let mut stray = ramp(1.0);
        stray[7] = [1.0, 0.0, 0.0];
        assert!(check_colours(&stray, &ramp(0.0)).is_ok());
        assert!(check_colours(&ramp(5.0), &ramp(0.0)).is_err());
        assert!(check_colours(&[[f32::NAN; 3]; 40], &ramp(0.0)).is_err());
    }
}
