//! Checks a picture's samples against direct iteration.

mod judge;
mod measure;
mod spread;
mod verdict;

pub use measure::Tally;
pub use verdict::{HigherLimit, Outcome, Verdict};

use super::{DeviceChoice, Renderer, Request};
use crate::control::{Control, lock};
use crate::engine::{Device, MAX_ITERATIONS, Sample, Status, Task};
use crate::error::{Error, Result};
use crate::view::{Frame, Points};
use rayon::prelude::*;
use spread::Spread;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(60);

const MOST_CHECKED: usize = 1000;
const MOST_RETRIED: usize = 250;
/// How much higher a limit is tried, and how far past the slowest escape a pixel is followed.
const HIGHER: u64 = 16;
const LEAST_HORIZON: u64 = 1_000_000;
/// A chaotic pixel may escape on either side of the limit, and shows itself only by escaping.
const PAST_LIMIT: u64 = 2;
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
        let time_left = || budget.saturating_sub(began.elapsed());

        let (sites, claims) = self.all.pixels();
        let Task { iterations: limit, reference, .. } = renderer.plan().task.clone();
        let slowest = claims.iter().map(|claim| claim.count).max().unwrap_or(0);
        let horizon = (limit * PAST_LIMIT).min(LEAST_HORIZON.max(slowest * HIGHER));
        // The depth comes from the frame: the plan's idea of it is among the things on trial.
        let task = Task { reference, pitch: self.frame.pitch(), iterations: horizon, detail: true };
        let judge = judge::appoint(renderer, task, &claims, time_left(), &control.quiet())?;

        let points = Points::list(renderer.lattice(&self.frame), sites);
        // What is in flight when time runs out is lost, so cores take one point at a time.
        let batch = if judge.plan().device == Device::Gpu { judge.capacity() } else { 1 };
        let tally = Mutex::new(Tally::default());
        let finished = within(time_left(), control, |timed| {
            let batches = points.split(batch).into_iter().zip(claims.chunks(batch));
            batches.par_bridge().try_for_each(|(points, batch)| {
                let truths = judge.sample(&points, timed)?;
                let mut tally = lock(&tally);
                tally.add(batch, &truths, limit);
                let done = (tally.checked + tally.chaotic) as f64 / claims.len() as f64;
                let spent = began.elapsed().div_duration_f64(budget).min(1.0);
                control.report("verifying", spent.max(done));
                Ok(())
            })
        })?;
        let any_unescaped = claims.iter().any(|claim| !claim.is(Status::Escaped));
        Ok(Verdict {
            tally: *lock(&tally),
            engine: judge.plan().engine,
            device: judge.plan().device,
            horizon: (any_unescaped && horizon < limit).then_some(horizon),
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
