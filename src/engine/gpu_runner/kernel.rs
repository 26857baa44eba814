//! An engine's shader, and what it costs.

use super::pace::{KernelCost, PassState};
use super::tile_params::{BLOCK_SIDE, TileParams};
use crate::engine::{Detail, Sample};
use crate::gpu::Shader;
use crate::orbit::BlaStep;
use crate::view::SUBPIXELS;

/// Where the lists of points start in the work list.
pub const SLOTS_OFFSET: usize = 64;

pub struct Kernel {
    /// It must come from [`Self::shader`].
    pub shader: Shader,
    pub detail: bool,
    pub cost: KernelCost,
}

impl Kernel {
    /// The runner's pass, with this file as its kernel.
    pub fn shader(file: &str) -> Shader {
        Sample::shader("runner/pass")
            .module("kernel", Shader::file(file))
            .module("uniforms", Shader::file("runner/uniforms"))
            .constant("SLOTS_OFFSET", SLOTS_OFFSET)
            .unsigned("BLOCK_SIDE", BLOCK_SIDE)
            .constant("SUBPIXELS", SUBPIXELS)
            .constant("ZERO_EXPONENT", BlaStep::MIN_EXPONENT)
            .layout(TileParams::LAYOUT)
            .layout(Sample::LAYOUT)
            .layout(Detail::LAYOUT)
    }

    /// The variant whose points are z₀, if `is_julia_set`.
    pub fn for_julia_set(self, is_julia_set: bool) -> Self {
        Self { shader: self.shader.flag("JULIA", is_julia_set), ..self }
    }

    pub fn pass_shader(&self, uniforms_in_storage: bool) -> Shader {
        let shader = self.shader.clone().constant("DETAIL", self.detail);
        shader.flag("UNIFORMS_IN_STORAGE", uniforms_in_storage)
    }

    pub fn plan_shader() -> Shader {
        Shader::new("runner/plan")
            .constant("SLOTS_OFFSET", SLOTS_OFFSET)
            .unsigned("BLOCK_SIDE", BLOCK_SIDE)
            .layout(PassState::LAYOUT)
    }
}
