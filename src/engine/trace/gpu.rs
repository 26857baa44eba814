//! Tracing in WGSL, as a second kernel of the tile runner.

use super::course::{Courses, HIGHEST, OCTAVES_PER_STRAIN, TIE};
use super::{Smoothing, Tracing, cycle, escaping};
use crate::engine::gpu_runner::{Cost, GpuEngine, Kernel};
use crate::engine::perturbation::{Arithmetic, Table, table_shader};
use crate::engine::{ESCAPE_RADIUS, Trace};
use crate::error::Result;
use crate::gpu::{Gpu, layout};
use crate::numeric::Complex;
use crate::orbit::Orbit;
use crate::view::Lattice;
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;

/// Twin: `shaders/trace/kernel.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Params {
    origin: Complex,
    unit: Complex,
    centre: Complex,
    limit: u64,
    trap_centre: [f32; 2],
    /// Of the lattice's origin and unit.
    exponent: i32,
    /// log₂ of the pitch, less that.
    pitch_octaves: f32,
    margin: f32,
    is_plain: u32,
    ending: u32,
    has_atom: u32,
    tail: u32,
    window_steps: u32,
    stripes: f32,
    trap: u32,
    trap_radius: f32,
    radius: f32,
    is_linear: u32,
    padding: [u32; 3],
}

/// An engine that fills in the traces of a tile which another has sampled.
pub fn on_gpu(
    tracing: Tracing,
    limit: u64,
    orbit: Arc<Orbit>,
    gpu: Arc<Gpu>,
    arithmetic: Arithmetic,
) -> Result<GpuEngine> {
    let table = Table::of(&gpu, &orbit, arithmetic)?;
    let kernel = kernel(arithmetic, table.source.clone(), tracing.cycle);
    GpuEngine::new(gpu, kernel, table.buffers.clone(), move |points| {
        Ok(bytemuck::bytes_of(&params(tracing, limit, &orbit, points.lattice, arithmetic)).into())
    })
}

/// `pages` is a [`Table::source`].
pub fn kernel(arithmetic: Arithmetic, pages: String, has_cycles: bool) -> Kernel {
    let shader = table_shader("trace/kernel", arithmetic, pages)
        .flag("TRACING", true)
        .flag("CYCLES", has_cycles)
        .constant("OCTAVES_PER_STRAIN", OCTAVES_PER_STRAIN)
        .constant("TIE", TIE)
        .constant("HIGHEST_OCTAVES", HIGHEST.exponent)
        .constant("SPARE_STEPS", escaping::SPARE_STEPS)
        .constant("TRAP_WIDTH", escaping::TRAP_WIDTH)
        .constant("MAX_ESCAPE_STEPS", Trace::MAX_ESCAPE_STEPS)
        .constant("MAX_LEGS", cycle::MAX_LEGS)
        .constant("MAX_ROUNDS", cycle::MAX_ROUNDS)
        .constant("NEAR_OCTAVES", cycle::NEAR_OCTAVES)
        .constant("CHAOTIC_OCTAVES", cycle::CHAOTIC_OCTAVES)
        .constant("SETTLED_OCTAVES", cycle::SETTLED_OCTAVES)
        .constant("PRECISION", cycle::PRECISION)
        .constant("ROUNDING", cycle::ROUNDING)
        .layout(layout!(Params: origin, unit, centre, limit, trap_centre, exponent, pitch_octaves,
            margin, is_plain, ending, has_atom, tail, window_steps, stripes, trap, trap_radius,
            radius, is_linear));
    // A leg may search the whole height of the skip table, and then walk a leaf.
    let cost = Cost { operations_per_step: 1000, loop_turns_per_step: 128, shortest_pass: 96 };
    Kernel { shader, detail: true, cost }
}

fn params(
    tracing: Tracing,
    limit: u64,
    orbit: &Orbit,
    lattice: Lattice,
    arithmetic: Arithmetic,
) -> Params {
    let (courses, exponent) =
        (Courses::new(orbit, lattice, arithmetic.bits()), lattice.unit.exponent);
    let window = tracing.window.unwrap_or_default();
    Params {
        origin: arithmetic.encode(lattice.origin.in_units_of(exponent)),
        unit: arithmetic.encode(lattice.unit.mantissa),
        centre: arithmetic.encode(orbit.steps()[1]),
        limit,
        trap_centre: window.trap_centre.map(|part| part as f32),
        exponent: exponent as i32,
        pitch_octaves: (lattice.pitch().log2() - exponent as f64) as f32,
        margin: courses.margin as f32,
        is_plain: courses.is_plain.into(),
        ending: orbit.jumps.len() as u32 - 1,
        has_atom: tracing.atom.into(),
        tail: tracing.tail(),
        window_steps: tracing.window_steps(),
        stripes: window.stripes as f32,
        trap: window.trap as u32,
        trap_radius: window.trap_radius as f32,
        radius: tracing.escape.map_or(ESCAPE_RADIUS, |it| it.radius) as f32,
        is_linear: tracing.escape.is_some_and(|it| it.smoothing == Smoothing::Linear).into(),
        padding: [0; 3],
    }
}
