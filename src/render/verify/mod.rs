//! Checks a picture's samples against direct iteration.

pub mod measure;
mod spread;
mod verdict;

pub use verdict::{HigherLimit, Outcome, Verdict};

use super::{DeviceChoice, Renderer, Request};
use crate::control::Control;
use crate::engine::mpfr::Mpfr;
use crate::engine::{Device, Engine, EngineKind, MAX_ITERATIONS, Sample, Status, Task, fixed};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::view::{Frame, Points};
use measure::Tally;
use spread::Spread;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(60);

const MOST_CHECKED: usize = 1000;
const MOST_RETRIED: usize = 250;
/// How much higher a limit is tried, and how far past the slowest escape a pixel is followed.
const HIGHER: u64 = 16;
const LEAST_HORIZON: u64 = 1_000_000;
/// One lane of a GPU takes about this long for an instruction that waits on the last.
const GPU_OPERATION_SECONDS: f64 = 1e-9;
const WATCH_INTERVAL: Duration = Duration::from_millis(10);

/// Renders `frame` and checks it. `budget` bounds the check, not the render.
pub fn verify(
    renderer: &Renderer,
    frame: &Frame,
    budget: Duration,
    control: &Control,
) -> Result<Verdict> {
    let whole = Points::grid(renderer.lattice(frame), frame.grid(frame.size.rect()));
    let tiles = whole.split(renderer.capacity()).into_iter().map(|tile| (tile.clone(), tile));
    let mut audit = Audit::new(frame);
    renderer.run(tiles.collect(), control, |points, tile| {
        audit.observe(&points, &tile.samples);
        Ok(())
    })?;
    audit.conclude(renderer, budget, control)
}

/// Watches the tiles of one frame go by, and then checks a spread of those very samples.
pub struct Audit {
    frame: Frame,
    all: Spread,
    at_limit: Spread,
}

impl Audit {
    pub fn new(frame: &Frame) -> Self {
        let (all, at_limit) = (Spread::new(MOST_CHECKED), Spread::new(MOST_RETRIED));
        Self { frame: frame.clone(), all, at_limit }
    }

    pub fn observe(&mut self, points: &Points, samples: &[Sample]) {
        for (index, &sample) in samples.iter().enumerate() {
            let site = points.site(index);
            self.all.offer(site, sample);
            if sample.is(Status::LimitReached) {
                self.at_limit.offer(site, sample);
            }
        }
    }

    /// `renderer` is the one that made the samples.
    pub fn conclude(
        &self,
        renderer: &Renderer,
        budget: Duration,
        control: &Control,
    ) -> Result<Verdict> {
        let began = Instant::now();
        control.report("verifying", 0.0);
        let higher_limit = within(budget / 4, control, |timed| self.raise_limit(renderer, timed))?
            .unwrap_or(HigherLimit::OutOfTime);
        let budget = budget.saturating_sub(began.elapsed());

        let (sites, samples) = self.all.pixels();
        let plan = renderer.plan();
        let slowest = samples.iter().map(|sample| sample.count).max().unwrap_or(0);
        let horizon = plan.task.iterations.min(LEAST_HORIZON.max(slowest * HIGHER));
        let any_unescaped = samples.iter().any(|sample| !sample.is(Status::Escaped));
        // The depth comes from the frame: the plan's idea of it is among the things on trial.
        let pitch = self.frame.pitch();
        let task = Task { pitch, iterations: horizon, detail: true, ..plan.task.clone() };
        let steps = if any_unescaped { horizon } else { slowest };
        let judge = Judge::new(renderer, &task, steps, budget)?;

        let points = Points::list(renderer.lattice(&self.frame), sites);
        let mut tally = Tally::default();
        let finished = within(budget, control, |timed| {
            let mut done = 0;
            for batch in points.split(judge.batch) {
                let truth = judge.engine.sample(&batch, timed)?;
                for (truth, detail) in truth.samples.into_iter().zip(truth.details) {
                    tally.add(samples[done], truth, detail);
                    done += 1;
                }
                let spent = began.elapsed().div_duration_f64(budget).min(1.0);
                control.report("verifying", spent.max(done as f64 / samples.len() as f64));
            }
            Ok(())
        })?;
        Ok(Verdict {
            tally,
            engine: judge.kind,
            device: judge.device,
            horizon: (any_unescaped && horizon < plan.task.iterations).then_some(horizon),
            out_of_time: finished.is_none(),
            higher_limit,
        })
    }

