//! The thread that computes batches and hands them on to be coloured.

use super::antialiasing::Antialiasing;
use super::batch_size::BatchSize;
use super::blocks::{self, AREA};
use super::colouring::{ColouringMessage, Delivery, EASING, PhaseStart};
use super::coverage::{Batch, BatchInputs, Coverage};
use super::goal::{Goal, Phase};
use super::sheet_buffers::Payload;
use super::state::{ActiveWork, CancelWhen, LimitChange, Prepared, Shared};
use crate::colour::{Painter, Scale};
use crate::control::Control;
use crate::engine::{Device, EngineKind, GpuTile, Status};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::priority::Priority;
use crate::render::{SampleRequest, limit, probe};
use crate::view::Points;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

/// About how many of a draft's samples its colour scale is fitted to.
const FITTED_SAMPLES: usize = 4096;
/// On an engine that proves nothing, so many points give the undecided share to about 1%.
const MAX_RESAMPLED: usize = 2048;
/// Antialiasing costs several pictures, so it waits for a higher limit while more than this share of
/// the picture is undecided.
const MAX_UNDECIDED_TO_ANTIALIAS: f64 = 0.5;

/// What the shared state held at one moment.
struct Snapshot {
    goal: Arc<Goal>,
    serial: u64,
    asked_at: Instant,
    recolourings: u64,
    focus: [f64; 2],
    prepared: Arc<Prepared>,
}

/// What the speed of sampling depends on. When it changes, batches start small again.
#[derive(PartialEq)]
struct Workload {
    engine: EngineKind,
    device: Device,
    epoch: u64,
    raised_limit: Option<u64>,
}

/// What the probe has shown of a picture at rest.
struct Measurement {
    by: Arc<Prepared>,
    undecided: f64,
    scale: Scale,
}

/// What the window was last told.
#[derive(Clone, Copy, PartialEq)]
struct Announcement {
    serial: u64,
    phase: Phase,
    limit: u64,
    is_measured: bool,
}

struct Sampler<'a> {
    shared: &'a Shared,
    colouring: &'a SyncSender<ColouringMessage>,
    coverage: Coverage,
    batch_size: Option<(BatchSize, Workload)>,
    /// This is `None` while the colours have only a draft's scale.
    measured: Option<Measurement>,
    /// This is `None` until it is needed for the present colours.
    antialiasing: Option<Arc<Antialiasing>>,
    recolourings: u64,
    recoloured_at: Instant,
    announced: Option<Announcement>,
}

/// Whether there may be more to do for a goal with the same renderer.
enum Continuation {
    Continue,
    Wait,
}

pub fn run(shared: &Shared, gpu: &Gpu, colouring: &SyncSender<ColouringMessage>) {
    let mut sampler = Sampler {
        shared,
        colouring,
        coverage: Coverage::new(GpuTile::capacity(gpu) as u64),
        batch_size: None,
        measured: None,
        antialiasing: None,
        recolourings: 0,
        recoloured_at: Instant::now(),
        announced: None,
    };
    let mut exhausted: Option<Snapshot> = None;
    while let Some(now) = shared.wait_for(|state| {
        let goal = state.live_goal()?;
        let prepared = state.prepared.clone()?;
        let is_same =
            |old: &Snapshot| old.serial == state.serial && Arc::ptr_eq(&old.prepared, &prepared);
        (prepared.suits(&goal) && !exhausted.as_ref().is_some_and(is_same)).then_some(Snapshot {
            goal,
            serial: state.serial,
            asked_at: state.aimed_at?,
            recolourings: state.recolourings,
            focus: state.focus,
            prepared,
        })
    }) {
        exhausted = match sampler.step(&now).or_else(|error| sampler.stop_deciding(&now, error)) {
            Ok(Continuation::Continue) => None,
            Ok(Continuation::Wait) => Some(now),
            Err(error) => {
                shared.fail(now.serial, &error);
                None
            }
        };
    }
}

