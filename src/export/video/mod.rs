//! Zoom videos.
//!
//! A [`Dive`] says where each frame looks. The plane around its target is sampled once, as an
//! exponential [`Map`], and the [`FrameRenderer`] resamples all frames from that. Runs of frames are
//! the job's parts.

mod direction;
mod encoding;
mod frames;
mod map;
mod output;
mod settings;

pub use direction::{Direction, Dive, Landmarks, Look, Pace, Timeline, Waypoint};
pub use encoding::{Audio, Codec, Container, Encoder, Preset};
pub use frames::{Compositor, Findings, Flashes, FrameRenderer, PixelFormat, VideoFrame, shaders};
pub use map::{Map, Tier};
pub use settings::VideoSettings;

use super::job::{self, Report};
use super::part_folder::PartFolder;
use super::shard::Shard;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::check_writable;
use crate::formats::Location;
use crate::render::{Choices, Hardware, Scheduler};
use crate::view::{Frame, Size};
use encoding::{Encoding, Pictures};
use map::StripFolder;
use std::path::PathBuf;

/// A request for a zoom into a location.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Video {
    pub location: Location,
    pub size: Size,
    /// With the hold. `None` is the length of the audio or the timeline, or else gives a pace that
    /// the eye can follow.
    pub seconds: Option<f64>,
    pub fps: f64,
    pub direction: Direction,
    pub audio: Option<Audio>,
    /// About how many a pixel averages.
    pub samples: u32,
    /// A folder that keeps the strips.
    pub strips: Option<PathBuf>,
    /// `None` is the container's usual one.
    pub codec: Option<Codec>,
    pub encoder: Encoder,
    pub preset: Preset,
    pub ten_bits: bool,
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
    /// How many full strips this run sampled.
    pub strips_rendered: u32,
    pub findings: Findings,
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
    pub const MAX_CYCLE: f64 = 100.0;
    pub const MAX_CRF: u8 = 51;

    pub fn new(location: Location, size: Size, output: PathBuf) -> Self {
        Self {
            location,
            size,
            seconds: None,
            fps: Self::USUAL_FPS,
            direction: Direction::default(),
            audio: None,
            samples: Self::USUAL_SAMPLES,
            strips: None,
            codec: None,
            encoder: Encoder::default(),
            preset: Preset::default(),
            ten_bits: false,
            crf: Self::USUAL_CRF,
            choices: Choices::default(),
            shard: None,
            output,
            overwrite: false,
        }
    }

    /// Quickly refuses what [`Self::export`] would refuse, and tries the encoder.
    pub fn check(&self) -> Result<VideoSettings> {
        let mut settings = self.settings()?;
        if let Some(encoding) = settings.encoding {
            check_writable(&self.output, self.overwrite)?;
            settings.encoding = Some(encoding.tried(self.size, self.fps)?);
            return Ok(settings);
        }
        // Frames that a begun job has written are its own. That is settled once its folder is open.
        let begun = PartFolder::path_for(&self.output).is_dir();
        Pictures::new(&settings, &self.output).check(self.overwrite || begun).map(|()| settings)
    }

    /// Blocks until the video is complete. If it fails or is cancelled, the same request takes up
    /// from its checkpoints.
    pub fn export(&self, hardware: &Hardware, control: &Control) -> Result<VideoReport> {
        let (settings, scheduler) = (self.check()?, Scheduler::new(hardware, self.choices));
        self.notices(&settings).for_each(|notice| control.notify(notice));
        let folder = PartFolder::open(&self.output, self.overwrite, self.shard)?;
        let (job, made) = job::export(&settings, folder, &scheduler, control)?;
        let (strips_rendered, findings) = (made.sampler.strips_rendered(), made.findings());
        let Flashes { most_swings, worst_frame, .. } = findings.flashes;
        if most_swings > Flashes::SAFE_SWINGS {
            control.notify(format!(
                "the brightness swings {most_swings} times in the second before {:.1} s, which may \
                 harm photosensitive viewers; slow the video or its colours there",
                f64::from(worst_frame) / self.fps
            ));
        }
        Ok(VideoReport { job, frames: settings.frames, strips_rendered, findings })
    }

    /// Of what was asked for and will not be in the video, and of the hardware that was chosen.
    fn notices(&self, settings: &VideoSettings) -> impl Iterator<Item = String> {
        let moving = (f64::from(settings.frames) + 1.0) / self.fps - self.direction.hold;
        let cut = self.direction.timeline.seconds().filter(|seconds| *seconds > moving);
        let chosen = settings.encoding.map(|it| it.encoder).filter(|it| *it != self.encoder);
        let is_silent = self.audio.is_some() && settings.encoding.is_none();
        let notices = [
            cut.map(|seconds| format!("the timeline runs to {seconds} s, and is cut short")),
            chosen.map(|encoder| format!("encoding with {encoder}")),
            is_silent.then(|| "PNGs have no sound, so the audio gives only the length".into()),
        ];
        notices.into_iter().flatten()
    }

    /// The length, given or not.
    pub fn length(&self) -> f64 {
        let (end, direction) =
            (Frame { view: self.location.view.clone(), size: self.size }, &self.direction);
        let directed = direction.timeline.seconds().map(|seconds| seconds + direction.hold);
        let heard = self.audio.as_ref().map(|audio| audio.seconds.max(directed.unwrap_or(0.0)));
        let usual = || Dive::usual_seconds(&end, direction) + direction.hold;
        self.seconds.or(heard).or(directed).unwrap_or_else(usual)
    }

    /// The request, checked, with its length and its map settled.
    pub fn settings(&self) -> Result<VideoSettings> {
        let &Self { fps, samples, crf, choices, .. } = self;
        let container = Container::of_path(&self.output)?;
        let size = Size::new(self.size.width, self.size.height)?;
        let end = Frame { view: self.location.view.clone().checked()?, size };
        self.check_direction()?;
        let (seconds, frames) = (self.length(), (self.length() * fps).round());
        let fault = if size.width.max(size.height) > Self::MAX_SIDE {
            format!("a video's sides must be at most {} pixels", Self::MAX_SIDE)
        } else if container != Container::Png && (size.width % 2 == 1 || size.height % 2 == 1) {
            format!("a video's sides must be even, and {size} has an odd one")
        } else if !(1.0..=Self::MAX_FPS).contains(&fps) {
            format!("fps must be from 1 to {}", Self::MAX_FPS)
        } else if !(1.0..=Self::MAX_FRAMES.into()).contains(&frames) {
            format!("seconds times fps must be from 1 to {} frames", Self::MAX_FRAMES)
        } else if self.direction.hold >= seconds {
            format!("the hold must be shorter than the video, which lasts {seconds} s")
        } else if !(1..=Self::MAX_SAMPLES).contains(&samples) {
            format!("a video's samples must be from 1 to {}", Self::MAX_SAMPLES)
        } else if size.pixels() * u64::from(samples) > Self::MAX_POINTS {
            format!("a frame's pixels times samples must be at most {}", Self::MAX_POINTS)
        } else if crf > Self::MAX_CRF {
            format!("crf must be from 0 to {}", Self::MAX_CRF)
        } else {
            let own = Map::new(&end, samples);
            let settings = VideoSettings {
                container,
                encoding: self.encoding(container)?,
                audio: self.audio.clone(),
                map: self
                    .strips
                    .iter()
                    .try_fold(own, |own, path| StripFolder::choose_map(path, own))?,
                end,
                frames: frames as u32,
                fps,
                direction: self.direction.clone(),
                iterations: self.location.iterations,
                colouring: self.location.colouring.clone().unwrap_or_default().checked()?,
                samples,
                choices,
                strips: self.strips.clone(),
            };
            return settings.tracing().map(|_| settings);
        };
        Err(Error::Input(fault))
    }

    fn check_direction(&self) -> Result<()> {
        let (Direction { from, hold, turn, cycle, shutter, timeline, .. }, view) =
            (&self.direction, &self.location.view);
        let first_zoom = |zoom| Waypoint::check_zoom(zoom, view);
        from.iter()
            .try_for_each(first_zoom)
            .map_err(|why| Error::Input(format!("--from: {why}")))?;
        timeline.check(view)?;
        let starts = |first: &Waypoint| first.time == 0.0 && first.zoom.is_some();
        let fault = if !(-Self::MAX_TURN..=Self::MAX_TURN).contains(turn) {
            format!("the rotation must be within {} degrees", Self::MAX_TURN)
        } else if !(-Self::MAX_CYCLE..=Self::MAX_CYCLE).contains(cycle) {
            format!("the cycle must be within {} turns a second", Self::MAX_CYCLE)
        } else if !(0.0..f64::INFINITY).contains(hold) {
            "the hold must be 0 or more seconds".to_owned()
        } else if !(0.0..=1.0).contains(shutter) {
            "the shutter must be from 0 to 1 frame, or up to 360 degrees".to_owned()
        } else if from.is_some() && timeline.waypoints.first().is_some_and(starts) {
            "--from and the timeline both give the first zoom".to_owned()
        } else if timeline.colourings(&Default::default()).len() > Timeline::MAX_LOOKS {
            format!("a timeline may have at most {} looks", Timeline::MAX_LOOKS)
        } else {
            return Ok(());
        };
        Err(Error::Input(fault))
    }

    fn encoding(&self, container: Container) -> Result<Option<Encoding>> {
        let &Self { encoder, preset, ten_bits, crf, .. } = self;
        let codecs = container.codecs();
        let fault = match self.codec.or(codecs.first().copied()) {
            None if !ten_bits && encoder == Encoder::Software => return Ok(None),
            Some(codec) if codecs.contains(&codec) => {
                return Ok(Some(Encoding { codec, encoder, preset, ten_bits, crf }));
            }
            Some(codec) if !codecs.is_empty() => {
                let names = Vec::from_iter(codecs.iter().map(Codec::to_string)).join(", ");
                format!("{} cannot hold {codec}, only {names}", self.output.display())
            }
            _ => "numbered PNGs have 8 bits, and neither a codec nor an encoder".to_owned(),
        };
        Err(Error::Input(fault))
    }
}
