//! The formats of a still, and what each holds.

use crate::error::{ExportError, Result};
use crate::export::png;
use crate::formats::BitDepth;
use std::path::Path;

/// The channels take 32 bytes. Five built-in locations at 640×360 compressed to 25 to 30.
const EXR_BYTES_IN_PIXEL: u64 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Png,
    Exr,
    Npy,
}

/// What is wanted of each pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Channels {
    /// The mean colour of its samples.
    pub colour: bool,
    /// The smooth count at its centre.
    pub counts: bool,
    /// The distance estimate at its centre.
    pub distances: bool,
}

impl Channels {
    pub const COLOUR: Self = Self { colour: true, counts: false, distances: false };

    /// Whether the samples at the pixels' centres are kept.
    pub(super) fn keeps_centres(self) -> bool {
        self.counts || self.distances
    }
}

impl FileKind {
    pub fn of_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("exr") => Ok(Self::Exr),
            Some("npy") => Ok(Self::Npy),
            _ => Err(ExportError::UnknownFormat { path: path.to_owned() }.into()),
        }
    }

    pub fn channels(self) -> Channels {
        Channels {
            colour: self != Self::Npy,
            counts: self != Self::Png,
            distances: self == Self::Exr,
        }
    }

    /// A low estimate of the size of a file of so many `pixels`. For a NumPy array it is exact.
    pub(super) fn expected_bytes(self, pixels: u64, bit_depth: BitDepth) -> u64 {
        match self {
            Self::Png => png::expected_bytes(pixels, bit_depth),
            Self::Exr => EXR_BYTES_IN_PIXEL * pixels,
            Self::Npy => size_of::<f64>() as u64 * pixels,
        }
    }
}
