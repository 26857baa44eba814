//! What the window and the canvas's threads tell each other.

use super::compositor::Layer;
use super::placement::Placement;
use crate::colour::Colouring;
use crate::control::{Control, lock};
use crate::error::Error;
use crate::explorer::Wake;
use crate::explorer::navigation::Motion;
use crate::render::{Plan, Renderer, Request};
use crate::view::Frame;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A draft that takes this long was sized for a much easier view.
const OVERDUE: Duration = Duration::from_millis(400);

/// The picture that is wanted.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub request: Request,
    pub colouring: Colouring,
    /// `None` at rest.
    pub motion: Option<Motion>,
    pub antialias: bool,
    pub stopped: bool,
    /// A new number discards the picture so far, as a jump must.
    pub epoch: u64,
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
    /// Why the goal cannot be reached.
    pub failure: Option<String>,
}

pub struct Prepared {
    pub renderer: Renderer,
    pub request: Request,
    pub epoch: u64,
    /// Whether the automatic limit was lowered, to keep up with a zoom.
    pub is_hasty: bool,
}

/// Work in hand, and what makes it pointless.
pub struct Underway {
    pub control: Control,
    pub frame: Frame,
    pub began: Instant,
    pub lapses: Lapses,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lapses {
    OnAnyChange,
    /// When the view changes by more than a pan.
    OffGrid,
    WhenOverdue,
    /// When the view no longer overlaps it, or is far shallower.
    OutOfSight,
    OnlyOnJump,
}

#[derive(Default)]
pub struct Board {
    pub goal: Option<Arc<Goal>>,
    pub aimed_at: Option<Instant>,
    /// Counts the changes of goal, and those among them that alter colours.
    pub serial: u64,
    pub recolourings: u64,
    /// The goal's frame, or one that an animation passes on its way there.
    pub screen: Option<Frame>,
    pub focus: [f64; 2],
    pub prepared: Option<Arc<Prepared>>,
    pub preparing: Option<Underway>,
    pub sampling: Option<Underway>,
    pub layers: Vec<Layer>,
    pub phase: Phase,
    /// Of the present phase.
    pub fraction: f64,
    pub undecided: f64,
    pub failure: Option<String>,
    /// An epoch in which samples could not be stored. Only a new one can mend that.
    spoilt: Option<u64>,
    pub notices: Vec<String>,
    pub closed: bool,
}

pub struct Shared {
    board: Mutex<Board>,
    changed: Condvar,
    wake: Wake,
}

impl Goal {
    /// Whether a renderer made for `request` computes what this goal asks, wherever it looks.
    fn agrees_with(&self, request: &Request, epoch: u64) -> bool {
        let own = &self.request;
        (self.epoch, own.iterations, own.choices) == (epoch, request.iterations, request.choices)
            && (request.detail || !own.detail)
    }
}

impl Prepared {
    pub fn suits(&self, goal: &Goal) -> bool {
        goal.agrees_with(&self.request, self.epoch)
    }

    /// Whether it has the engine and the iteration limit that an export of the goal would have.
    pub fn is_exactly_for(&self, goal: &Goal) -> bool {
        self.suits(goal) && !self.is_hasty && self.request.frame == goal.request.frame
    }
}

impl Underway {
    pub fn new(frame: Frame, lapses: Lapses) -> Self {
        Self { control: Control::default(), frame, began: Instant::now(), lapses }
    }

    fn has_lapsed(&self, frame: &Frame) -> bool {
        match self.lapses {
            Lapses::OnAnyChange => true,
            Lapses::OffGrid => Placement::of(&self.frame, frame).is_none_or(|at| at.pan.is_none()),
            Lapses::WhenOverdue => self.began.elapsed() > OVERDUE && self.frame != *frame,
            Lapses::OutOfSight => {
                let apart = self.frame.lattice(&frame.view.centre).origin.norm();
                apart > (self.frame.radius() + frame.radius()) * 2.0
            }
            Lapses::OnlyOnJump => false,
        }
    }
}

impl Board {
    /// The goal, unless work on it has been stopped or has failed.
    pub fn live_goal(&self) -> Option<Arc<Goal>> {
        self.goal.clone().filter(|goal| !goal.stopped && self.failure.is_none())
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
            failure: self.failure.clone(),
        }
    }
}

impl Shared {
    pub fn new(wake: Wake) -> Self {
        Self { board: Mutex::default(), changed: Condvar::new(), wake }
    }

    pub fn board(&self) -> MutexGuard<'_, Board> {
        lock(&self.board)
    }

    /// Changes the board, then wakes the threads and the window.
    pub fn post(&self, change: impl FnOnce(&mut Board)) {
        change(&mut self.board());
        self.changed.notify_all();
        (self.wake)();
    }

    /// Halts work until the goal changes. A failure on the way to an earlier goal is forgotten.
    pub fn fail(&self, serial: u64, error: &Error) {
        self.post(|board| {
            if board.serial == serial && !matches!(error, Error::Cancelled) {
                board.failure = Some(error.to_string());
            }
        });
    }

    /// Halts work until the next epoch.
    pub fn lose_picture(&self, error: &Error) {
        self.post(|board| {
            board.failure = Some(format!("{error}; F5 tries again"));
            board.spoilt = board.goal.as_ref().map(|goal| goal.epoch);
        });
    }

    /// Sleeps until `find` finds something to do. `None` once the canvas is closed.
    pub fn wait_for<T>(&self, mut find: impl FnMut(&mut Board) -> Option<T>) -> Option<T> {
        let mut board = self.board();
        while !board.closed {
            if let Some(found) = find(&mut board) {
                return Some(found);
            }
            board = self.changed.wait(board).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Sleeps for `time`, or until the goal is no longer number `serial`.
    pub fn pause(&self, serial: u64, time: Duration) {
        let unchanged = |board: &mut Board| board.serial == serial && !board.closed;
        drop(self.changed.wait_timeout_while(self.board(), time, unchanged));
    }

    /// Returns whether the goal changed.
    pub fn aim(&self, goal: Goal, screen: Frame, focus: [f64; 2]) -> bool {
        let mut board = self.board();
        (board.screen, board.focus) = (Some(screen), focus);
        if let Some(old) = board.goal.clone() {
            if *old == goal {
                return false;
            }
            let void = goal.stopped || !goal.agrees_with(&old.request, old.epoch);
            for work in board.preparing.iter().chain(&board.sampling) {
                if void || work.has_lapsed(&goal.request.frame) {
                    work.control.cancel();
                }
            }
            let recoloured = old.colouring != goal.colouring || old.antialias != goal.antialias;
            board.recolourings += u64::from(recoloured);
        }
        if board.spoilt != Some(goal.epoch) {
            board.failure = None;
        }
        (board.goal, board.aimed_at) = (Some(Arc::new(goal)), Some(Instant::now()));
        (board.phase, board.fraction, board.undecided) = (Phase::Drawing, 0.0, 0.0);
        board.serial += 1;
        self.changed.notify_all();
        true
    }

    pub fn close(&self) {
        let mut board = self.board();
        board.closed = true;
        board.preparing.iter().chain(&board.sampling).for_each(|work| work.control.cancel());
        self.changed.notify_all();
    }
}
