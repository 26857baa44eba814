//! Fractint's `.par` entries.

use super::fractint_colour::{self, DEFAULT_ITERATIONS};
use crate::error::{FormatError, Result};
use crate::formats::formula::other_formula;
use crate::formats::geometry::{
    Exact, ZOOM_PRECISION, deformed, derived_zoom, stretched_and_skewed, zoom_of_height,
};
use crate::formats::location::{Opened, dropped};
use crate::formats::number::parse_finite;
use crate::formats::review::{Certainty, review};
use crate::formats::syntax::entries::{Entry, EntryEnd, words};
use crate::formats::syntax::fields::{Field, Fields};
use crate::formats::text::excerpt;
use crate::numeric::{Complex, ComplexExp};
use crate::view::{Centre, Matrix, View};
use rug::Float;

pub const PROGRAM: &str = "Fractint";
const ASPECT: f64 = 4.0 / 3.0;
/// Fractint itself ignores a stretch across that is this near to 1, as the rounding of corners.
const ASPECT_DRIFT: f64 = 0.01;

/// Whether an entry is a picture. Formulas and notes have the same braces.
pub fn is_picture(entry: &Entry) -> bool {
    let fields = words(&entry.lines);
    let starts_with_key =
        fields.list.first().is_some_and(|first| first.is("reset") || !first.value.is_empty());
    let has_view = fields.has_any(&["center-mag", "corners"]);
    !is_definition(entry)
        && (has_view
            || starts_with_key && fields.has_any(&["reset", "type"]) && !entry.name.contains('='))
}

/// Whether it only sets colours.
pub fn is_palette(entry: &Entry) -> bool {
    let fields = words(&entry.lines);
    !is_definition(entry)
        && fields.find("colors").is_some_and(|colours| !colours.value.is_empty())
        && !entry.name.contains('=')
}

/// Whether it defines a formula or the like, for other entries to use.
pub fn is_definition(entry: &Entry) -> bool {
    let prefix = entry.name.split_once(':').map(|(prefix, _)| prefix.to_lowercase());
    prefix.is_some_and(|prefix| ["frm", "ifs", "lsys"].contains(&prefix.as_str()))
}

pub fn read(entry: &Entry) -> Result<Opened> {
    let mut fields = words(&entry.lines);
    fields.add_comment(&entry.name);
    let julia = formula(&fields)?;
    let aspect = window_aspect(&fields)?;
    let view = match (fields.get("center-mag")?, fields.get("corners")?) {
        (Some(_), Some(_)) => {
            return Err(FormatError::ConflictingViews("center-mag", "corners").into());
        }
        (Some(field), None) => from_centre(field, aspect)?,
        (None, Some(field)) => from_corners(field, aspect)?,
        // With no view it shows the whole set, unless that part of the entry was lost.
        (None, None)
            if fields.has("type") && julia.is_none() && entry.ending == EntryEnd::Brace =>
        {
            fields.check_spelling(&["center-mag", "corners", "colors"])?;
            View::new("-0.5", "0", "1.3333333333")?
        }
        (None, None) => return Err(FormatError::MissingPart("center-mag or corners".into()).into()),
    };
    let iterations = fields.iterations("maxiter")?.or(Some(DEFAULT_ITERATIONS));
    let mut opened = Opened::new(PROGRAM, View { julia, ..view }, iterations);
    opened.warnings.extend(dropped(&[(fields.has("initorbit"), "initorbit")]));
    opened.location.colouring = fractint_colour::read(&fields, &mut opened.warnings)?;
    // Fractint keeps these from other types, and the Mandelbrot set uses none.
    fields.skip(&["function", "formulaname"]);
    let has_view = fields.has_any(&["center-mag", "corners"]);
    review(&fields, if has_view { Certainty::Strong } else { Certainty::Weak }, &mut opened)?;
    Ok(opened)
}

/// Refuses any formula but z² + c, and returns the c of a Julia set.
pub fn formula(fields: &Fields) -> Result<Option<Centre>> {
    let kind = fields.text("type")?.unwrap_or("mandel");
    let is_among = |kinds: [&str; 2]| kinds.iter().any(|own| own.eq_ignore_ascii_case(kind));
    let is_julia = is_among(["julia", "juliafp"]);
    if !is_julia && !is_among(["mandel", "mandelfp"]) {
        return Err(other_formula(&format!("type {}", excerpt(kind))));
    }
    let is_set = |key| -> Result<bool> {
        let numbers = fields.get(key)?.map(Field::slashed).transpose()?.unwrap_or_default();
        Ok(numbers.iter().any(|number| !number.to_float_exp().is_zero()))
    };
    if !is_julia && is_set("params")? {
        return Err(other_formula("perturbed by a seed (params)"));
    } else if is_set("invert")? {
        return Err(other_formula("inverted (invert)"));
    }
    // Starting from the pixel or from zero changes only the counts, by one.
    let starts_at_pixel =
        fields.text("initorbit")?.is_some_and(|start| start.starts_with(['p', 'P']));
    if !starts_at_pixel && is_set("initorbit")? {
        return Err(other_formula("started from another point (initorbit)"));
    }
    is_julia.then(|| fields.julia_c("params")).transpose()
}

