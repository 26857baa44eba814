//! Numbers and phrases as the window shows them.

use crate::numeric::FloatExp;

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
