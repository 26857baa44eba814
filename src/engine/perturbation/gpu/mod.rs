//! Perturbation in WGSL, in f64 or in double-double.

mod arithmetic;
mod params;
mod table;

pub use arithmetic::Arithmetic;
pub use table::Table;

use super::attracting_cycle::{
    HOPELESS, MIN_ATTRACTION, NEWTON_STEPS, SEARCH_PARTS, SEARCH_STEPS, SETTLED,
};
use super::renormalisation::{
    EXIT_ROUNDS, MAX_PLANES, MAX_SPENT_OCTAVES, MIN_V_OCTAVES, SPARE_OCTAVES,
};
use super::{ERROR_POWER, ROUNDING_OCTAVES, SERIES_BITS, SHIFT_OCTAVES};
use crate::engine::gpu_runner::{Cost, GpuEngine, Kernel};
use crate::engine::{KnownInterior, Task};
use crate::error::Result;
use crate::gpu::{Gpu, Shader, layout};
use crate::orbit::{GATE_ORDERS, INTERIOR_OCTAVES, Jump, LEAF_STEPS, MAX_ITERATIONS, Orbit};
use params::{Params, WAITING_LEGS};
use std::sync::Arc;

/// A leg may search the whole height of the skip table and walk a leaf, while its neighbours walk
/// one in a plane. Half as many again leave room for a search for a cycle.
const LOOP_TURNS_PER_LEG: u32 = 280;
const LOOP_TURNS_IN_GATE: u32 = 2400;
/// Most points of a deep view are done within this many legs.
const LEGS_IN_FIRST_PASS: u32 = 48;

pub fn on_gpu(
    task: &Task,
    orbit: Arc<Orbit>,
    gpu: Arc<Gpu>,
    arithmetic: Arithmetic,
) -> Result<GpuEngine> {
    let (table, limit) = (Table::of(&gpu, &orbit, arithmetic)?, task.iterations);
    let kernel = kernel(arithmetic, table.source.clone(), orbit.gate().is_some(), task.detail);
    let known_interior = KnownInterior::of(task, &orbit.planes, arithmetic.bits());
    let is_software = gpu.is_software();
    let mut engine = GpuEngine::new(gpu, kernel, table.buffers.clone(), move |points| {
        Ok(bytemuck::bytes_of(&Params::new(points, &orbit, arithmetic, limit, is_software)).into())
    })?;
    engine.known_interior = known_interior;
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
        .constant("SHIFT_OCTAVES", SHIFT_OCTAVES)
        .constant("ROUNDING_OCTAVES", ROUNDING_OCTAVES)
        .constant("ERROR_POWER", ERROR_POWER)
        .constant("SERIES_BITS", SERIES_BITS)
        .layout(layout!(Jump: z, a, b, series, z_exponent, a_exponent, b_exponent, next, strain_u,
            strain_c, iteration, first_step, steps, lowest, padding))
}

pub fn kernel(arithmetic: Arithmetic, pages: String, has_gate: bool, detail: bool) -> Kernel {
    let shader = table_shader("perturbation/kernel", arithmetic, pages)
        .flag("TWO_KINDS", true)
        .flag("GATE", has_gate)
        .flag("F64", arithmetic == Arithmetic::F64)
        .constant("MAX_ITERATIONS", MAX_ITERATIONS as f64)
        .constant("MAX_PLANES", MAX_PLANES)
        .constant("MAX_SPENT_OCTAVES", MAX_SPENT_OCTAVES)
        .constant("SPARE_OCTAVES", SPARE_OCTAVES)
        .constant("SEARCH_STEPS", SEARCH_STEPS)
        .constant("NEWTON_STEPS", NEWTON_STEPS)
        .constant("SEARCH_PARTS", SEARCH_PARTS)
        .constant("HOPELESS", HOPELESS)
        .constant("SETTLED", SETTLED)
        .constant("MIN_ATTRACTION", MIN_ATTRACTION)
        .constant("GATE_ORDERS", GATE_ORDERS)
        .constant("EXIT_ROUNDS", EXIT_ROUNDS)
        .constant("MIN_V_OCTAVES", MIN_V_OCTAVES);
    let shader = Params::LAYOUTS.into_iter().fold(shader, Shader::layout);
    let cost = Cost {
        operations_per_step: 700,
        loop_turns_per_step: LOOP_TURNS_PER_LEG
            + u32::from(has_gate) * LOOP_TURNS_IN_GATE / WAITING_LEGS,
        shortest_pass: LEGS_IN_FIRST_PASS,
    };
    Kernel { shader, detail, cost }
}
