//! A request for one picture.

use super::order::Order;
use super::{FileKind, Shard, still_job};
use crate::control::Control;
use crate::engine::MAX_ITERATIONS;
use crate::error::{Error, Result};
use crate::files::check_writable;
use crate::formats::Location;
use crate::render::verify::Verdict;
use crate::render::{Choices, Hardware, Plan, Timings};
use crate::view::{Frame, Rect, Size};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

/// Bits in each channel of a PNG.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum BitDepth {
    #[default]
    #[value(name = "8")]
    Eight,
    #[value(name = "16")]
    Sixteen,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Still {
    pub location: Location,
    pub size: Size,
    /// Only this part of the frame, with the colours that it has in the whole.
    pub crop: Option<Rect>,
    /// For each pixel. One is taken at its centre, and more are jittered.
    pub samples: u32,
    pub bit_depth: BitDepth,
    pub choices: Choices,
    /// The most time to spend checking a spread of the picture's own samples against direct
    /// iteration; `None` checks nothing.
    pub verify: Option<Duration>,
    /// Renders only this share, for [`assemble_still`](super::assemble_still) to join.
    pub shard: Option<Shard>,
    /// Its ending chooses the [`FileKind`].
    pub output: PathBuf,
    pub overwrite: bool,
}

/// How a picture was made.
#[derive(Clone, Debug)]
pub struct Report {
    pub plan: Plan,
    pub timings: Timings,
    /// Spent on colour, encoding and writing, mostly while later pixels were being computed.
    pub output: Duration,
    /// How many bands the picture has.
    pub parts: u32,
    /// How many of them this run computed.
    pub parts_rendered: u32,
    /// If one was asked for.
    pub verdict: Option<Verdict>,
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
            choices: Choices::default(),
            verify: None,
            shard: None,
            output,
            overwrite: false,
        }
    }

    /// Quickly refuses what [`Self::export`] would refuse.
    pub fn check(&self) -> Result<()> {
        self.order()?;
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
        let adapter = hardware.adapter().filter(|_| self.shard.is_none()).map(str::to_owned);
        still_job::run(self, &Order { adapter, ..self.order()? }, hardware, control)
    }

    fn order(&self) -> Result<Order> {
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
                return Ok(Order {
                    kind,
                    frame: Frame { view: self.location.view.clone().checked()?, size },
                    area,
                    iterations: self.location.iterations,
                    colouring: self.location.colouring.clone().unwrap_or_default().checked()?,
                    samples: if kind.has_colour() { samples } else { 1 },
                    bit_depth: self.bit_depth,
                    choices: self.choices,
                    adapter: None,
                });
            };
        Err(Error::Input(fault))
    }
}
