//! How much work fits in a submission, learnt from those before it.

use super::Kernel;
use crate::gpu::Gpu;
use bytemuck::{Pod, Zeroable};
use std::time::Duration;

/// Passes that follow each other without a round trip to the host.
pub const PASSES: u32 = 12;
/// Mesa's software drivers silently end a shader's loops after 65,535 turns in all.
const SOFTWARE_LOOP_TURNS: u32 = 60_000;
/// The part of the dispatch budget that a submission aims for.
const AIM: f64 = 0.75;
/// Waiting behind others' work looks like slowness, so estimates fall no further than this.
const MOST_SLOWDOWN: f64 = 64.0;

/// Twin: `shaders/runner/progress.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Progress {
    pub live: u32,
    budget: u32,
    passes_done: u32,
    passes_left: u32,
    steps_done: f32,
    shortest_pass: f32,
    longest_pass: f32,
    crowd: u32,
    step_allowance: f32,
    work_allowance: f32,
    share_left: f32,
    proven_steps: f32,
    proven_work: f32,
    survivors: u32,
    padding: [u32; 2],
}

impl Progress {
    /// Before a tile's first pass.
    pub fn new(gpu: &Gpu, kernel: &Kernel) -> Self {
        // Compaction gains nothing once there are too few points to fill the device.
        let (crowd, longest_pass) = match gpu.info().device_type {
            wgpu::DeviceType::Cpu => (64, SOFTWARE_LOOP_TURNS / kernel.loop_turns_per_step),
            wgpu::DeviceType::DiscreteGpu => (32_768, 1 << 30),
            _ => (4096, 1 << 30),
        };
        let (shortest_pass, longest_pass) = (kernel.shortest_pass as f32, longest_pass as f32);
        Self { crowd, shortest_pass, longest_pass, ..Self::zeroed() }
    }
}

/// Steps a second: of one point alone, and summed over as many points as fill the device.
#[derive(Clone, Copy)]
pub struct Speed {
    pub alone: f64,
    pub together: f64,
}

impl Speed {
    /// A guess that the slowest adapters of each kind miss by far less than a watchdog's patience.
    pub fn guess(gpu: &Gpu, kernel: &Kernel) -> Self {
        let (alone, together) = match gpu.info().device_type {
            wgpu::DeviceType::Cpu => (1e8, 1e9),
            wgpu::DeviceType::DiscreteGpu => (1e8, 2e12),
            _ => (5e7, 1e11),
        };
        let cost = f64::from(kernel.operations_per_step);
        Self { alone: alone / cost, together: together / cost }
    }

    /// `progress`, ready for another submission.
    pub fn allow(self, progress: Progress, budget: Duration) -> Progress {
        let seconds = budget.as_secs_f64() * AIM;
        Progress {
            passes_left: PASSES,
            step_allowance: (self.alone * seconds) as f32,
            work_allowance: (self.together * seconds) as f32,
            share_left: 1.0,
            proven_steps: 0.0,
            proven_work: 0.0,
            ..progress
        }
    }

    /// Rises only to what a submission has proved, since points that finish use less than their
    /// budget, and falls when one overruns.
    pub fn learn(&mut self, guess: Self, done: &Progress, took: Duration, budget: Duration) {
        let cut = if took > budget { AIM * budget.div_duration_f64(took) } else { 1.0 };
        let revise = |speed: f64, guess: f64, proven: f32| {
            (speed * cut).max(guess / MOST_SLOWDOWN).max(f64::from(proven) / took.as_secs_f64())
        };
        self.alone = revise(self.alone, guess.alone, done.proven_steps);
        self.together = revise(self.together, guess.together, done.proven_work);
    }
}
