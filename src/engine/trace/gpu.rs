//! Tracing in WGSL, as a second kernel of the tile runner.

use super::follow::{HIGHEST, LOG2_Z_PER_NONLINEARITY, MAX_PLAIN_STEPS, TIE, TracedLattice};
use super::{Smoothing, Tracing, TrapShape, cycle, escaping, window};
use crate::engine::ESCAPE_RADIUS;
use crate::engine::gpu_runner::{GpuEngine, Kernel, KernelCost, TileInput};
use crate::engine::perturbation::{Arithmetic, GpuBlaTable, JuliaParams, table_shader};
use crate::error::Result;
use crate::gpu::{Gpu, shader_struct};
use crate::numeric::Complex;
use crate::orbit::Orbit;
use crate::view::Lattice;
use std::sync::Arc;

shader_struct! {
    /// Twin: `shaders/trace/kernel.wesl`.
    struct Params {
        origin: Complex,
        across: Complex,
        up: Complex,
        centre: Complex,
        julia: JuliaParams,
        limit: u64,
        trap_centre: [f32; 2],
        /// The exponent of the lattice's origin and steps.
        exponent: i32,
        /// log₂ of the pitch, less that exponent.
        log2_pitch: f32,
        margin: f32,
        budget_used: f32,
        plain_growth: f32,
        ending: u32,
        has_atom: u32,
        tail: u32,
        window_steps: u32,
        stripes: f32,
        trap: u32,
        trap_radius: f32,
        radius: f32,
        is_linear: u32,
        padding: [u32; 2],
    }
}

/// An engine that fills in the traces of a tile which another has sampled.
pub fn on_gpu(
    tracing: Tracing,
    limit: u64,
    orbit: Arc<Orbit>,
    gpu: Arc<Gpu>,
    arithmetic: Arithmetic,
    has_checkpoints: bool,
) -> Result<GpuEngine> {
    let table = GpuBlaTable::of(&gpu, &orbit, arithmetic)?;
    let kernel = kernel(arithmetic, table.source.clone(), tracing.cycle, has_checkpoints);
    let kernel = kernel.for_julia_set(orbit.julia.is_some());
    GpuEngine::new(gpu, kernel, table.buffers.clone(), move |points| {
        Ok(TileInput::new(bytemuck::bytes_of(&params(
            tracing,
            limit,
            &orbit,
            points.lattice,
            arithmetic,
        ))))
    })
}

/// `pages` is a [`GpuBlaTable::source`].
pub fn kernel(
    arithmetic: Arithmetic,
    pages: String,
    has_cycles: bool,
    has_checkpoints: bool,
) -> Kernel {
    let shader = table_shader("trace/kernel", arithmetic, pages)
        .flag("TRACING", true)
        .flag("CHECKPOINTS", has_checkpoints)
        .constant("MAX_PLAIN_STEPS", MAX_PLAIN_STEPS)
        .flag("CYCLES", has_cycles)
        .constant("LOG2_Z_PER_NONLINEARITY", LOG2_Z_PER_NONLINEARITY)
        .constant("TIE", TIE)
        .constant("LOG2_HIGHEST", HIGHEST.exponent)
        .constant("SPARE_STEPS", escaping::SPARE_STEPS)
        .constant("TRAP_WIDTH", window::TRAP_WIDTH)
        .unsigned("TRAP_POINT", TrapShape::Point as u32)
        .unsigned("TRAP_CROSS", TrapShape::Cross as u32)
        .constant("MAX_MOVES", cycle::MAX_MOVES)
        .constant("MAX_ROUNDS", cycle::MAX_ROUNDS)
        .constant("LOG2_NEAR", cycle::LOG2_NEAR)
        .constant("LOG2_CHAOTIC", cycle::LOG2_CHAOTIC)
        .constant("LOG2_SETTLED", cycle::LOG2_SETTLED)
        .constant("PRECISION", cycle::PRECISION)
        .constant("ROUNDING", cycle::ROUNDING)
        .layout(Params::LAYOUT);
    // A move may search the whole height of the BLA tree, and then walk through a leaf.
    let cost = KernelCost {
        operations_per_step: 1000,
        loop_turns_per_step: 128,
        loop_turns_per_pass: 0,
        shortest_pass: 96,
    };
    Kernel { shader, detail: true, cost }
}

fn params(
    tracing: Tracing,
    limit: u64,
    orbit: &Orbit,
    lattice: Lattice,
    arithmetic: Arithmetic,
) -> Params {
    let traced_lattice = TracedLattice::new(orbit, lattice, arithmetic.bits());
    let exponent = lattice.unit.exponent;
    let window = tracing.window.unwrap_or_default();
    Params {
        origin: arithmetic.encode(lattice.origin.in_units_of(exponent)),
        across: arithmetic.encode(lattice.steps().across),
        up: arithmetic.encode(lattice.steps().up),
        centre: arithmetic.encode(orbit.steps()[1]),
        julia: JuliaParams::new(traced_lattice.julia, orbit, arithmetic),
        limit,
        trap_centre: window.trap_centre.map(|part| part as f32),
        exponent: exponent as i32,
        log2_pitch: (lattice.pitch().log2() - exponent as f64) as f32,
        margin: traced_lattice.margin as f32,
        budget_used: traced_lattice.budget_used as f32,
        plain_growth: traced_lattice.plain_growth as f32,
        ending: orbit.last_entry(),
        has_atom: tracing.atom.into(),
        tail: tracing.tail(),
        window_steps: tracing.window_steps(),
        stripes: window.stripes as f32,
        trap: window.trap as u32,
        trap_radius: window.trap_radius as f32,
        radius: tracing.escape.map_or(ESCAPE_RADIUS, |escape| escape.radius) as f32,
        is_linear: tracing
            .escape
            .is_some_and(|escape| escape.smoothing == Smoothing::Linear)
            .into(),
        padding: [0; 2],
    }
}
