//! A request for one picture.

use crate::colour::Colouring;
use crate::engine::MAX_ITERATIONS;
use crate::error::{ExportError, Result};
use crate::export::shard::Shard;
use crate::formats::{BitDepth, Dpi, Location, PictureSettings, Samples};
use crate::render::{Choices, SampleRequest};
use crate::view::{Frame, Rect, Size};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Still {
    pub location: Location,
    pub size: Size,
    /// Renders only this part of the frame, with the colours that it has in the whole.
    pub crop: Option<Rect>,
    pub samples: Samples,
    pub bit_depth: BitDepth,
    /// The resolution in print, which a PNG records.
    pub dpi: Option<Dpi>,
    pub choices: Choices,
    /// The most time to spend checking a spread of the picture's own samples against direct
    /// iteration; `None` checks nothing.
    pub verify: Option<Duration>,
    /// Renders only this share, which is assembled with the others later.
    #[serde(skip)]
    pub shard: Option<Shard>,
    /// The file to write, whose ending chooses the format.
    pub output: PathBuf,
    pub overwrite: bool,
    /// Whether finished bands are kept in `OUTPUT.parts` to resume from. A shard's always are.
    pub checkpoints: bool,
}

impl Still {
    /// The limit on pixels times samples.
    pub const MAX_POINTS: u64 = 1_000_000_000_000;

    /// The whole frame at one sample a pixel, with everything else automatic.
    pub fn new(location: Location, size: Size, output: PathBuf) -> Self {
        Self {
            location,
            size,
            crop: None,
            samples: Samples::ONE,
            bit_depth: BitDepth::default(),
            dpi: None,
            choices: Choices::default(),
            verify: None,
            shard: None,
            output,
            overwrite: false,
            checkpoints: true,
        }
    }

    /// Like [`Self::new`], for a picture that is only [rendered](Self::render) and needs no file.
    pub fn in_memory(location: Location, size: Size) -> Self {
        Self::new(location, size, PathBuf::new())
    }

    /// What the picture remembers of how it was made.
    pub fn settings(&self) -> PictureSettings {
        let Self { size: Size { width, height }, samples, bit_depth, dpi, .. } = *self;
        PictureSettings { width, height, samples, bit_depth, dpi }
    }

    #[must_use]
    pub fn with_settings(self, settings: PictureSettings) -> Self {
        let PictureSettings { samples, bit_depth, dpi, .. } = settings;
        Self { size: settings.size(), samples, bit_depth, dpi, ..self }
    }

    /// Refuses values that are out of range, and spells out the crop and all that the file carries.
    pub(crate) fn checked(&self) -> Result<Self> {
        let Size { width, height } = Size::new(self.size.width, self.size.height)?;
        let samples = self.samples.checked()?.usual_count();
        let area = self.area();
        let fits = |start: u32, length: u32, side: u32| {
            length > 0 && start.checked_add(length).is_some_and(|end| end <= side)
        };
        if !fits(area.x, area.width, width) || !fits(area.y, area.height, height) {
            return Err(ExportError::CropOutsideFrame { width, height }.into());
        }
        if self.pixels() * u64::from(samples) > Self::MAX_POINTS {
            return Err(ExportError::TooManyPoints { max: Self::MAX_POINTS }.into());
        }
        let iterations = self.location.iterations;
        if iterations.is_some_and(|limit| !(1..=MAX_ITERATIONS).contains(&limit)) {
            return Err(ExportError::Iterations { max: MAX_ITERATIONS }.into());
        }
        let view = self.location.view.clone().checked()?;
        let colouring = Some(self.colouring().checked()?);
        let location = Location { view, iterations, colouring, picture: Some(self.settings()) };
        Ok(Self { location, crop: Some(area), ..self.clone() })
    }

    pub(super) fn frame(&self) -> Frame {
        Frame { view: self.location.view.clone(), size: self.size }
    }

    /// The part of the frame that is rendered.
    pub(super) fn area(&self) -> Rect {
        self.crop.unwrap_or(self.size.rect())
    }

    /// The number of pixels in that part.
    pub(super) fn pixels(&self) -> u64 {
        u64::from(self.area().width) * u64::from(self.area().height)
    }

    pub(super) fn colouring(&self) -> Colouring {
        self.location.colouring.clone().unwrap_or_default()
    }
}

/// What a coloured picture of one sample a pixel asks of the renderer.
pub fn request_for(location: &Location, size: Size, choices: Choices) -> SampleRequest {
    let colouring = location.colouring.clone().unwrap_or_default();
    SampleRequest {
        iterations: location.iterations,
        detail: colouring.needs_detail(),
        tracing: colouring.tracing(),
        choices,
        ..SampleRequest::new(Frame { view: location.view.clone(), size })
    }
}
