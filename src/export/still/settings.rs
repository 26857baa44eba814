//! What decides a picture's contents. Checkpoints are taken up only when all of it is the same.

use crate::colour::{Colouring, Scale};
use crate::export::file_kind::{BitDepth, Encoder, FileKind};
use crate::export::{exr::Exr, npy::Npy, png::Png, print::Dpi};
use crate::formats::{Format, Location};
use crate::render::{Choices, Plan};
use crate::view::{Frame, Rect};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// What was asked for.
#[derive(Serialize, Deserialize)]
pub struct StillSettings {
    pub kind: FileKind,
    pub frame: Frame,
    pub area: Rect,
    pub iterations: Option<u64>,
    pub colouring: Colouring,
    pub samples: u32,
    pub bit_depth: BitDepth,
    pub dpi: Option<Dpi>,
    pub choices: Choices,
    /// `None` for a shard, since each may have a card of its own.
    pub adapter: Option<String>,
    /// It changes no band.
    #[serde(skip)]
    pub verify: Option<Duration>,
}

/// What was decided from it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StillPlan {
    pub sampling: Plan,
    /// `None` if the file has no colour.
    pub scale: Option<Scale>,
    pub jitter_seed: u32,
    pub band_rows: u32,
}

impl StillSettings {
    pub fn band(&self, plan: &StillPlan, part: u32) -> Rect {
        let (area, top) = (self.area, part * plan.band_rows);
        Rect { y: area.y + top, height: plan.band_rows.min(area.height - top), ..area }
    }

    pub fn encoder(&self, plan: &StillPlan) -> Box<dyn Encoder> {
        let (area, view, iterations) = (self.area, &self.frame.view, plan.sampling.task.iterations);
        let texts = || {
            let colouring = Some(self.colouring.clone());
            let location = Location { view: view.clone(), iterations: Some(iterations), colouring };
            (location.to_toml(), Format::KallesFraktaler.write(&location).text)
        };
        match self.kind {
            FileKind::Npy => Box::new(Npy { area }),
            FileKind::Png => {
                let (location, kfr) = texts();
                Box::new(Png { area, bit_depth: self.bit_depth, dpi: self.dpi, location, kfr })
            }
            FileKind::Exr => {
                let (location, kfr) = texts();
                Box::new(Exr::new(area, view.flip, iterations, &location, &kfr))
            }
        }
    }
}
