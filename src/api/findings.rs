//! What a context's calls find out.

use super::location::Location;
use crate::engine::Device;
use crate::export;
use crate::numeric::FloatExp;
use crate::render::verify::{self, Outcome};
use std::fmt;

/// How a picture was made.
#[derive(Clone, Debug)]
pub struct Report(pub(crate) export::Report);

impl Report {
    /// The name of the engine that ran, such as "perturbation".
    pub fn engine(&self) -> String {
        self.0.plan.engine.to_string()
    }

    /// The name of the GPU that ran it, or `None` if the CPU did.
    pub fn gpu(&self) -> Option<&str> {
        self.0.plan.adapter.as_deref().filter(|_| self.0.plan.device == Device::Gpu)
    }

    /// The iteration limit that was used.
    pub fn iterations(&self) -> u64 {
        self.0.plan.task.iterations
    }

    /// The share of the picture that reached the limit without being proven interior, from 0 to 1.
    /// It is drawn as interior, and a higher limit may change it.
    pub fn undecided(&self) -> f64 {
        self.0.undecided.map_or(0.0, |undecided| undecided.share)
    }
}

/// What checking a picture against direct iteration has found. It displays as two lines.
#[derive(Clone, Debug)]
pub struct Verdict(pub(crate) verify::Verdict);

impl Verdict {
    /// Whether the picture passed.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome()
    }

    /// How many pixels were compared. Undecided ones, and those on the set's very edge, are not.
    pub fn checked(&self) -> usize {
        self.0.tally.checked
    }

    /// How many of those are off by more than 0.01 pixel.
    pub fn off(&self) -> usize {
        self.0.tally.off
    }

    /// The share of the picture that is [undecided](Report::undecided).
    pub fn undecided(&self) -> f64 {
        self.0.undecided_share()
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A small copy of the set.
#[derive(Clone, Debug)]
pub struct Minibrot {
    pub(super) period: u64,
    pub(super) size: FloatExp,
    pub(super) location: Location,
}

impl Minibrot {
    /// The period of the orbit of its nucleus.
    pub fn period(&self) -> u64 {
        self.period
    }

    /// Its size beside the whole set's, as a decimal whose exponent may be beyond any float's.
    pub fn size(&self) -> String {
        format!("{:.4e}", self.size.to_float())
    }

    /// Where the search's fraction of the way leads. It is centred on the nucleus, and keeps the
    /// colouring. A limit that the location had is raised to suit.
    pub fn location(&self) -> &Location {
        &self.location
    }
}
