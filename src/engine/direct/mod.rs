//! The direct ladder: z²+c for every point, in one, two or four f32 limbs on the GPU.

mod ladder;

pub use ladder::{RUNGS, Rung, check_depth, rung_for};

use super::gpu_runner::{GpuEngine, Kernel, KernelCost, TileInput};
use super::rough_exp::RoughExp;
use super::{EngineKind, Task};
use crate::error::{GpuError, Result};
use crate::gpu::limbs::{Variant, split};
use crate::gpu::{Gpu, Shader, shader_struct};
use crate::view::Centre;
use std::sync::Arc;

/// Instructions that a step spends on dz/dc.
const DZ_DC_OPERATIONS: u32 = 25;
/// A block of about this many instructions hides the cost of looking for escape after it.
const BLOCK_OPERATIONS: u32 = 500;
/// A pass of about this many instructions hides the cost of storing a point.
const PASS_OPERATIONS: u32 = 10_000;
/// From parts below 2, z stays finite in an f32 for this many steps.
const FINITE_STEPS: u32 = 6;

shader_struct! {
    /// Twin: `shaders/direct/iterate.wesl`.
    struct Params {
        origin_re: [f32; 4],
        origin_im: [f32; 4],
        julia_re: [f32; 4],
        julia_im: [f32; 4],
        across_re: [f32; 2],
        across_im: [f32; 2],
        up_re: [f32; 2],
        up_im: [f32; 2],
        pixel: RoughExp,
        limit: u64,
        padding: u64,
    }
}

/// Makes one of the [`RUNGS`]. It is refused past its depth, and on an adapter that fails the
/// self-test.
pub fn on_gpu(kind: EngineKind, task: &Task, gpu: Arc<Gpu>) -> Result<GpuEngine> {
    check_depth(kind, task)?;
    let rung = RUNGS.iter().find(|rung| rung.kind == kind).expect("the engine is a rung");
    let kernel = kernel(rung, gpu.limb_variant()?.ok_or(GpuError::FailsSelfTest)?, task.detail);
    let kernel = kernel.for_julia_set(task.julia.is_some());
    let bits = Centre::precision_for(task.resolution());
    let (re, im) = task.reference.to_floats(bits);
    let task = task.clone();
    GpuEngine::new(gpu, kernel, Vec::new(), move |points| {
        let lattice = points.lattice;
        let [across, up] = lattice.axes();
        let julia_c = task.julia_c(&lattice, bits);
        let [julia_re, julia_im] = julia_c.map_or([[0.0; 4]; 2], |c| c.each_ref().map(split));
        let params = Params {
            origin_re: split(&(re.clone() + lattice.origin.re().to_float())),
            origin_im: split(&(im.clone() + lattice.origin.im().to_float())),
            julia_re,
            julia_im,
            across_re: split(&across.re().to_float()),
            across_im: split(&across.im().to_float()),
            up_re: split(&up.re().to_float()),
            up_im: split(&up.im().to_float()),
            pixel: lattice.pixel().into(),
            limit: task.iterations,
            padding: 0,
        };
        Ok(TileInput::new(bytemuck::bytes_of(&params)))
    })
}

pub fn kernel(rung: &Rung, variant: Variant, detail: bool) -> Kernel {
    let operations_per_step = rung.operations_per_step + u32::from(detail) * DZ_DC_OPERATIONS;
    let length = (BLOCK_OPERATIONS / operations_per_step).max(1);
    let shader = (variant.apply(Kernel::shader("direct/iterate")))
        .module("arithmetic", Shader::file(rung.file))
        .module("unrolled", unrolled_block(length))
        .constant("BLOCK", length)
        .layout(Params::LAYOUT)
        .layout(RoughExp::LAYOUT);
    let shortest_pass = PASS_OPERATIONS / operations_per_step;
    Kernel {
        shader,
        detail,
        cost: KernelCost {
            loop_turns_per_pass: 0,
            operations_per_step,
            loop_turns_per_step: 1,
            shortest_pass,
        },
    }
}

/// The steps are written out, because not every driver unrolls a loop.
fn unrolled_block(length: u32) -> String {
    let step = |number: u32| {
        let is_noted = number.is_multiple_of(FINITE_STEPS) || number + 1 == length;
        [
            "orbit = take_step(orbit, c);\n",
            if is_noted { "bits |= bits_of(orbit.z);\n" } else { "" },
        ]
    };
    let steps: String = (0..length).flat_map(step).collect();
    format!(
        "import package::kernel::{{BlockEnd, Complex, Orbit, bits_of, take_step}};
        fn take_block(first: Orbit, c: Complex) -> BlockEnd {{
            var orbit = first;
            var bits = 0u;
            {steps}
            return BlockEnd(orbit, bits);
        }}"
    )
}
