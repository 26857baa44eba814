//! Locations and palettes, ours and other programs'.
//!
//! `document` tells the formats apart. `toml_fields`, `labelled` and `entries` reduce the three
//! syntaxes to [`fields::Fields`], and one file for each program gives those their meaning.

mod document;
mod entries;
mod fields;
mod fractint;
mod fraktaler;
mod kalles;
mod kalles_colour;
mod labelled;
mod native;
mod number;
mod png_text;
mod rust_fractal;
mod snippet;
mod toml_fields;
mod ultra_fractal;

pub use document::MAX_TEXT_BYTES;
pub use number::{parse_decimal, parse_degrees, parse_finite, parse_iterations};
pub use png_text::PNG_KEYWORD;

use crate::colour::Colouring;
use crate::error::{Error, Result};
use crate::numeric::Decimal;
use crate::view::View;
use document::Document;
use std::path::Path;

/// For file dialogs. Reading goes by the content.
pub const LOCATION_EXTENSIONS: &[&str] = &["toml", "kfr", "png", "upr", "par", "txt"];
pub const PALETTE_EXTENSIONS: &[&str] = &["kfp", "map"];

/// Everything that a location file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub view: View,
    /// `None` is automatic.
    pub iterations: Option<u64>,
    /// `None` is the default colouring.
    pub colouring: Option<Colouring>,
}

impl From<View> for Location {
    fn from(view: View) -> Self {
        Self { view, iterations: None, colouring: None }
    }
}

impl Location {
    pub fn to_toml(&self) -> String {
        native::write(self, None)
    }

    /// The name comes back as [`Opened::name`].
    pub fn to_named_toml(&self, name: &str) -> String {
        native::write(self, Some(name))
    }
}

/// A location as it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Opened {
    pub location: Location,
    pub name: Option<String>,
    /// Whose format it was taken for, such as "Kalles Fraktaler".
    pub format: &'static str,
    /// What was dropped or is doubtful, one line each.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenedPalette {
    pub colouring: Colouring,
    pub warnings: Vec<String>,
}

/// `entry` picks from a file that holds several, by name or by number from 1.
pub fn read_location(path: &Path, entry: Option<&str>) -> Result<Opened> {
    let mut opened = read(path, |document| open(document, entry))?;
    if opened.format == rust_fractal::PROGRAM {
        opened.warnings.extend(rust_fractal::doubt_from_name(path));
    }
    Ok(opened)
}

/// As [`read_location`], for a file's content or pasted text.
pub fn parse_location(bytes: &[u8], entry: Option<&str>) -> Result<Opened> {
    open(Document::parse(bytes)?, entry)
}

/// The names to pick from; none unless the format has entries.
pub fn read_entries(path: &Path) -> Result<Vec<String>> {
    read(path, |document| Ok(document.entry_names()))
}

/// The colours of a palette file or of a location file, whatever its formula.
pub fn read_palette(path: &Path) -> Result<OpenedPalette> {
    read(path, Document::palette)
}

pub fn parse_palette(bytes: &[u8]) -> Result<OpenedPalette> {
    Document::parse(bytes)?.palette()
}

/// Whether a dropped file is meant to recolour the view and not to move it. Only its extension
/// tells a `.kfp` from a `.kfr`.
pub fn is_palette(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("kfp"))
        || Document::read(path).is_ok_and(|document| document.is_palette())
}

fn read<T>(path: &Path, interpret: impl FnOnce(Document) -> Result<T>) -> Result<T> {
    let outcome = Document::read(path).and_then(interpret);
    outcome.map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}

fn open(document: Document, entry: Option<&str>) -> Result<Opened> {
    let mut opened = document.location(entry)?;
    let mut view = opened.location.view.checked()?;
    // Negated angles would otherwise be written as -0.
    view.rotation += 0.0;
    opened.warnings.extend(too_few_digits(&view));
    opened.location.view = view;
    Ok(opened)
}

/// A coordinate whose last digit is worth more than the picture's height was probably cut short.
/// Multiples of a quarter, such as those of −2 and i, are taken to be exact.
fn too_few_digits(view: &View) -> Option<String> {
    let needed = -(view.half_height() * 2.0).log10();
    let is_exact = |part: &Decimal| part.places() <= 2 && (part.to_float(53) << 2u32).is_integer();
    let places = [&view.centre.re, &view.centre.im]
        .into_iter()
        .filter(|part| !is_exact(part) && !part.to_wide().is_zero())
        .map(Decimal::places)
        .min()?;
    ((places as f64) < needed).then(|| {
        format!(
            "the centre has too few digits for its zoom: {places} decimal places, where about {} \
             are needed",
            needed.ceil() + 3.0
        )
    })
}

/// A format that we write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Hadal,
    KallesFraktaler,
    Fraktaler3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub text: String,
    /// What the format could not hold.
    pub warnings: Vec<String>,
}

impl Format {
    pub fn of_path(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        [(".f3.toml", Self::Fraktaler3), (".toml", Self::Hadal), (".kfr", Self::KallesFraktaler)]
            .into_iter()
            .find_map(|(ending, format)| name.ends_with(ending).then_some(format))
            .ok_or_else(|| {
                let path = path.display();
                Error::Input(format!("{path}: the name must end in .toml, .kfr or .f3.toml"))
            })
    }

    pub fn write(self, location: &Location) -> Written {
        match self {
            Self::Hadal => Written { text: location.to_toml(), warnings: Vec::new() },
            Self::KallesFraktaler => kalles::write(location),
            Self::Fraktaler3 => fraktaler::write(location),
        }
    }
}

/// The limit to write in a format that has no automatic one.
fn fixed_iterations(location: &Location, warnings: &mut Vec<String>) -> u64 {
    location.iterations.unwrap_or_else(|| {
        let decades = location.view.zoom.to_wide().log10().max(0.0) as u64;
        let limit = 10_000 * (1 + decades);
        warnings.push(format!("this format needs an iteration limit, so {limit} was written"));
        limit
    })
}

fn other_formula(name: &str) -> Error {
    Error::Input(format!("the formula is {name}; Hadal draws only the Mandelbrot set, z² + c"))
}

/// The warning that lists what a reader left out, if anything.
fn dropped(features: &[(bool, &str)]) -> Option<String> {
    let present: Vec<_> = features.iter().filter(|(on, _)| *on).map(|(_, name)| *name).collect();
    (!present.is_empty()).then(|| format!("not supported, and left out: {}", present.join(", ")))
}
