//! Points in, samples out. Each engine has a file or a folder of its own.

pub mod direct;
mod each_point;
pub mod fixed;
pub mod gpu_runner;
pub mod mpfr;
pub mod perturbation;
mod sample;
mod slope;

pub use crate::orbit::{ESCAPE_RADIUS, MAX_ITERATIONS};
pub use gpu_runner::Depot;
pub use sample::{Detail, Sample, Status, Tile};

use crate::control::Control;
use crate::error::Result;
use crate::numeric::Wide;
use crate::view::{Centre, Points};
use serde::{Deserialize, Serialize};

/// What an engine is built for. On one device a sample depends only on this and on its point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// Points are offsets from here.
    pub reference: Centre,
    /// The finest pixel pitch that will be asked for.
    pub pitch: Wide,
    pub iterations: u64,
    /// Whether tiles carry a [`Detail`] for each sample.
    pub detail: bool,
}

pub trait Engine: Send + Sync {
    /// The most points that one call takes; that many keep the whole device busy.
    fn capacity(&self) -> usize;

    /// Uses the whole device, and returns soon after `control` is cancelled. It may be called
    /// from several threads at once.
    fn sample(&self, points: &Points, control: &Control) -> Result<Tile>;

    /// As [`Self::sample`], but leaves the samples on a GPU.
    fn sample_into(&self, points: &Points, depot: Depot<'_>, control: &Control) -> Result<()> {
        depot.upload(&self.sample(points, control)?)
    }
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
