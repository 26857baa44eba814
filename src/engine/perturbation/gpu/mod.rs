//! Perturbation in WGSL, in f64 or in double-double.

mod arithmetic;
mod table;

pub use arithmetic::Arithmetic;
pub use table::Table;

use super::renormalisation::{Exit, INSIDE_MARGIN, Renormalisation};
use super::{ERROR_POWER, ROUNDING_OCTAVES, SERIES_BITS, SHIFT_OCTAVES, ScaledLattice};
use crate::engine::gpu_runner::{Cost, GpuEngine, Kernel};
use crate::engine::slope::Scaled;
use crate::engine::{KnownInterior, Task};
use crate::error::Result;
use crate::gpu::{Gpu, Shader, layout};
use crate::numeric::Complex;
use crate::orbit::{INTERIOR_OCTAVES, Jump, LEAF_STEPS, Orbit};
use crate::view::Points;
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;

/// A leg may search the whole height of the skip table, and then walk a leaf.
const LOOP_TURNS_PER_LEG: u32 = 128;
/// Most points of a deep view are done within this many legs.
const LEGS_IN_FIRST_PASS: u32 = 48;

/// Twin: `shaders/perturbation/kernel.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Params {
    origin: Complex,
    unit: Complex,
    centre: Complex,
    factor: Complex,
    exit: Complex,
    exit_slope: Scaled,
    pixel: Scaled,
    limit: u64,
    exponent: i32,
    density: f32,
    margin: f32,
    ending: u32,
    /// Zero if no point is renormalised.
    period: u32,
    radius_squared: f32,
    factor_exponent: i32,
    exit_exponent: i32,
    padding: [u32; 2],
}

pub fn on_gpu(
    task: &Task,
    orbit: Arc<Orbit>,
    gpu: Arc<Gpu>,
    arithmetic: Arithmetic,
) -> Result<GpuEngine> {
    let (table, limit) = (Table::of(&gpu, &orbit, arithmetic)?, task.iterations);
    let kernel = kernel(arithmetic, table.source.clone(), task.detail);
    let mut engine = GpuEngine::new(gpu, kernel, table.buffers.clone(), move |points| {
        Ok(bytemuck::bytes_of(&params(points, &orbit, arithmetic, limit)).into())
    })?;
    engine.known_interior = KnownInterior::of(task);
    Ok(engine)
}

/// For any kernel that reads the skip table. `pages` is a [`Table::source`].
pub fn table_shader(kernel: &str, arithmetic: Arithmetic, pages: String) -> Shader {
    let shader = Kernel::shader(kernel);
    let (shader, file) = match arithmetic {
        Arithmetic::F64 => (shader, "perturbation/f64"),
        Arithmetic::Double(variant) => (variant.apply(shader), "perturbation/double"),
    };
    (shader.module("arithmetic", Shader::file(file)).module("pages", pages))
        .constant("LEAF_STEPS", LEAF_STEPS)
        .constant("INTERIOR_OCTAVES", INTERIOR_OCTAVES)
        .constant("INSIDE_MARGIN", INSIDE_MARGIN)
        .constant("SHIFT_OCTAVES", SHIFT_OCTAVES)
        .constant("ROUNDING_OCTAVES", ROUNDING_OCTAVES)
        .constant("ERROR_POWER", ERROR_POWER)
        .constant("SERIES_BITS", SERIES_BITS)
        .layout(layout!(Jump: z, a, b, series, z_exponent, a_exponent, b_exponent, next, strain_u,
            strain_c, iteration, first_step, steps, lowest, padding))
}

pub fn kernel(arithmetic: Arithmetic, pages: String, detail: bool) -> Kernel {
    let shader = table_shader("perturbation/kernel", arithmetic, pages).layout(
        layout!(Params: origin, unit, centre, factor, exit, exit_slope, pixel, limit,
            exponent, density, margin, ending, period, radius_squared, factor_exponent,
            exit_exponent),
    );
    let cost = Cost {
        operations_per_step: 700,
        loop_turns_per_step: LOOP_TURNS_PER_LEG,
        shortest_pass: LEGS_IN_FIRST_PASS,
    };
    Kernel { shader, detail, cost }
}

fn params(points: &Points, orbit: &Orbit, arithmetic: Arithmetic, limit: u64) -> Params {
    let lattice = ScaledLattice::new(&points.lattice, orbit, arithmetic.bits());
    let mut params = Params {
        origin: arithmetic.encode(lattice.origin),
        unit: arithmetic.encode(lattice.unit),
        pixel: lattice.pixel.into(),
        limit,
        exponent: lattice.exponent as i32,
        density: lattice.density as f32,
        margin: lattice.margin as f32,
        ending: orbit.jumps.len() as u32 - 1,
        ..Params::zeroed()
    };
    if let Some(Renormalisation { centre, factor, period, radius, exit }) = lattice.renormalisation
    {
        params.centre = arithmetic.encode(centre);
        params.factor = arithmetic.encode(factor.mantissa);
        params.factor_exponent = factor.exponent as i32;
        (params.period, params.radius_squared) = (period, (radius * radius) as f32);
        if let Some(Exit { z, slope }) = exit {
            params.exit = arithmetic.encode(z.mantissa);
            (params.exit_exponent, params.exit_slope) = (z.exponent as i32, slope.into());
        }
    }
    params
}
