//! Everything asked for that bears on a video's contents, and how that is cut into parts.

use super::direction::{Direction, Dive, Landmarks};
use super::encoding::{Audio, Container, Encoder, Encoding};
use super::frames::{ColourPlan, Geometry, PixelFormat};
use super::map::{Limit, Map};
use crate::colour::Colouring;
use crate::engine::Tracing;
use crate::error::{Error, Result};
use crate::export::Shard;
use crate::render::{Choices, Plan};
use crate::view::Frame;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::PathBuf;

/// Enough to even out the load of a few shards.
const USUAL_PARTS: u32 = 32;
const MIN_PARTS: u32 = 8;
/// Each part starts with a frame that is encoded whole, so it should not be shorter than this.
const MIN_PART_SECONDS: f64 = 0.5;
const MAX_PART_FRAMES: u32 = 120;
/// A shard's run of parts shares four strips with the next run, and so should be about this long.
const DOUBLINGS_IN_RUN: f64 = 32.0;
/// An encoder keeps about this many cores busy.
const CORES_FOR_ENCODER: usize = 4;
const MAX_ENCODERS: usize = 6;
/// Frames wait for each encoder: a few, or with many encoders so many bytes of them.
const MIN_WAITING: usize = 4;
const WAITING_BYTES: usize = 200 << 20;
/// About how many frames' worth of memory an encoder takes.
const FRAMES_IN_ENCODER: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VideoSettings {
    pub container: Container,
    /// `None` for PNGs.
    pub encoding: Option<Encoding>,
    pub audio: Option<Audio>,
    pub end: Frame,
    pub frames: u32,
    pub fps: f64,
    pub direction: Direction,
    pub iterations: Option<u64>,
    pub colouring: Colouring,
    pub samples: u32,
    pub map: Map,
    pub choices: Choices,
    /// Where the strips are kept, which changes no frame.
    #[serde(skip)]
    pub strips: Option<PathBuf>,
}

/// Everything decided that bears on the frames.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VideoPlan {
    /// That of the location.
    pub sampling: Plan,
    /// Of each strip, from the innermost.
    pub limits: Vec<Limit>,
    pub landmarks: Landmarks,
    pub colours: ColourPlan,
}

impl VideoSettings {
    /// At an even pace.
    pub fn dive(&self) -> Dive {
        Dive::new(self.end.clone(), self.frames, self.fps, &self.direction)
    }

    pub fn geometry(&self, dive: &Dive, index: u32) -> Geometry {
        Geometry::new(&self.map, dive, index, self.samples, self.direction.shutter)
    }

    pub fn looks(&self) -> Vec<Colouring> {
        self.direction.timeline.colourings(&self.colouring)
    }

    /// What all the looks need between them.
    pub fn tracing(&self) -> Result<Tracing> {
        self.looks().iter().map(Colouring::tracing).try_fold(Tracing::default(), |one, other| {
            let both = Tracing {
                window: one.window.or(other.window),
                escape: one.escape.or(other.escape),
                atom: one.atom || other.atom,
                cycle: one.cycle || other.cycle,
            };
            let why = "the timeline's looks differ in their orbit or escape settings, and one dive \
                       can be sampled for only one of each";
            both.covers(other).then_some(both).ok_or_else(|| Error::Input(why.into()))
        })
    }

    pub fn pixel_format(&self) -> PixelFormat {
        self.encoding.map_or(PixelFormat::Rgb, Encoding::pixel_format)
    }

    /// How many parts are recorded side by side, and how many frames may wait for each.
    pub fn recorders(&self) -> (usize, usize) {
        let count = (rayon::current_num_threads() / CORES_FOR_ENCODER).min(MAX_ENCODERS);
        // Hardware allows only a few sessions, and a PNG is compressed on all cores.
        if count < 2 || self.encoding.is_none_or(|it| it.encoder != Encoder::Software) {
            return (2, MIN_WAITING);
        }
        let frames = WAITING_BYTES / self.pixel_format().bytes(self.end.size);
        (count, frames.min(self.part_frames() as usize).max(MIN_WAITING))
    }

    /// How many frames' worth of memory the recorders take.
    pub fn frames_in_encoders(&self) -> u64 {
        let (count, waiting) = self.recorders();
        let inside =
            self.encoding.map_or(0, |_| FRAMES_IN_ENCODER.min(self.part_frames() as usize));
        (count * (waiting + inside)) as u64
    }

    pub fn part_count(&self) -> u32 {
        self.frames.div_ceil(self.part_frames())
    }

    pub fn frames_of(&self, part: u32) -> Range<u32> {
        part * self.part_frames()..self.frames.min((part + 1) * self.part_frames())
    }

    /// It ignores the number of shards, so that the encoder sees the same parts with any.
    fn part_frames(&self) -> u32 {
        let least = ((MIN_PART_SECONDS * self.fps) as u32).min(self.frames / MIN_PARTS);
        self.frames.div_ceil(USUAL_PARTS).max(least).min(MAX_PART_FRAMES)
    }

    /// Neighbouring parts share strips, so `count` shards are dealt whole runs of them. The runs go
    /// there and back, so that each shard gets some of the cheap and some of the dear.
    pub fn shard_of(&self, part: u32, count: u32) -> Shard {
        let doublings = Dive::doublings(&self.end, &self.direction);
        let rounds = (doublings / DOUBLINGS_IN_RUN / f64::from(2 * count)).max(1.0) as u32;
        let runs = (2 * count * rounds).min(self.part_count());
        let run = (u64::from(part) * u64::from(runs) / u64::from(self.part_count())) as u32;
        let place = run % (2 * count);
        Shard::of_part(place.min(2 * count - 1 - place), count)
    }
}
