//! The state that the window and the canvas's threads share.

use super::compositor::SheetTexture;
use super::goal::{CanvasReport, Goal, Phase};
use super::placement::Placement;
use crate::colour::Scale;
use crate::control::{Control, lock};
use crate::error::Error;
use crate::explorer::navigation::Lens;
use crate::explorer::workers::Wake;
use crate::priority::Priority;
use crate::render::{Renderer, SampleRequest};
use crate::view::Frame;
use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A draft that takes this long was sized for a much easier view.
const OVERDUE: Duration = Duration::from_millis(400);

/// A renderer, and what it was made for.
pub struct Prepared {
    pub renderer: Renderer,
    pub request: SampleRequest,
    pub epoch: u64,
    pub limit: LimitChange,
}

/// How a renderer's iteration limit differs from the one that its request gives.
#[derive(Clone)]
pub enum LimitChange {
    None,
    /// The automatic limit was lowered, to keep up with a zoom.
    Lowered,
    /// It was raised at rest. The renderer with the automatic limit returns at the next move.
    Raised {
        automatic: Arc<Prepared>,
    },
}

/// Work in hand, and the change of goal that cancels it.
pub struct ActiveWork {
    pub control: Control,
    frame: Frame,
    began: Instant,
    cancel_when: CancelWhen,
}

/// A jump, a stop or a change of engine cancels any work. This says what else does.
#[derive(Clone, Copy, PartialEq)]
pub enum CancelWhen {
    AnythingChanges,
    /// The view changes by more than a pan.
    OffGrid,
    /// The view has changed, and the work has taken too long.
    Overdue,
    /// The view no longer overlaps the work's frame.
    OutOfSight,
    Never,
}

#[derive(Default)]
pub struct CanvasState {
    pub goal: Option<Arc<Goal>>,
    pub aimed_at: Option<Instant>,
    /// Counts the changes of goal.
    pub serial: u64,
    /// Counts those among them that alter colours.
    pub recolourings: u64,
    /// The goal's frame, or one that an animation passes on its way there.
    pub screen: Option<Frame>,
    pub lens: Lens,
    /// The pixel from which refinement spreads.
    pub focus: [f64; 2],
    pub prepared: Option<Arc<Prepared>>,
    /// The latest renderer that has sampled every pixel.
    pub completed_by: Option<Arc<Prepared>>,
    /// The latest renderer, for as long as it waits for the `compiler`.
    pub stand_in: Option<Arc<Prepared>>,
    pub preparing: Option<ActiveWork>,
    pub compiling: Option<ActiveWork>,
    pub sampling: Option<ActiveWork>,
    pub textures: Vec<SheetTexture>,
    pub scale: Option<Scale>,
    pub phase: Phase,
    /// How much of the present phase is done.
    pub fraction: f64,
    pub undecided: f64,
    failure: Option<String>,
    /// An epoch whose picture was lost. Only a new one can mend that.
    failed_epoch: Option<u64>,
    pub notices: Vec<String>,
    told: HashSet<String>,
    pub is_closed: bool,
}

pub struct Shared {
    state: Mutex<CanvasState>,
    changed: Condvar,
    wake: Wake,
}

impl Prepared {
    /// Whether it is on the CPU only until the `compiler` has replaced it.
    pub fn is_stand_in(&self) -> bool {
        self.renderer.job.choices.is_stand_in
    }

    pub fn suits(&self, goal: &Goal) -> bool {
        goal.agrees_with(&self.request, self.epoch)
    }

    /// Whether it is good for the goal's final picture, and not only for drafts.
    pub fn is_exactly_for(&self, goal: &Goal) -> bool {
        let is_lowered = matches!(self.limit, LimitChange::Lowered);
        self.suits(goal) && !is_lowered && self.request.frame == goal.request.frame
    }

    /// Another `renderer` for the same request, which is no stand-in.
    pub fn replaced_by(&self, renderer: Renderer) -> Self {
        let request = self.request.clone();
        Self { renderer, request, epoch: self.epoch, limit: self.limit.clone() }
    }

    pub fn iterations(&self) -> u64 {
        self.renderer.plan().task.iterations
    }

    /// The renderer with the automatic limit, if this one's was raised above that.
    pub fn raised_from(&self) -> Option<&Arc<Self>> {
        match &self.limit {
            LimitChange::Raised { automatic } => Some(automatic),
            _ => None,
        }
    }
}

impl ActiveWork {
    pub fn new(frame: Frame, priority: Priority, cancel_when: CancelWhen) -> Self {
        Self { control: Control::new(priority), frame, began: Instant::now(), cancel_when }
    }

    fn is_obsolete(&self, frame: &Frame) -> bool {
        match self.cancel_when {
            CancelWhen::AnythingChanges => true,
            CancelWhen::OffGrid => {
                Placement::of(&self.frame, frame).is_none_or(|placement| placement.pan.is_none())
            }
            CancelWhen::Overdue => self.began.elapsed() > OVERDUE && self.frame != *frame,
            CancelWhen::OutOfSight => {
                let apart = self.frame.lattice(&frame.view.centre).origin.norm();
                apart > (self.frame.radius() + frame.radius()) * 2.0
            }
            CancelWhen::Never => false,
        }
    }
}

