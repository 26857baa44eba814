//! Perturbation in WGSL, in f64 or in double-double.

mod arithmetic;
mod params;
mod table;

pub use arithmetic::Arithmetic;
pub use table::GpuBlaTable;

use super::attracting_cycle::{
    HOPELESS, MIN_ATTRACTION, NEWTON_STEPS, SEARCH_PARTS, SEARCH_STEPS, SETTLED,
};
use super::budget::{ERROR_POWER, LOG2_MIN_ERROR, LOG2_SHIFT_BUDGET, SERIES_BITS};
use super::renormalisation::{
    EXIT_ROUNDS, LOG2_BUDGET_RESERVE, LOG2_MAX_BUDGET_USED, LOG2_MIN_V, MAX_PLANES,
};
use crate::engine::gpu_runner::{GpuEngine, Kernel, KernelCost};
use crate::engine::{KnownInterior, Task};
use crate::error::Result;
use crate::gpu::{Gpu, Shader};
use crate::orbit::{
    BlaStep, LEAF_STEPS, LOG2_INTERIOR_BOUND, MAX_ITERATIONS, Orbit, PASSAGE_ORDERS, PassageRow,
    SERIES_TERMS,
};
use params::{Params, WAITING_MOVES};
use std::sync::Arc;

/// A move may search the whole height of the BLA tree and walk through a leaf, while its neighbours
/// take as many steps in a plane. Half as many turns again leave room for a search for a cycle.
const LOOP_TURNS_PER_MOVE: u32 = 280;
const LOOP_TURNS_IN_PASSAGE: u32 = 2400;
/// Most points of a deep view are done within this many moves.
const MOVES_IN_FIRST_PASS: u32 = 48;

pub fn on_gpu(
    task: &Task,
    orbit: Arc<Orbit>,
    gpu: Arc<Gpu>,
    arithmetic: Arithmetic,
) -> Result<GpuEngine> {
    let table = GpuBlaTable::of(&gpu, &orbit, arithmetic)?;
    let limit = task.iterations;
    let kernel = kernel(arithmetic, table.source.clone(), orbit.passage().is_some(), task.detail);
    let known_interior = KnownInterior::of(task, &orbit.planes, arithmetic.bits());
    let is_software = gpu.is_software();
    let mut engine = GpuEngine::new(gpu, kernel, table.buffers.clone(), move |points| {
        Ok(bytemuck::bytes_of(&Params::new(points, &orbit, arithmetic, limit, is_software)).into())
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
        .constant("ERROR_POWER", ERROR_POWER)
        .constant("SERIES_BITS", SERIES_BITS)
        .layout(BlaStep::LAYOUT)
}

pub fn kernel(arithmetic: Arithmetic, pages: String, has_passage: bool, detail: bool) -> Kernel {
    let shader = table_shader("perturbation/kernel", arithmetic, pages)
        .flag("TWO_KINDS", true)
        .flag("PASSAGE", has_passage)
        .flag("F64", arithmetic == Arithmetic::F64)
        .constant("LOG2_INTERIOR_BOUND", LOG2_INTERIOR_BOUND)
        .constant("SERIES_TERMS", SERIES_TERMS)
        .constant("MAX_ITERATIONS", MAX_ITERATIONS as f64)
        .constant("MAX_PLANES", MAX_PLANES)
        .constant("LOG2_MAX_BUDGET_USED", LOG2_MAX_BUDGET_USED)
        .constant("LOG2_BUDGET_RESERVE", LOG2_BUDGET_RESERVE)
        .constant("SEARCH_STEPS", SEARCH_STEPS)
        .constant("NEWTON_STEPS", NEWTON_STEPS)
        .constant("SEARCH_PARTS", SEARCH_PARTS)
        .constant("HOPELESS", HOPELESS)
        .constant("SETTLED", SETTLED)
        .constant("MIN_ATTRACTION", MIN_ATTRACTION)
        .constant("PASSAGE_ORDERS", PASSAGE_ORDERS)
        .unsigned("RATE_ROW", PassageRow::Rate as u32)
        .unsigned("POINT_ROW", PassageRow::Point as u32)
        .unsigned("POLE_ROW", PassageRow::Pole as u32)
        .unsigned("B_ROW", PassageRow::B as u32)
        .constant("EXIT_ROUNDS", EXIT_ROUNDS)
        .constant("LOG2_MIN_V", LOG2_MIN_V);
    let shader = Params::LAYOUTS.into_iter().fold(shader, Shader::layout);
    let cost = KernelCost {
        operations_per_step: 700,
        loop_turns_per_step: LOOP_TURNS_PER_MOVE
            + u32::from(has_passage) * LOOP_TURNS_IN_PASSAGE / WAITING_MOVES,
        shortest_pass: MOVES_IN_FIRST_PASS,
    };
    Kernel { shader, detail, cost }
}
