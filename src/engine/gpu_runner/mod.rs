//! Runs any engine's WGSL kernel over a tile.
//!
//! A tile is computed in passes. Each takes every unfinished point some steps further and lists
//! those that remain, so that the next has no idle lanes. Between two passes a one-thread shader
//! sizes the next, so a submission holds a chain of them, and most tiles need one round trip. The
//! host only says how much work a submission has time for. `shaders/runner/pass.wgsl` says what a
//! kernel must define.

mod depot;
mod job;
mod pace;
mod workspace;

pub use depot::Depot;

use super::Tile;
use crate::control::{Control, lock};
use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu, Pipeline};
use crate::view::{Layout, Points};
use job::Job;
use pace::{PASSES, Progress, Speed};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use wgpu::naga;
use workspace::{Needs, Workspace};

/// `Sample`, `Detail`, 64-bit counts and a few helpers; every kernel has them.
pub const SAMPLE_WGSL: &str = include_str!("../../../shaders/sample.wgsl");
const PLAN_WGSL: &str = concat!(
    include_str!("../../../shaders/runner/progress.wgsl"),
    include_str!("../../../shaders/runner/plan.wgsl"),
);
const PASS_WGSL: &str = concat!(
    include_str!("../../../shaders/points.wgsl"),
    include_str!("../../../shaders/runner/progress.wgsl"),
    include_str!("../../../shaders/runner/pass.wgsl"),
);
const UNIFORMS_WGSL: &str = include_str!("../../../shaders/runner/uniforms.wgsl");
const STORED_UNIFORMS_WGSL: &str = include_str!("../../../shaders/runner/uniforms_in_storage.wgsl");
const PASS_BINDINGS: usize = 6;

/// A 1920×1080 frame fits.
const MOST_POINTS: u64 = 1 << 21;
const MOST_STATE_BYTES: u64 = 384 << 20;
const FEWEST_POINTS: u64 = 1024;
/// A full tile is small enough for a submission to take it this many steps.
const FEWEST_STEPS: f64 = 32.0;

pub struct Kernel {
    /// WGSL, which may use the constant `DETAIL`.
    pub source: String,
    /// Group 1. The default limits leave room for four storage buffers.
    pub buffers: Vec<(Binding, wgpu::Buffer)>,
    pub detail: bool,
    /// Roughly the instructions in a step. It sizes submissions until they have been timed.
    pub operations_per_step: u32,
    /// The most turns that all the kernel's loops together take for one step of the budget, when
    /// neighbouring points take different paths.
    pub loop_turns_per_step: u32,
    /// Fewer steps than this are not worth storing and compacting the points for.
    pub shortest_pass: u32,
}

/// A compiled kernel with warm buffers. Later runners on the same device are quick to make.
pub struct Runner {
    gpu: Arc<Gpu>,
    shared: Arc<Shared>,
    program: Arc<Program>,
    plan: Arc<Pipeline>,
    kernel_group: wgpu::BindGroup,
    needs: Needs,
    beginning: Progress,
}

/// What the runners of one device have in common.
#[derive(Default)]
struct Shared {
    programs: Mutex<HashMap<String, Arc<Program>>>,
    idle: Mutex<Vec<Workspace>>,
    longest_submission: Mutex<Duration>,
}

struct Program {
    pass: Arc<Pipeline>,
    state_bytes: u64,
    guess: Speed,
    speed: Mutex<Speed>,
}

/// The longest that a tile has waited for one submission since this was last asked.
pub fn take_longest_submission(gpu: &Gpu) -> Duration {
    std::mem::take(&mut lock(&gpu.attachment::<Shared>().longest_submission))
}

