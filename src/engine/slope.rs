//! What the direct engines' shaders need in order to track dz/dc.

use crate::gpu::{Layout, layout};
use crate::numeric::ComplexExp;
use bytemuck::{Pod, Zeroable};

/// Twin: `shaders/slope.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Scaled {
    mantissa: [f32; 2],
    exponent: i32,
    padding: u32,
}

impl Scaled {
    pub const LAYOUT: Layout = layout!(Scaled: mantissa, exponent);
}

impl From<ComplexExp> for Scaled {
    fn from(ComplexExp { mantissa, exponent }: ComplexExp) -> Self {
        let mantissa = [mantissa.re as f32, mantissa.im as f32];
        Self { mantissa, exponent: exponent as i32, padding: 0 }
    }
}
