//! Fractint's `.par` entries and `.map` palettes.

use super::entries::{Entry, words};
use super::fields::{Field, Fields, line_error};
use super::number::{ZOOM_PRECISION, derived_zoom, excerpt, plain_characters};
use super::{Location, Opened, dropped, other_formula};
use crate::colour::{Blend, Colouring, FixedTransfer, Gradient, Palette, Srgb, Transfer};
use crate::error::{Error, Result};
use crate::numeric::{Decimal, WideComplex};
use crate::view::{Centre, View};
use rug::Float;

const DEFAULT_ITERATIONS: u64 = 150;
const MAP_LENGTH: usize = 256;
const MISSING_COLOUR: [u8; 3] = [40; 3];
const ASPECT: f64 = 4.0 / 3.0;
/// Corners are stored with few digits, so this much distortion is only their rounding.
const ROUNDING: f64 = 0.01;

pub fn read(entry: &Entry) -> Result<Opened> {
    let fields = words(&entry.lines);
    check_formula(&fields)?;
    let (view, is_distorted) = match (fields.get("center-mag")?, fields.get("corners")?) {
        (Some(field), _) => from_centre(field)?,
        (None, Some(field)) => from_corners(field)?,
        (None, None) if fields.has("type") => (View::new("-0.5", "0", "1.3333333333")?, false),
        (None, None) => return Err(Error::Input("it has no center-mag or corners".into())),
    };
    let colouring = colouring(&fields)?;
    let methods = ["logmap", "potential", "decomp", "distest", "ranges", "biomorph", "outside"];
    let mut features = vec![
        (is_distorted, "stretch or skew"),
        (colouring.is_none() && fields.has("colors"), "colours from another file"),
    ];
    features.extend(methods.map(|key| (fields.has(key), key)));
    let iterations = fields.iterations("maxiter")?.or(Some(DEFAULT_ITERATIONS));
    let location = Location { view, iterations, colouring };
    let warnings = Vec::from_iter(dropped(&features));
    Ok(Opened { location, name: None, format: "Fractint", warnings })
}

fn check_formula(fields: &Fields) -> Result<()> {
    let kind = fields.text("type")?.unwrap_or("mandel");
    if !["mandel", "mandelfp"].contains(&kind.to_ascii_lowercase().as_str()) {
        return Err(other_formula(&format!("type {}", excerpt(kind))));
    }
    let is_set = |key| -> Result<bool> {
        let numbers = fields.get(key)?.map(Field::slashed).transpose()?.unwrap_or_default();
        Ok(numbers.iter().any(|number| !number.to_wide().is_zero()))
    };
    if is_set("params")? {
        return Err(other_formula("perturbed by a seed (params)"));
    } else if is_set("invert")? {
        return Err(other_formula("inverted (invert)"));
    }
    Ok(())
}

/// Also says whether the picture was stretched or skewed.
fn from_centre(field: &Field) -> Result<(View, bool)> {
    let numbers = field.slashed()?;
    let [re, im, magnification, rest @ ..] = &numbers[..] else {
        return Err(field.error("needs x/y/magnification"));
    };
    let extra = |index: usize| rest.get(index).map_or(0.0, |n| n.to_float(53).to_f64());
    let (stretch, turn, skew) = (extra(0), extra(1), extra(2));
    // Mirroring left and right is a flip and half a turn.
    let flip = stretch < 0.0;
    let view = View {
        centre: Centre { re: re.clone(), im: im.clone() },
        zoom: derived_zoom(&(magnification.to_float(ZOOM_PRECISION) * 2))?,
        rotation: if flip { 180.0 - turn } else { -turn },
        flip,
    };
    let is_stretched = stretch != 0.0 && (stretch.abs() - 1.0).abs() > ROUNDING;
    Ok((view, is_stretched || skew.to_radians().abs() > ROUNDING))
}

