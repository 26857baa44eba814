//! What the window and the canvas's threads tell each other.

use super::compositor::Layer;
use super::placement::Placement;
use crate::colour::{Colouring, Scale};
use crate::control::{Control, lock};
use crate::error::Error;
use crate::explorer::Wake;
use crate::explorer::navigation::Motion;
use crate::priority::Priority;
use crate::render::{Plan, Renderer, Request};
use crate::view::Frame;
use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A draft that takes this long was sized for a much easier view.
const OVERDUE: Duration = Duration::from_millis(400);

/// The picture that is wanted.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub request: Request,
    pub colouring: Colouring,
    pub cycle: Option<Cycle>,
    /// `None` at rest.
    pub motion: Option<Motion>,
    pub antialias: bool,
    pub stopped: bool,
    /// A new number discards the picture so far, as a jump must.
    pub epoch: u64,
}

/// A palette that turns by itself. The goal stays the same meanwhile, so no work is cancelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycle {
    /// In turns a second.
    pub speed: f64,
    pub since: Instant,
}

impl Cycle {
    pub fn applied_to(self, colouring: Colouring) -> Colouring {
        let turns = self.speed * self.since.elapsed().as_secs_f64();
        Colouring { offset: colouring.offset + turns, ..colouring }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Phase {
    #[default]
    Drawing,
    /// Every pixel has its sample.
    Antialiasing,
    Finished,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The latest plan for this place and these settings.
    pub plan: Option<Plan>,
    pub phase: Phase,
    /// A few words on the work in hand, and how much of it is done.
    pub stage: &'static str,
    pub fraction: f64,
    /// The share of a whole picture that neither escaped nor was proven interior.
    pub undecided: f64,
    /// The fit that the colours have, or are easing to.
    pub scale: Option<Scale>,
    /// Why the goal cannot be reached.
    pub failure: Option<String>,
}

pub struct Prepared {
    pub renderer: Renderer,
    pub request: Request,
    pub epoch: u64,
    /// Whether the automatic limit was lowered, to keep up with a zoom.
    pub has_lowered_limit: bool,
}

/// Work in hand, and the change of goal that cancels it.
pub struct ActiveWork {
    pub control: Control,
    pub frame: Frame,
    pub began: Instant,
    pub cancel_when: CancelWhen,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CancelWhen {
    AnythingChanges,
    /// The view changes by more than a pan.
    OffGrid,
    /// The view has changed, and the work has taken too long.
    Overdue,
    /// The view no longer overlaps it.
    OutOfSight,
    Jumping,
}

#[derive(Default)]
pub struct State {
    pub goal: Option<Arc<Goal>>,
    pub aimed_at: Option<Instant>,
    /// Counts the changes of goal, and those among them that alter colours.
    pub serial: u64,
    pub recolourings: u64,
    /// The goal's frame, or one that an animation passes on its way there.
    pub screen: Option<Frame>,
    pub focus: [f64; 2],
    pub prepared: Option<Arc<Prepared>>,
    pub preparing: Option<ActiveWork>,
    pub sampling: Option<ActiveWork>,
    pub layers: Vec<Layer>,
    pub scale: Option<Scale>,
    pub phase: Phase,
    /// Of the present phase.
    pub fraction: f64,
    pub undecided: f64,
    pub failure: Option<String>,
    /// An epoch in which samples could not be stored. Only a new one can mend that.
    failed_epoch: Option<u64>,
    pub notices: Vec<String>,
    told: HashSet<String>,
    pub closed: bool,
}

pub struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    wake: Wake,
}

impl Goal {
    /// Whether a renderer made for `request` computes what this goal asks, wherever it looks.
    fn agrees_with(&self, request: &Request, epoch: u64) -> bool {
        let own = &self.request;
        (self.epoch, own.iterations, own.choices) == (epoch, request.iterations, request.choices)
            && (request.detail || !own.detail)
            && request.tracing.covers(own.tracing)
    }
}

impl Prepared {
    pub fn suits(&self, goal: &Goal) -> bool {
        goal.agrees_with(&self.request, self.epoch)
    }

    /// Whether it has the engine and the iteration limit that an export of the goal would have.
    pub fn is_exactly_for(&self, goal: &Goal) -> bool {
        self.suits(goal) && !self.has_lowered_limit && self.request.frame == goal.request.frame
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
                Placement::of(&self.frame, frame).is_none_or(|at| at.pan.is_none())
            }
            CancelWhen::Overdue => self.began.elapsed() > OVERDUE && self.frame != *frame,
            CancelWhen::OutOfSight => {
                let apart = self.frame.lattice(&frame.view.centre).origin.norm();
                apart > (self.frame.radius() + frame.radius()) * 2.0
            }
            CancelWhen::Jumping => false,
        }
    }
}