impl Runner {
    pub fn new(gpu: Arc<Gpu>, kernel: &Kernel) -> Result<Self> {
        let shared = gpu.attachment::<Shared>();
        let program = shared.program(&gpu, kernel)?;
        let buffers: Vec<_> = kernel.buffers.iter().map(|(_, buffer)| buffer).collect();
        let by_memory = gpu.largest_binding().min(MOST_STATE_BYTES) / program.state_bytes;
        let by_time = program.guess.together * gpu.dispatch_budget.as_secs_f64() / FEWEST_STEPS;
        let points = (by_time as u64).clamp(FEWEST_POINTS, MOST_POINTS).min(by_memory);
        let runner = Self {
            plan: gpu.pipeline(PLAN_WGSL, &[&[Binding::Write; 2]])?,
            kernel_group: gpu.bind(&program.pass, 1, &buffers)?,
            needs: Needs { points, state_bytes: program.state_bytes, detail: kernel.detail },
            beginning: Progress::new(&gpu, kernel),
            gpu,
            shared,
            program,
        };
        runner.warm_up()?;
        Ok(runner)
    }

    pub fn capacity(&self) -> usize {
        self.needs.points as usize
    }

    /// `params` is the kernel's `Params`: at most 4 KiB, in whole words.
    pub fn run(&self, points: &Points, params: &[u8], control: &Control) -> Result<Tile> {
        self.run_then(points, params, control, |space| self.read_tile(space, points.len()))
    }

    /// As [`Self::run`], but leaves the samples in `depot`.
    pub fn run_into(
        &self,
        points: &Points,
        params: &[u8],
        depot: Depot<'_>,
        control: &Control,
    ) -> Result<()> {
        if !std::ptr::eq(depot.gpu, &*self.gpu) {
            return depot.upload(&self.run(points, params, control)?);
        }
        self.run_then(points, params, control, |space| {
            depot.copy(&space.samples, self.needs.detail.then_some(&space.details), points.len());
            Ok(())
        })
    }

    fn run_then<T>(
        &self,
        points: &Points,
        params: &[u8],
        control: &Control,
        collect: impl FnOnce(&Workspace) -> Result<T>,
    ) -> Result<T> {
        if points.len() > self.capacity() {
            let most = self.capacity();
            return Err(Error::Failed(format!("a tile may have at most {most} points")));
        }
        self.with_workspace(|space| {
            let (job, queue) = (Job::new(points, self.capacity()), &self.gpu.queue);
            queue.write_buffer(&space.job, 0, bytemuck::bytes_of(&job));
            queue.write_buffer(&space.params, 0, params);
            if let Layout::List(sites) = &points.layout {
                let offset = self.needs.sites_offset();
                queue.write_buffer(&space.ledger, offset, bytemuck::cast_slice(sites));
            }
            let mut progress = self.beginning;
            progress.live = job.threads();
            while progress.live > 0 && !control.is_cancelled() {
                progress = self.advance(space, progress)?;
            }
            if progress.live > 0 {
                return Ok(None);
            }
            collect(space).map(Some)
        })?
        .ok_or(Error::Cancelled)
    }

    /// Has the driver allocate, clear and load everything now rather than during the first tile.
    fn warm_up(&self) -> Result<()> {
        self.with_workspace(|space| self.submit(space, self.beginning).map(drop))
    }

    /// A workspace that saw an error may be half mapped, so it is not used again.
    fn with_workspace<T>(&self, work: impl FnOnce(&Workspace) -> Result<T>) -> Result<T> {
        let idle = lock(&self.shared.idle).pop();
        let space = Workspace::fit(&self.gpu, idle.as_ref(), self.needs)?;
        drop(idle);
        let outcome = self.gpu.guarded(|| work(&space))?;
        lock(&self.shared.idle).push(space);
        Ok(outcome)
    }

    fn advance(&self, space: &Workspace, progress: Progress) -> Result<Progress> {
        let budget = self.gpu.dispatch_budget;
        let allowed = lock(&self.program.speed).allow(progress, budget);
        let began = Instant::now();
        let done = self.submit(space, allowed)?;
        let took = began.elapsed();
        lock(&self.program.speed).learn(self.program.guess, &done, took, budget);
        let mut longest = lock(&self.shared.longest_submission);
        *longest = took.max(*longest);
        Ok(done)
    }

