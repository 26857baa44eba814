//! The formats of a still, and what each holds.

use crate::error::{ExportError, Result};
use crate::export::{png, tiff};
use crate::formats::BitDepth;
use crate::memory;
use crate::view::Rect;
use std::path::Path;

/// The channels take 32 bytes. Five built-in locations at 640×360 compressed to 25 to 30.
const EXR_BYTES_IN_PIXEL: u64 = 24;

/// JPEG itself allows 65,535, but libjpeg, which most programs read it with, stops here.
const MAX_JPEG_SIDE: u32 = 65_500;
/// A JPEG is encoded whole: its pixels and its file are both in memory.
const JPEG_MEMORY_FOR_PIXEL: u64 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Png,
    #[cfg(feature = "app")]
    Jpeg,
    Tiff,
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
    /// The endings of the files, with the usual one first.
    pub const EXTENSIONS: [&str; 7] = ["png", "jpg", "jpeg", "tif", "tiff", "exr", "npy"];

    pub fn of_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            #[cfg(feature = "app")]
            Some("jpg" | "jpeg") => Ok(Self::Jpeg),
            Some("tif" | "tiff") => Ok(Self::Tiff),
            Some("exr") => Ok(Self::Exr),
            Some("npy") => Ok(Self::Npy),
            _ => Err(ExportError::UnknownFormat { path: path.to_owned() }.into()),
        }
    }

    pub fn channels(self) -> Channels {
        Channels {
            colour: self != Self::Npy,
            counts: matches!(self, Self::Exr | Self::Npy),
            distances: self == Self::Exr,
        }
    }

    /// Refuses a picture that the format cannot hold.
    pub(super) fn check_area(self, Rect { width, height, .. }: Rect) -> Result<()> {
        if matches!(self, Self::Png | Self::Tiff | Self::Exr | Self::Npy) {
            return Ok(());
        } else if width.max(height) > MAX_JPEG_SIDE {
            return Err(ExportError::TooLargeForJpeg { max: MAX_JPEG_SIDE }.into());
        }
        let pixels = u64::from(width) * u64::from(height);
        memory::check_available("a JPEG of this size", JPEG_MEMORY_FOR_PIXEL * pixels)
    }

    /// A low estimate of the size of a file of so many `pixels`. For a NumPy array it is exact.
    pub(super) fn expected_bytes(self, pixels: u64, bit_depth: BitDepth) -> u64 {
        match self {
            Self::Png => png::expected_bytes(pixels, bit_depth),
            // Smooth frames take a tenth of a byte for each pixel.
            #[cfg(feature = "app")]
            Self::Jpeg => pixels / 10,
            Self::Tiff => tiff::BYTES_IN_PIXEL * pixels,
            Self::Exr => EXR_BYTES_IN_PIXEL * pixels,
            Self::Npy => size_of::<f64>() as u64 * pixels,
        }
    }
}