impl State {
    /// The goal, unless work on it has been stopped or has failed.
    pub fn live_goal(&self) -> Option<Arc<Goal>> {
        self.goal.clone().filter(|goal| !goal.stopped && self.failure.is_none())
    }

    /// Each plan meets the same obstacles again, and the user need hear of them only once.
    pub fn take_notices_of(&mut self, control: &Control) {
        let notices = control.take_notices().into_iter();
        self.notices.extend(notices.filter(|notice| self.told.insert(notice.clone())));
    }

    pub fn report(&self) -> Report {
        let prepared = self.prepared.as_ref().zip(self.goal.as_ref());
        let prepared = prepared.filter(|(prepared, goal)| prepared.suits(goal));
        let preparing = self.preparing.as_ref().filter(|_| self.sampling.is_none());
        let (stage, fraction) = match (preparing.map(|work| work.control.progress()), self.phase) {
            (Some(progress), _) if !progress.stage.is_empty() => {
                (progress.stage, progress.fraction)
            }
            (_, Phase::Drawing) => ("drawing", self.fraction),
            (_, Phase::Antialiasing) => ("antialiasing", self.fraction),
            (_, Phase::Finished) => ("finished", 1.0),
        };
        Report {
            plan: prepared.map(|(prepared, _)| prepared.renderer.plan().clone()),
            phase: self.phase,
            stage,
            fraction,
            undecided: self.undecided,
            scale: self.scale.clone(),
            failure: self.failure.clone(),
        }
    }
}

impl Shared {
    pub fn new(wake: Wake) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), wake }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Changes the state, then wakes the threads and the window.
    pub fn post(&self, change: impl FnOnce(&mut State)) {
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

    /// Sleeps until `find` finds something to do. `None` once the canvas is closed.
    pub fn wait_for<T>(&self, mut find: impl FnMut(&mut State) -> Option<T>) -> Option<T> {
        let mut state = self.state();
        while !state.closed {
            if let Some(found) = find(&mut state) {
                return Some(found);
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Sleeps for `time`, or until the goal is no longer number `serial`.
    pub fn pause(&self, serial: u64, time: Duration) {
        let unchanged = |state: &mut State| state.serial == serial && !state.closed;
        drop(self.changed.wait_timeout_while(self.state(), time, unchanged));
    }

    /// Returns whether the goal changed.
    pub fn aim(&self, goal: Goal, screen: Frame, focus: [f64; 2]) -> bool {
        let mut state = self.state();
        (state.screen, state.focus) = (Some(screen), focus);
        if let Some(old) = state.goal.clone() {
            if *old == goal {
                return false;
            }
            let void = goal.stopped || !goal.agrees_with(&old.request, old.epoch);
            for work in state.preparing.iter().chain(&state.sampling) {
                if void || work.is_obsolete(&goal.request.frame) {
                    work.control.cancel();
                }
            }
            let recoloured = (&old.colouring, old.antialias, old.cycle)
                != (&goal.colouring, goal.antialias, goal.cycle);
            state.recolourings += u64::from(recoloured);
        }
        if state.failed_epoch != Some(goal.epoch) {
            state.failure = None;
        }
        (state.goal, state.aimed_at) = (Some(Arc::new(goal)), Some(Instant::now()));
        (state.phase, state.fraction, state.undecided) = (Phase::Drawing, 0.0, 0.0);
        state.serial += 1;
        self.changed.notify_all();
        true
    }

    pub fn close(&self) {
        let mut state = self.state();
        state.closed = true;
        state.preparing.iter().chain(&state.sampling).for_each(|work| work.control.cancel());
        self.changed.notify_all();
    }
}
