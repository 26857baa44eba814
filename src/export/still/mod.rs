//! A request for one picture.

mod accumulator;
mod bands;
mod output;
mod settings;

pub use accumulator::shader;
pub use settings::StillSettings;

use super::file_kind::{BitDepth, FileKind};
use super::job::{self, Report};
use super::part_folder::PartFolder;
use super::print::Dpi;
use super::shard::Shard;
use crate::control::Control;
use crate::engine::MAX_ITERATIONS;
use crate::error::{Error, Result};
use crate::files::check_writable;
use crate::formats::Location;
use crate::render::{Choices, Hardware, Scheduler};
use crate::view::{Frame, Rect, Size};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Still {
    pub location: Location,
    pub size: Size,
    /// Only this part of the frame, with the colours that it has in the whole.
    pub crop: Option<Rect>,
    /// For each pixel. One is taken at its centre, and more are jittered.
    pub samples: u32,
    pub bit_depth: BitDepth,
    /// Recorded in a PNG.
    pub dpi: Option<Dpi>,
    pub choices: Choices,
    /// The most time to spend checking a spread of the picture's own samples against direct
    /// iteration; `None` checks nothing.
    pub verify: Option<Duration>,
    /// Renders only this share, for [`assemble`](super::assemble) to join.
    #[serde(skip)]
    pub shard: Option<Shard>,
    /// Its ending chooses the [`FileKind`].
    pub output: PathBuf,
    pub overwrite: bool,
}

impl Still {
    pub const MAX_SAMPLES: u32 = 256;
    /// The limit on pixels times samples.
    pub const MAX_POINTS: u64 = 1_000_000_000_000;

    /// The whole frame at one sample a pixel, with everything else automatic.
    pub fn new(location: Location, size: Size, output: PathBuf) -> Self {
        Self {
            location,
            size,
            crop: None,
            samples: 1,
            bit_depth: BitDepth::default(),
            dpi: None,
            choices: Choices::default(),
            verify: None,
            shard: None,
            output,
            overwrite: false,
        }
    }

    /// Quickly refuses what [`Self::export`] would refuse.
    pub fn check(&self) -> Result<()> {
        self.settings()?;
        check_writable(&self.output, self.overwrite)
    }

    pub fn check_samples(samples: u32) -> Result<u32> {
        let fault = || Error::Input(format!("samples must be from 1 to {}", Self::MAX_SAMPLES));
        (1..=Self::MAX_SAMPLES).contains(&samples).then_some(samples).ok_or_else(fault)
    }

    /// Blocks until the file is complete. If it fails or is cancelled, the same request takes up
    /// from its checkpoints.
    pub fn export(&self, hardware: &Hardware, control: &Control) -> Result<Report> {
        self.check()?;
        let adapter = hardware.options.adapter.clone().filter(|_| self.shard.is_none());
        let settings = StillSettings { adapter, ..self.settings()? };
        let folder = PartFolder::open(&self.output, self.overwrite, self.shard)?;
        Ok(job::export(&settings, folder, &Scheduler::new(hardware, self.choices), control)?.0)
    }

    fn settings(&self) -> Result<StillSettings> {
        let kind = FileKind::of_path(&self.output)?;
        let size = Size::new(self.size.width, self.size.height)?;
        let samples = Self::check_samples(self.samples)?;
        let area = self.crop.unwrap_or(size.rect());
        let fits = |start: u32, length: u32, side: u32| {
            length > 0 && start.checked_add(length).is_some_and(|end| end <= side)
        };
        let points = u64::from(area.width) * u64::from(area.height);
        let fault =
            if !fits(area.x, area.width, size.width) || !fits(area.y, area.height, size.height) {
                format!("the crop must be at least 1x1, and lie within the frame of {size}")
            } else if points * u64::from(samples) > Self::MAX_POINTS {
                format!("pixels times samples must be at most {:e}", Self::MAX_POINTS)
            } else if self.location.iterations.is_some_and(|n| !(1..=MAX_ITERATIONS).contains(&n)) {
                format!("iterations must be from 1 to {MAX_ITERATIONS:e}")
            } else {
                return Ok(StillSettings {
                    kind,
                    frame: Frame { view: self.location.view.clone().checked()?, size },
                    area,
                    iterations: self.location.iterations,
                    colouring: self.location.colouring.clone().unwrap_or_default().checked()?,
                    samples: if kind.has_colour() { samples } else { 1 },
                    bit_depth: self.bit_depth,
                    dpi: self.dpi,
                    choices: self.choices,
                    adapter: None,
                    verify: self.verify,
                });
            };
        Err(Error::Input(fault))
    }
}
