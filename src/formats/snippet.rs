//! Coordinates pasted from a post: labelled in some way, or three bare numbers.

use super::fields::{Field, Fields};
use super::labelled::{UNLABELLED, check_all_labelled};
use super::number::{ZOOM_PRECISION, derived_zoom, excerpt};
use super::number::{parse_decimal, parse_degrees, parse_finite, parse_iterations};
use super::{Location, Opened};
use crate::error::{Error, Result};
use crate::numeric::Decimal;
use crate::view::{Centre, View};
use rug::Float;

const RE: [&str; 3] = ["re", "real", "x"];
const IM: [&str; 4] = ["im", "imag", "imaginary", "y"];
const ZOOM: [&str; 3] = ["zoom", "magnification", "mag"];
const RADIUS: [&str; 2] = ["radius", "r"];

pub fn has_centre(fields: &Fields) -> bool {
    fields.has_any(&RE) || fields.has_any(&IM)
}

/// Whether the scale has a name that no file format gives it.
pub fn has_own_scale(fields: &Fields) -> bool {
    !fields.has("zoom") && (fields.has_any(&ZOOM) || fields.has_any(&RADIUS))
}

pub fn not_a_location() -> Error {
    Error::Input("no location was found in it: one needs Re, Im and a zoom or a radius".into())
}

pub fn read(fields: &Fields) -> Result<Opened> {
    let mut warnings = Vec::new();
    let fields = &with_labels(fields, &mut warnings)?;
    let coordinate = |keys: &[&str]| match fields.get_any(keys)? {
        Some(field) => field.parse(parse_decimal),
        None => Err(not_a_location()),
    };
    let centre = Centre { re: coordinate(&RE)?, im: coordinate(&IM)? };
    let zoom = match (fields.get_any(&ZOOM)?, fields.get_any(&RADIUS)?) {
        (Some(zoom), _) => zoom.parse(parse_zoom)?,
        (None, Some(radius)) => radius
            .parse(|radius| derived_zoom(&(2 / parse_decimal(radius)?.to_float(ZOOM_PRECISION))))?,
        (None, None) => return Err(Error::Input("the zoom or radius is missing".into())),
    };
    let rotation = fields.get_any(&["rotation", "rotate", "angle"])?;
    let rotation = rotation.map_or(Ok(0.0), |field| field.parse(parse_degrees))?;
    let iterations = fields.get_any(&["iterations", "iter", "maxiter"])?;
    let iterations = iterations.map(|field| field.parse(parse_iterations)).transpose()?;
    let view = View { centre, zoom, rotation, flip: fields.flag("flip")? };
    let location = Location { view, iterations, colouring: None };
    Ok(Opened { location, name: None, format: "plain coordinates", warnings })
}

/// Also takes a power of two, as in `2^6900`.
pub fn parse_zoom(text: &str) -> Result<Decimal> {
    match text.trim().strip_prefix("2^") {
        Some(power) => derived_zoom(&Float::with_val(ZOOM_PRECISION, parse_finite(power)?).exp2()),
        None => parse_decimal(text),
    }
}

/// Names the bare numbers: three are real, imaginary and radius, and one after a centre is a zoom.
fn with_labels(fields: &Fields, warnings: &mut Vec<String>) -> Result<Fields> {
    let (bare, mut named): (Vec<_>, Vec<_>) =
        fields.0.iter().cloned().partition(|field| field.key == UNLABELLED);
    let has_scale = fields.has_any(&ZOOM) || fields.has_any(&RADIUS);
    match &bare[..] {
        [zoom] if has_centre(fields) && !has_scale => {
            warnings.push(format!("{} was taken for the zoom", excerpt(&zoom.value)));
            named.push(Field { key: "zoom".into(), ..zoom.clone() });
        }
        [_, ..] if !has_centre(fields) => named.extend(triple(&bare, warnings)?),
        _ => check_all_labelled(fields)?,
    }
    Ok(Fields(named))
}

fn triple(lines: &[Field], warnings: &mut Vec<String>) -> Result<[Field; 3]> {
    let numbers: Vec<(&Field, &str)> = lines
        .iter()
        .flat_map(|line| line.value.split([',', ';', ' ']).map(move |number| (line, number)))
        .filter(|(_, number)| !number.is_empty())
        .collect();
    // A comma between two digits may be a decimal comma, unless the numbers have points.
    let has_points = lines.iter().any(|line| line.value.contains('.'));
    let is_tight = |line: &&Field| {
        line.value.as_bytes().windows(2).any(|pair| pair[0] == b',' && pair[1].is_ascii_digit())
    };
    if let Some(line) = lines.iter().find(is_tight).filter(|_| !has_points || numbers.len() != 3) {
        line.parse(parse_decimal)?;
    }
    let [re, im, scale] = numbers[..] else {
        return Err(not_a_location());
    };
    let field = |key: &str, (line, number): (&Field, &str)| Field {
        key: key.into(),
        value: number.into(),
        line: line.line,
    };
    // No one gives a radius that dwarfs the whole set.
    let is_zoom = field("radius", scale).parse(parse_zoom)?.to_float(53) > 4;
    if is_zoom {
        warnings.push(format!(
            "{} is too large for a radius, and was taken for the zoom",
            excerpt(scale.1)
        ));
    }
    Ok([field("re", re), field("im", im), field(if is_zoom { "zoom" } else { "radius" }, scale)])
}