    fn raise_limit(&self, renderer: &Renderer, control: &Control) -> Result<HigherLimit> {
        let (sites, _) = self.at_limit.pixels();
        if sites.is_empty() {
            return Ok(HigherLimit::NoneReachedIt);
        }
        let limit = (renderer.plan().task.iterations * HIGHER).min(MAX_ITERATIONS);
        let mut request = Request::new(self.frame.clone());
        request.iterations = Some(limit);
        request.choices.device = DeviceChoice::Cpu;
        let patient = renderer.retarget(&request, control)?;
        let retried =
            patient.sample(&Points::list(patient.lattice(&self.frame), sites), control)?;
        let escaped = retried.samples.iter().filter(|sample| sample.is(Status::Escaped)).count();
        let at_limit = self.at_limit.offered as f64 / self.all.offered as f64;
        let share = at_limit * escaped as f64 / retried.samples.len() as f64;
        Ok(HigherLimit::Tried { limit, share })
    }
}

/// The engine that iterates directly. Where there is a choice, it is not the picture's own.
struct Judge {
    engine: Box<dyn Engine>,
    kind: EngineKind,
    device: Device,
    /// Points at a time. A batch that runs out of time is lost.
    batch: usize,
}

impl Judge {
    fn new(renderer: &Renderer, task: &Task, steps: u64, budget: Duration) -> Result<Self> {
        let plan = renderer.plan();
        let batch = rayon::current_num_threads();
        if plan.engine != EngineKind::Fixed && fixed::check_depth(task).is_ok() {
            let kind = EngineKind::Fixed;
            // A GPU takes every point at once, but is slower than a core at any one of them.
            let is_quick = |gpu: &Arc<Gpu>| {
                let operations = fixed::operations_per_step(gpu, fixed::limbs_for(task));
                let seconds = steps as f64 * f64::from(operations) * GPU_OPERATION_SECONDS;
                !gpu.is_software() && seconds < budget.as_secs_f64() / 2.0
            };
            let gpu = (plan.device == Device::Gpu).then(|| renderer.hardware.gpu()).transpose()?;
            if let Some(gpu) = gpu.filter(is_quick) {
                let engine = fixed::build(task, Some(gpu))?;
                return Ok(Self { batch: engine.capacity(), engine, kind, device: Device::Gpu });
            } else if plan.engine == EngineKind::Mpfr {
                let engine = fixed::build(task, None)?;
                return Ok(Self { engine, kind, device: Device::Cpu, batch });
            }
        }
        let engine = Box::new(Mpfr::new(task));
        Ok(Self { engine, kind: EngineKind::Mpfr, device: Device::Cpu, batch })
    }
}

/// Gives `work` a control that is cancelled with `control` or after `budget`; then it is `None`.
fn within<T>(
    budget: Duration,
    control: &Control,
    work: impl FnOnce(&Control) -> Result<T>,
) -> Result<Option<T>> {
    let (timed, began) = (&Control::default(), Instant::now());
    let outcome = std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            while began.elapsed() < budget
                && !control.is_cancelled()
                && finished.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout)
            {
            }
            timed.cancel();
        });
        work(timed)
    });
    control.check()?;
    match outcome {
        Err(Error::Cancelled) => Ok(None),
        outcome => outcome.map(Some),
    }
}
