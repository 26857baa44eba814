//! An engine's shader, and what it costs.

use super::pace::{Cost, PassState};
use super::tile_params::TileParams;
use crate::engine::{Detail, Sample};
use crate::gpu::{Shader, layout};

/// Where the lists of points start in the work list.
pub const SLOTS_OFFSET: usize = 64;

pub struct Kernel {
    /// From [`Self::shader`].
    pub shader: Shader,
    pub detail: bool,
    pub cost: Cost,
}

impl Kernel {
    /// The runner's pass, with this file as its kernel.
    pub fn shader(file: &str) -> Shader {
        Shader::new("runner/pass")
            .module("kernel", Shader::file(file))
            .module("uniforms", Shader::file("runner/uniforms"))
            .constant("SLOTS_OFFSET", SLOTS_OFFSET)
            .layout(TileParams::LAYOUT)
            .layout(layout!(Sample: count, fraction, status))
            .layout(layout!(Detail: distance, angle, trace))
    }

    pub fn pass_shader(&self, uniforms_in_storage: bool) -> Shader {
        let shader = self.shader.clone().constant("DETAIL", self.detail);
        shader.flag("UNIFORMS_IN_STORAGE", uniforms_in_storage)
    }

    pub fn plan_shader() -> Shader {
        Shader::new("runner/plan").constant("SLOTS_OFFSET", SLOTS_OFFSET).layout(PassState::LAYOUT)
    }
}
