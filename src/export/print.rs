//! Sizes on paper.

use crate::error::{Error, ExportError, Result};
use crate::formats::parse_finite;
use crate::view::Size;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::str::FromStr;

/// Dots to the inch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Dpi(f64);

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

impl Dpi {
    pub const USUAL: Self = Self(300.0);
    pub const RANGE: RangeInclusive<f64> = 1.0..=100_000.0;

    pub fn get(self) -> f64 {
        self.0
    }

    /// The dots in one `unit` of length.
    pub fn in_a(self, unit: Unit) -> f64 {
        match unit {
            Unit::Centimetre => self.0 / 2.54,
            Unit::Millimetre => self.0 / 25.4,
            Unit::Inch => self.0,
        }
    }

    /// The dots in a metre, which is the unit that a PNG records.
    pub fn in_a_metre(self) -> u32 {
        (100.0 * self.in_a(Unit::Centimetre)).round() as u32
    }
}

impl TryFrom<f64> for Dpi {
    type Error = Error;

    fn try_from(dots: f64) -> Result<Self> {
        let (min, max) = Self::RANGE.into_inner();
        Self::RANGE
            .contains(&dots)
            .then_some(Self(dots))
            .ok_or(ExportError::Dpi { min, max }.into())
    }
}

impl FromStr for Dpi {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_finite(text)?.try_into()
    }
}

impl Unit {
    pub const ALL: [Self; 3] = [Self::Centimetre, Self::Millimetre, Self::Inch];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Centimetre => "cm",
            Self::Millimetre => "mm",
            Self::Inch => "in",
        }
    }
}

impl PrintSize {
    pub fn pixels(self, dpi: Dpi) -> Result<Size> {
        let [width, height] = self.sides.map(|side| (side * dpi.in_a(self.unit)).round() as u32);
        Size::new(width, height)
    }
}

impl FromStr for PrintSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let in_unit = |unit: Unit| {
            let (width, height) = text.strip_suffix(unit.symbol())?.split_once(['x', '×'])?;
            let width = width.trim().trim_end_matches(unit.symbol());
            Some(Self { sides: [parse_finite(width).ok()?, parse_finite(height).ok()?], unit })
        };
        Unit::ALL.into_iter().find_map(in_unit).ok_or(ExportError::MalformedPrintSize.into())
    }
}
