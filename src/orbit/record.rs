//! What is kept of an orbit besides its values, so that it can go on, or serve another view.
//!
//! Until the footprint is within two to the [`TRUNK_OCTAVES`] of |Z|, the orbits of all nearby
//! centres round to the same f64 values. That part is the *trunk*, and any of those centres can
//! compute it for the others. Where it ends, each view's own *branch* starts from
//! `Z + dZ/dc × (its centre − the trunk's)`, rounded to a small part of a footprint. Rounded, that
//! is the same number from whichever trunk it came, so a picture does not depend on what was kept.

use super::precise::Checkpoint;
use super::precision::ERROR_OCTAVES;
use super::steps::Steps;
use crate::numeric::FloatExp;
use crate::view::Centre;
use serde::{Deserialize, Serialize};

pub const TRUNK_OCTAVES: i64 = -112;
/// A branch starts on a grid of two to this power of the footprint.
pub const GRID_OCTAVES: i64 = -14;
/// A trunk with fewer iterations is not shared, and so its branch is not rounded.
pub const MIN_TRUNK: u64 = 1024;
/// A trunk serves centres within two to this power of pixels.
const FURTHEST_OCTAVES: i64 = 16;
/// With a greater error, as a power of two of the grid, the rounding would too often be in doubt.
const DOUBT_OCTAVES: i64 = -3;
/// A trunk serves no view whose pitch is more octaves below its own.
pub const DEEPER_OCTAVES: i64 = GRID_OCTAVES + DOUBT_OCTAVES - ERROR_OCTAVES;

/// An orbit's values depend on these alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub centre: Centre,
    pub pitch_exponent: i64,
}

impl Key {
    pub fn pitch(&self) -> FloatExp {
        FloatExp::new(1.0, self.pitch_exponent)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub key: Key,
    /// Whose orbit the trunk is, and the coarsest pitch that a part of it was computed for.
    pub trunk: Key,
    /// The iteration of the last value.
    pub length: u64,
    /// The iteration of the first value that is not the trunk's.
    pub branch: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub summary: Summary,
    /// Each in the order of their iterations. The branch's first is its start.
    pub trunk_checkpoints: Vec<Checkpoint>,
    pub branch_checkpoints: Vec<Checkpoint>,
}

/// An orbit, finished or not.
#[derive(Clone, Copy)]
pub struct Kept<'a> {
    pub record: &'a Record,
    pub steps: &'a Steps,
}

/// How much of a view's orbit an earlier one gives; more is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Share {
    PartOfTrunk {
        length: u64,
    },
    /// The nearer the pitch, the nearer a checkpoint is to the view's branch.
    Trunk {
        pitch_exponent: i64,
    },
    Branch {
        length: u64,
    },
}

impl Summary {
    pub fn share(&self, view: &Key) -> Option<Share> {
        if self.key == *view {
            return Some(Share::Branch { length: self.length });
        }
        if view.pitch_exponent >= TRUNK_OCTAVES {
            return None;
        }
        let (length, pitch) = (self.branch.unwrap_or(self.length), view.pitch());
        let distance = view.centre.offset_from(&self.trunk.centre, pitch).norm();
        let serves = length >= MIN_TRUNK
            && (distance / pitch).exponent < FURTHEST_OCTAVES
            && (self.error(distance, length) / pitch).exponent < GRID_OCTAVES + DOUBT_OCTAVES;
        let pitch_exponent = self.key.pitch_exponent;
        serves.then_some(match self.branch {
            Some(_) if pitch_exponent <= view.pitch_exponent => Share::Trunk { pitch_exponent },
            _ => Share::PartOfTrunk { length },
        })
    }

    /// By how much a branch that starts at `iteration` may miss a centre `distance` from the
    /// trunk's. dZ/dc is an f64, and each step may add an error of one unit in its last place.
    pub fn error(&self, distance: FloatExp, iteration: u64) -> FloatExp {
        distance * (iteration as f64 * f64::EPSILON)
            + self.trunk.pitch() * FloatExp::new(1.0, ERROR_OCTAVES)
    }
}

impl Record {
    pub fn new(key: &Key) -> Self {
        let summary = Summary { key: key.clone(), trunk: key.clone(), length: 0, branch: None };
        Self { summary, trunk_checkpoints: Vec::new(), branch_checkpoints: Vec::new() }
    }

    /// The start of `key`'s record, on the trunk of this one.
    pub fn for_view(&self, key: &Key) -> Self {
        if self.summary.key == *key {
            return self.clone();
        }
        let mut record = Self::new(key);
        record.summary.trunk = Key {
            centre: self.summary.trunk.centre.clone(),
            pitch_exponent: self.summary.trunk.pitch_exponent.max(key.pitch_exponent),
        };
        Self { trunk_checkpoints: self.trunk_checkpoints.clone(), ..record }
    }
}
