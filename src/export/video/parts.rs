//! How a video's frames are cut into parts, and shared among shards and encoders.

use super::direction::Dive;
use super::request::Video;
use crate::export::shard::Shard;
use std::ops::Range;

/// This many parts are enough to even out the load of a few shards.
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
/// At least this many frames may wait for each encoder, and with many encoders so many bytes.
const MIN_WAITING: usize = 4;
const WAITING_BYTES: usize = 200 << 20;
/// About how many frames' worth of memory an encoder takes.
const FRAMES_IN_ENCODER: usize = 100;

/// The cut ignores the number of shards, so that the encoder sees the same parts with any.
#[derive(Clone, Copy)]
pub struct Parts {
    frames: u32,
    frames_in_part: u32,
    doublings: f64,
}

/// How many parts are recorded side by side, and how many frames each recorder may hold.
pub struct Recorders {
    pub count: usize,
    pub waiting_frames: usize,
    frames_in_encoder: usize,
}

impl Parts {
    pub fn of(video: &Video) -> Self {
        let frames = video.frames();
        let min_frames = ((MIN_PART_SECONDS * video.fps) as u32).min(frames / MIN_PARTS);
        Self {
            frames,
            frames_in_part: frames.div_ceil(USUAL_PARTS).max(min_frames).min(MAX_PART_FRAMES),
            doublings: Dive::doublings(&video.end(), &video.direction),
        }
    }

    pub fn count(self) -> u32 {
        self.frames.div_ceil(self.frames_in_part)
    }

    pub fn frames_of(self, part: u32) -> Range<u32> {
        part * self.frames_in_part..self.frames.min((part + 1) * self.frames_in_part)
    }

    /// Neighbouring parts share strips, so `count` shards are dealt whole runs of them. The runs go
    /// there and back, so that each shard gets some cheap ones and some costly ones.
    pub fn shard_of(self, part: u32, count: u32) -> Shard {
        let rounds = (self.doublings / DOUBLINGS_IN_RUN / f64::from(2 * count)).max(1.0) as u32;
        let runs = (2 * count * rounds).min(self.count());
        let run = (u64::from(part) * u64::from(runs) / u64::from(self.count())) as u32;
        let place = run % (2 * count);
        Shard::of_part(place.min(2 * count - 1 - place), count)
    }

    /// The parts that a `shard` makes, or else all, in order.
    pub fn made_by(self, shard: Option<Shard>) -> Vec<u32> {
        let is_own = |&part: &u32| shard.is_none_or(|own| self.shard_of(part, own.count()) == own);
        (0..self.count()).filter(is_own).collect()
    }
}

impl Recorders {
    pub fn of(video: &Video) -> Self {
        let frames_in_part = Parts::of(video).frames_in_part as usize;
        let frames_in_encoder =
            video.encoding().map_or(0, |_| FRAMES_IN_ENCODER.min(frames_in_part));
        let count = (rayon::current_num_threads() / CORES_FOR_ENCODER).min(MAX_ENCODERS);
        // Hardware allows only a few sessions, and a PNG is compressed on all cores.
        if count < 2 || video.encoding().is_none() || !video.encoder.is_software() {
            return Self { count: 2, waiting_frames: MIN_WAITING, frames_in_encoder };
        }
        let fitting = WAITING_BYTES / video.pixel_format().bytes(video.size);
        Self {
            count,
            waiting_frames: fitting.min(frames_in_part).max(MIN_WAITING),
            frames_in_encoder,
        }
    }

    /// How many frames' worth of memory they take in all.
    pub fn frames_held(&self) -> u64 {
        (self.count * (self.waiting_frames + self.frames_in_encoder)) as u64
    }
}
