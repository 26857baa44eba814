//! What decides a picture's contents. Checkpoints are taken up only when all of it is the same.

use super::{BitDepth, FileKind};
use crate::colour::{Colouring, Scale};
use crate::render::{Choices, Plan};
use crate::view::{Frame, Rect};
use serde::{Deserialize, Serialize};

/// What was asked for.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub kind: FileKind,
    pub frame: Frame,
    pub area: Rect,
    pub iterations: Option<u64>,
    pub colouring: Colouring,
    pub samples: u32,
    pub bit_depth: BitDepth,
    pub choices: Choices,
    /// `None` for a shard, since each may have a card of its own.
    pub adapter: Option<String>,
}

/// What was decided from it.
#[derive(Serialize, Deserialize)]
pub struct Frozen {
    pub plan: Plan,
    /// `None` if the file has no colour.
    pub scale: Option<Scale>,
    pub jitter_seed: u32,
    pub band_rows: u32,
}

impl Frozen {
    pub fn band(&self, area: Rect, part: u32) -> Rect {
        let top = part * self.band_rows;
        Rect { y: area.y + top, height: self.band_rows.min(area.height - top), ..area }
    }
}
