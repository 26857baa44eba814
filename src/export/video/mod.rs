//! Zoom videos.
//!
//! A [`Dive`] says where each frame looks. About one frame in each doubling is sampled, as a
//! keyframe, and the [`FrameRenderer`] resamples all frames from those. Runs of frames are the
//! job's parts.

mod composition;
mod cpu;
mod dive;
mod ffmpeg;
mod fit;
mod frames;
mod gpu;
mod keyframes;
mod output;
mod pictures;
mod planner;
mod recorder;
mod settings;

pub use dive::Dive;
pub use frames::{FrameRenderer, VideoFrame};
pub use gpu::shader;
pub use keyframes::Keyframes;
pub use settings::{Container, VideoSettings};

use super::job::{self, Report};
use super::part_folder::PartFolder;
use super::shard::Shard;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::check_writable;
use crate::formats::Location;
use crate::render::{Choices, Hardware, Scheduler};
use crate::view::{Frame, Size};
use std::path::PathBuf;

/// A request for a zoom from the whole set down to a location.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Video {
    pub location: Location,
    pub size: Size,
    /// `None` gives a pace that the eye can follow.
    pub seconds: Option<f64>,
    pub fps: f64,
    /// Degrees that the picture turns on the way. It ends as the location has it.
    pub turn: f64,
    /// For each pixel of a keyframe.
    pub samples: u32,
    /// The encoder's constant rate factor: lower is better and larger.
    pub crf: u8,
    pub choices: Choices,
    /// Renders only this share, for [`assemble`](super::assemble) to join.
    #[serde(skip)]
    pub shard: Option<Shard>,
    /// Its ending chooses the [`Container`].
    pub output: PathBuf,
    pub overwrite: bool,
}

/// How a video was made.
#[derive(Clone, Debug)]
pub struct VideoReport {
    pub job: Report,
    /// How many the whole video has.
    pub frames: u32,
    /// How many this run sampled.
    pub keyframes: u32,
}

impl Video {
    pub const USUAL_FPS: f64 = 60.0;
    pub const USUAL_SAMPLES: u32 = 4;
    pub const USUAL_CRF: u8 = 18;

    pub const MAX_SIDE: u32 = 8192;
    pub const MAX_FPS: f64 = 240.0;
    pub const MAX_FRAMES: u32 = 1_000_000;
    pub const MAX_SAMPLES: u32 = 16;
    /// The limit on a frame's pixels times samples, which 8K with the usual samples keeps.
    pub const MAX_POINTS: u64 = 150_000_000;
    pub const MAX_TURN: f64 = 1e6;
    pub const MAX_CRF: u8 = 51;

    pub fn new(location: Location, size: Size, output: PathBuf) -> Self {
        Self {
            location,
            size,
            seconds: None,
            fps: Self::USUAL_FPS,
            turn: 0.0,
            samples: Self::USUAL_SAMPLES,
            crf: Self::USUAL_CRF,
            choices: Choices::default(),
            shard: None,
            output,
            overwrite: false,
        }
    }

    /// Quickly refuses what [`Self::export`] would refuse, and reports a missing ffmpeg.
    pub fn check(&self) -> Result<()> {
        let settings = self.settings()?;
        if settings.container != Container::Png {
            check_writable(&self.output, self.overwrite)?;
            return ffmpeg::Ffmpeg(&settings).check();
        }
        // Frames that a begun job has written are its own. That is settled once its folder is open.
        let begun = PartFolder::path_for(&self.output).is_dir();
        pictures::Pictures::new(&settings, &self.output).check(self.overwrite || begun)
    }

    /// Blocks until the video is complete. If it fails or is cancelled, the same request takes up
    /// from its checkpoints.
    pub fn export(&self, hardware: &Hardware, control: &Control) -> Result<VideoReport> {
        self.check()?;
        let (settings, scheduler) = (self.settings()?, Scheduler::new(hardware, self.choices));
        let folder = PartFolder::open(&self.output, self.overwrite, self.shard)?;
        let (job, frames) = job::export(&settings, folder, &scheduler, control)?;
        Ok(VideoReport {
            job,
            frames: settings.frames,
            keyframes: frames.keyframes_sampled.into_inner(),
        })
    }

    /// The request, checked and with its length settled.
    pub fn settings(&self) -> Result<VideoSettings> {
        let &Self { fps, turn, samples, crf, choices, .. } = self;
        let container = Container::of_path(&self.output)?;
        let size = Size::new(self.size.width, self.size.height)?;
        let end = Frame { view: self.location.view.clone().checked()?, size };
        let seconds = self.seconds.unwrap_or_else(|| Dive::usual_seconds(&end));
        let frames = (seconds * fps).round();
        let fault = if size.width.max(size.height) > Self::MAX_SIDE {
            format!("a video's sides must be at most {} pixels", Self::MAX_SIDE)
        } else if container != Container::Png && (size.width % 2 == 1 || size.height % 2 == 1) {
            format!("a video's sides must be even, and {size} has an odd one")
        } else if !(1.0..=Self::MAX_FPS).contains(&fps) {
            format!("fps must be from 1 to {}", Self::MAX_FPS)
        } else if !(1.0..=Self::MAX_FRAMES.into()).contains(&frames) {
            format!("seconds times fps must be from 1 to {} frames", Self::MAX_FRAMES)
        } else if !(1..=Self::MAX_SAMPLES).contains(&samples) {
            format!("a video's samples must be from 1 to {}", Self::MAX_SAMPLES)
        } else if size.pixels() * u64::from(samples) > Self::MAX_POINTS {
            format!("a frame's pixels times samples must be at most {}", Self::MAX_POINTS)
        } else if !(-Self::MAX_TURN..=Self::MAX_TURN).contains(&turn) {
            format!("the rotation must be within {} degrees", Self::MAX_TURN)
        } else if crf > Self::MAX_CRF {
            format!("crf must be from 0 to {}", Self::MAX_CRF)
        } else {
            let (frames, iterations) = (frames as u32, self.location.iterations);
            let colouring = self.location.colouring.clone().unwrap_or_default().checked()?;
            return Ok(VideoSettings {
                container,
                end,
                frames,
                fps,
                turn,
                iterations,
                colouring,
                samples,
                crf,
                choices,
            });
        };
        Err(Error::Input(fault))
    }
}