fn from_corners(field: &Field) -> Result<(View, bool)> {
    let numbers = field.slashed()?;
    let [left, right, bottom, top, third_x, third_y] = match &numbers[..] {
        [left, right, bottom, top] => [left, right, bottom, top, left, bottom],
        [left, right, bottom, top, x, y] => [left, right, bottom, top, x, y],
        _ => return Err(field.error("needs four or six numbers")),
    };
    if numbers.iter().any(|number| number.to_wide().abs() > View::MAX_COORDINATE.into()) {
        return Err(field.error(format_args!("must be within {}", View::MAX_COORDINATE)));
    }
    let places = numbers.iter().map(Decimal::places).fold(0, i64::max) + 1;
    if places > Decimal::MAX_EXPONENT {
        return Err(field.error(format_args!("has over {} places", Decimal::MAX_EXPONENT)));
    }
    let exact = |number: &Decimal| number.to_float(4 * places as u32 + ZOOM_PRECISION);
    let middle = |a, b| Decimal::from_float(&((exact(a) + exact(b)) / 2), places as usize);
    let edge = |x, y| (exact(x) - exact(third_x), exact(y) - exact(third_y));
    let (up, across) = (edge(left, top), edge(right, bottom));
    let height = Float::with_val(ZOOM_PRECISION, up.0.hypot_ref(&up.1));
    let zoom = derived_zoom(&(4 / height)).map_err(|error| field.error(error))?;

    let [up, across] = [up, across].map(|(x, y)| WideComplex::from_floats(&x, &y));
    let shape = (across / up).to_complex();
    let flip = shape.im > 0.0;
    let rotation =
        up.mantissa.im.atan2(up.mantissa.re).to_degrees() + if flip { 90.0 } else { -90.0 };
    let centre = Centre { re: middle(left, right), im: middle(bottom, top) };
    let is_distorted = shape.re.abs() > ROUNDING || (shape.im.abs() - ASPECT).abs() > ROUNDING;
    Ok((View { centre, zoom, rotation, flip }, is_distorted))
}

pub fn colouring(fields: &Fields) -> Result<Option<Colouring>> {
    let Some(field) = fields.get("colors")?.filter(|field| !field.value.starts_with('@')) else {
        return Ok(None);
    };
    ring(&decode_colours(&field.value).ok_or_else(|| field.error("is damaged"))?).map(Some)
}

/// Three six-bit characters or `#rrggbb` for each colour, and `<n>` for n blended ones between.
fn decode_colours(mut text: &str) -> Option<Vec<[u8; 3]>> {
    const DIGITS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_`abcdefghijklmnopqrstuvwxyz";
    let mut colours: Vec<[u8; 3]> = Vec::new();
    while !text.is_empty() && colours.len() < MAP_LENGTH {
        let mut between = 0;
        if let Some((count, rest)) = text.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
            (between, text) = (count.parse::<u8>().ok()?.into(), rest);
        }
        let (code, rest) = text.split_at_checked(if text.starts_with('#') { 7 } else { 3 })?;
        let channel = |index: usize| match code.strip_prefix('#') {
            Some(hex) => u8::from_str_radix(hex.get(2 * index..2 * index + 2)?, 16).ok(),
            None => DIGITS.find(code.get(index..=index)?).map(|level| (level * 255 / 63) as u8),
        };
        let next = [channel(0)?, channel(1)?, channel(2)?];
        let last = colours.last().copied().unwrap_or(next);
        colours.extend((1..=between + 1).map(|step: i32| {
            let blend = |from: i32, to: i32| (from + (to - from) * step / (between + 1)) as u8;
            std::array::from_fn(|k| blend(last[k].into(), next[k].into()))
        }));
        text = rest;
    }
    (!colours.is_empty()).then_some(colours)
}

/// `None` unless the text starts with two lines of three channels; a lone one may be a location.
pub fn parse_map(text: &str) -> Option<Result<Vec<[u8; 3]>>> {
    let colour = |line: &str| {
        let mut channels = line.split_whitespace().map(str::parse);
        Some([channels.next()?.ok()?, channels.next()?.ok()?, channels.next()?.ok()?])
    };
    let text = plain_characters(text);
    let lines = || text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    (lines().take(2).filter_map(|(line, _)| colour(line)).count() == 2).then(|| {
        let fault = "a colour needs three whole numbers from 0 to 255";
        let checked = |(line, number)| colour(line).ok_or_else(|| line_error(number, fault));
        lines().take(MAP_LENGTH).map(checked).collect()
    })
}

/// One colour for each iteration, from an escape radius of 2.
pub fn ring(colours: &[[u8; 3]]) -> Result<Colouring> {
    let padded = colours.iter().copied().chain(std::iter::repeat(MISSING_COLOUR));
    let gradient = Gradient::even(padded.take(MAP_LENGTH).map(Srgb).collect(), Blend::Steps);
    let colouring = Colouring {
        density: 1024.0 / MAP_LENGTH as f64,
        transfer: Transfer::Fixed(FixedTransfer::default()),
        ..Colouring::flat(Palette::Custom(gradient))
    };
    colouring.checked()
}
