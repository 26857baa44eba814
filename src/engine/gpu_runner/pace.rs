//! How much work fits in a submission, learnt from those before it.

use crate::control::lock;
use crate::gpu::{Gpu, shader_struct};
use bytemuck::Zeroable;
use std::time::Duration;

/// Passes that follow each other without a round trip to the host.
pub const PASSES: u32 = 12;
/// Mesa's software drivers silently end a shader's loops after 65,535 turns in all.
const SOFTWARE_LOOP_TURNS: u32 = 60_000;
/// The part of the dispatch budget that a submission aims for.
const AIM: f64 = 0.75;
/// No submission may take longer, which is half of the time that a watchdog allows.
const MAX_SECONDS: f64 = 1.0;
/// Without timestamps, waiting behind other work looks like slowness, so an estimate falls by no
/// more than this factor.
const MAX_SLOWDOWN: f64 = 64.0;

/// The operations a second that are assumed of a discrete GPU. No device is assumed to do more.
const DISCRETE_RATE: f64 = 2e12;
const DISCRETE_THREADS: f64 = 32_768.0;
/// Other work may fill the device less well than the frame that it was measured with.
const MEASURED_MARGIN: f64 = 2.0;

/// What a kernel's steps cost.
#[derive(Clone, Copy)]
pub struct KernelCost {
    /// Roughly the instructions in the costliest step.
    pub operations_per_step: u32,
    /// The most turns that all the kernel's loops together take for one step of the budget, when
    /// neighbouring points take different paths.
    pub loop_turns_per_step: u32,
    /// The same for what a software driver does at most once in a pass.
    pub loop_turns_per_pass: u32,
    /// Fewer steps than this are not worth storing and compacting the points for.
    pub shortest_pass: u32,
}

shader_struct! {
    /// How far a tile has come. Twin: `shaders/runner/progress.wesl`, which explains the fields.
    pub struct PassState {
        pub live: u32,
        budget: u32,
        passes_done: u32,
        passes_left: u32,
        steps_done: f32,
        shortest_pass: f32,
        longest_pass: f32,
        device_threads: u32,
        step_allowance: f32,
        work_allowance: f32,
        share_left: f32,
        proven_steps: f32,
        proven_work: f32,
    }
}

impl PassState {
    /// The state before a first pass of so many threads.
    pub fn new(gpu: &Gpu, cost: KernelCost, live: u32) -> Self {
        let threads = DISCRETE_THREADS * (assured_rate(gpu) / DISCRETE_RATE).max(0.125);
        let turns = SOFTWARE_LOOP_TURNS.saturating_sub(cost.loop_turns_per_pass);
        let (device_threads, longest_pass) = match gpu.is_software() {
            true => (64, (turns / cost.loop_turns_per_step).max(1)),
            false => (threads as u32, 1 << 30),
        };
        let shortest_pass = cost.shortest_pass as f32;
        let longest_pass = longest_pass as f32;
        Self { live, device_threads, shortest_pass, longest_pass, ..Self::zeroed() }
    }

    /// The operations that the last submission's passes were allowed.
    pub fn operations(&self, cost: KernelCost) -> f64 {
        f64::from(self.work_allowance * (1.0 - self.share_left))
            * f64::from(cost.operations_per_step)
    }
}

/// Operations a second that the whole device can be relied on for. Until it has been measured, that
/// is a guess, which the slowest of its kind miss by far too little to set off a watchdog.
fn assured_rate(gpu: &Gpu) -> f64 {
    match (lock(&gpu.pacing).operations_per_second, gpu.abilities.info.device_type) {
        (Some(measured), _) => (measured / MEASURED_MARGIN).clamp(1e8, DISCRETE_RATE),
        (_, wgpu::DeviceType::Cpu) => 1e9,
        (_, wgpu::DeviceType::DiscreteGpu) => DISCRETE_RATE,
        _ => 1e11,
    }
}

/// Steps a second: of one point alone, and summed over as many points as fill the device.
#[derive(Clone, Copy)]
pub struct Speed {
    pub alone: f64,
    pub together: f64,
}

impl Speed {
    pub fn guess(gpu: &Gpu, cost: KernelCost) -> Self {
        let is_integrated = gpu.abilities.info.device_type == wgpu::DeviceType::IntegratedGpu;
        let alone = if is_integrated { 5e7 } else { 1e8 };
        let together = assured_rate(gpu);
        let cost = f64::from(cost.operations_per_step);
        Self { alone: alone / cost, together: together / cost }
    }

    /// Readies `state` for another submission. Steps may turn out far costlier than those that this
    /// speed was learnt from, so the `guess` for the costliest also bounds it.
    pub fn allow(self, guess: Self, state: PassState, budget: Duration) -> PassState {
        let seconds = budget.as_secs_f64() * AIM;
        let steps = |speed: f64, guess: f64| (speed * seconds).min(guess * MAX_SECONDS) as f32;
        PassState {
            passes_left: PASSES,
            step_allowance: steps(self.alone, guess.alone),
            work_allowance: steps(self.together, guess.together),
            share_left: 1.0,
            proven_steps: 0.0,
            proven_work: 0.0,
            ..state
        }
    }

    /// The speed rises only to what a submission has proved, since points that finish use less than
    /// their budget, and falls when one overruns.
    pub fn learn(&mut self, guess: Self, done: &PassState, took: Duration, budget: Duration) {
        let cut = if took > budget { AIM * budget.div_duration_f64(took) } else { 1.0 };
        let revise = |speed: f64, guess: f64, proven: f32| {
            (speed * cut).max(guess / MAX_SLOWDOWN).max(f64::from(proven) / took.as_secs_f64())
        };
        self.alone = revise(self.alone, guess.alone, done.proven_steps);
        self.together = revise(self.together, guess.together, done.proven_work);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cheap_steps_earn_no_allowance_that_costly_ones_would_take_past_a_watchdog() {
        let guess = Speed { alone: 7e4, together: 1.4e8 };
        let budget = Duration::from_millis(50);
        let [proven_steps, proven_work] = [guess.alone, guess.together].map(|speed| speed as f32);
        let done = PassState { proven_steps, proven_work, ..PassState::zeroed() };
        let mut speed = guess;
        speed.learn(guess, &done, Duration::from_millis(1), budget);
        let next = speed.allow(guess, done, budget);
        let seconds = [next.step_allowance / proven_steps, next.work_allowance / proven_work];
        assert!(seconds.iter().all(|time| (0.1..2.0).contains(time)), "{seconds:?}");
    }
}
