//! What is kept of an orbit besides its values, so that it can go on, or serve another view.
//!
//! Until the footprint reaches two to the [`LOG2_TRUNK_FOOTPRINT`] of |Z|, the orbits of all nearby
//! centres round to the same f64 values. That part is the *trunk*, and any of those centres can
//! compute it for the others. Where it ends, each view's own *branch* starts from
//! `Z + dZ/dc × (its centre − the trunk's)`, rounded to a small part of a footprint. Rounded, that
//! is the same number from whichever trunk it came, so a picture does not depend on what was kept.

use super::precise::Checkpoint;
use super::precision::LOG2_ORBIT_ERROR;
use super::steps::Steps;
use crate::numeric::FloatExp;
use crate::view::Centre;
use serde::{Deserialize, Serialize};

/// log₂ of the footprint over |Z| at which the trunk ends. Centres that share a trunk are within
/// 2¹⁶ footprints, so their values differ by under 2⁻⁹⁶ of |Z|, or 2⁻⁴³ of an f64's last bit.
pub const LOG2_TRUNK_FOOTPRINT: i64 = -112;
/// A branch starts on a grid whose spacing is two to this power of the footprint. That moves the
/// picture by under 0.0001 pixel.
pub const LOG2_BRANCH_GRID: i64 = -14;
/// A trunk with fewer iterations is not shared, and so its branch is not rounded.
pub const MIN_TRUNK: u64 = 1024;
/// A trunk serves centres within two to this power of pixels.
const LOG2_MAX_TRUNK_PIXELS: i64 = 16;
/// log₂ of the greatest error in a branch's start, in units of the grid. With more, the rounding
/// would too often be in doubt.
const LOG2_MAX_GRID_ERROR: i64 = -3;
/// A trunk serves no view whose pitch is finer than its own by more than two to this power, since
/// the trunk's own error would then exceed that bound.
pub const LOG2_MAX_DEEPER: i64 = LOG2_BRANCH_GRID + LOG2_MAX_GRID_ERROR - LOG2_ORBIT_ERROR;

/// An orbit's values depend on these alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrbitKey {
    pub centre: Centre,
    pub pitch_exponent: i64,
}

impl OrbitKey {
    pub fn pitch(&self) -> FloatExp {
        FloatExp::new(1.0, self.pitch_exponent)
    }
}

/// What tells, without reading its values, whether an orbit serves a view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrbitHeader {
    pub key: OrbitKey,
    /// The centre whose orbit the trunk is, and the coarsest pitch for which any of it was
    /// computed.
    pub trunk: OrbitKey,
    /// The iteration of the last value.
    pub length: u64,
    /// The iteration of the first value that is not the trunk's.
    pub branch: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrbitRecord {
    pub header: OrbitHeader,
    /// Each list is in the order of iterations. The branch's first checkpoint is its start.
    pub trunk_checkpoints: Vec<Checkpoint>,
    pub branch_checkpoints: Vec<Checkpoint>,
}

/// All that is kept of an orbit, finished or not.
#[derive(Clone, Copy)]
pub struct OrbitParts<'a> {
    pub record: &'a OrbitRecord,
    pub steps: &'a Steps,
}

/// How much of a view's orbit an earlier one gives. A greater share saves more work.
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

impl OrbitHeader {
    pub fn share(&self, view: &OrbitKey) -> Option<Share> {
        if self.key == *view {
            return Some(Share::Branch { length: self.length });
        }
        if view.pitch_exponent >= LOG2_TRUNK_FOOTPRINT {
            return None;
        }
        let length = self.branch.unwrap_or(self.length);
        let pitch = view.pitch();
        let distance = view.centre.offset_from(&self.trunk.centre, pitch).norm();
        let serves = length >= MIN_TRUNK
            && (distance / pitch).exponent < LOG2_MAX_TRUNK_PIXELS
            && (self.error(distance, length) / pitch).exponent
                < LOG2_BRANCH_GRID + LOG2_MAX_GRID_ERROR;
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
            + self.trunk.pitch() * FloatExp::new(1.0, LOG2_ORBIT_ERROR)
    }
}

impl OrbitRecord {
    pub fn new(key: &OrbitKey) -> Self {
        let header = OrbitHeader { key: key.clone(), trunk: key.clone(), length: 0, branch: None };
        Self { header, trunk_checkpoints: Vec::new(), branch_checkpoints: Vec::new() }
    }

    /// The start of `key`'s record, on the trunk of this one.
    pub fn for_view(&self, key: &OrbitKey) -> Self {
        if self.header.key == *key {
            return self.clone();
        }
        let mut record = Self::new(key);
        record.header.trunk = OrbitKey {
            centre: self.header.trunk.centre.clone(),
            pitch_exponent: self.header.trunk.pitch_exponent.max(key.pitch_exponent),
        };
        Self { trunk_checkpoints: self.trunk_checkpoints.clone(), ..record }
    }
}
