//! What a picture remembers of how it was made, in the table `[picture]` of its location.

use super::number::parse_finite;
use crate::error::{Error, ExportError, Result};
use crate::view::Size;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PictureSettings {
    /// The size of the whole frame, even if the picture is a crop of it.
    pub width: u32,
    pub height: u32,
    pub samples: Samples,
    pub bit_depth: BitDepth,
    pub dpi: Option<Dpi>,
}

/// How many samples each pixel gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "toml::Value")]
pub enum Samples {
    /// They go where they show, for the error that 16 in every pixel would leave.
    Auto,
    /// One is taken at the pixel's centre, and more are jittered.
    Fixed(u32),
}

/// Bits in each channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[serde(try_from = "u32", into = "u32")]
pub enum BitDepth {
    #[default]
    #[cfg_attr(feature = "app", value(name = "8"))]
    Eight,
    #[cfg_attr(feature = "app", value(name = "16"))]
    Sixteen,
}

/// Dots to the inch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Dpi(f64);

impl Default for PictureSettings {
    fn default() -> Self {
        Self {
            width: 1920,
            height: 1080,
            samples: Samples::ONE,
            bit_depth: BitDepth::Eight,
            dpi: None,
        }
    }
}

impl PictureSettings {
    pub fn size(self) -> Size {
        Size { width: self.width, height: self.height }
    }

    pub(super) fn checked(self) -> Result<Self> {
        Size::new(self.width, self.height).map(|_| self)
    }
}

impl Samples {
    pub const ONE: Self = Self::Fixed(1);
    pub const MAX: u32 = 256;

    /// About how many a pixel gets on average, for estimates of cost.
    pub fn usual_count(self) -> u32 {
        match self {
            Self::Auto => 8,
            Self::Fixed(count) => count,
        }
    }

    pub fn checked(self) -> Result<Self> {
        match self {
            Self::Auto | Self::Fixed(1..=Self::MAX) => Ok(self),
            Self::Fixed(_) => Err(ExportError::Samples { max: Self::MAX }.into()),
        }
    }
}

impl FromStr for Samples {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim() {
            word if word.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            number => Self::Fixed(number.parse().unwrap_or(0)).checked(),
        }
    }
}

impl TryFrom<toml::Value> for Samples {
    type Error = Error;

    fn try_from(value: toml::Value) -> Result<Self> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Samples> for toml::Value {
    fn from(samples: Samples) -> Self {
        match samples {
            Samples::Auto => "auto".into(),
            Samples::Fixed(count) => count.into(),
        }
    }
}

impl TryFrom<u32> for BitDepth {
    type Error = Error;

    fn try_from(bits: u32) -> Result<Self> {
        match bits {
            8 => Ok(Self::Eight),
            16 => Ok(Self::Sixteen),
            _ => Err(ExportError::BitDepth.into()),
        }
    }
}

impl From<BitDepth> for u32 {
    fn from(depth: BitDepth) -> Self {
        match depth {
            BitDepth::Eight => 8,
            BitDepth::Sixteen => 16,
        }
    }
}

impl Dpi {
    pub const USUAL: Self = Self(300.0);
    pub const RANGE: RangeInclusive<f64> = 1.0..=100_000.0;

    pub fn get(self) -> f64 {
        self.0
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
