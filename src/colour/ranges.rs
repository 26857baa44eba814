//! Checks of settings, whose errors name the key.

use crate::error::{ColourError, Error, Result};
use std::fmt::Display;
use std::ops::RangeInclusive;

pub const SHARE: RangeInclusive<f64> = 0.0..=1.0;
pub const FINITE: RangeInclusive<f64> = f64::MIN..=f64::MAX;
pub const ANY_NUMBER: RangeInclusive<f64> = -1e15..=1e15;

/// Refuses the first setting that is outside its range. Each is a key, a value and a range.
pub fn check(settings: &[(&'static str, f64, RangeInclusive<f64>)]) -> Result<()> {
    let error = match settings.iter().find(|(_, value, range)| !range.contains(value)) {
        None => return Ok(()),
        Some((key, _, range)) if *range == FINITE => ColourError::NotFinite { key },
        Some((key, _, range)) if *range == ANY_NUMBER => {
            ColourError::TooLarge { key, max: *range.end() }
        }
        Some((key, _, range)) => {
            ColourError::OutOfRange { key, min: *range.start(), max: *range.end() }
        }
    };
    Err(error.into())
}

/// For `map_err`: names the table in which an error lies.
pub fn inside(table: impl Display) -> impl FnOnce(Error) -> Error {
    move |error| ColourError::InTable { table: table.to_string(), cause: error.into() }.into()
}
