//! Perturbation in WGSL, in f64 or in double-double.

mod arithmetic;
mod julia;
mod params;
mod table;

pub use arithmetic::Arithmetic;
pub use julia::JuliaParams;
pub use table::GpuBlaTable;

use super::attracting_cycle::{self, HOPELESS, NEWTON_STEPS, SEARCH_PARTS, SEARCH_STEPS, SETTLED};
use super::budget::{
    ERROR_POWER, LOG2_BUDGET_RESERVE, LOG2_MAX_BUDGET_USED, LOG2_MIN_ERROR, LOG2_SHIFT_BUDGET,
    SERIES_BITS,
};
use super::{ENTRY_ROUNDS, EXIT_ROUNDS, LOG_MIN_V};
use crate::engine::gpu_runner::{GpuEngine, Kernel};
use crate::engine::{KnownInterior, Task};
use crate::error::Result;
use crate::gpu::{Gpu, Shader};
use crate::orbit::{
    BlaStep, JuliaOrbit, Jump, JumpRow, LEAF_STEPS, LOG2_INTERIOR_BOUND, MAX_ITERATIONS, MAX_JUMPS,
    MAX_LEVELS, MIN_NORM, ORDERS, Orbit, ROWS,
};
use params::{CHEAP_RUNS, MANY_TERMS, Params};
use std::sync::Arc;

/// Unless the `tail` is zero, each point leaves a checkpoint at least that long before its end.
pub fn on_gpu(
    task: &Task,
    orbit: Arc<Orbit>,
    gpu: Arc<Gpu>,
    arithmetic: Arithmetic,
    tail: u32,
) -> Result<GpuEngine> {
    let table = GpuBlaTable::of(&gpu, &orbit, arithmetic)?;
    let limit = task.iterations;
    let jumps = orbit.tower.jumps.iter().filter(|jump| params::pays(jump, &orbit, arithmetic));
    let petals = jumps.map(Jump::petals).max();
    let kernel = kernel(arithmetic, table.source.clone(), petals, task.detail);
    let kernel = kernel.for_julia_set(orbit.julia.is_some());
    let c_pitch = orbit.julia.as_ref().map_or(task.pitch, JuliaOrbit::c_pitch);
    let has_many = params::has_many_terms(&orbit.tower.rules(c_pitch, arithmetic.bits()));
    let shader = kernel.shader.flag("CHECKPOINTS", tail > 0).flag(MANY_TERMS, has_many);
    let kernel = Kernel { shader, cost: params::cost(Some(&orbit.tower)), ..kernel };
    let known_interior = KnownInterior::of(task, &orbit.tower);
    let is_software = gpu.is_software();
    let mut engine = GpuEngine::new(gpu, kernel, table.buffers.clone(), move |points| {
        Ok(Params::input(points, &orbit, arithmetic, (limit, tail), is_software))
    })?;
    engine.known_interior = known_interior;
    Ok(engine)
}

/// The shader of any kernel that reads the BLA table. `pages` is a [`GpuBlaTable::source`].
pub fn table_shader(kernel: &str, arithmetic: Arithmetic, pages: String) -> Shader {
    let shader = Kernel::shader(kernel);
    let (shader, file) = match arithmetic {
        Arithmetic::F64 => (shader, "perturbation/f64"),
        Arithmetic::Double(variant) => (variant.apply(shader), "perturbation/double"),
    };
    (shader.module("arithmetic", Shader::file(file)).module("pages", pages))
        .constant("LEAF_STEPS", LEAF_STEPS)
        .constant("LOG2_SHIFT_BUDGET", LOG2_SHIFT_BUDGET)
        .constant("LOG2_MIN_ERROR", LOG2_MIN_ERROR)
        .constant("LOG2_MAX_BUDGET_USED", LOG2_MAX_BUDGET_USED)
        .constant("LOG2_BUDGET_RESERVE", LOG2_BUDGET_RESERVE)
        .constant("ERROR_POWER", ERROR_POWER)
        .constant("SERIES_BITS", SERIES_BITS)
        .layout(BlaStep::LAYOUT)
        .layout(JuliaParams::LAYOUT)
}

/// `petals` are the most that a jump of the orbit has, if there is one.
pub fn kernel(
    arithmetic: Arithmetic,
    pages: String,
    petals: Option<usize>,
    detail: bool,
) -> Kernel {
    let shader = table_shader("perturbation/kernel", arithmetic, pages)
        .flag("TWO_KINDS", true)
        .flag("JUMP", petals.is_some())
        .flag("PASSAGE", petals > Some(0))
        .flag("F64", arithmetic == Arithmetic::F64)
        .constant("LOG2_INTERIOR_BOUND", LOG2_INTERIOR_BOUND)
        .constant("MAX_ITERATIONS", MAX_ITERATIONS as f64)
        .constant("MAX_LEVELS", MAX_LEVELS)
        .constant("CHEAP_RUNS", CHEAP_RUNS)
        .constant("MIN_NORM", MIN_NORM)
        .constant("ROWS", ROWS)
        .constant("SEARCH_STEPS", SEARCH_STEPS)
        .constant("NEWTON_STEPS", NEWTON_STEPS)
        .constant("SEARCH_PARTS", SEARCH_PARTS)
        .constant("HOPELESS", HOPELESS)
        .constant("SETTLED", SETTLED)
        .constant("MAX_SEARCH_TERMS", attracting_cycle::MAX_TERMS)
        .unsigned("ORDERS", ORDERS as u32)
        .unsigned("RATE_ROW", JumpRow::Rate as u32)
        .unsigned("POINT_ROW", JumpRow::Point as u32)
        .unsigned("POLE_ROW", JumpRow::Pole as u32)
        .unsigned("B_ROW", JumpRow::B as u32)
        .constant("EXIT_ROUNDS", EXIT_ROUNDS)
        .constant("ENTRY_ROUNDS", ENTRY_ROUNDS)
        .constant("MAX_JUMPS", MAX_JUMPS)
        .constant("LOG_MIN_V", LOG_MIN_V);
    let shader = Params::LAYOUTS.into_iter().fold(shader, Shader::layout);
    Kernel { shader, detail, cost: params::cost(None) }
}
