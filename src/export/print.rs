//! Sizes on paper.

use crate::error::{Error, ExportError, Result};
use crate::formats::{Dpi, parse_finite};
use crate::view::Size;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    #[serde(rename = "cm")]
    Centimetre,
    #[serde(rename = "mm")]
    Millimetre,
    #[serde(rename = "in")]
    Inch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PrintSize {
    sides: [f64; 2],
    unit: Unit,
}

/// The usual papers, with the long side across.
pub const PAPERS: [(&str, PrintSize); 9] = [
    ("A5", PrintSize::new(210.0, 148.0, Unit::Millimetre)),
    ("A4", PrintSize::new(297.0, 210.0, Unit::Millimetre)),
    ("A3", PrintSize::new(420.0, 297.0, Unit::Millimetre)),
    ("A2", PrintSize::new(594.0, 420.0, Unit::Millimetre)),
    ("A1", PrintSize::new(841.0, 594.0, Unit::Millimetre)),
    ("A0", PrintSize::new(1189.0, 841.0, Unit::Millimetre)),
    ("Letter", PrintSize::new(11.0, 8.5, Unit::Inch)),
    ("Legal", PrintSize::new(14.0, 8.5, Unit::Inch)),
    ("Tabloid", PrintSize::new(17.0, 11.0, Unit::Inch)),
];

impl Unit {
    pub const ALL: [Self; 3] = [Self::Centimetre, Self::Millimetre, Self::Inch];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Centimetre => "cm",
            Self::Millimetre => "mm",
            Self::Inch => "in",
        }
    }

    /// The dots in one of this unit.
    pub fn dots(self, dpi: Dpi) -> f64 {
        match self {
            Self::Centimetre => dpi.get() / 2.54,
            Self::Millimetre => dpi.get() / 25.4,
            Self::Inch => dpi.get(),
        }
    }
}

impl PrintSize {
    const fn new(width: f64, height: f64, unit: Unit) -> Self {
        Self { sides: [width, height], unit }
    }

    pub fn pixels(self, dpi: Dpi) -> Result<Size> {
        let [width, height] = self.sides.map(|side| (side * self.unit.dots(dpi)).round() as u32);
        Size::new(width, height)
    }

    /// A paper's name in lower case, which may be followed by `portrait` or `landscape`.
    fn of_paper(text: &str) -> Option<Self> {
        let (name, way) = text.split_once(['-', ' ']).unwrap_or((text, "landscape"));
        let &(_, paper) = PAPERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        let [long, short] = paper.sides;
        match way.trim() {
            "landscape" => Some(paper),
            "portrait" => Some(Self::new(short, long, paper.unit)),
            _ => None,
        }
    }
}

impl FromStr for PrintSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let in_unit = |unit: Unit| {
            let (width, height) = text.strip_suffix(unit.symbol())?.split_once(['x', '×'])?;
            let width = width.trim().trim_end_matches(unit.symbol());
            Some(Self::new(parse_finite(width).ok()?, parse_finite(height).ok()?, unit))
        };
        let size = Unit::ALL.into_iter().find_map(in_unit).or_else(|| Self::of_paper(&text));
        size.ok_or(ExportError::MalformedPrintSize.into())
    }
}
