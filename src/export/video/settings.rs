//! Everything asked for that bears on a video's contents, and how that is cut into parts.

use super::dive::Dive;
use crate::colour::Colouring;
use crate::error::{Error, Result};
use crate::render::{Choices, Plan};
use crate::view::Frame;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::Path;

/// Enough to even out the load of a few shards, while each part spans several keyframes.
const USUAL_PARTS: u32 = 32;
const FEWEST_PARTS: u32 = 8;
/// Each part starts with a frame that is encoded whole, so it should not be shorter than this.
const LEAST_PART_SECONDS: f64 = 0.5;
const MOST_PART_FRAMES: u32 = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Container {
    Mp4,
    Mkv,
    Mov,
    Webm,
    /// Numbered PNGs.
    Png,
}

impl Container {
    pub const EXTENSIONS: [&str; 5] = ["mp4", "mkv", "mov", "webm", "png"];

    pub fn of_path(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        serde_json::from_value(extension.to_string_lossy().into()).map_err(|_| {
            let endings = Self::EXTENSIONS.join(", .");
            Error::Input(format!("{} must end in one of .{endings}", path.display()))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VideoSettings {
    pub container: Container,
    pub end: Frame,
    pub frames: u32,
    pub fps: f64,
    pub turn: f64,
    pub iterations: Option<u64>,
    pub colouring: Colouring,
    pub samples: u32,
    pub crf: u8,
    pub choices: Choices,
}

/// Everything decided that bears on the frames.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VideoPlan {
    /// That of the last keyframe.
    pub sampling: Plan,
    /// Added to the colouring's offset, at each keyframe.
    pub offsets: Vec<f64>,
}

impl VideoSettings {
    pub fn dive(&self) -> Dive {
        Dive::new(self.end.clone(), self.frames, self.fps, self.turn)
    }

    pub fn part_count(&self) -> u32 {
        self.frames.div_ceil(self.part_frames())
    }

    pub fn frames_of(&self, part: u32) -> Range<u32> {
        part * self.part_frames()..self.frames.min((part + 1) * self.part_frames())
    }

    /// It ignores the number of shards, so that the encoder sees the same parts with any.
    fn part_frames(&self) -> u32 {
        let least = ((LEAST_PART_SECONDS * self.fps) as u32).min(self.frames / FEWEST_PARTS);
        self.frames.div_ceil(USUAL_PARTS).max(least).min(MOST_PART_FRAMES)
    }
}