    fn submit(&self, space: &Workspace, progress: Progress) -> Result<Progress> {
        let gpu = &self.gpu;
        let Workspace { ledger, job, params, states, samples, details, groups, .. } = space;
        let plan_group = gpu.bind(&self.plan, 0, &[ledger, groups])?;
        let pass_group =
            gpu.bind(&self.program.pass, 0, &[ledger, job, params, states, samples, details])?;
        let submission = gpu.guarded(|| {
            gpu.queue.write_buffer(ledger, 0, bytemuck::bytes_of(&progress));
            Ok(gpu.submit(|encoder| {
                self.record_passes(encoder, &plan_group, &pass_group, groups);
                let size = size_of::<Progress>() as u64;
                encoder.copy_buffer_to_buffer(ledger, 0, &space.progress_staging, 0, size);
            }))
        })?;
        Ok(gpu.read_mapped(&space.progress_staging, 1, submission)?[0])
    }

    fn record_passes(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        plan_group: &wgpu::BindGroup,
        pass_group: &wgpu::BindGroup,
        groups: &wgpu::Buffer,
    ) {
        let mut chain = encoder.begin_compute_pass(&Default::default());
        for passes_left in (0..=PASSES).rev() {
            chain.set_pipeline(&self.plan.compute);
            chain.set_bind_group(0, plan_group, &[]);
            chain.dispatch_workgroups(1, 1, 1);
            if passes_left > 0 {
                chain.set_pipeline(&self.program.pass.compute);
                chain.set_bind_group(0, pass_group, &[]);
                chain.set_bind_group(1, &self.kernel_group, &[]);
                chain.dispatch_workgroups_indirect(groups, 0);
            }
        }
    }

    fn read_tile(&self, space: &Workspace, count: usize) -> Result<Tile> {
        let began = Instant::now();
        let samples = self.gpu.read_through(&space.samples, &space.result_staging, count)?;
        let details = if self.needs.detail {
            self.gpu.read_through(&space.details, &space.result_staging, count)?
        } else {
            Vec::new()
        };
        Ok(Tile { samples, details, readback: began.elapsed() })
    }
}

impl Shared {
    fn program(&self, gpu: &Gpu, kernel: &Kernel) -> Result<Arc<Program>> {
        let Kernel { source, detail, buffers, .. } = kernel;
        let room = gpu.device.limits().max_storage_buffers_per_shader_stage as usize;
        let (uniforms, uniform) = if gpu.is_software() && room >= PASS_BINDINGS + buffers.len() {
            (STORED_UNIFORMS_WGSL, Binding::Read)
        } else {
            (UNIFORMS_WGSL, Binding::Uniform)
        };
        let source =
            format!("{source}\nconst DETAIL = {detail};\n{SAMPLE_WGSL}{uniforms}{PASS_WGSL}");
        if let Some(program) = lock(&self.programs).get(&source) {
            return Ok(program.clone());
        }
        let bindings: Vec<_> = buffers.iter().map(|(binding, _)| *binding).collect();
        let mut own_bindings = [Binding::Write; PASS_BINDINGS];
        own_bindings[1..=2].fill(uniform);
        let guess = Speed::guess(gpu, kernel);
        let program = Program {
            state_bytes: state_bytes(&source)?,
            pass: gpu.pipeline(&source, &[&own_bindings, &bindings])?,
            guess,
            speed: Mutex::new(guess),
        };
        Ok(lock(&self.programs).entry(source).or_insert(Arc::new(program)).clone())
    }
}

/// Asks the compiler, since a wrong size would make points overwrite each other unnoticed.
fn state_bytes(source: &str) -> Result<u64> {
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|error| Error::Failed(error.emit_to_string(source)))?;
    let state = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some("State"));
    state
        .map(|(_, kind)| kind.inner.size(module.to_ctx()).into())
        .ok_or_else(|| Error::Failed("the kernel defines no struct State".into()))
}