impl Sampler<'_> {
    fn step(&mut self, now: &Snapshot) -> Result<Continuation> {
        if std::mem::replace(&mut self.recolourings, now.recolourings) != now.recolourings {
            self.note_recolouring();
        }
        let is_moving = now.goal.motion.is_some();
        let inputs = BatchInputs {
            goal: &now.goal,
            asked_at: now.asked_at,
            renderer: &now.prepared.renderer,
            focus: now.focus,
            budget: self.batch_size(now).batch(now.goal.request.frame.size.pixels(), is_moving),
        };
        let is_settled =
            !is_moving && now.prepared.is_exactly_for(&now.goal) && !now.prepared.is_stand_in();
        let is_measured = self.measurement(now).is_some();
        let next = self.coverage.next(&inputs);
        if next.is_some() && now.prepared.raised_from().is_some() {
            if !now.goal.may_raise_limit {
                return self.announce(now, Phase::Finished).map(|()| Continuation::Wait);
            }
            self.announce(now, Phase::Deciding)?;
        }
        match next {
            // Long refinement should appear in its final colours.
            Some(batch) if is_settled && !is_measured && batch.is_midway() => self.measure(now)?,
            Some(batch) => self.compute(batch, now, !(is_settled && is_measured))?,
            None if !is_settled => {
                // Under a fixed limit, the renderer that is on its way would give the same pixels.
                let SampleRequest { frame, iterations, .. } = &now.goal.request;
                let is_final = iterations.is_some() && !now.prepared.is_stand_in();
                if !is_moving && is_final && now.prepared.renderer.serves(frame) {
                    self.announce(now, Phase::Antialiasing)?;
                }
                return Ok(Continuation::Wait);
            }
            None => {
                self.announce(now, Phase::Antialiasing)?;
                if is_measured {
                    return self.finish(now, &inputs);
                }
                self.measure(now)?;
            }
        }
        Ok(Continuation::Continue)
    }

    /// Does what is left once every pixel has its sample: the surround, antialiasing, and then a
    /// higher limit for the undecided pixels.
    fn finish(&mut self, now: &Snapshot, inputs: &BatchInputs<'_>) -> Result<Continuation> {
        if now.prepared.raised_from().is_none()
            && let Some(batch) = self.coverage.next_around(inputs)
        {
            return self.compute(batch, now, false).map(|()| Continuation::Continue);
        }
        let undecided = self.undecided(now);
        let may_raise = now.goal.may_raise_limit && now.goal.request.iterations.is_none();
        let higher_limit =
            limit::raised_at_rest(now.prepared.iterations(), undecided).filter(|_| may_raise);
        let is_put_off = higher_limit.is_some() && undecided > MAX_UNDECIDED_TO_ANTIALIAS;
        let rough =
            self.coverage.next_to_antialias(inputs).filter(|_| now.goal.antialias && !is_put_off);
        match (rough, higher_limit) {
            (Some(batch), _) => match EASING.checked_sub(self.recoloured_at.elapsed()) {
                Some(still_easing) => {
                    self.shared.pause_while(still_easing, |state| state.serial == now.serial);
                }
                None => self.antialias(batch, now)?,
            },
            (None, Some(limit)) => self.raise_limit(now, limit)?,
            (None, None) => {
                return self.announce(now, Phase::Finished).map(|()| Continuation::Wait);
            }
        }
        Ok(Continuation::Continue)
    }

    /// Replaces the renderer with one of a higher `limit`. The coverage then asks again for the
    /// blocks that have undecided pixels.
    fn raise_limit(&mut self, now: &Snapshot, limit: u64) -> Result<()> {
        self.announce(now, Phase::Deciding)?;
        let Prepared { renderer, request, .. } = &*now.prepared;
        let higher = SampleRequest { iterations: Some(limit), ..request.clone() };
        let renderer = self.at_rest(now, |control| renderer.retarget(&higher, control))?;
        let automatic = now.prepared.raised_from().unwrap_or(&now.prepared).clone();
        let limit = LimitChange::Raised { automatic };
        let raised = Prepared { limit, ..now.prepared.replaced_by(renderer) };
        self.shared.post(|state| {
            if state.serial == now.serial {
                state.prepared = Some(Arc::new(raised));
            }
        });
        Ok(())
    }

    /// A limit that proves too high, as for the memory, leaves the picture as it is. Any other
    /// error is passed on.
    fn stop_deciding(&mut self, now: &Snapshot, error: Error) -> Result<Continuation> {
        let is_deciding =
            |last: Announcement| last.serial == now.serial && last.phase == Phase::Deciding;
        if !self.announced.is_some_and(is_deciding) || matches!(error, Error::Cancelled) {
            return Err(error);
        }
        self.shared.state().notify([format!("The iteration limit can rise no further: {error}")]);
        self.announce(now, Phase::Finished).map(|()| Continuation::Wait)
    }

    /// With `refit`, a batch that covers the view also gives the colour scale.
    fn compute(&mut self, batch: Batch, now: &Snapshot, refit: bool) -> Result<()> {
        let began = Instant::now();
        let renderer = &now.prepared.renderer;
        let count = batch.blocks.len() * AREA;
        let mut sites = Vec::with_capacity(count);
        for &block in &batch.blocks {
            blocks::push_sites(&mut sites, &batch.frame, batch.pan, block);
        }
        let points = Points::list(renderer.lattice(&batch.frame), sites);
        let picks = if refit && batch.is_whole { FITTED_SAMPLES } else { 0 };
        let sample = |control: &Control| {
            renderer.job.run(control, |attempt| renderer.submit(&points, picks, attempt))
        };
        let work = self.work_for(&batch, now);
        let (samples, summary) = self
            .cancellable(now, work, sample)
            .inspect_err(|_| self.batch_size(now).record_unfinished(count, began.elapsed()))?;
        self.coverage.record(&batch, &summary.blocks, renderer.plan());
        let scale = (picks > 0).then(|| Scale::fit(&summary.picks, batch.frame.size)).flatten();
        if scale.is_some() {
            self.measured = None;
            self.note_recolouring();
        }
        self.send(ColouringMessage::Samples(Box::new(Delivery {
            serial: now.serial,
            batch,
            payload: Payload::Samples(samples),
            marks_undecided: self.marks_undecided(now),
            scale,
            kept_sheets: self.coverage.kept_sheets(),
        })))?;
        self.batch_size(now).record(count, began.elapsed());
        Ok(())
    }

    fn antialias(&mut self, batch: Batch, now: &Snapshot) -> Result<()> {
        let renderer = &now.prepared.renderer;
        let marks_undecided = self.marks_undecided(now);
        let antialiasing = match (&self.antialiasing, self.measurement(now)) {
            (_, None) => return self.measure(now),
            (Some(known), _) => known.clone(),
            (None, Some(Measurement { scale, .. })) => {
                let painter = Painter::for_frame(&now.goal.colouring, scale, &batch.frame);
                let painter = if marks_undecided { painter.marking_undecided() } else { painter };
                let prepare =
                    |control: &Control| Antialiasing::new(renderer, &batch.frame, painter, control);
                self.at_rest(now, prepare)?.into()
            }
        };
        self.antialiasing = Some(antialiasing.clone());
        let pixels = self.at_rest(now, |control| antialiasing.pixels(&batch, renderer, control))?;
        self.coverage.record_antialiased(&batch);
        self.send(ColouringMessage::Samples(Box::new(Delivery {
            serial: now.serial,
            batch,
            payload: Payload::Pixels { pixels, recolourings: now.recolourings },
            marks_undecided,
            scale: None,
            kept_sheets: self.coverage.kept_sheets(),
        })))
    }

    /// How urgent a batch is, and what cancels it.
    fn work_for(&mut self, batch: &Batch, now: &Snapshot) -> ActiveWork {
        let is_moving = now.goal.motion.is_some();
        let is_draft = batch.frame.size != now.goal.request.frame.size;
        let cancel_when = if now.prepared.raised_from().is_some() {
            CancelWhen::AnythingChanges
        } else if !(is_moving || is_draft && batch.is_whole) {
            if is_draft { CancelWhen::AnythingChanges } else { CancelWhen::OffGrid }
        } else if batch.blocks.len() * AREA > 2 * self.batch_size(now).min_samples() {
            CancelWhen::Overdue
        } else {
            // No batch could be much smaller, so cancelling it would leave the screen without one.
            CancelWhen::Never
        };
        let is_urgent = batch.is_whole || is_moving;
        let priority = if is_urgent { Priority::Draft } else { Priority::Refinement };
        ActiveWork::new(batch.frame.clone(), priority, cancel_when)
    }

    /// Gives the picture the very colour scale that an export of it would have.
    fn measure(&mut self, now: &Snapshot) -> Result<()> {
        let frame = &now.goal.request.frame;
        let renderer = &now.prepared.renderer;
        let points = Points::grid(renderer.lattice(frame), probe::grid(frame.size));
        let (tile, undecided) = self.at_rest(now, |control| {
            let tile = renderer.sample(&points, control)?;
            let reached = tile.samples.iter().filter(|sample| sample.is(Status::LimitReached));
            let undecided =
                renderer.undecided(&points, reached.count() as u64, MAX_RESAMPLED, control)?;
            Ok((tile, undecided as f64 / points.len() as f64))
        })?;
        let scale = Scale::of_samples(&tile, frame.size);
        self.measured =
            Some(Measurement { by: now.prepared.clone(), undecided, scale: scale.clone() });
        self.note_recolouring();
        let marked_sheet = self.coverage.fine_sheet().filter(|_| self.marks_undecided(now));
        self.send(ColouringMessage::Scale { scale, epoch: now.goal.epoch, marked_sheet })
    }

    /// Runs `work` until any change of goal cancels it.
    fn at_rest<T>(&self, now: &Snapshot, work: impl FnOnce(&Control) -> Result<T>) -> Result<T> {
        let frame = now.goal.request.frame.clone();
        let active = ActiveWork::new(frame, Priority::Refinement, CancelWhen::AnythingChanges);
        self.cancellable(now, active, work)
    }

    /// Runs `work` where a change of goal can cancel it.
    fn cancellable<T>(
        &self,
        now: &Snapshot,
        active: ActiveWork,
        work: impl FnOnce(&Control) -> Result<T>,
    ) -> Result<T> {
        let control = active.control.clone();
        let mut state = self.shared.state();
        let is_stale = state.serial != now.serial && now.goal.motion.is_none();
        let is_wanted = state.live_goal().is_some_and(|goal| now.prepared.suits(&goal));
        if is_stale || state.is_closed || !is_wanted {
            return Err(Error::Cancelled);
        }
        state.sampling = Some(active);
        drop(state);
        let outcome = work(&control);
        let mut state = self.shared.state();
        state.sampling = None;
        state.notify(control.take_notices());
        outcome
    }

    fn batch_size(&mut self, now: &Snapshot) -> &mut BatchSize {
        let renderer = &now.prepared.renderer;
        let workload = Workload {
            engine: renderer.plan().engine,
            device: renderer.plan().device,
            epoch: now.goal.epoch,
            raised_limit: now.prepared.raised_from().map(|_| now.prepared.iterations()),
        };
        self.batch_size.take_if(|(_, measured_on)| *measured_on != workload);
        &mut self.batch_size.get_or_insert_with(|| (BatchSize::new(renderer), workload)).0
    }

    fn note_recolouring(&mut self) {
        self.coverage.forget_antialiasing();
        self.antialiasing = None;
        self.recoloured_at = Instant::now();
    }

    fn measurement(&self, now: &Snapshot) -> Option<&Measurement> {
        self.measured.as_ref().filter(|measured| Arc::ptr_eq(&measured.by, &now.prepared))
    }

    fn undecided(&mut self, now: &Snapshot) -> f64 {
        match proves_interior(&now.prepared) {
            true => self.coverage.undecided(&now.goal),
            false => self.measurement(now).map_or(0.0, |measured| measured.undecided),
        }
    }

    /// An engine that proves nothing cannot tell undecided samples from the interior. All that
    /// reach its limit are marked if many are undecided, and otherwise none.
    fn marks_undecided(&self, now: &Snapshot) -> bool {
        let is_notable = |measured: &Measurement| measured.undecided > limit::NOTABLE_UNDECIDED;
        proves_interior(&now.prepared) || self.measurement(now).is_some_and(is_notable)
    }

    /// The news goes through the colouring thread, so that the window hears it after the pixels.
    fn announce(&mut self, now: &Snapshot, phase: Phase) -> Result<()> {
        let news = Announcement {
            serial: now.serial,
            phase,
            limit: now.prepared.iterations(),
            is_measured: self.measurement(now).is_some(),
        };
        if self.announced.replace(news) == Some(news) {
            return Ok(());
        }
        let undecided = self.undecided(now);
        let completed_by = (phase == Phase::Antialiasing).then(|| now.prepared.clone());
        let milestone = PhaseStart { serial: now.serial, phase, undecided, completed_by };
        self.send(ColouringMessage::Reached(milestone))
    }

    /// The colouring thread ends only when the canvas is closed.
    fn send(&self, message: ColouringMessage) -> Result<()> {
        self.colouring.send(message).map_err(|_| Error::Cancelled)
    }
}

/// The other engines prove nothing interior, so all of the set reaches their limit.
fn proves_interior(prepared: &Prepared) -> bool {
    prepared.renderer.plan().engine == EngineKind::Perturbation
}