/// The width over the height of the window that the corners are spread over. It is `None` if the
/// window takes their own shape.
fn window_aspect(fields: &Fields) -> Result<Option<f64>> {
    let Some(window) = fields.text("viewwindows")? else {
        return Ok(Some(ASPECT));
    };
    let number = |index: usize| window.split('/').nth(index).and_then(|it| parse_finite(it).ok());
    Ok(match [1, 3, 4].map(number) {
        [_, Some(width @ 1.0..), Some(height @ 1.0..)] => Some(width / height),
        [Some(height_over_width), ..] => {
            (height_over_width > 0.0).then(|| height_over_width.recip())
        }
        _ => Some(ASPECT),
    })
}

fn from_centre(field: &Field, aspect: Option<f64>) -> Result<View> {
    let numbers = field.slashed()?;
    let [re, im, magnification, rest @ ..] = &numbers[..] else {
        return Err(field.error(FormatError::Needs("x/y/magnification")));
    };
    if rest.len() > 3 {
        return Err(field.error(FormatError::Needs("at most six numbers")));
    }
    let extra = |index: usize| rest.get(index).map_or(0.0, |n| n.to_float(53).to_f64());
    if !(0..rest.len()).all(|index| extra(index).is_finite()) {
        return Err(field.error(FormatError::NumberTooLarge(excerpt(&field.value))));
    }
    let stretch = extra(0);
    let turn = extra(1);
    let skew = extra(2);
    // Mirroring left and right is a flip and half a turn.
    let flip = stretch < 0.0;
    let centre = Centre { re: re.clone(), im: im.clone() };
    let zoom = derived_zoom(&(magnification.to_float(ZOOM_PRECISION) * 2))?;
    let rotation = if flip { 180.0 - turn } else { -turn };
    let view = View { rotation, flip, ..View::upright(centre, zoom) };
    let stretch = if stretch == 0.0 { 1.0 } else { stretch.abs() };
    let stretch = aspect.map_or(1.0, |aspect| without_drift(stretch * aspect / ASPECT));
    stretched_and_skewed(view, stretch, if flip { -skew } else { skew })
}

fn without_drift(stretch: f64) -> f64 {
    if (stretch - 1.0).abs() <= ASPECT_DRIFT { 1.0 } else { stretch }
}

fn from_corners(field: &Field, aspect: Option<f64>) -> Result<View> {
    let numbers = field.slashed()?;
    let [left, right, bottom, top, third_x, third_y] = match &numbers[..] {
        [left, right, bottom, top] => [left, right, bottom, top, left, bottom],
        [left, right, bottom, top, x, y] => [left, right, bottom, top, x, y],
        _ => return Err(field.error(FormatError::Needs("four or six numbers"))),
    };
    let exact = Exact::for_corners(&numbers).map_err(|error| field.error(error))?;
    let edge =
        |x, y| (exact.float(x) - exact.float(third_x), exact.float(y) - exact.float(third_y));
    let up = edge(left, top);
    let across = edge(right, bottom);
    let height = Float::with_val(ZOOM_PRECISION, up.0.hypot_ref(&up.1));
    let zoom = zoom_of_height(height).map_err(|error| field.error(error))?;

    let [up, across] = [up, across].map(|(x, y)| ComplexExp::from_floats(&x, &y));
    let shape = (across / up).to_complex();
    let flip = shape.im > 0.0;
    let rotation =
        up.mantissa.im.atan2(up.mantissa.re).to_degrees() + if flip { 90.0 } else { -90.0 };
    let centre = Centre { re: exact.middle(left, right), im: exact.middle(bottom, top) };
    let view = View { rotation, flip, ..View::upright(centre, zoom) };
    let mut across =
        Complex::new(shape.im.abs(), shape.re) * aspect.unwrap_or(shape.norm()).recip();
    if across.im.abs() <= ASPECT_DRIFT {
        across.re = without_drift(across.re);
    }
    deformed(view, Matrix { across, ..Matrix::IDENTITY }).map_err(|error| field.error(error))
}
