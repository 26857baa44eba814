//! The thread that computes batches and hands them on to be coloured.

use super::batch_size::BatchSize;
use super::blocks::{self, AREA};
use super::colouring::{EASING, Message};
use super::coverage::{Batch, BatchInputs, Coverage};
use super::state::{ActiveWork, CancelWhen, Goal, Phase, Prepared, Shared};
use crate::colour::Scale;
use crate::control::Control;
use crate::engine::{Device, EngineKind, GpuTile};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::priority::Priority;
use crate::render::Request;
use crate::view::{Jitter, Points};
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

/// About how many of a draft's samples its colour scale is fitted to.
const FITTED_SAMPLES: usize = 4096;

/// What the state held at one moment.
struct Snapshot {
    goal: Arc<Goal>,
    serial: u64,
    asked_at: Instant,
    recolourings: u64,
    focus: [f64; 2],
    prepared: Arc<Prepared>,
}

struct Sampler<'a> {
    shared: &'a Shared,
    colouring: &'a SyncSender<Message>,
    coverage: Coverage,
    /// It holds for one engine and one epoch.
    batch_size: Option<(BatchSize, (EngineKind, Device, u64))>,
    /// The renderer with which the export's colour scale was last measured.
    measured: Option<Arc<Prepared>>,
    recolourings: u64,
    recoloured_at: Instant,
    announced: Option<(u64, Phase)>,
}

pub fn run(shared: &Shared, gpu: &Gpu, colouring: &SyncSender<Message>) {
    let mut sampler = Sampler {
        shared,
        colouring,
        coverage: Coverage::new(GpuTile::capacity(gpu) as u64),
        batch_size: None,
        measured: None,
        recolourings: 0,
        recoloured_at: Instant::now(),
        announced: None,
    };
    let mut exhausted: Option<Snapshot> = None;
    while let Some(now) = shared.wait_for(|state| {
        let (goal, prepared) = (state.live_goal()?, state.prepared.clone()?);
        let seen =
            |old: &Snapshot| old.serial == state.serial && Arc::ptr_eq(&old.prepared, &prepared);
        (prepared.suits(&goal) && !exhausted.as_ref().is_some_and(seen)).then_some(Snapshot {
            goal,
            serial: state.serial,
            asked_at: state.aimed_at?,
            recolourings: state.recolourings,
            focus: state.focus,
            prepared,
        })
    }) {
        exhausted = match sampler.step(&now) {
            Ok(true) => None,
            Ok(false) => Some(now),
            Err(error) => {
                shared.fail(now.serial, &error);
                None
            }
        };
    }
}

