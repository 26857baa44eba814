//! DeepDrill's `.ini`. It looks like Fraktaler 3's TOML, but has bare numbers and a `depth`.

use super::fraktaler;
use crate::error::Result;
use crate::formats::location::Opened;
use crate::formats::syntax::fields::Fields;
use crate::view::{Centre, View};

pub const PROGRAM: &str = "DeepDrill";
const DEFAULT_ITERATIONS: u64 = 800;
const VIEW_KEYS: [&str; 4] = ["location.real", "location.imag", "location.zoom", "location.depth"];

pub fn recognises(fields: &Fields) -> bool {
    let is_bare = |key: &&str| fields.find(key).is_some_and(|field| !field.is_quoted);
    let has_own_form = fields.has("location.depth") || VIEW_KEYS.iter().any(is_bare);
    has_own_form
        && fields.has_or_plainly_omits("location.zoom", &VIEW_KEYS)
        && !fraktaler::has_own_key(fields)
        && (fields.has_all(&VIEW_KEYS) || !fraktaler::has_other_labels(fields, &VIEW_KEYS))
}

pub fn read(fields: &Fields) -> Result<Opened> {
    fields.check_all_labelled()?;
    fields.check_spelling(&VIEW_KEYS)?;
    let re = fields.decimal_or("location.real", "0")?;
    let centre = Centre { re, im: fields.decimal_or("location.imag", "0")? };
    let view = View::upright(centre, fields.decimal_or("location.zoom", "1")?);
    let iterations = fields.iterations("location.depth")?.or(Some(DEFAULT_ITERATIONS));
    let mut opened = Opened::new(PROGRAM, view, iterations);
    opened.warnings.extend(fields.defaults_used(&VIEW_KEYS));
    Ok(opened)
}
