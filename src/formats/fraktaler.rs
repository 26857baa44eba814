//! Fraktaler 3's `.f3.toml`, which omits every default.

use super::fields::Fields;
use super::number::{excerpt, parse_finite};
use super::{Location, Opened, Written, dropped, fixed_iterations, other_formula};
use crate::error::Result;
use crate::view::{Centre, View};

const DEFAULT_ITERATIONS: u64 = 1024;
const VIEW_KEYS: [&str; 6] = [
    "location.real",
    "location.imag",
    "location.zoom",
    "bailout.iterations",
    "transform.rotate",
    "transform.reflect",
];

pub fn recognises(fields: &Fields) -> bool {
    fields.has_any(&VIEW_KEYS)
        || fields.text("program").is_ok_and(|name| name == Some("fraktaler-3"))
}

pub fn read(fields: &Fields) -> Result<Opened> {
    check_formula(fields)?;
    fields.check_spelling(&VIEW_KEYS)?;
    let flip = fields.flag("transform.reflect")?;
    let view = View {
        centre: Centre {
            re: fields.decimal_or("location.real", "0")?,
            im: fields.decimal_or("location.imag", "0")?,
        },
        zoom: fields.decimal_or("location.zoom", "1")?,
        rotation: turned(fields.number_or("transform.rotate", 0.0)?, flip),
        flip,
    };
    let iterations = fields.iterations("bailout.iterations")?.or(Some(DEFAULT_ITERATIONS));
    let warnings = dropped(&[
        (fields.departs("transform.stretch_amount", 0.0)?, "skew"),
        (fields.flag("transform.exponential_map")?, "the exponential map"),
        (fields.0.iter().any(|field| field.key.starts_with("colour.")), "the colouring shader"),
    ]);
    let location = Location { view, iterations, colouring: None };
    Ok(Opened { location, name: None, format: "Fraktaler 3", warnings: Vec::from_iter(warnings) })
}

/// Their angle from ours, or ours from theirs: they reflect after rotating.
fn turned(degrees: f64, flip: bool) -> f64 {
    if flip { 0.0 - degrees } else { degrees }
}

fn check_formula(fields: &Fields) -> Result<()> {
    for field in &fields.0 {
        let key = field.key.to_ascii_lowercase();
        let name = match key.strip_prefix("formula.") {
            Some("power") if field.parse(parse_finite)? != 2.0 => {
                format!("power {}", field.parse(parse_finite)?)
            }
            Some("opcodes") if !field.value.split_whitespace().eq(["sqr", "add"]) => {
                excerpt(&field.value)
            }
            Some(flag @ ("abs_x" | "abs_y")) if field.flag()? => {
                format!("of the Burning Ship family ({flag})")
            }
            Some(flag @ ("neg_x" | "neg_y")) if field.flag()? => {
                format!("of the Mandelbar family ({flag})")
            }
            _ => continue,
        };
        return Err(other_formula(&name));
    }
    Ok(())
}

pub fn write(location: &Location) -> Written {
    let View { centre: Centre { re, im }, zoom, rotation, flip } = &location.view;
    let mut warnings = Vec::new();
    if location.colouring.is_some() {
        warnings.push("a .f3.toml holds no palette, so the colouring was left out".into());
    }
    let limit = fixed_iterations(location, &mut warnings);
    let rotate = toml::Value::Float(turned(*rotation, *flip));
    let text = format!(
        "program = \"fraktaler-3\"\n\
         location.real = \"{re}\"\n\
         location.imag = \"{im}\"\n\
         location.zoom = \"{zoom}\"\n\
         bailout.iterations = {limit}\n\
         bailout.maximum_reference_iterations = {limit}\n\
         bailout.maximum_perturb_iterations = {limit}\n\
         bailout.maximum_bla_steps = {limit}\n\
         transform.rotate = {rotate}\n\
         transform.reflect = {flip}\n"
    );
    Written { text, warnings }
}