impl Sampler<'_> {
    /// Returns whether there may be more to do for this goal with this renderer.
    fn step(&mut self, now: &Snapshot) -> Result<bool> {
        if std::mem::replace(&mut self.recolourings, now.recolourings) != now.recolourings {
            self.note_recolouring();
        }
        let moving = now.goal.motion.is_some();
        let inputs = BatchInputs {
            goal: &now.goal,
            asked_at: now.asked_at,
            prepared: &now.prepared,
            focus: now.focus,
            budget: self.batch_size(now).batch(now.goal.request.frame.size.pixels(), moving),
        };
        let settled = !moving && now.prepared.is_exactly_for(&now.goal);
        let measured = self.measured.as_ref().is_some_and(|by| Arc::ptr_eq(by, &now.prepared));
        match self.coverage.next(&inputs) {
            // Long refinement should appear in its final colours.
            Some(batch) if settled && !measured && !batch.completes && batch.fraction > 0.1 => {
                self.measure(now)?;
            }
            Some(batch) => self.compute(batch, now, !(settled && measured))?,
            None if !settled => {
                // Under a fixed limit, the renderer that is on its way would give the same pixels.
                let Request { frame, iterations, .. } = &now.goal.request;
                if !moving && iterations.is_some() && now.prepared.renderer.serves(frame) {
                    self.announce(now, Phase::Antialiasing)?;
                }
                return Ok(false);
            }
            None if !measured => {
                self.announce(now, Phase::Antialiasing)?;
                self.measure(now)?;
            }
            None => return self.finish(now, &inputs),
        }
        Ok(true)
    }

    /// What is left to do once every pixel has its sample.
    fn finish(&mut self, now: &Snapshot, inputs: &BatchInputs<'_>) -> Result<bool> {
        if let Some(batch) = self.coverage.next_around(inputs) {
            self.announce(now, Phase::Antialiasing)?;
            return self.compute(batch, now, false).map(|()| true);
        }
        let Some(batch) = self.coverage.next_extra(inputs).filter(|_| now.goal.antialias) else {
            self.announce(now, Phase::Finished)?;
            return Ok(false);
        };
        self.announce(now, Phase::Antialiasing)?;
        match EASING.checked_sub(self.recoloured_at.elapsed()) {
            Some(still_easing) => self.shared.pause(now.serial, still_easing),
            None => self.compute(batch, now, false)?,
        }
        Ok(true)
    }

    /// With `refit`, a batch that covers the view also gives the colour scale.
    fn compute(&mut self, batch: Batch, now: &Snapshot, refit: bool) -> Result<()> {
        let (began, renderer) = (Instant::now(), &now.prepared.renderer);
        let count = batch.blocks.len() * AREA;
        let jitter = batch.extra.map(|sample| Jitter { seed: 0, sample });
        let mut sites = Vec::with_capacity(count);
        for &block in &batch.blocks {
            blocks::push_sites(&mut sites, &batch.frame, batch.pan, block, jitter);
        }
        let points = Points::list(renderer.lattice(&batch.frame), sites);
        let is_draft = batch.frame.size != now.goal.request.frame.size;
        let cancel_when = if batch.extra.is_some() {
            CancelWhen::AnythingChanges
        } else if now.goal.motion.is_none() && !(is_draft && batch.whole) {
            if is_draft { CancelWhen::AnythingChanges } else { CancelWhen::OffGrid }
        } else if count > 2 * self.batch_size(now).least {
            CancelWhen::Overdue
        } else {
            CancelWhen::Jumping
        };
        let is_urgent = batch.whole || now.goal.motion.is_some();
        let priority = if is_urgent { Priority::Draft } else { Priority::Refinement };
        let picks = if refit && batch.whole { FITTED_SAMPLES } else { 0 };
        let sample = |control: &Control| {
            renderer.scheduler.run(control, |attempt| renderer.submit(&points, picks, attempt))
        };
        let (samples, summary) = self
            .cancellable(now, ActiveWork::new(batch.frame.clone(), priority, cancel_when), sample)
            .inspect_err(|_| self.batch_size(now).record_unfinished(count, began.elapsed()))?;
        self.coverage.record(&batch, &summary.blocks, renderer.plan());
        let scale = (picks > 0).then(|| Scale::fit(&summary.picks, batch.frame.size)).flatten();
        if scale.is_some() {
            self.measured = None;
            self.note_recolouring();
        }
        let (batch, kept) = (Box::new(batch), self.coverage.kept());
        self.send(Message::Samples { serial: now.serial, batch, samples, scale, kept })?;
        self.batch_size(now).record(count, began.elapsed());
        Ok(())
    }

    /// Gives the picture the very colour scale that an export of it would have.
    fn measure(&mut self, now: &Snapshot) -> Result<()> {
        let (frame, renderer) = (&now.goal.request.frame, &now.prepared.renderer);
        let active =
            ActiveWork::new(frame.clone(), Priority::Refinement, CancelWhen::AnythingChanges);
        let scale =
            self.cancellable(now, active, |control| Scale::measure(renderer, frame, control))?;
        self.measured = Some(now.prepared.clone());
        self.note_recolouring();
        self.send(Message::Scale { scale, epoch: now.goal.epoch })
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
        let stale = state.serial != now.serial && now.goal.motion.is_none();
        if stale || state.closed || state.live_goal().is_none_or(|goal| !now.prepared.suits(&goal))
        {
            return Err(Error::Cancelled);
        }
        state.sampling = Some(active);
        drop(state);
        let outcome = work(&control);
        let mut state = self.shared.state();
        state.sampling = None;
        state.take_notices_of(&control);
        outcome
    }

    fn batch_size(&mut self, now: &Snapshot) -> &mut BatchSize {
        let plan = now.prepared.renderer.plan();
        let key = (plan.engine, plan.device, now.goal.epoch);
        self.batch_size.take_if(|(_, measured_on)| *measured_on != key);
        &mut self.batch_size.get_or_insert_with(|| (BatchSize::new(&now.prepared.renderer), key)).0
    }

    fn note_recolouring(&mut self) {
        self.coverage.forget_extra_samples();
        self.recoloured_at = Instant::now();
    }

    /// Goes through the colouring thread, so that the window hears of it after the pixels.
    fn announce(&mut self, now: &Snapshot, phase: Phase) -> Result<()> {
        if self.announced.replace((now.serial, phase)) == Some((now.serial, phase)) {
            return Ok(());
        }
        // The other engines prove nothing interior, so all of the set reaches their limit.
        let proves_interior = now.prepared.renderer.plan().engine == EngineKind::Perturbation;
        let undecided = if proves_interior { self.coverage.undecided() } else { 0.0 };
        self.send(Message::Reached { serial: now.serial, phase, undecided })
    }

    fn send(&self, message: Message) -> Result<()> {
        self.colouring.send(message).map_err(|_| Error::Failed("colouring has stopped".into()))
    }
}
