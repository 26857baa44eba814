//! What work costs. Every choice between a CPU and a GPU, or between engines, uses these rates.
//!
//! They turn counted work into time, so that no plan depends on the load of the moment. Seconds are
//! those of one recent x86 core. An adapter's record scales them to the machine at
//! hand, so only their ratios need to be right, and those only roughly.

use crate::engine::{Tile, Work};
use crate::numeric::FloatExp;

/// A point of a usual deep view, before anything is known of it.
pub const USUAL_POINT_SECONDS: f64 = 500e-9;
/// Perturbation on the CPU, in vector lanes: a step, a BLA step, and starting and ending a point.
const STEP_SECONDS: f64 = 1.2e-9;
const BLA_STEP_SECONDS: f64 = 15e-9;
const REST_OF_POINT_SECONDS: f64 = 30e-9;
/// The same steps on a GPU, in instructions on two f32 limbs.
const STEP_OPERATIONS: f64 = 100.0;
const BLA_STEP_OPERATIONS: f64 = 700.0;
/// A BLA step in plain steps, between the ratio of a CPU and that of a GPU.
const STEPS_IN_BLA_STEP: u64 = 8;

/// A step of the reference orbit, and what each bit of the pitch adds to it.
const ORBIT_STEP_SECONDS: f64 = 130e-9;
const ORBIT_BIT_SECONDS: f64 = 0.12e-9;
/// A step in MPFR, and what each limb of the equivalent fixed-point number adds to it.
const MPFR_STEP_SECONDS: f64 = 100e-9;
const MPFR_LIMB_SECONDS: f64 = 30e-9;

/// One lane of a GPU takes about this long for an instruction that waits on the last.
pub const GPU_OPERATION_SECONDS: f64 = 1e-9;
/// Opening an adapter that has not been timed yet, and timing it.
pub const GPU_OPENING_SECONDS: f64 = 0.4;
/// Loading the shaders and their buffers on an open adapter, and closing it in the end.
pub const GPU_LOADING_SECONDS: f64 = 0.1;
/// Opening a discrete GPU and compiling the fixed-point kernel, which is long.
pub const GPU_FIXED_POINT_START_SECONDS: f64 = 2.0;

/// Counted work as a number of plain steps, on either device.
pub fn in_steps(work: Work) -> u64 {
    work.steps + STEPS_IN_BLA_STEP * work.bla_steps
}

/// One core's mean time for the points of a tile that the CPU sampled.
pub fn point_seconds(Tile { work, samples, .. }: &Tile) -> f64 {
    let seconds = work.steps as f64 * STEP_SECONDS + work.bla_steps as f64 * BLA_STEP_SECONDS;
    seconds / samples.len() as f64 + REST_OF_POINT_SECONDS
}

/// A GPU's mean number of instructions for the same points.
pub fn point_operations(Tile { work, samples, .. }: &Tile) -> f64 {
    let operations =
        work.steps as f64 * STEP_OPERATIONS + work.bla_steps as f64 * BLA_STEP_OPERATIONS;
    operations / samples.len() as f64
}

pub fn orbit_step_seconds(pitch: FloatExp) -> f64 {
    ORBIT_STEP_SECONDS - pitch.exponent as f64 * ORBIT_BIT_SECONDS
}

pub fn mpfr_step_seconds(limbs: usize) -> f64 {
    MPFR_STEP_SECONDS + MPFR_LIMB_SECONDS * limbs as f64
}
