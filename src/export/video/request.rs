//! A request for a zoom video, and what follows from it without sampling.

use super::direction::{Direction, Dive, Landmarks, Look, Pace, Timeline, Waypoint, Zoom};
use super::encoding::{Audio, Codec, Container, Encoder, Encoding, Preset, exact_fps};
use super::map::{Map, StripFolder};
use super::pixels::PixelFormat;
use crate::colour::Colouring;
use crate::engine::Tracing;
use crate::error::{Result, VideoError};
use crate::export::shard::Shard;
use crate::formats::Location;
use crate::render::Choices;
use crate::view::{Frame, Size};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Video {
    /// Where the dive ends.
    pub location: Location,
    pub size: Size,
    /// The length, including the hold. `None` is the length of the audio or the timeline, or else
    /// one that gives a pace that the eye can follow.
    pub seconds: Option<f64>,
    pub fps: f64,
    pub direction: Direction,
    pub audio: Option<Audio>,
    /// About how many samples a pixel averages.
    pub samples: u32,
    /// A folder that keeps the strips.
    pub strips: Option<PathBuf>,
    /// `None` is the container's usual codec.
    pub codec: Option<Codec>,
    pub encoder: Encoder,
    pub preset: Preset,
    pub ten_bits: bool,
    /// The encoder's constant rate factor: lower is better and larger.
    pub crf: u8,
    pub choices: Choices,
    /// Renders only this share, which is assembled with the others later.
    #[serde(skip)]
    pub shard: Option<Shard>,
    /// The file to write, whose ending chooses the [`Container`].
    pub output: PathBuf,
    pub overwrite: bool,
}

impl Video {
    pub const USUAL_FPS: f64 = 60.0;
    pub const USUAL_SAMPLES: u32 = 4;
    pub const USUAL_CRF: u8 = 18;

    pub const MAX_SIDE: u32 = 8192;
    pub const MAX_FPS: f64 = 240.0;
    pub const MAX_FRAMES: u32 = 1_000_000;
    pub const MAX_SAMPLES: u32 = 16;
    /// The limit on a frame's pixels times samples. It allows 8K with the usual samples.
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

    /// The same video under another name, without those choices of encoding that the name's
    /// container does not allow.
    #[must_use]
    pub fn written_to(mut self, output: PathBuf) -> Self {
        let allowed = Container::of_path(&output).map_or(&[][..], Container::codecs);
        self.codec.take_if(|codec| !allowed.contains(codec));
        if allowed.is_empty() {
            self.ten_bits = false;
            self.encoder = Encoder::default();
        }
        Self { output, ..self }
    }

    /// Refuses values that are out of range, and spells out the length, the codec and the
    /// colouring. It looks at no file.
    pub fn checked(&self) -> Result<Self> {
        Self { fps: exact_fps(self.fps), ..self.clone() }.checked_at_its_rate()
    }

    fn checked_at_its_rate(self) -> Result<Self> {
        let container = Container::of_path(&self.output)?;
        Size::new(self.size.width, self.size.height)?;
        let view = self.location.view.clone().checked()?;
        self.check_direction()?;
        self.check_amounts(container)?;
        let codec = self.checked_codec(container)?;
        let colouring = Some(self.colouring().checked()?.without_automatic_lock());
        self.tracing()?;
        let location =
            Location { view, colouring, iterations: self.location.iterations, picture: None };
        Ok(Self { location, codec, seconds: Some(self.length()), ..self })
    }

    /// The length in seconds, whether it was given or not.
    pub fn length(&self) -> f64 {
        let direction = &self.direction;
        let directed = direction.timeline.seconds().map(|seconds| seconds + direction.hold);
        let heard = self.audio.as_ref().map(|audio| audio.seconds.max(directed.unwrap_or(0.0)));
        let usual = || Dive::usual_seconds(&self.end(), direction) + direction.hold;
        self.seconds.or(heard).or(directed).unwrap_or_else(usual)
    }

    pub fn frames(&self) -> u32 {
        (self.length() * self.fps).round() as u32
    }

    /// The location's own frame.
    pub fn end(&self) -> Frame {
        Frame { view: self.location.view.clone(), size: self.size }
    }

    /// The camera's path, at an even pace.
    pub fn dive(&self) -> Dive {
        Dive::new(self.end(), self.frames(), self.fps, &self.direction)
    }

    /// The camera's path, at the pace that was asked for.
    pub fn paced_dive(&self, landmarks: &Landmarks) -> Dive {
        match self.direction.pace {
            Pace::Landmarks => self.dive().paced(landmarks),
            Pace::Even => self.dive(),
        }
    }

    /// The map to sample, which is that of the kept strips if they are fine enough. It refuses a
    /// folder of strips that holds anything else's.
    pub fn map(&self) -> Result<Map> {
        let own = Map::new(&self.end(), self.samples, self.direction.timeline.widest_pan());
        match &self.strips {
            Some(folder) => StripFolder::choose_map(folder, own),
            None => Ok(own),
        }
    }

