//! Which rung resolves which view.
//!
//! Rounding z at any step moves the result about as much as moving c by the same amount would,
//! divided by |dz/dc| at that step. That derivative grows along an orbit that escapes, so the first
//! few steps decide the error, and a long count is no less accurate than a short one. Even where
//! the orbit crawls, as beside the cusp, the errors act as one small change to c.

use crate::engine::{EngineKind, JuliaSet, Task};
use crate::error::{EngineError, Result};
use crate::gpu::self_test::{DOUBLE_ERROR, QUAD_ERROR};
use crate::numeric::FloatExp;

/// A point may seem to move by 2⁻⁷ of a pixel, which is under a hundredth.
const MARGIN_BITS: i32 = 7;
/// log₂ of the error of a step in one f32, which is a few roundings of numbers up to 2.
const SINGLE_ERROR: i32 = -22;

pub struct Rung {
    pub kind: EngineKind,
    /// One step errs by about two to this power.
    error: i32,
    pub(super) file: &'static str,
    pub(super) operations_per_step: u32,
}

/// The rungs on the GPU, the cheapest first. Beyond them is MPFR.
pub static RUNGS: [Rung; 3] = [
    Rung {
        kind: EngineKind::Single,
        error: SINGLE_ERROR,
        file: "direct/single",
        operations_per_step: 5,
    },
    Rung {
        kind: EngineKind::Double,
        error: DOUBLE_ERROR,
        file: "direct/double",
        operations_per_step: 60,
    },
    Rung {
        kind: EngineKind::Quad,
        error: QUAD_ERROR,
        file: "direct/quad",
        operations_per_step: 500,
    },
];

impl Rung {
    pub fn finest_pitch(&self) -> FloatExp {
        FloatExp::new(1.0, (self.error + MARGIN_BITS).into())
    }

    /// For a picture of this many rows.
    pub fn deepest_zoom(&self, height: u32) -> f64 {
        4.0 / (self.finest_pitch().to_f64() * f64::from(height))
    }
}

/// The cheapest of single, double, quad and MPFR that resolves the task's pixels.
pub fn rung_for(task: &Task) -> EngineKind {
    let rung = RUNGS.iter().find(|rung| task.resolution() >= rung.finest_pitch());
    rung.map_or(EngineKind::Mpfr, |rung| rung.kind)
}

/// Refuses a rung that is too coarse for the task. It needs no GPU, and other engines pass.
pub fn check_depth(kind: EngineKind, task: &Task) -> Result<()> {
    let too_coarse = |rung: &&Rung| rung.kind == kind && task.resolution() < rung.finest_pitch();
    let Some(rung) = RUNGS.iter().find(too_coarse) else {
        return Ok(());
    };
    let in_julia_set = |julia: &JuliaSet| (rung.finest_pitch() * julia.sensitivity).sqrt();
    let finest_pitch = task.julia.as_ref().map_or(rung.finest_pitch(), in_julia_set).to_f64();
    Err(EngineError::TooDeepForFloats {
        engine: kind.to_string(),
        finest_pitch,
        deepest_zoom: 4.0 / (finest_pitch * 1080.0),
        sufficient_engine: rung_for(task).to_string(),
    }
    .into())
}
