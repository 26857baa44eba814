//! Checks of settings, whose errors name the key.

use crate::error::{Error, Result};
use std::fmt::Display;
use std::ops::RangeInclusive;

pub const SHARE: RangeInclusive<f64> = 0.0..=1.0;
pub const FINITE: RangeInclusive<f64> = f64::MIN..=f64::MAX;
pub const ANY_NUMBER: RangeInclusive<f64> = -1e15..=1e15;

pub fn check(settings: &[(&str, f64, RangeInclusive<f64>)]) -> Result<()> {
    match settings.iter().find(|(_, value, range)| !range.contains(value)) {
        None => Ok(()),
        Some((key, _, range)) if *range == FINITE => {
            Err(Error::Input(format!("{key} must be a finite number")))
        }
        Some((key, _, range)) if *range == ANY_NUMBER => {
            Err(Error::Input(format!("{key} must be a number up to {:e}", range.end())))
        }
        Some((key, _, range)) => {
            Err(Error::Input(format!("{key} must be from {} to {}", range.start(), range.end())))
        }
    }
}

/// Puts the name of a table before an error of its own.
pub fn inside(table: impl Display) -> impl FnOnce(Error) -> Error {
    move |error| Error::Input(format!("{table}: {error}"))
}
