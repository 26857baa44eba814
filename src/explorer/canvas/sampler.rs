//! The thread that computes batches and hands them to the colourist.

use super::agenda::{Agenda, Batch, Situation};
use super::blocks::{self, AREA};
use super::board::{Goal, Lapses, Phase, Prepared, Shared, Underway};
use super::colourist::{EASING, Message};
use super::harvest::{self, Harvest};
use super::pace::Pace;
use super::store::most_samples;
use crate::colour::Scale;
use crate::control::Control;
use crate::engine::{Device, EngineKind};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::render::Request;
use crate::view::{Frame, Jitter, Points};
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

/// What the board held at one moment.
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
    gpu: &'a Gpu,
    colourist: &'a SyncSender<Message>,
    agenda: Agenda,
    /// A pace holds for one engine and one epoch.
    pace: Option<(Pace, (EngineKind, Device, u64))>,
    /// The renderer with which the export's colour scale was last measured.
    measured: Option<Arc<Prepared>>,
    recolourings: u64,
    recoloured_at: Instant,
    announced: Option<(u64, Phase)>,
}

pub fn run(shared: &Shared, gpu: &Gpu, colourist: &SyncSender<Message>) {
    let mut sampler = Sampler {
        shared,
        gpu,
        colourist,
        agenda: Agenda::new(most_samples(gpu)),
        pace: None,
        measured: None,
        recolourings: 0,
        recoloured_at: Instant::now(),
        announced: None,
    };
    let mut exhausted: Option<Snapshot> = None;
    while let Some(now) = shared.wait_for(|board| {
        let (goal, prepared) = (board.live_goal()?, board.prepared.clone()?);
        let seen =
            |old: &Snapshot| old.serial == board.serial && Arc::ptr_eq(&old.prepared, &prepared);
        (prepared.suits(&goal) && !exhausted.as_ref().is_some_and(seen)).then_some(Snapshot {
            goal,
            serial: board.serial,
            asked_at: board.aimed_at?,
            recolourings: board.recolourings,
            focus: board.focus,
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
        let situation = Situation {
            goal: &now.goal,
            asked_at: now.asked_at,
            prepared: &now.prepared,
            focus: now.focus,
            budget: self.pace(now).batch(now.goal.request.frame.size.pixels(), moving),
        };
        let settled = !moving && now.prepared.is_exactly_for(&now.goal);
        let measured = self.measured.as_ref().is_some_and(|by| Arc::ptr_eq(by, &now.prepared));
        match self.agenda.next(&situation) {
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
            None => return self.polish(now, &situation),
        }
        Ok(true)
    }

    /// What is left to do once every pixel has its sample.
    fn polish(&mut self, now: &Snapshot, situation: &Situation<'_>) -> Result<bool> {
        if let Some(batch) = self.agenda.next_around(situation) {
            self.announce(now, Phase::Antialiasing)?;
            return self.compute(batch, now, false).map(|()| true);
        }
        let Some(batch) = self.agenda.next_extra(situation).filter(|_| now.goal.antialias) else {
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
        let lapses = if batch.extra.is_some() {
            Lapses::OnAnyChange
        } else if now.goal.motion.is_none() && !(is_draft && batch.whole) {
            if is_draft { Lapses::OnAnyChange } else { Lapses::OffGrid }
        } else if count > 2 * self.pace(now).least {
            Lapses::WhenOverdue
        } else {
            Lapses::OnlyOnJump
        };
        let gather = |control: &Control| Harvest::gather(self.gpu, renderer, &points, control);
        let (harvest, digests) = self
            .underway(now, &batch.frame, lapses, gather)
            .inspect_err(|_| self.pace(now).record_unfinished(count, began.elapsed()))?;
        self.agenda.record(&batch, &digests, renderer.plan());
        let scale = (refit && batch.whole).then(|| harvest::spread(&digests));
        let scale = scale.and_then(|spread| Scale::fit(&spread, batch.frame.size));
        if scale.is_some() {
            self.measured = None;
            self.note_recolouring();
        }
        let (batch, kept) = (Box::new(batch), self.agenda.kept());
        self.send(Message::Samples { serial: now.serial, batch, harvest, scale, kept })?;
        self.pace(now).record(count, began.elapsed());
        Ok(())
    }

    /// Gives the picture the very colour scale that an export of it would have.
    fn measure(&mut self, now: &Snapshot) -> Result<()> {
        let (frame, renderer) = (&now.goal.request.frame, &now.prepared.renderer);
        let scale = self.underway(now, frame, Lapses::OnAnyChange, |control| {
            Scale::measure(renderer, frame, control)
        })?;
        self.measured = Some(now.prepared.clone());
        self.note_recolouring();
        self.send(Message::Scale { scale, epoch: now.goal.epoch })
    }

    /// Runs `work` where a change of goal can cancel it.
    fn underway<T>(
        &self,
        now: &Snapshot,
        frame: &Frame,
        lapses: Lapses,
        work: impl FnOnce(&Control) -> Result<T>,
    ) -> Result<T> {
        let underway = Underway::new(frame.clone(), lapses);
        let control = underway.control.clone();
        let mut board = self.shared.board();
        let stale = board.serial != now.serial && now.goal.motion.is_none();
        if stale || board.closed || board.live_goal().is_none_or(|goal| !now.prepared.suits(&goal))
        {
            return Err(Error::Cancelled);
        }
        board.sampling = Some(underway);
        drop(board);
        let outcome = work(&control);
        let mut board = self.shared.board();
        board.sampling = None;
        board.notices.extend(control.take_notices());
        outcome
    }

    fn pace(&mut self, now: &Snapshot) -> &mut Pace {
        let plan = now.prepared.renderer.plan();
        let key = (plan.engine, plan.device, now.goal.epoch);
        self.pace.take_if(|(_, measured_on)| *measured_on != key);
        &mut self.pace.get_or_insert_with(|| (Pace::new(&now.prepared.renderer), key)).0
    }

    fn note_recolouring(&mut self) {
        self.agenda.forget_extra_samples();
        self.recoloured_at = Instant::now();
    }

    /// Goes through the colourist, so that the window hears of it after the pixels.
    fn announce(&mut self, now: &Snapshot, phase: Phase) -> Result<()> {
        if self.announced.replace((now.serial, phase)) == Some((now.serial, phase)) {
            return Ok(());
        }
        // The other engines prove nothing interior, so all of the set reaches their limit.
        let proves_interior = now.prepared.renderer.plan().engine == EngineKind::Perturbation;
        let undecided = if proves_interior { self.agenda.undecided() } else { 0.0 };
        self.send(Message::Reached { serial: now.serial, phase, undecided })
    }

    fn send(&self, message: Message) -> Result<()> {
        self.colourist.send(message).map_err(|_| Error::Failed("colouring has stopped".into()))
    }
}
