//! What a front end asks for, and the plan that answers it.

use crate::engine::{Device, EngineKind, Task, Tracing};
use crate::view::Frame;
use serde::{Deserialize, Serialize};

/// How to iterate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EngineChoice {
    /// The fastest engine that is accurate for this view
    #[default]
    Auto,
    /// z²+c for every pixel, in the cheapest of single, double, quad and mpfr that resolves the view
    Direct,
    /// One f32, on the GPU
    Single,
    /// Two f32 limbs, on the GPU
    Double,
    /// Four f32 limbs, on the GPU
    Quad,
    /// Arbitrary precision, on the CPU
    Mpfr,
    /// One precise orbit, and each pixel's difference from it
    Perturbation,
    /// Integer fixed point: the same bits on every device
    Fixed,
}

/// Where to iterate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DeviceChoice {
    /// Whichever is faster, but never a software adapter
    #[default]
    Auto,
    /// The graphics adapter, even a software one
    Gpu,
    /// The processor's cores
    Cpu,
}

/// The user's say in how a picture is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    pub engine: EngineChoice,
    pub device: DeviceChoice,
    pub no_f64: bool,
    /// Whether the CPU only stands in until the GPU's kernel is compiled. The GPU may then compute
    /// the orbit all the same.
    #[serde(skip)]
    pub is_stand_in: bool,
}

impl Choices {
    pub const PERTURBATION_ON_CPU: Self = Self {
        engine: EngineChoice::Perturbation,
        device: DeviceChoice::Cpu,
        no_f64: false,
        is_stand_in: false,
    };

    pub fn allows_gpu_orbit(self) -> bool {
        self.device != DeviceChoice::Cpu || self.is_stand_in
    }

    /// Whether the user has left room for the CPU to take over from the GPU.
    pub fn may_leave_gpu(self) -> bool {
        let needs_gpu =
            matches!(self.engine, EngineChoice::Single | EngineChoice::Double | EngineChoice::Quad);
        self.device == DeviceChoice::Auto && !needs_gpu
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SampleRequest {
    /// For a zoom, its deepest frame.
    pub frame: Frame,
    /// `None` is automatic.
    pub iterations: Option<u64>,
    /// Whether samples carry their distance and final angle.
    pub detail: bool,
    /// What to find by following each point again, which needs `detail`.
    pub tracing: Tracing,
    pub choices: Choices,
    /// About how many points the whole job will sample, which decides whether a GPU is worth
    /// opening.
    pub workload: u64,
}

impl SampleRequest {
    /// One sample a pixel, with everything automatic.
    pub fn new(frame: Frame) -> Self {
        let workload = frame.size.pixels();
        Self {
            frame,
            iterations: None,
            detail: false,
            tracing: Tracing::default(),
            choices: Choices::default(),
            workload,
        }
    }
}

/// Every decision that a sample depends on. The same request on the same machine gives the same
/// plan, and a stored plan gives the same samples again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub engine: EngineKind,
    pub device: Device,
    /// The adapter's name, on the GPU.
    pub adapter: Option<String>,
    /// Whether shaders use f64.
    pub shader_f64: bool,
    pub task: Task,
    /// Whether Hadal chose the task's limit, and so answers for the points that it leaves undecided.
    pub has_automatic_limit: bool,
    pub tracing: Tracing,
}

impl Plan {
    /// The tail before which the engine leaves checkpoints for the tracer, or zero if it leaves none.
    pub fn checkpoint_tail(&self) -> u32 {
        if self.engine == EngineKind::Perturbation { self.tracing.checkpoint_tail() } else { 0 }
    }
}
