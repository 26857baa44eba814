//! Kalles Fraktaler's `.kfr` and `.kfp`. Its imaginary axis points down unless the file says not.

use super::fields::Fields;
use super::labelled::check_all_labelled;
use super::snippet::parse_zoom;
use super::{Location, Opened, Written, dropped, fixed_iterations, kalles_colour, other_formula};
use crate::error::Result;
use crate::view::{Centre, View};

/// The first version that ignores `Rotate` and `Ratio`.
const DEGREES_VERSION: f64 = 2_150_100.0;
const SQUARE_RATIO: f64 = 360.0;
/// What follows the repeat count in a hybrid formula that is plain z² + c.
const PLAIN_HYBRID: &str = "0,0,0,0,2,1,0;0,0,0,0,0,0,0;0";
const FRACTAL_TYPES: [&str; 10] = [
    "Mandelbrot",
    "Burning Ship",
    "Buffalo",
    "Celtic",
    "Mandelbar",
    "Mandelbar Celtic",
    "Perpendicular Mandelbrot",
    "Perpendicular Burning Ship",
    "Perpendicular Celtic",
    "Perpendicular Buffalo",
];

pub fn has_own_key(fields: &Fields) -> bool {
    fields.has_any(&["Colors", "IterDiv", "FractalType", "Power", "ImagPointsUp", "RotateAngle"])
}

/// `Re:`, `Im:` and `Zoom:` are theirs even alone, but not with equals signs.
pub fn recognises(fields: &Fields, text: &str) -> bool {
    let has_colon = |line: usize| {
        text.lines().nth(line - 1).is_some_and(|line| line.matches([':', '=']).next() == Some(":"))
    };
    let zoom = fields.0.iter().find(|field| field.is("Zoom"));
    has_own_key(fields) || fields.has_any(&["Re", "Im"]) && zoom.is_some_and(|f| has_colon(f.line))
}

pub fn read(fields: &Fields) -> Result<Opened> {
    check_formula(fields)?;
    check_all_labelled(fields)?;
    let flip = !fields.flag("ImagPointsUp")?;
    let is_old = !fields.has("RotateAngle") && fields.number_or("Version", 0.0)? < DEGREES_VERSION;
    let rotation = if is_old {
        -fields.number_or("Rotate", 0.0)?.to_degrees()
    } else {
        turned(fields.number_or("RotateAngle", 0.0)?, flip)
    };
    let centre = fields.centre("Re", "Im")?;
    let view = View { centre, zoom: fields.require("Zoom")?.parse(parse_zoom)?, rotation, flip };
    let mut warnings = Vec::from_iter(dropped(&[
        (fields.departs("StretchAmount", 0.0)?, "skew (StretchAmount)"),
        (is_old && fields.departs("Ratio", SQUARE_RATIO)?, "stretched pixels (Ratio)"),
        (fields.departs("real", 1.0)? || fields.departs("imag", 1.0)?, "bailout weights"),
        (fields.departs("BailoutNormPreset", 1.0)?, "the bailout norm"),
    ]));
    let colouring = kalles_colour::read(fields, &mut warnings)?;
    let location = Location { view, iterations: fields.iterations("Iterations")?, colouring };
    Ok(Opened { location, name: None, format: "Kalles Fraktaler", warnings })
}

/// Their angle from ours, or ours from theirs.
fn turned(degrees: f64, flip: bool) -> f64 {
    if flip { degrees } else { 0.0 - degrees }
}

fn check_formula(fields: &Fields) -> Result<()> {
    let (kind, power) = (fields.number_or("FractalType", 0.0)?, fields.number_or("Power", 2.0)?);
    let hybrid = fields.text("HybridFormula")?.and_then(|formula| formula.split_once('|'));
    let is_plain = hybrid.is_some_and(|(_, steps)| steps == PLAIN_HYBRID);
    let name = if kind != 0.0 {
        let known = FRACTAL_TYPES.get(kind as usize).filter(|_| kind >= 1.0);
        format!("{} (FractalType {kind})", known.unwrap_or(&"another fractal"))
    } else if power != 2.0 {
        format!("power {power}")
    } else if fields.departs("SeedR", 0.0)? || fields.departs("SeedI", 0.0)? {
        "perturbed by a seed (SeedR, SeedI)".into()
    } else if fields.flag("UseHybridFormula")? && !is_plain {
        "a hybrid (UseHybridFormula)".into()
    } else {
        return Ok(());
    };
    Err(other_formula(&name))
}

pub fn write(location: &Location) -> Written {
    let View { centre: Centre { re, im }, zoom, rotation, flip } = &location.view;
    let mut warnings = Vec::new();
    // They look for a capital E when they take the zoom apart.
    let zoom = zoom.as_str().to_uppercase();
    let limit = fixed_iterations(location, &mut warnings);
    let colours = location.colouring.as_ref().map(|c| kalles_colour::write(c, &mut warnings));
    let text = format!(
        "Re: {re}\nIm: {im}\nZoom: {zoom}\nIterations: {limit}\n{}Power: 2\nFractalType: 0\n\
         RotateAngle: {}\nStretchAngle: 0\nStretchAmount: 0\nImagPointsUp: {}\n\
         Version: {DEGREES_VERSION}\n",
        colours.unwrap_or_default(),
        turned(*rotation, *flip),
        u8::from(!flip),
    );
    Written { text: text.replace('\n', "\r\n"), warnings }
}
