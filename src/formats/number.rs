//! Numbers as people type them.

use super::geometry::{ZOOM_PRECISION, derived_zoom};
use super::text::{excerpt, plain_characters};
use crate::engine::MAX_ITERATIONS;
use crate::error::{FormatError, Result, ViewError};
use crate::numeric::Decimal;
use crate::view::Centre;
use rug::Float;

/// Words that multiply a count or a zoom, with their powers of ten.
pub const MULTIPLIERS: [(&str, u8); 7] = [
    ("thousand", 3),
    ("million", 6),
    ("billion", 9),
    ("trillion", 12),
    ("k", 3),
    ("K", 3),
    ("M", 6),
];

/// Parses a number and keeps its every digit. Spaces, line breaks and `×10^` are accepted, and a
/// comma is not.
pub fn parse_decimal(text: &str) -> Result<Decimal> {
    let plain = plain_characters(text).to_ascii_lowercase();
    if plain.contains(',') {
        return Err(FormatError::AmbiguousComma(excerpt(text.trim())).into());
    }
    let exponent = plain.split_once('e').map_or("", |(_, exponent)| exponent);
    let exponent = exponent.trim_start_matches([' ', '+', '-']).trim_end();
    if exponent.contains(' ') && !exponent.contains('\n') {
        return Err(FormatError::SeveralNumbers(excerpt(text.trim())).into());
    }
    let mut tidy = plain.replace([' ', '\n', '_'], "").replace("**", "^");
    if tidy.contains("^(") || tidy.contains("^{") {
        tidy = tidy.replace("^(", "^").replace("^{", "^").trim_end_matches([')', '}']).into();
    }
    for spelling in ["×10^", "x10^", "*10^", "·10^", "e."] {
        tidy = tidy.replacen(spelling, "e", 1);
    }
    if let Some(power) = tidy.strip_prefix("10^").or_else(|| tidy.strip_prefix('e')) {
        tidy = format!("1e{power}");
    }
    tidy.parse()
}

/// Parses a decimal, or a power of two such as `2^6900`, a times sign, `1,000,000` and `5 million`.
pub fn parse_zoom(text: &str) -> Result<Decimal> {
    let plain = plain_characters(text).replace("**", "^");
    let text = plain.trim_matches([' ', 'x', 'X', '×']);
    if let Some(power) = text.strip_prefix("2^") {
        let power = parse_finite(power.trim_matches(['(', ')', '{', '}']))?;
        return derived_zoom(&Float::with_val(ZOOM_PRECISION, power).exp2());
    }
    // One comma may be a decimal comma, and two cannot be.
    match is_grouped_by(text, ',') && text.matches(',').count() > 1 {
        true => parse_decimal(&text.replace(',', "")),
        false => parse_multiplied(text),
    }
}

/// Parses a Julia set's c, which is two numbers with a comma between them.
pub fn parse_julia(text: &str) -> Result<Centre> {
    let plain = plain_characters(text);
    match Vec::from_iter(plain.trim().trim_matches(['(', ')', '[', ']']).splitn(3, ','))[..] {
        [re, im] => Ok(Centre { re: parse_decimal(re)?, im: parse_decimal(im)? }),
        _ => Err(ViewError::MalformedJulia.into()),
    }
}

pub fn parse_iterations(text: &str) -> Result<u64> {
    let text = text.trim();
    if is_grouped_by(text, '.') {
        return Err(FormatError::AmbiguousPoint(excerpt(text)).into());
    }
    let is_grouped = is_grouped_by(text, ',') || is_grouped_by(text, '\'');
    let digits = if is_grouped { text.replace([',', '\''], "") } else { text.to_owned() };
    let count = parse_multiplied(&digits)?.to_float(128);
    if !count.is_integer() || count < 1 || count > MAX_ITERATIONS {
        return Err(FormatError::NotALimit { text: excerpt(text), max: MAX_ITERATIONS }.into());
    }
    Ok(count.to_f64() as u64)
}

/// Parses an angle into degrees, which is its unit unless the text ends in `rad`.
pub fn parse_degrees(text: &str) -> Result<f64> {
    let text = text.trim().to_lowercase();
    let without = |units: &[&str]| units.iter().find_map(|unit| text.strip_suffix(unit));
    match without(&["radians", "rad"]) {
        Some(radians) => parse_finite(radians).map(f64::to_degrees),
        None => parse_finite(without(&["°", "degrees", "deg"]).unwrap_or(&text)),
    }
}

pub fn parse_finite(text: &str) -> Result<f64> {
    let value = parse_decimal(text)?.as_str().parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| FormatError::NumberTooLarge(excerpt(text.trim())).into())
}

/// Whether the text starts as a number does. It may still fail to parse.
pub fn starts_as_number(text: &str) -> bool {
    let digits = text.trim_start_matches([' ', '+', '-', '.', 'e', 'E']);
    digits.starts_with(|c: char| c.is_ascii_digit())
}

fn parse_multiplied(text: &str) -> Result<Decimal> {
    let multiplied = MULTIPLIERS.iter().find_map(|(word, power)| {
        let number = text.strip_suffix(word).filter(|number| starts_as_number(number))?;
        parse_decimal(&format!("{number}e{power}")).ok()
    });
    multiplied.map_or_else(|| parse_decimal(text), Ok)
}

fn is_grouped_by(text: &str, separator: char) -> bool {
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
    text.split_once(separator).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len()) && rest.split(separator).all(is_group)
    })
}
