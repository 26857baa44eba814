//! A decimal number that keeps every digit it was given.

use super::FloatExp;
use crate::error::{Error, NumberError, Result};
use rug::Float;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Checked text of the form `-12.5e-3`. Equality compares the text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Decimal(Arc<str>);

impl Decimal {
    pub const MAX_DIGITS: usize = 2_000_000;
    pub const MAX_EXPONENT: i64 = 1_000_000;

    /// Rounds to `places` digits after the point.
    pub fn from_float(value: &Float, places: usize) -> Self {
        let scale = rug::Integer::from(rug::Integer::u_pow_u(10, places as u32));
        let scaled = Float::with_val(value.prec() + scale.significant_bits(), value * &scale);
        let whole = scaled.to_integer().unwrap_or_default();
        let sign = if whole < 0 { "-" } else { "" };
        let digits = whole.abs().to_string();
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (before, after) = digits.split_at(digits.len() - places);
        let after = after.trim_end_matches('0');
        let point = if after.is_empty() { "" } else { "." };
        Self(format!("{sign}{before}{point}{after}").into())
    }

    /// Scientific notation with as many digits as `value` holds.
    pub fn from_float_exp(value: FloatExp) -> Self {
        let (negative, digits, exponent) = value.to_float().to_sign_string_exp(10, Some(17));
        let Some(exponent) = exponent else {
            return Self("0".into());
        };
        let (first, rest) = digits.split_at(1);
        let rest = rest.trim_end_matches('0');
        let sign = if negative { "-" } else { "" };
        let point = if rest.is_empty() { "" } else { "." };
        Self(format!("{sign}{first}{point}{rest}e{}", exponent - 1).into())
    }

    pub fn to_float(&self, precision: u32) -> Float {
        Float::with_val(precision, Float::parse(&*self.0).expect("checked on construction"))
    }

    pub fn to_float_exp(&self) -> FloatExp {
        FloatExp::from_float(&self.to_float(53))
    }

    /// The position of the last digit given, counted after the point: 3 for both 0.125 and 1e-3.
    pub fn places(&self) -> i64 {
        let (digits, exponent) = self.0.split_once('e').unwrap_or((&self.0, "0"));
        let after_point = digits.split_once('.').map_or(0, |(_, after)| after.len());
        after_point as i64 - exponent.parse::<i64>().unwrap_or_default()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::str::FromStr for Decimal {
    type Err = Error;

    /// Parses strictly. Tidying what people type is the job of `formats`.
    fn from_str(text: &str) -> Result<Self> {
        let lower = text.strip_prefix('+').filter(|rest| !rest.starts_with('-'));
        let lower = lower.unwrap_or(text).to_ascii_lowercase();
        let (mantissa, exponent) = lower.split_once('e').unwrap_or((&lower, "0"));
        let digits = mantissa.strip_prefix('-').unwrap_or(mantissa).replacen('.', "", 1);
        let power = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if !is_number(&digits) || !is_number(power) {
            return Err(NumberError::NotDecimal { start: start_of(text) }.into());
        }
        if digits.len() > Self::MAX_DIGITS {
            let max = Self::MAX_DIGITS;
            return Err(NumberError::TooManyDigits { start: start_of(text), max }.into());
        }
        if !power.parse::<i64>().is_ok_and(|power| power <= Self::MAX_EXPONENT) {
            let max = Self::MAX_EXPONENT;
            return Err(NumberError::ExponentTooLarge { start: start_of(text), max }.into());
        }
        Ok(Self(lower.into()))
    }
}

/// As much of a text as fits in a message.
fn start_of(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    let more = if start.len() < text.len() { "…" } else { "" };
    format!("{}{more}", start.escape_debug())
}

impl TryFrom<String> for Decimal {
    type Error = Error;
    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Decimal> for String {
    fn from(decimal: Decimal) -> Self {
        decimal.0.to_string()
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}
