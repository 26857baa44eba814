//! Kalles Fraktaler's `.kfr` and `.kfp`. Its imaginary axis points down unless the file says not.

use super::kalles_colour;
use super::program::Program;
use crate::error::Result;
use crate::formats::formula::other_formula;
use crate::formats::location::{Location, Opened, Written, dropped};
use crate::formats::number::{parse_finite, parse_zoom, starts_as_number};
use crate::formats::review::Certainty;
use crate::formats::syntax::fields::Fields;
use crate::view::{Centre, Stretch, View};

pub static KALLES: Program = Program {
    name: "Kalles Fraktaler",
    certainty: |fields| if has_own_key(fields) { Certainty::Strong } else { Certainty::Weak },
    formula: &[
        ("Power", "2", "power {}"),
        ("SeedR|SeedI", "0", "perturbed by a seed (SeedR, SeedI)"),
    ],
    left_out: &[
        ("real|imag", "1", "bailout weights (real, imag)"),
        ("BailoutNormPreset", "1", "the bailout norm"),
    ],
    view: read_view,
    colours: kalles_colour::read,
    is_palette: |fields| fields.has("Colors") && !fields.has_any(&["Re", "Im", "Zoom"]),
    ..Program::PLAIN
};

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

/// No other program has these.
const OWN_KEYS: [&str; 9] = [
    "IterDiv",
    "ImagPointsUp",
    "RotateAngle",
    "StretchAmount",
    "ColorMethod",
    "SmoothMethod",
    "UseHybridFormula",
    "SeedR",
    "SeedI",
];

/// Whether it has one of the program's keys. A paste of the coordinates alone has none.
pub fn recognises(fields: &Fields) -> bool {
    let has_palette = fields
        .find("Colors")
        .is_some_and(|keys| starts_as_number(&keys.value) && keys.value.contains(','));
    let has_type = fields.find("FractalType").is_some_and(|kind| starts_as_number(&kind.value));
    let has_other_centre = !fields.has_any(&["Re", "Im"]) && fields.has_any(&["x", "Imaginary"]);
    (has_palette || has_type || fields.has_any(&OWN_KEYS)) && !has_other_centre
}

/// Whether it has a key that only this program writes.
fn has_own_key(fields: &Fields) -> bool {
    fields.has_any(&OWN_KEYS)
        || fields.number_or("Version", 0.0).is_ok_and(|version| version >= DEGREES_VERSION)
}

/// Whether it has keys that are Kalles Fraktaler's when they follow its `Re:`, `Im:` and `Zoom:`.
pub fn has_older_keys(fields: &Fields) -> bool {
    fields.has_all(&["Re", "Im", "Zoom"]) && fields.has_any(&["Rotate", "Ratio", "Slopes", "imag"])
}

fn read_view(program: &Program, fields: &Fields) -> Result<Opened> {
    check_formula(fields)?;
    fields.check_all_labelled()?;
    let flip = !fields.flag("ImagPointsUp")?;
    let is_old = !fields.has("RotateAngle") && fields.number_or("Version", 0.0)? < DEGREES_VERSION;
    let rotation = if is_old {
        -fields.number_or("Rotate", 0.0)?.to_degrees()
    } else {
        turned(fields.number_or("RotateAngle", 0.0)?, flip)
    };
    let centre = fields.centre("Re", "Im")?;
    let zoom = fields.require("Zoom")?.parse(parse_zoom)?;
    // The amount is log₂ of the factor each way. The stretch comes after the rotation, as ours does.
    let stretch = Stretch {
        ratio: (2.0 * fields.number_or("StretchAmount", 0.0)?).exp2(),
        angle: turned(fields.number_or("StretchAngle", 0.0)?, flip),
    };
    let view = View { centre, zoom, rotation, flip, stretch, julia: None };
    let mut opened = Opened::new(program.name, view, fields.iterations("Iterations")?);
    let has_ratio = is_old && fields.differs("Ratio", SQUARE_RATIO)?;
    opened.warnings.extend(dropped(&[(has_ratio, "stretched pixels (Ratio)")]));
    // Newer versions write the old key as 0, and ignore it.
    if fields
        .find("Rotate")
        .is_some_and(|field| parse_finite(&field.value).is_ok_and(|angle| angle == 0.0))
    {
        fields.skip(&["Rotate"]);
    } else if is_old && rotation.abs() > 360.0 {
        opened.warnings.push("Rotate is in radians, and is more than a full turn".into());
    }
    Ok(opened)
}

/// Converts an angle in either direction.
fn turned(degrees: f64, flip: bool) -> f64 {
    if flip { degrees } else { 0.0 - degrees }
}

fn check_formula(fields: &Fields) -> Result<()> {
    let kind = fields.number_or("FractalType", 0.0)?;
    let hybrid = fields.text("HybridFormula")?.and_then(|formula| formula.split_once('|'));
    let is_plain = hybrid.is_some_and(|(_, steps)| steps == PLAIN_HYBRID);
    let name = if kind != 0.0 {
        let known = FRACTAL_TYPES.get(kind as usize).filter(|_| kind >= 1.0);
        format!("{} (FractalType {kind})", known.unwrap_or(&"another fractal"))
    } else if fields.flag("UseHybridFormula")? && !is_plain {
        "a hybrid (UseHybridFormula)".into()
    } else {
        return Ok(());
    };
    Err(other_formula(&name))
}

pub fn write(location: &Location) -> Written {
    let View { centre: Centre { re, im }, zoom, rotation, flip, stretch, julia } = &location.view;
    let mut warnings = Vec::new();
    // Kalles Fraktaler needs a capital E in the zoom.
    let zoom = zoom.as_str().to_uppercase();
    let limit = location.limit_lines(&["Iterations:"], &mut warnings);
    let colours = location.colouring.as_ref().map(|c| kalles_colour::write(c, &mut warnings));
    let text = format!(
        "Re: {re}\nIm: {im}\nZoom: {zoom}\n{limit}{}Power: 2\nFractalType: 0\n\
         RotateAngle: {}\nStretchAngle: {}\nStretchAmount: {}\nImagPointsUp: {}\n\
         Version: {DEGREES_VERSION}\n",
        colours.unwrap_or_default(),
        turned(*rotation, *flip),
        turned(stretch.angle, *flip),
        stretch.ratio.log2() / 2.0,
        u8::from(!flip),
    );
    // An EXR carries this text for any view, and must not pass for a Mandelbrot view by it.
    let text = julia.iter().fold(text, |text, c| format!("{text}Julia: {c}\n"));
    Written { text: text.replace('\n', "\r\n"), warnings }
}
