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
use crate::orbit::Orbit;
use crate::view::{Centre, Lattice, Points};
use rug::Float;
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
    /// With this, the points are z₀ and not c.
    pub julia: Option<JuliaSet>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JuliaSet {
    pub c: Centre,
    /// How many times more a change of c does than the same change of z₁.
    pub sensitivity: FloatExp,
}

impl Task {
    /// A task without details, for the view that `orbit` was made for.
    pub fn along(orbit: &Orbit, iterations: u64) -> Self {
        let julia = orbit.julia.as_ref();
        Self {
            reference: orbit.centre.clone(),
            pitch: orbit.pitch,
            iterations,
            detail: false,
            julia: julia
                .map(|julia| JuliaSet { c: julia.c.clone(), sensitivity: julia.sensitivity }),
        }
    }

    /// The change of c that moves a point by a pixel, which rounding must stay well below. In a
    /// Julia set any pixel may come next to zero, where its size is squared.
    pub fn resolution(&self) -> FloatExp {
        let in_julia_set =
            |julia: &JuliaSet| self.pitch * self.pitch.min(FloatExp::ONE) / julia.sensitivity;
        self.julia.as_ref().map_or(self.pitch, in_julia_set)
    }

    /// The c of the points of a `lattice` in a Julia set, to so many `bits`.
    fn julia_c(&self, lattice: &Lattice, bits: u32) -> Option<[Float; 2]> {
        let (re, im) = self.julia.as_ref()?.c.to_floats(bits);
        Some([re + lattice.c_offset.re().to_float(), im + lattice.c_offset.im().to_float()])
    }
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