    /// The colourings that the video uses, in order.
    pub(super) fn looks(&self) -> Vec<Colouring> {
        let own = self.colouring();
        let colouring = |look: &Look| look.colouring(&own).clone();
        self.direction.timeline.looks().into_iter().map(colouring).collect()
    }

    /// The traces that all the looks need between them.
    pub(super) fn tracing(&self) -> Result<Tracing> {
        self.looks().iter().map(Colouring::tracing).try_fold(Tracing::default(), |one, other| {
            let both = Tracing {
                window: one.window.or(other.window),
                escape: one.escape.or(other.escape),
                atom: one.atom || other.atom,
                cycle: one.cycle || other.cycle,
            };
            both.covers(other).then_some(both).ok_or(VideoError::LooksDisagree.into())
        })
    }

    /// How a checked request is encoded, or `None` if it is written as numbered pictures.
    pub(super) fn encoding(&self) -> Option<Encoding> {
        let &Self { encoder, preset, ten_bits, crf, .. } = self;
        self.codec.map(|codec| Encoding { codec, encoder, preset, ten_bits, crf })
    }

    pub(super) fn pixel_format(&self) -> PixelFormat {
        self.encoding().map_or(PixelFormat::Rgb, Encoding::pixel_format)
    }

    /// The request without what changes no frame. Checkpoints are taken up only if this is the same.
    pub(super) fn contents(&self) -> Self {
        let output = Path::new("video").with_extension(self.output.extension().unwrap_or_default());
        Self { strips: None, output, overwrite: false, ..self.clone() }
    }

    fn colouring(&self) -> Colouring {
        self.location.colouring.clone().unwrap_or_default()
    }

    fn check_amounts(&self, container: Container) -> Result<(), VideoError> {
        let Size { width, height } = self.size;
        let seconds = self.length();
        Err(if width.max(height) > Self::MAX_SIDE {
            VideoError::SideTooLong { max: Self::MAX_SIDE }
        } else if container != Container::Png && (width % 2 == 1 || height % 2 == 1) {
            VideoError::OddSide { width, height }
        } else if !(1.0..=Self::MAX_FPS).contains(&self.fps) {
            VideoError::Fps { max: Self::MAX_FPS }
        } else if !(1..=Self::MAX_FRAMES).contains(&self.frames()) {
            VideoError::FrameCount { max: Self::MAX_FRAMES }
        } else if self.direction.hold >= seconds {
            VideoError::HoldTooLong { seconds }
        } else if !(1..=Self::MAX_SAMPLES).contains(&self.samples) {
            VideoError::Samples { max: Self::MAX_SAMPLES }
        } else if self.size.pixels() * u64::from(self.samples) > Self::MAX_POINTS {
            VideoError::TooManyPoints { max: Self::MAX_POINTS }
        } else if self.crf > Self::MAX_CRF {
            VideoError::Crf { max: Self::MAX_CRF }
        } else {
            return Ok(());
        })
    }

    fn check_direction(&self) -> Result<(), VideoError> {
        let Direction { from, hold, turn, cycle, shutter, timeline, .. } = &self.direction;
        let view = &self.location.view;
        if let Some(zoom) = from {
            Zoom::check(zoom, view).map_err(|cause| VideoError::FirstZoom(cause.into()))?;
        }
        timeline.check(view)?;
        let gives_first_zoom = |first: &Waypoint| first.zoom.is_some();
        Err(if !(-Self::MAX_TURN..=Self::MAX_TURN).contains(turn) {
            VideoError::Turn { max: Self::MAX_TURN }
        } else if !(-Self::MAX_CYCLE..=Self::MAX_CYCLE).contains(cycle) {
            VideoError::Cycle { max: Self::MAX_CYCLE }
        } else if !(0.0..f64::INFINITY).contains(hold) {
            VideoError::Hold
        } else if !(0.0..=1.0).contains(shutter) {
            VideoError::Shutter
        } else if from.is_some() && timeline.opening().is_some_and(gives_first_zoom) {
            VideoError::TwoFirstZooms
        } else if timeline.looks().len() > Timeline::MAX_LOOKS {
            VideoError::TooManyLooks { max: Timeline::MAX_LOOKS }
        } else {
            return Ok(());
        })
    }

    fn checked_codec(&self, container: Container) -> Result<Option<Codec>, VideoError> {
        let allowed = container.codecs();
        match self.codec.or(allowed.first().copied()) {
            None if !self.ten_bits && self.encoder == Encoder::Software => Ok(None),
            Some(codec)
                if matches!(self.encoder, Encoder::Openh264 | Encoder::Aom)
                    && Encoder::substitute_for(codec) != Some(self.encoder) =>
            {
                let encoder = self.encoder.to_string();
                Err(VideoError::WrongEncoder { encoder, codec: codec.to_string() })
            }
            Some(codec) if allowed.contains(&codec) => Ok(Some(codec)),
            Some(codec) if !allowed.is_empty() => Err(VideoError::CodecNotAllowed {
                path: self.output.clone(),
                codec: codec.to_string(),
                allowed: allowed.iter().map(Codec::to_string).collect(),
            }),
            _ => Err(VideoError::EncodingOfPictures),
        }
    }
}
