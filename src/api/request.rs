//! What a context is asked for.

use super::location::Location;
use crate::export::{Channels, Still};
use crate::formats::Samples;
use crate::render::{DeviceChoice, EngineChoice};
use crate::view::{Rect, Size};

/// A picture to be made. Its values are checked when it is used.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    pub(crate) still: Still,
    pub(super) channels: Channels,
}

impl Request {
    /// A picture in colour, of one sample a pixel, by the fastest accurate engine and device.
    pub fn new(location: &Location, width: u32, height: u32) -> Self {
        let still = Still::in_memory(location.contents.clone(), Size { width, height });
        Self { still: Still { checkpoints: false, ..still }, channels: Channels::COLOUR }
    }

    /// Averages the colours of so many samples in each pixel, up to 256.
    pub fn with_samples(mut self, samples: u32) -> Self {
        self.still.samples = Samples::Fixed(samples);
        self
    }

    /// Gives each pixel as many samples as it needs, for a picture as clean as with 16 in each.
    pub fn with_automatic_samples(mut self) -> Self {
        self.still.samples = Samples::Auto;
        self
    }

    /// Makes only this part of the frame, measured from its top left. Its pixels are those that the
    /// whole would have.
    pub fn with_crop(mut self, x: u32, y: u32, width: u32, height: u32) -> Self {
        self.still.crop = Some(Rect { x, y, width, height });
        self
    }

    /// Chooses where to iterate. A device that cannot do the job is an error, and no fallback.
    pub fn with_device(mut self, device: DeviceChoice) -> Self {
        self.still.choices.device = device;
        self
    }

    /// Chooses how to iterate. An engine that cannot do the job is an error, and no fallback.
    pub fn with_engine(mut self, engine: EngineChoice) -> Self {
        self.still.choices.engine = engine;
        self
    }

    /// Also keeps the [counts](crate::Image::counts).
    pub fn with_counts(mut self) -> Self {
        self.channels.counts = true;
        self
    }

    /// Also keeps the [distances](crate::Image::distances).
    pub fn with_distances(mut self) -> Self {
        self.channels.distances = true;
        self
    }

    /// Lets an [export](crate::Context::export) replace a file, but only by a complete one.
    pub fn with_overwriting(mut self, is_allowed: bool) -> Self {
        self.still.overwrite = is_allowed;
        self
    }

    /// Lets an [export](crate::Context::export) keep its progress in the folder `FILE.parts` until
    /// it is complete, so that the same call resumes it.
    pub fn with_checkpoints(mut self) -> Self {
        self.still.checkpoints = true;
        self
    }
}

/// Where to look for a minibrot, and how far to go towards it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    pub(super) location: Location,
    pub(super) near: Option<[f64; 2]>,
    pub(super) fraction: f64,
}

impl Search {
    /// Searches the disc that spans the location's height, and frames the minibrot.
    pub fn new(location: &Location) -> Self {
        Self { location: location.clone(), near: None, fraction: 1.0 }
    }

    /// Searches only near this place, in half-heights right of and above the centre, up to 100.
    pub fn near(self, right: f64, up: f64) -> Self {
        Self { near: Some([right, up]), ..self }
    }

    /// Goes only this much of the way, from 0 to 1, in the logarithm of the zoom. At 0.5 the shape
    /// around the minibrot is doubled, which is a Julia morph.
    pub fn with_fraction(self, fraction: f64) -> Self {
        Self { fraction, ..self }
    }
}
