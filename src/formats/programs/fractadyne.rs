//! Fractadyne's `.fdn` and its command line, either of which its pictures may carry.

use super::program::{Neutral, OFF, Program, Scale, Side, Zoom, assumed_rows, key};
use crate::error::{FormatError, Result};
use crate::formats::formula::JULIA;
use crate::formats::geometry::{ZOOM_PRECISION, derived_zoom, zoom_of_height};
use crate::formats::location::Opened;
use crate::formats::number::{parse_decimal, parse_finite};
use crate::formats::syntax::fields::Fields;
use crate::formats::syntax::flags::{self, Names};
use rug::Float;

pub const FRACTADYNE: Program = Program {
    name: "Fractadyne",
    formula: &[("fractal", "mandelbrot", "{}")],
    julia: Some((JULIA_SWITCH, key("julia_c_re"), key("julia_c_im"))),
    re: key("center_re|center_x"),
    im: key("center_im|center_y"),
    limit: key("max_iter"),
    view: read_view,
    ..Program::PLAIN
};

pub static FRACTADYNE_COMMAND: Program = Program {
    parse: |text| {
        text.to_ascii_lowercase().contains("fractadyne").then_some(())?;
        let fields = flags::parse(text, Names::Words);
        (fields.has("center") && fields.prose.to_lowercase().contains("fractadyne"))
            .then_some(fields)
    },
    julia: Some((JULIA_SWITCH, key("julia-c").item(0, 2), key("julia-c").item(1, 2))),
    ignored: &["size", "height"],
    re: key("center").item(0, 2),
    im: key("center").item(1, 2),
    scales: &[
        (key("zoom"), Scale::Zoom(4.0), Side::Height),
        (key("zoom-log2"), Scale::Doublings(4.0), Side::Height),
    ],
    limit: key("iter"),
    view: Program::by_keys,
    ..FRACTADYNE
};

const JULIA_SWITCH: Neutral = ("julia", OFF, JULIA);
const FORMAT_VERSION: u32 = 1;
/// Before this version the picture was 3 high at a zoom of 1, and since then it is 4 high.
const FOUR_HIGH_SINCE: [u32; 3] = [0, 2, 21];
/// The height of the window, which the file does not store.
const ASSUMED_ROWS: u32 = 720;

pub fn recognises(fields: &Fields) -> bool {
    fields.find("app").is_some_and(|app| app.value.eq_ignore_ascii_case(FRACTADYNE.name))
        || fields.has("upp_log2")
}

fn read_view(program: &Program, fields: &Fields) -> Result<Opened> {
    if let Some(field) = fields.get("format_version")?
        && field.parse(parse_finite)? > f64::from(FORMAT_VERSION)
    {
        return Err(field.error(FormatError::NewerElsewhere { newest: FORMAT_VERSION }));
    }
    let mut opened = program.at(program.centre(fields)?, zoom(fields)?, fields)?;
    if fields.flag("auto_iter")?
        && let Some(base) = opened.location.iterations.take()
    {
        opened
            .warnings
            .push(format!("auto_iter is on, so the limit is automatic and not max_iter = {base}"));
    }
    Ok(opened)
}

/// Fractadyne itself goes by the size of a pixel, and writes `zoom` only for its readers.
fn zoom(fields: &Fields) -> Result<Zoom> {
    const PLAUSIBLE_ROWS: std::ops::Range<f64> = 16.0..70_000.0;
    let log2_pixel = match (fields.get("upp_log2")?, fields.get("upp")?) {
        (Some(field), _) => Some(field.parse(parse_finite)?),
        (None, field) => field.map(|field| field.parse(parse_finite)).transpose()?.map(f64::log2),
    };
    let stated = fields.get("zoom")?.filter(|field| !field.value.eq_ignore_ascii_case("inf"));
    let Some(field) = stated else {
        let log2_pixel =
            log2_pixel.ok_or_else(|| FormatError::Missing("zoom or upp_log2".into()))?;
        let height = Float::with_val(ZOOM_PRECISION, log2_pixel).exp2() * ASSUMED_ROWS;
        return Ok((zoom_of_height(height)?, Some(assumed_rows(ASSUMED_ROWS))));
    };
    let mut zoom = field.parse(parse_decimal)?;
    let version = fields.text("version")?.and_then(|text| text.split(' ').next());
    let version = version.and_then(|text| {
        text.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>()
    });
    if version.is_some_and(|version| version[..] < FOUR_HIGH_SINCE[..]) {
        zoom = derived_zoom(&(zoom.to_float(ZOOM_PRECISION) * 4 / 3))?;
    }
    let rows = log2_pixel.map(|log2_pixel| (2.0 - zoom.to_float_exp().log2() - log2_pixel).exp2());
    if rows.is_some_and(|rows| !PLAUSIBLE_ROWS.contains(&rows)) {
        return Err(FormatError::ConflictingViews("zoom", "upp_log2").into());
    }
    Ok((zoom, None))
}
