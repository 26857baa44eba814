//! Points in, samples out. Each engine has a file or a folder of its own.

pub mod direct;
mod each_point;
pub mod fixed;
pub mod gpu_runner;
mod known_interior;
pub mod mpfr;
pub mod perturbation;
mod rough_exp;
mod sample;
mod store;
mod summary;
pub mod trace;

pub use crate::orbit::{ESCAPE_RADIUS, MAX_ITERATIONS};
pub use gpu_runner::GpuEngine;
pub use known_interior::{KnownInterior, SiteTest};
pub use sample::{Checkpoint, Detail, Sample, Status, Tile, Trace, Work};
pub use store::{GpuTile, SampleStore};
pub use summary::{BLOCK_SAMPLES, BlockSummary, Summary};
pub use trace::{Escape, Smoothing, Tracing, TrapShape, Window};

use crate::control::Control;
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::view::{Centre, Points};
use serde::{Deserialize, Serialize};

/// What an engine is built for. On one device a sample depends only on this and on its point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// Points are offsets from here.
    pub reference: Centre,
    /// The finest pixel pitch that will be asked for.
    pub pitch: FloatExp,
    pub iterations: u64,
    /// Whether tiles carry a [`Detail`] for each sample.
    pub detail: bool,
}

/// An engine on the CPU. Those on the GPU are all a [`GpuEngine`].
pub trait CpuEngine: Send + Sync {
    /// The most points that one call takes; that many keep all the cores busy.
    fn capacity(&self) -> usize;

    /// Returns soon after `control` is cancelled.
    fn sample(&self, points: &Points, control: &Control) -> Result<Tile>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Single,
    Double,
    Quad,
    Mpfr,
    Perturbation,
    Fixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    Cpu,
    Gpu,
}

impl std::fmt::Display for EngineKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl std::fmt::Display for Device {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
