//! A complex floatexp of f32 precision, in which shaders keep dz/dc.

use crate::gpu::shader_struct;
use crate::numeric::ComplexExp;

shader_struct! {
    /// Twin: `shaders/rough_exp.wesl`.
    pub struct RoughExp {
        mantissa: [f32; 2],
        exponent: i32,
        padding: u32,
    }
}

impl From<ComplexExp> for RoughExp {
    fn from(ComplexExp { mantissa, exponent }: ComplexExp) -> Self {
        let mantissa = [mantissa.re as f32, mantissa.im as f32];
        Self { mantissa, exponent: exponent as i32, padding: 0 }
    }
}
