//! The two ways in which a shader holds δ.

use crate::error::{GpuError, Result};
use crate::gpu::Gpu;
use crate::gpu::limbs::Variant;
use crate::numeric::Complex;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    F64,
    /// Two f32 limbs.
    Double(Variant),
}

impl Arithmetic {
    pub fn new(gpu: &Arc<Gpu>, shader_f64: bool) -> Result<Self> {
        Ok(match shader_f64 {
            true => gpu.has_f64().then_some(Self::F64).ok_or(GpuError::NoF64)?,
            false => Self::Double(gpu.limb_variant()?.ok_or(GpuError::FailsSelfTest)?),
        })
    }

    pub(in crate::engine) fn bits(self) -> i64 {
        if self == Self::F64 { 53 } else { 46 }
    }

    /// The sixteen bytes that the shader reads as this number.
    pub(in crate::engine) fn encode(self, z: Complex) -> Complex {
        let limbs = |part: f64| [part as f32, (part - f64::from(part as f32)) as f32];
        if self == Self::F64 { z } else { bytemuck::cast([limbs(z.re), limbs(z.im)]) }
    }
}
