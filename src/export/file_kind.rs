//! The kinds of still, and what each must do to be written in bands.

use crate::engine::Tile;
use crate::error::{Error, Result};
use crate::view::Rect;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Png,
    Exr,
    Npy,
}

/// Bits in each channel of a PNG.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum BitDepth {
    #[default]
    #[value(name = "8")]
    Eight,
    #[value(name = "16")]
    Sixteen,
}

impl FileKind {
    pub fn of_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("exr") => Ok(Self::Exr),
            Some("npy") => Ok(Self::Npy),
            _ => Err(Error::Input(format!("{} must end in .png, .exr or .npy", path.display()))),
        }
    }

    pub fn has_colour(self) -> bool {
        self != Self::Npy
    }

    pub fn has_counts(self) -> bool {
        self != Self::Png
    }
}

/// Whole rows of the picture.
pub struct Band {
    /// In the frame's pixels.
    pub rect: Rect,
    /// Linear light; empty if the file has no colour.
    pub colours: Vec<[f32; 3]>,
    /// The pixels' centres; empty if the file has no counts.
    pub centres: Tile,
}

pub trait Encoder: Sync {
    /// A band's bytes, which depend on no other band. Uses all cores.
    fn encode(&self, band: &Band) -> Result<Vec<u8>>;

    /// Writes the file around its encoded bands. `path` is for messages.
    fn write(&self, file: &mut File, path: &Path, bands: &mut dyn Parts) -> Result<()>;
}

/// An output's parts in order: a picture's encoded bands, from the top.
pub trait Parts {
    fn next(&mut self) -> Result<Option<Vec<u8>>>;

    fn drain(&mut self) -> Result<()> {
        while self.next()?.is_some() {}
        Ok(())
    }

    /// The verdict on the picture, if one was asked for. It is known after the last band.
    fn verdict(&self) -> Option<String> {
        None
    }
}

/// For bytes that passed their checksum and still make no sense.
pub fn malformed_band() -> Error {
    Error::Failed("a stored part does not fit this picture".into())
}
