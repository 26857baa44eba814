//! Imagina's `.imt`, whose coordinates and size are hexadecimal.

use super::program::{Program, key};
use crate::error::{FormatError, Result, ViewError};
use crate::formats::geometry::{ZOOM_PRECISION, zoom_of_height};
use crate::formats::location::Opened;
use crate::formats::syntax::fields::Fields;
use crate::formats::text::excerpt;
use crate::numeric::Decimal;
use crate::view::{Centre, View};
use rug::{Float, Integer};

pub static IMAGINA: Program = Program {
    name: "Imagina",
    formula: &[("Formula", "mandelbrot", "{}")],
    limit: key("Iterations"),
    view: read_view,
    ..Program::PLAIN
};

/// Hexadecimal places, at log₁₀ 16 decimal places each, within the limit on a decimal's digits.
const MAX_PLACES: i64 = 1_600_000;

pub fn recognises(fields: &Fields) -> bool {
    let has_heading = fields.find("Location").is_some_and(|field| field.value.is_empty());
    let size = fields.find("Size");
    size.is_some_and(|size| size.value.contains('@') || has_heading && fields.has("Formula"))
        && fields.has_any(&["Re", "Im"])
}

fn read_view(program: &Program, fields: &Fields) -> Result<Opened> {
    fields.check_all_labelled()?;
    let coordinate = |key| fields.require(key)?.parse(|text| to_decimal(parse_hexadecimal(text)?));
    let centre = Centre { re: coordinate("Re")?, im: coordinate("Im")? };
    let zoom =
        fields.require("Size")?.parse(|text| zoom_of_height(parse_hexadecimal(text)?.0 * 2))?;
    program.at(centre, (zoom, None), fields)
}

/// GMP's form, in which `@` marks a decimal exponent of 16. Also gives the places after the point.
fn parse_hexadecimal(text: &str) -> Result<(Float, i64)> {
    let (mantissa, exponent) = text.split_once('@').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = Integer::parse_radix([whole, fraction].concat(), 16);
    let (Ok(digits), Ok(exponent)) = (digits, exponent.trim().parse::<i32>()) else {
        return Err(FormatError::NotHexadecimal(excerpt(text)).into());
    };
    let places =
        fraction.bytes().filter(u8::is_ascii_hexdigit).count() as i64 - i64::from(exponent);
    if places.abs().max(mantissa.len() as i64) > MAX_PLACES {
        return Err(
            FormatError::TooManyHexadecimalPlaces { text: excerpt(text), max: MAX_PLACES }.into()
        );
    }
    let precision = 4 * mantissa.len() as u32 + ZOOM_PRECISION;
    Ok((Float::with_val(precision, Integer::from(digits)) >> (4 * places as i32), places))
}

fn to_decimal((value, places): (Float, i64)) -> Result<Decimal> {
    const SPARE_PLACES: f64 = 12.0;
    if *value.as_abs() > View::MAX_COORDINATE {
        return Err(ViewError::CentreTooFar { max: View::MAX_COORDINATE }.into());
    }
    Ok(Decimal::from_float(&value, (places.max(0) as f64 * 16f64.log10() + SPARE_PLACES) as usize))
}
