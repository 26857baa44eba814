//! Locations and palettes, ours and other programs'.
//!
//! `recognise` tells the formats apart, `syntax` reduces each to a list of fields, and `programs`
//! gives those their meaning. Text of no known format goes to `paste`. `review` then accounts for
//! whatever bears on the view and was not read.

// Each module imports only from those above it.
mod text;

mod geometry;

mod number;

mod picture_settings;

mod location;

mod labels;

mod syntax;

mod formula;

mod paste;

mod review;

mod programs;

mod collection;

mod project;

mod recognise;

mod video_comment;

mod pictures;

mod document;

mod own;

pub use collection::{Listed, Pick};
pub use document::Document;
pub use location::{Filing, Location, Opened, OpenedPalette, Written};
pub use number::{
    parse_decimal, parse_degrees, parse_finite, parse_iterations, parse_julia, parse_zoom,
};
pub use own::{parse_own_colours, parse_own_location};
pub use picture_settings::{BitDepth, Dpi, PictureSettings, Samples};
pub use pictures::PNG_KEYWORD;
pub use programs::native::write_colours as colours_to_toml;
#[cfg(feature = "app")]
pub use project::ProjectText;
pub use text::{MAX_TEXT_BYTES, decode as decode_text};
#[cfg(feature = "app")]
pub use video_comment::video_comment;

use crate::error::{FormatError, Result};
use crate::view::View;
use programs::{fraktaler, kalles, native};
use std::path::Path;

/// The extensions that file dialogs and imports offer. Reading goes by a file's content.
pub const LOCATION_EXTENSIONS: &[&str] = &[
    "toml", "kfr", "upr", "par", "ini", "xpf", "mdz", "fdn", "imt", "fct", "fractal", "txt",
    "json", "md", "png", "exr", "jpg", "jpeg", "tif", "tiff", "mp4", "mkv", "mov", "webm",
];
pub const PALETTE_EXTENSIONS: &[&str] = &["kfp", "map", "ugr"];

impl Location {
    pub fn to_toml(&self) -> String {
        native::write(self, None, &Filing::default())
    }

    /// The text of a bookmark. The name and the filing come back as [`Opened::name`] and
    /// [`Opened::filing`].
    pub fn to_named_toml(&self, name: &str, filing: &Filing) -> String {
        native::write(self, Some(name), filing)
    }
}

/// Reads a file of any format. `entry` picks among several locations, by name or by number from 1.
pub fn read_location(path: &Path, entry: Option<&str>) -> Result<Opened> {
    Document::read(path)?.location(entry.into())
}

/// As [`read_location`], for a file's content or pasted text.
pub fn parse_location(bytes: &[u8], entry: Option<&str>) -> Result<Opened> {
    Document::parse(bytes)?.location(entry.into())
}

/// The colours of a palette file or of a location file, whatever its formula.
pub fn read_palette(path: &Path) -> Result<OpenedPalette> {
    Document::read(path)?.palette(Pick::First)
}

pub fn parse_palette(bytes: &[u8]) -> Result<OpenedPalette> {
    Document::parse(bytes)?.palette(Pick::First)
}

/// A format that we write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Format {
    #[cfg_attr(feature = "app", value(name = "toml"))]
    Hadal,
    #[cfg_attr(feature = "app", value(name = "kfr"))]
    KallesFraktaler,
    #[cfg_attr(feature = "app", value(name = "f3.toml"))]
    Fraktaler3,
}

impl Format {
    pub fn of_path(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        [(".f3.toml", Self::Fraktaler3), (".toml", Self::Hadal), (".kfr", Self::KallesFraktaler)]
            .into_iter()
            .find_map(|(ending, format)| name.ends_with(ending).then_some(format))
            .ok_or_else(|| FormatError::UnknownEnding(path.into()).into())
    }

    /// Whether its files can leave the iteration limit to their reader. For the others, give the
    /// location the limit that it would be rendered with.
    pub fn has_automatic_limit(self) -> bool {
        self == Self::Hadal
    }

    /// Refuses a view that its files cannot describe.
    pub fn check_holds(self, view: &View) -> Result<()> {
        if self == Self::Hadal { Ok(()) } else { view.check_mandelbrot("this file format") }
    }

    pub fn write(self, location: &Location) -> Written {
        match self {
            Self::Hadal => Written { text: location.to_toml(), warnings: Vec::new() },
            Self::KallesFraktaler => kalles::write(location),
            Self::Fraktaler3 => fraktaler::write(location),
        }
    }
}
