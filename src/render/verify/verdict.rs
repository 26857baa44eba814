//! What a check found, and how it is put to the user.

use super::tally::Tally;
use crate::engine::{Device, EngineKind};
use crate::render::accuracy::MAX_SHIFT;
use crate::render::limit::MAX_UNDECIDED;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Fewer pixels than this say too little about a picture.
const MIN_CHECKED: usize = 20;

/// Whether a picture agrees with direct iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Enough pixels were checked, and they agree to 0.01 pixel.
    Passed,
    /// Too many pixels disagree.
    Failed,
    /// The check proves nothing either way.
    Inconclusive(Doubt),
}

/// Why a check proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// Too much of the picture reached the iteration limit.
    Undecided,
    /// The time ran out before enough pixels were checked.
    OutOfTime,
    /// The picture has too few pixels that are clear of the set's edge.
    TooFewPixels,
}

/// What raising the iteration limit would do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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

/// What checking a picture against direct iteration has found. It displays as two lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub tally: Tally,
    /// What iterated the pixels directly.
    pub engine: EngineKind,
    pub device: Device,
    /// How far unescaped pixels were followed, if that was short of the picture's limit.
    pub horizon: Option<u64>,
    pub out_of_time: bool,
    pub higher_limit: HigherLimit,
    /// The picture's iteration limit, and whether Hadal chose it.
    pub limit: u64,
    pub has_automatic_limit: bool,
    /// How many of the picture's pixels were seen, and how many of those are undecided.
    pub seen: u64,
    pub undecided: u64,
}

impl Verdict {
    pub fn outcome(&self) -> Outcome {
        let has_enough = self.tally.checked >= MIN_CHECKED;
        let is_much_undecided = self.undecided_share() > MAX_UNDECIDED;
        if !self.tally.holds() {
            Outcome::Failed
        } else if is_much_undecided && (self.has_automatic_limit || !has_enough) {
            Outcome::Inconclusive(Doubt::Undecided)
        } else if has_enough {
            Outcome::Passed
        } else if self.out_of_time {
            Outcome::Inconclusive(Doubt::OutOfTime)
        } else {
            Outcome::Inconclusive(Doubt::TooFewPixels)
        }
    }

    pub fn passed(&self) -> bool {
        self.outcome() == Outcome::Passed
    }

    pub fn undecided_share(&self) -> f64 {
        self.undecided as f64 / self.seen.max(1) as f64
    }

    /// The verdict on a picture of which these two checked separate parts.
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let seen = self.seen + other.seen;
        let changed = |part: &Self| match part.higher_limit {
            HigherLimit::Tried { share, .. } => share * part.seen as f64 / seen as f64,
            _ => 0.0,
        };
        let higher_limit = match (self.higher_limit, other.higher_limit) {
            (HigherLimit::OutOfTime, _) | (_, HigherLimit::OutOfTime) => HigherLimit::OutOfTime,
            (HigherLimit::Tried { limit, .. }, _) | (_, HigherLimit::Tried { limit, .. }) => {
                HigherLimit::Tried { limit, share: changed(&self) + changed(&other) }
            }
            _ => HigherLimit::NoneReachedIt,
        };
        Self {
            tally: self.tally.merge(other.tally),
            horizon: self.horizon.into_iter().chain(other.horizon).min(),
            out_of_time: self.out_of_time || other.out_of_time,
            higher_limit,
            seen,
            undecided: self.undecided + other.undecided,
            ..self
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { engine, device, undecided, seen, limit, .. } = self;
        let Tally { checked, off, one_sided, worst_shift, .. } = self.tally;
        let outcome = self.outcome();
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
        if *undecided > 0 {
            let percent = 100.0 * self.undecided_share();
            write!(out, "; {undecided} of {seen} pixels ({percent:.1}%) are undecided")?;
            write!(out, " at {limit} iterations, and prove nothing")?;
        }
        if let Outcome::Inconclusive(doubt @ (Doubt::OutOfTime | Doubt::TooFewPixels)) = outcome {
            let is_late = doubt == Doubt::OutOfTime;
            let why = if is_late { "time ran out" } else { "the picture has too few" };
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
            Self::Inconclusive(_) => "inconclusive",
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
