//! Tells the formats apart by their content.

use super::entries::{self, Entry};
use super::fields::Fields;
use super::number::excerpt;
use super::toml_fields::Toml;
use super::{Opened, OpenedPalette};
use super::{fractint, fraktaler, kalles, kalles_colour, labelled, native, png_text};
use super::{rust_fractal, snippet, ultra_fractal};
use crate::error::{Error, Result};
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

/// Room for a centre and a zoom of the most digits allowed. A PNG may be any size.
pub const MAX_TEXT_BYTES: usize = 8 << 20;
/// Bounds the memory of the parsers, which is far greater for each item than for each digit.
const MAX_ITEMS: usize = 500_000;

pub enum Document {
    Native(Toml),
    Fraktaler(Fields),
    RustFractal(Fields),
    Kalles(Fields),
    Snippet(Fields),
    Entries(Vec<Entry>),
    Map(Vec<[u8; 3]>),
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = |error| Error::Input(format!("cannot read it: {error}"));
        let mut file = File::open(path).map_err(unreadable)?;
        let mut bytes = Vec::new();
        (&mut file).take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() > MAX_TEXT_BYTES && png_text::is_png(&bytes) {
            file.rewind().map_err(unreadable)?;
            return Self::from_png(BufReader::new(file));
        }
        Self::parse(&bytes)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if png_text::is_png(bytes) {
            return Self::from_png(Cursor::new(bytes));
        }
        Self::from_text(&decode(bytes)?)
    }

    fn from_png(png: impl BufRead + Seek) -> Result<Self> {
        Self::from_text(&decode(png_text::read(png)?.as_bytes())?)
    }

    fn from_text(text: &str) -> Result<Self> {
        let toml_fault = match Toml::parse(text).or_else(|_| Toml::parse_mended(text)) {
            Ok(toml) => return Ok(Self::from_toml(toml)),
            Err(fault) => fault,
        };
        if let Some(colours) = fractint::parse_map(text) {
            return colours.map(Self::Map);
        }
        let fields = labelled::parse(text);
        let is_labelled = snippet::has_centre(&fields) || kalles::has_own_key(&fields);
        // A par has lines that look labelled, and a kfr may have braces within a value.
        let entries = entries::parse(text);
        let is_heading = |entry: &Entry| !is_labelled || !entry.name.contains([':', '=']);
        if is_meant_as_toml(text) {
            Err(toml_fault)
        } else if entries.first().is_some_and(is_heading) {
            Ok(Self::Entries(entries))
        } else if fields.has("Formula") && fields.has("Size") {
            Err(Error::Input("Imagina's .imt files are not supported".into()))
        } else if kalles::recognises(&fields, text) {
            Ok(Self::Kalles(fields))
        } else {
            Ok(Self::Snippet(fields))
        }
    }

    fn from_toml(toml: Toml) -> Self {
        let fields = &toml.fields;
        if fraktaler::recognises(fields) {
            Self::Fraktaler(toml.fields)
        } else if snippet::has_own_scale(fields) {
            Self::Snippet(toml.fields)
        } else if rust_fractal::recognises(fields) {
            Self::RustFractal(toml.fields)
        } else {
            Self::Native(toml)
        }
    }

    pub fn location(self, entry: Option<&str>) -> Result<Opened> {
        match self {
            Self::Entries(entries) => open_entry(&entries, entry),
            _ if entry.is_some() => Err(Error::Input("it has no entries to pick from".into())),
            _ if self.is_palette() => Err(Error::Input("it is a palette, not a location".into())),
            Self::Native(toml) => native::read(&toml),
            Self::Fraktaler(fields) => fraktaler::read(&fields),
            Self::RustFractal(fields) => rust_fractal::read(&fields),
            Self::Kalles(fields) => kalles::read(&fields),
            Self::Snippet(fields) => snippet::read(&fields),
            Self::Map(_) => unreachable!("a map is a palette"),
        }
    }

    pub fn palette(self) -> Result<OpenedPalette> {
        let mut warnings = Vec::new();
        let colouring = match self {
            Self::Native(toml) => native::colouring(&toml)?,
            Self::RustFractal(fields) => rust_fractal::colouring(&fields)?,
            Self::Kalles(fields) => kalles_colour::read(&fields, &mut warnings)?,
            Self::Map(colours) => Some(fractint::ring(&colours)?),
            Self::Entries(entries) => match entries::pick(&entries, None)? {
                entry if ultra_fractal::recognises(entry) => ultra_fractal::palette(entry)?,
                entry => fractint::colouring(&entries::words(&entry.lines))?,
            },
            Self::Fraktaler(_) | Self::Snippet(_) => None,
        };
        let colouring = colouring.ok_or_else(|| Error::Input("it holds no palette".into()))?;
        Ok(OpenedPalette { colouring, warnings })
    }

    /// Whether it has colours and no coordinates.
    pub fn is_palette(&self) -> bool {
        match self {
            Self::Map(_) => true,
            Self::Kalles(fields) => fields.has("Colors") && !fields.has_any(&["Re", "Im", "Zoom"]),
            Self::RustFractal(fields) => !snippet::has_centre(fields),
            Self::Native(toml) => native::is_palette(&toml.fields),
            _ => false,
        }
    }

    pub fn entry_names(self) -> Vec<String> {
        match self {
            Self::Entries(entries) => entries.into_iter().map(|entry| entry.name).collect(),
            _ => Vec::new(),
        }
    }
}

/// Text within the limits, with plain line ends.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let fault = if bytes.len() > MAX_TEXT_BYTES {
        format!("it is over {} MiB, too large for a location", MAX_TEXT_BYTES >> 20)
    } else if bytes.iter().filter(|byte| b"\r\n ,.=:[{".contains(byte)).count() > MAX_ITEMS {
        format!("it has more than {MAX_ITEMS} words and lines")
    } else if bytes.trim_ascii().is_empty() {
        "it is empty".into()
    } else {
        return Ok(encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n"));
    };
    Err(Error::Input(fault))
}

/// Whether text that does not parse has a line that only a TOML location would have.
fn is_meant_as_toml(text: &str) -> bool {
    text.lines().map(str::trim).any(|line| {
        let line = line.to_ascii_lowercase();
        let (key, value) = line.split_once('=').unwrap_or_default();
        let is_quoted = value.trim_start().starts_with('"') && !value.contains('=');
        ["[location]", "[colouring]"].contains(&line.as_str())
            || ["version", "program", "flip", "rotation", "rotate"].contains(&key.trim_end())
                && key.ends_with(' ')
            || key.starts_with("location.")
            || is_quoted && ["re", "im", "real", "imag", "zoom"].contains(&key.trim_end())
    })
}

fn open_entry(entries: &[Entry], wanted: Option<&str>) -> Result<Opened> {
    let entry = entries::pick(entries, wanted)?;
    let read = if ultra_fractal::recognises(entry) { ultra_fractal::read } else { fractint::read };
    let others = (wanted.is_none() && entries.len() > 1).then(|| entries::listing(entries));
    let mut opened = read(entry).map_err(|error| {
        let others = others.as_ref().map_or(String::new(), |listing| format!("; {listing}"));
        Error::Input(format!("entry {}: {error}{others}", excerpt(&entry.name)))
    })?;
    opened.name = Some(entry.name.clone());
    opened.warnings.extend(others.map(|listing| format!("the first entry was opened; {listing}")));
    Ok(opened)
}
