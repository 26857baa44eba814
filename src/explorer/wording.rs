//! Numbers and phrases as the window shows them.

use crate::numeric::{Decimal, FloatExp};

/// A long coordinate keeps so many decimals at its start, and so many at its end.
const FIRST_DECIMALS: usize = 4;
const LAST_DECIMALS: usize = 6;

/// Three digits, at any depth: `1.40`, `361`, `3.28e4`, `1.00e5000`.
pub fn magnitude(value: FloatExp) -> String {
    let mut exponent = value.log10().floor();
    let mut mantissa = (100.0 * 10f64.powf(value.log10() - exponent)).round() / 100.0;
    if mantissa >= 10.0 {
        mantissa /= 10.0;
        exponent += 1.0;
    }
    match exponent {
        -1.0..=2.0 => format!("{:.*}", (2.0 - exponent) as usize, mantissa * 10f64.powf(exponent)),
        _ => format!("{mantissa:.2}e{exponent}"),
    }
}

/// With thousands set apart.
pub fn count(value: u64) -> String {
    indicatif::HumanCount(value).to_string()
}

/// Leaves alone a first word that may be a file's name.
pub fn capitalised(text: &str) -> String {
    let mut text = text.to_owned();
    let word = text.split(' ').next().unwrap_or_default();
    if word.bytes().all(|byte| byte.is_ascii_lowercase())
        && let Some(first) = text.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    text
}

/// The number to so many `decimals`. At depth only the last of them change with the cursor, so
/// those in the middle are left out.
pub fn shortened(number: &Decimal, decimals: usize) -> String {
    let bits = 4 * decimals as u32 + 64;
    let scale = rug::Integer::from(rug::Integer::u_pow_u(10, decimals as u32));
    let units = (number.to_float(bits) * scale).to_integer().unwrap_or_default();
    let sign = if units.is_negative() { "−" } else { "" };
    let digits = units.abs().to_string();
    let digits = "0".repeat((decimals + 1).saturating_sub(digits.len())) + &digits;
    match digits.split_at(digits.len() - decimals) {
        (whole, "") => format!("{sign}{whole}"),
        (whole, fraction) if decimals <= FIRST_DECIMALS + LAST_DECIMALS + 1 => {
            format!("{sign}{whole}.{fraction}")
        }
        (whole, fraction) => {
            format!(
                "{sign}{whole}.{}…{}",
                &fraction[..FIRST_DECIMALS],
                &fraction[decimals - LAST_DECIMALS..]
            )
        }
    }
}
