//! Fractadyne's `.fdn`, which its pictures also carry.

use crate::error::{FormatError, Result};
use crate::formats::formula::{JULIA, check_key, other_formula};
use crate::formats::geometry::{ZOOM_PRECISION, derived_zoom, zoom_of_pixel};
use crate::formats::location::Opened;
use crate::formats::number::{parse_decimal, parse_finite};
use crate::formats::syntax::fields::Fields;
use crate::numeric::Decimal;
use crate::view::{Centre, View};

pub const PROGRAM: &str = "Fractadyne";
const FORMAT_VERSION: u32 = 1;
/// Before this version the picture was 3 high at a zoom of 1, and since then it is 4 high.
const FOUR_HIGH_SINCE: [u32; 3] = [0, 2, 21];
/// The height of the window, which the file does not store.
const ASSUMED_ROWS: u32 = 720;

pub fn recognises(fields: &Fields) -> bool {
    fields.find("app").is_some_and(|app| app.value.eq_ignore_ascii_case(PROGRAM))
        || fields.has("upp_log2")
}

pub fn read(fields: &Fields) -> Result<Opened> {
    if let Some(field) = fields.get("format_version")?
        && field.parse(parse_finite)? > f64::from(FORMAT_VERSION)
    {
        return Err(field.error(FormatError::NewerElsewhere { newest: FORMAT_VERSION }));
    }
    check_key(fields, "fractal")?;
    if fields.flag("julia")? {
        return Err(other_formula(JULIA));
    }
    fields.check_all_labelled()?;
    let coordinate = |keys: [&str; 2]| match fields.get_any(&keys)? {
        Some(field) => field.parse(parse_decimal),
        None => fields.decimal(keys[0]),
    };
    let centre = Centre {
        re: coordinate(["center_re", "center_x"])?,
        im: coordinate(["center_im", "center_y"])?,
    };
    let (zoom, guess) = zoom(fields)?;
    let mut opened =
        Opened::new(PROGRAM, View::upright(centre, zoom), fields.iterations("max_iter")?);
    guess.into_iter().for_each(|guess| opened.warn_of_scale(guess));
    if fields.flag("auto_iter")?
        && let Some(base) = opened.location.iterations.take()
    {
        opened
            .warnings
            .push(format!("auto_iter is on, so the limit is automatic and not max_iter = {base}"));
    }
    Ok(opened)
}

/// Fractadyne itself goes by the size of a pixel, and writes `zoom` only for its readers. Also
/// says why the result is a guess, if it is.
fn zoom(fields: &Fields) -> Result<(Decimal, Option<String>)> {
    const PLAUSIBLE_ROWS: std::ops::Range<f64> = 16.0..70_000.0;
    let log2_pixel = match (fields.get("upp_log2")?, fields.get("upp")?) {
        (Some(field), _) => Some(field.parse(parse_finite)?),
        (None, field) => field.map(|field| field.parse(parse_finite)).transpose()?.map(f64::log2),
    };
    let stated = fields.get("zoom")?.filter(|field| !field.value.eq_ignore_ascii_case("inf"));
    let Some(field) = stated else {
        let log2_pixel =
            log2_pixel.ok_or_else(|| FormatError::Missing("zoom or upp_log2".into()))?;
        let guess = format!(
            "only a pixel's size is given, and the window's height is a guess, \
             {ASSUMED_ROWS} pixels"
        );
        return Ok((zoom_of_pixel(log2_pixel, ASSUMED_ROWS)?, Some(guess)));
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
