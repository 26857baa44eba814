//! The direct ladder: z²+c for every point, in one, two or four f32 limbs on the GPU.

mod ladder;

pub use ladder::{RUNGS, Rung, check_depth, rung_for};

use super::gpu_runner::{Kernel, Runner};
use super::slope::{SLOPE_WGSL, Scaled};
use super::{Engine, EngineKind, Task, Tile};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::gpu::limbs::{DOUBLE_WGSL, QUAD_WGSL, Variant, split};
use crate::view::{Centre, Points};
use bytemuck::{Pod, Zeroable};
use rug::Float;
use std::sync::Arc;

const ITERATE_WGSL: &str = include_str!("../../../shaders/direct/iterate.wgsl");
/// Instructions that a step spends on dz/dc.
const SLOPE_OPERATIONS: u32 = 25;
/// A block of about this many instructions hides the cost of looking for escape after it.
const BLOCK_OPERATIONS: u32 = 500;
/// A pass of about this many instructions hides the cost of storing a point.
const PASS_OPERATIONS: u32 = 10_000;

/// Twin: `shaders/direct/iterate.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Params {
    origin: [[f32; 4]; 2],
    unit: [[f32; 2]; 2],
    pixel: Scaled,
    limit: u64,
}

struct Direct {
    runner: Runner,
    reference: (Float, Float),
    limit: u64,
}

/// Builds one of the [`RUNGS`]. It is refused past its depth, and on an adapter that fails the
/// self-test.
pub fn build(kind: EngineKind, task: &Task, gpu: Arc<Gpu>) -> Result<Box<dyn Engine>> {
    check_depth(kind, task)?;
    let rung = RUNGS.iter().find(|rung| rung.kind == kind).expect("the engine is a rung");
    let variant = gpu.limb_variant()?.ok_or_else(|| {
        let name = gpu.name();
        Error::Gpu(format!("{name} fails the floating-point self-test; use --engine fixed"))
    })?;
    Ok(Box::new(Direct {
        runner: Runner::new(gpu, &kernel(rung, variant, task.detail))?,
        reference: task.reference.to_floats(Centre::precision_for(task.pitch)),
        limit: task.iterations,
    }))
}

fn kernel(rung: &Rung, variant: Variant, detail: bool) -> Kernel {
    let operations_per_step = rung.operations_per_step + u32::from(detail) * SLOPE_OPERATIONS;
    let length = (BLOCK_OPERATIONS / operations_per_step).max(1);
    // Written out, because not every driver unrolls a loop.
    let steps = "orbit = take_step(orbit, c);\n".repeat(length as usize);
    let block = format!(
        "const BLOCK = {length}u;
        fn take_block(first: Orbit, c: Complex) -> Orbit {{
            var orbit = first;
            {steps}
            return orbit;
        }}\n"
    );
    let arithmetic = [&variant.source(), DOUBLE_WGSL, QUAD_WGSL, rung.source].concat();
    Kernel {
        source: [&arithmetic, SLOPE_WGSL, &block, ITERATE_WGSL].concat(),
        buffers: Vec::new(),
        detail,
        operations_per_step,
        loop_turns_per_step: 1,
        shortest_pass: PASS_OPERATIONS / operations_per_step,
    }
}

impl Engine for Direct {
    fn capacity(&self) -> usize {
        self.runner.capacity()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        let (lattice, (re, im)) = (points.lattice, self.reference.clone());
        let origin = [re + lattice.origin.re().to_float(), im + lattice.origin.im().to_float()];
        let params = Params {
            origin: origin.map(|part| split(&part)),
            unit: [lattice.unit.re(), lattice.unit.im()].map(|part| split(&part.to_float())),
            pixel: lattice.pixel().into(),
            limit: self.limit,
        };
        self.runner.run(points, bytemuck::bytes_of(&params), control)
    }
}
