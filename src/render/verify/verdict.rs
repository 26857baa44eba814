//! What a check found, and how it is put to the user.

use super::tally::{MAX_SHIFT, Tally};
use crate::engine::{Device, EngineKind};
use std::fmt;

/// Fewer pixels than this say too little about a picture.
pub const MIN_CHECKED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    Inconclusive,
}

/// What raising the iteration limit would do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HigherLimit {
    /// Every pixel escaped or was proven interior.
    NoneReachedIt,
    /// At `limit`, about this share of the picture would escape that now does not.
    Tried {
        limit: u64,
        share: f64,
    },
    OutOfTime,
}

/// It displays as two lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub tally: Tally,
    /// What iterated the pixels directly.
    pub engine: EngineKind,
    pub device: Device,
    /// How far unescaped pixels were followed, if that was short of the picture's limit.
    pub horizon: Option<u64>,
    pub out_of_time: bool,
    pub higher_limit: HigherLimit,
}

impl Verdict {
    pub fn outcome(&self) -> Outcome {
        if !self.tally.holds() {
            Outcome::Failed
        } else if self.tally.checked < MIN_CHECKED {
            Outcome::Inconclusive
        } else {
            Outcome::Passed
        }
    }

    pub fn passed(&self) -> bool {
        self.outcome() == Outcome::Passed
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { checked, off, one_sided, worst_shift, .. } = self.tally;
        let (outcome, engine, device) = (self.outcome(), self.engine, self.device);
        write!(out, "{outcome}: {checked} pixels checked with {engine} on the {device}")?;
        if checked > 0 {
            write!(out, ", {off} off by over {MAX_SHIFT} pixel, worst shift {worst_shift:.4}")?;
        }
        if one_sided > 0 {
            write!(out, "; {one_sided} escaped in only one of the two")?;
        }
        if let Some(horizon) = self.horizon {
            write!(out, "; unescaped pixels were followed for {horizon} iterations")?;
        }
        if outcome == Outcome::Inconclusive {
            let why = if self.out_of_time { "time ran out" } else { "the picture has too few" };
            write!(out, "; {MIN_CHECKED} usable pixels are needed, but {why}")?;
        }
        write!(out, ".\n{}", self.higher_limit)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive => "inconclusive",
        })
    }
}

impl fmt::Display for HigherLimit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoneReachedIt => write!(out, "A higher iteration limit would change nothing."),
            Self::Tried { limit, share: 0.0 } => {
                write!(out, "An iteration limit of {limit} changed none of the pixels tried.")
            }
            Self::Tried { limit, share } => {
                let amount = match 100.0 * share {
                    ..0.01 => "under 0.01".to_owned(),
                    percent => format!("about {percent:.2}"),
                };
                write!(out, "An iteration limit of {limit} would change {amount}% of the picture.")
            }
            Self::OutOfTime => write!(out, "There was no time to try a higher iteration limit."),
        }
    }
}