impl CanvasState {
    /// The goal, unless work on it has been stopped or has failed.
    pub fn live_goal(&self) -> Option<Arc<Goal>> {
        self.goal.clone().filter(|goal| !goal.is_stopped && self.failure.is_none())
    }

    /// Each plan meets the same obstacles again, so the user is told of each only once.
    pub fn notify(&mut self, notices: impl IntoIterator<Item = String>) {
        let unheard = notices.into_iter().filter(|notice| self.told.insert(notice.clone()));
        self.notices.extend(unheard);
    }

    pub fn report(&self) -> CanvasReport {
        let is_current = |prepared: &&Prepared| self.goal.iter().any(|goal| prepared.suits(goal));
        let prepared = self.prepared.as_deref().filter(is_current);
        let preparing = self.preparing.as_ref().filter(|_| self.sampling.is_none());
        let is_compiling = prepared.is_some_and(|prepared| prepared.is_stand_in());
        let (stage, fraction) = match (preparing.map(|work| work.control.progress()), self.phase) {
            (Some(progress), _) if !progress.stage.is_empty() => {
                (progress.stage, progress.fraction)
            }
            (_, Phase::Drawing) if is_compiling => ("compiling, and drawing", self.fraction),
            (_, Phase::Drawing) => ("drawing", self.fraction),
            (_, Phase::Antialiasing) => ("antialiasing", self.fraction),
            (_, Phase::Deciding) => ("deciding", self.fraction),
            (_, Phase::Finished) => ("finished", 1.0),
        };
        CanvasReport {
            plan: prepared.map(|prepared| prepared.renderer.plan().clone()),
            is_limit_raised: prepared.and_then(Prepared::raised_from).is_some(),
            phase: self.phase,
            stage,
            fraction,
            undecided: self.undecided,
            scale: self.scale.clone(),
            failure: self.failure.clone(),
        }
    }

    fn active_work(&self) -> impl Iterator<Item = &ActiveWork> {
        self.preparing.iter().chain(&self.compiling).chain(&self.sampling)
    }

    /// Drops the work for the `old` goal that does not serve the `new` one.
    fn turn(&mut self, old: &Goal, new: &Goal) {
        let is_all_obsolete = new.is_stopped || !new.agrees_with(&old.request, old.epoch);
        for work in self.active_work() {
            if is_all_obsolete || work.is_obsolete(&new.request.frame) {
                work.control.cancel();
            }
        }
        if new.motion.is_some() || new.request.frame != old.request.frame {
            let automatic = self.prepared.as_deref().and_then(Prepared::raised_from).cloned();
            self.prepared = automatic.or(self.prepared.take());
            self.completed_by = None;
        }
        let is_recoloured = old.colouring != new.colouring
            || old.antialias != new.antialias
            || old.cycle != new.cycle;
        self.recolourings += u64::from(is_recoloured);
    }
}

impl Shared {
    pub fn new(wake: Wake) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), wake }
    }

    pub fn state(&self) -> MutexGuard<'_, CanvasState> {
        lock(&self.state)
    }

    /// Changes the state, then wakes the threads and the window.
    pub fn post(&self, change: impl FnOnce(&mut CanvasState)) {
        change(&mut self.state());
        self.changed.notify_all();
        (self.wake)();
    }

    /// Halts work until the goal changes. A failure on the way to an earlier goal is forgotten.
    pub fn fail(&self, serial: u64, error: &Error) {
        self.post(|state| {
            if state.serial == serial && !matches!(error, Error::Cancelled) {
                state.failure = Some(error.to_string());
            }
        });
    }

    /// Halts work until the next epoch.
    pub fn lose_picture(&self, error: &Error) {
        self.post(|state| {
            state.failure = Some(format!("{error}; F5 tries again"));
            state.failed_epoch = state.goal.as_ref().map(|goal| goal.epoch);
        });
    }

    /// Sleeps until `find` finds something to do. Returns `None` once the canvas is closed.
    pub fn wait_for<T>(&self, mut find: impl FnMut(&mut CanvasState) -> Option<T>) -> Option<T> {
        let mut state = self.state();
        while !state.is_closed {
            if let Some(found) = find(&mut state) {
                return Some(found);
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Sleeps for as long as `holds` does, but for no more than `time`.
    pub fn pause_while(&self, time: Duration, holds: impl Fn(&CanvasState) -> bool) {
        let goes_on = |state: &mut CanvasState| holds(state) && !state.is_closed;
        drop(self.changed.wait_timeout_while(self.state(), time, goes_on));
    }

    /// Returns whether the goal changed.
    pub fn aim(&self, goal: Goal, screen: Frame, focus: [f64; 2]) -> bool {
        let mut state = self.state();
        state.screen = Some(screen);
        state.focus = focus;
        if let Some(old) = state.goal.clone() {
            if *old == goal {
                return false;
            }
            state.turn(&old, &goal);
        }
        if state.failed_epoch != Some(goal.epoch) {
            state.failure = None;
        }
        state.goal = Some(Arc::new(goal));
        state.aimed_at = Some(Instant::now());
        state.phase = Phase::Drawing;
        state.fraction = 0.0;
        state.undecided = 0.0;
        state.serial += 1;
        self.changed.notify_all();
        true
    }

    pub fn close(&self) {
        let mut state = self.state();
        state.is_closed = true;
        state.active_work().for_each(|work| work.control.cancel());
        self.changed.notify_all();
    }
}
