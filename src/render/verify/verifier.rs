//! Selects some of a picture's own samples, and gives the verdict on them.

use super::direct;
use super::selection::Selection;
use super::tally::Tally;
use super::verdict::{HigherLimit, Verdict};
use crate::control::{Control, lock};
use crate::engine::{Device, Sample, Status, Task};
use crate::error::{Error, Result};
use crate::render::{DeviceChoice, Renderer, SampleRequest, limit};
use crate::view::{Frame, Points};
use rayon::prelude::*;
use std::sync::Mutex;
use std::sync::mpsc;
use std::time::{Duration, Instant};

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(60);

const MAX_CHECKED: usize = 1000;
const MAX_RETRIED: usize = 250;
/// How much higher a limit is tried.
const HIGHER: u64 = 16;

/// Renders `frame` and checks it. `budget` bounds the check, not the render.
pub fn verify(
    renderer: &Renderer,
    frame: &Frame,
    budget: Duration,
    control: &Control,
) -> Result<Verdict> {
    let points = renderer.centres(frame);
    let verifier = renderer.job.run(control, |attempt| {
        let mut verifier = Verifier::new(frame);
        let tiles = points.split(renderer.capacity());
        for (done, tile) in tiles.iter().enumerate() {
            control.report("pixels", done as f64 / tiles.len() as f64);
            verifier.observe(tile, &renderer.submit_to_host(tile, 0, attempt)?.0.samples);
        }
        Ok(verifier)
    })?;
    verifier.conclude(renderer, budget, control)
}

/// It is shown the samples of one frame, and then checks a selection of those very samples.
pub struct Verifier {
    frame: Frame,
    all: Selection,
    at_limit: Selection,
}

impl Verifier {
    pub fn new(frame: &Frame) -> Self {
        Self {
            frame: frame.clone(),
            all: Selection::new(MAX_CHECKED),
            at_limit: Selection::new(MAX_RETRIED),
        }
    }

    /// `samples` may go on past those of `points`.
    pub fn observe(&mut self, points: &Points, samples: &[Sample]) {
        for (index, &sample) in samples[..points.len()].iter().enumerate() {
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
        let Task { iterations: limit, reference, julia, .. } = renderer.plan().task.clone();
        let slowest = claims.iter().map(|claim| claim.count).max().unwrap_or(0);
        let horizon = limit::horizon_of_check(limit, slowest);
        // The depth comes from the frame: the plan's idea of it is among the things being checked.
        let task =
            Task { reference, pitch: self.frame.pitch(), iterations: horizon, detail: true, julia };
        let hardware = &renderer.job.hardware;
        let choose = || direct::renderer_for(renderer, task, &claims, time_left(), &control.part());
        let direct = hardware.on_own_threads(choose)?;

        let points = Points::list(renderer.lattice(&self.frame), sites);
        // What is in flight when time runs out is lost, so cores take one point at a time.
        let batch = if direct.plan().device == Device::Gpu { direct.capacity() } else { 1 };
        let tally = Mutex::new(Tally::default());
        let finished = within(time_left(), control, |timed| {
            let batches = points.split(batch).into_iter().zip(claims.chunks(batch));
            let check = |(points, batch): (Points, &[Sample])| {
                let truths = direct.sample(&points, timed)?;
                let mut tally = lock(&tally);
                tally.add(batch, &truths, limit);
                let done =
                    (tally.checked + tally.chaotic + tally.undecided) as f64 / claims.len() as f64;
                let spent = began.elapsed().div_duration_f64(budget).min(1.0);
                control.report("verifying", spent.max(done));
                Ok(())
            };
            hardware.on_cores(control.priority, || batches.par_bridge().try_for_each(check))
        })?;
        let any_unescaped = claims.iter().any(|claim| !claim.is(Status::Escaped));
        Ok(Verdict {
            tally: *lock(&tally),
            engine: direct.plan().engine,
            device: direct.plan().device,
            horizon: (any_unescaped && horizon < limit).then_some(horizon),
            out_of_time: finished.is_none(),
            higher_limit,
            limit,
            has_automatic_limit: renderer.plan().has_automatic_limit,
            seen: self.all.offered,
            undecided: self.undecided(renderer, control)?,
        })
    }

    /// Of the pixels that reached the limit, leaves out those that only lack a proof of the interior.
    fn undecided(&self, renderer: &Renderer, control: &Control) -> Result<u64> {
        let kept = Points::list(renderer.lattice(&self.frame), self.at_limit.pixels().0);
        let undecided = renderer.undecided(&kept, kept.len() as u64, kept.len(), control)?;
        Ok(self.at_limit.offered * undecided / kept.len().max(1) as u64)
    }

    fn raise_limit(&self, renderer: &Renderer, control: &Control) -> Result<HigherLimit> {
        let (sites, _) = self.at_limit.pixels();
        if sites.is_empty() {
            return Ok(HigherLimit::NoneReachedIt);
        }
        let present = renderer.plan().task.iterations;
        let limit = limit::raised(present, HIGHER).unwrap_or(present);
        let mut request = SampleRequest::new(self.frame.clone());
        request.iterations = Some(limit);
        request.choices.device = DeviceChoice::Cpu;
        let longer = renderer.retarget(&request, control)?;
        let retried = longer.sample(&Points::list(longer.lattice(&self.frame), sites), control)?;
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
    let timed = &control.part();
    let outcome = std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            _ = finished.recv_timeout(budget);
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
