//! Numbers as people type them.

use crate::engine::MAX_ITERATIONS;
use crate::error::{Error, Result};
use crate::numeric::Decimal;
use rug::Float;

/// Undoes what word processors and web pages do to signs, quotes and spaces.
pub fn plain_characters(text: &str) -> String {
    let plain = |character| match character {
        '\u{2212}' | '\u{2010}'..='\u{2014}' | '\u{ff0d}' => Some('-'),
        '“' | '”' | '„' => Some('"'),
        '‘' | '’' => Some('\''),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{1a}' => None,
        '\n' => Some('\n'),
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    };
    text.chars().filter_map(plain).collect()
}

/// The start of `text`, fit to stand in a one-line message.
pub fn excerpt(text: &str) -> String {
    let shown = text.chars().take(40);
    let start: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{start}{}\"", if text.chars().nth(40).is_some() { "…" } else { "" })
}

/// Keeps every digit. Spaces, line breaks and `×10^` are accepted, and a comma is not.
pub fn parse_decimal(text: &str) -> Result<Decimal> {
    let plain = plain_characters(text).to_ascii_lowercase();
    if plain.contains(',') {
        return Err(Error::Input(format!(
            "{} has a comma, which is ambiguous: write a decimal point, and no thousands separators",
            excerpt(text.trim())
        )));
    }
    let exponent = plain.split_once('e').map_or("", |(_, exponent)| exponent);
    let exponent = exponent.trim_start_matches([' ', '+', '-']).trim_end();
    if exponent.contains(' ') && !exponent.contains('\n') {
        return Err(Error::Input(format!("{} is not one decimal number", excerpt(text.trim()))));
    }
    let mut tidy = plain.replace([' ', '\n', '_'], "");
    for spelling in ["×10^", "x10^", "*10^", "e."] {
        tidy = tidy.replacen(spelling, "e", 1);
    }
    if let Some(power) = tidy.strip_prefix("10^").or_else(|| tidy.strip_prefix('e')) {
        tidy = format!("1e{power}");
    }
    tidy.parse()
}

pub fn parse_iterations(text: &str) -> Result<u64> {
    let text = text.trim();
    let refuse = |why: &str| Error::Input(format!("{} {why}", excerpt(text)));
    let is_grouped_by = |separator| {
        let is_group = |group: &str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
        text.split_once(separator).is_some_and(|(first, rest)| {
            (1..=3).contains(&first.len()) && rest.split(separator).all(is_group)
        })
    };
    if is_grouped_by('.') {
        return Err(refuse("is ambiguous: write a whole number with no separators"));
    }
    let digits = if is_grouped_by(',') { text.replace(',', "") } else { text.to_owned() };
    let count = parse_decimal(&digits)?.to_float(128);
    if !count.is_integer() || count < 1 || count > MAX_ITERATIONS {
        return Err(refuse(&format!("is not a whole number from 1 to {MAX_ITERATIONS}")));
    }
    Ok(count.to_f64() as u64)
}

pub fn parse_degrees(text: &str) -> Result<f64> {
    parse_finite(text.trim().trim_end_matches('°'))
}

pub fn parse_finite(text: &str) -> Result<f64> {
    let value = parse_decimal(text)?.as_str().parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| Error::Input(format!("{} is too large", excerpt(text.trim()))))
}

/// A zoom that was worked out from another program's scale, to 20 digits.
pub fn derived_zoom(zoom: &Float) -> Result<Decimal> {
    let (negative, digits, exponent) = zoom.to_sign_string_exp(10, Some(20));
    let Some(exponent) = exponent.filter(|_| !negative) else {
        return Err(Error::Input(
            "the size of the view must be greater than 0, and within the limits".into(),
        ));
    };
    let (first, rest) = digits.split_at(1);
    let mantissa = format!("{first}.{rest}");
    format!("{}e{}", mantissa.trim_end_matches('0').trim_end_matches('.'), exponent - 1).parse()
}

/// Bits for working out a zoom.
pub const ZOOM_PRECISION: u32 = 128;
