//! What the window asks of the canvas, and what it hears back.

use crate::colour::{Colouring, Scale};
use crate::explorer::navigation::Motion;
use crate::render::{Plan, SampleRequest};
use std::time::Instant;

/// The picture that is wanted.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub request: SampleRequest,
    pub colouring: Colouring,
    pub cycle: Option<ColourCycle>,
    /// How the view is moving, or `None` at rest.
    pub motion: Option<Motion>,
    pub antialias: bool,
    /// Whether an automatic limit may rise at rest, to decide more pixels. That can go on for
    /// hours, so it gives way to exports.
    pub may_raise_limit: bool,
    /// Whether the user has stopped the work.
    pub is_stopped: bool,
    /// A new number discards the picture so far, as a jump must.
    pub epoch: u64,
}

/// A palette that turns by itself. The goal stays the same meanwhile, so no work is cancelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourCycle {
    pub turns_per_second: f64,
    pub since: Instant,
}

/// How far the picture has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    /// Some pixels have no sample yet. In every later phase all have one.
    #[default]
    Drawing,
    Antialiasing,
    /// Undecided pixels are being sampled again, under a higher limit.
    Deciding,
    Finished,
}

/// The state of the work towards the latest goal.
#[derive(Clone, Debug, Default)]
pub struct CanvasReport {
    /// The latest plan for this place and these settings.
    pub plan: Option<Plan>,
    /// Whether that plan's limit has been raised above the automatic one.
    pub is_limit_raised: bool,
    pub phase: Phase,
    /// A few words on the work in hand.
    pub stage: &'static str,
    /// How much of that stage is done, from 0 to 1.
    pub fraction: f64,
    /// The share of a whole picture that neither escaped nor was proven interior.
    pub undecided: f64,
    /// The fit that the colours have, or are easing to.
    pub scale: Option<Scale>,
    /// Why the goal cannot be reached.
    pub failure: Option<String>,
}

impl Goal {
    /// Whether a renderer made for `request` computes what this goal asks, wherever it looks.
    pub(super) fn agrees_with(&self, request: &SampleRequest, epoch: u64) -> bool {
        let own = &self.request;
        self.epoch == epoch
            && own.iterations == request.iterations
            && own.choices == request.choices
            && (request.detail || !own.detail)
            && request.tracing.covers(own.tracing)
    }

    /// The colouring at this moment of its cycle.
    pub(super) fn present_colouring(&self) -> Colouring {
        let colouring = self.colouring.clone();
        match self.cycle {
            Some(cycle) => cycle.applied_to(colouring),
            None => colouring,
        }
    }
}

impl ColourCycle {
    pub fn applied_to(self, colouring: Colouring) -> Colouring {
        let turns = self.turns_per_second * self.since.elapsed().as_secs_f64();
        Colouring { offset: colouring.offset + turns, ..colouring }
    }
}
