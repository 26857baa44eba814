//! Hadal's own TOML.

use super::fields::{Field, Fields};
use super::number::{excerpt, parse_degrees};
use super::toml_fields::Toml;
use super::{Location, Opened, snippet};
use crate::colour::Colouring;
use crate::error::{Error, Result};
use crate::numeric::Decimal;
use crate::view::View;
use serde::Serialize;

const VERSION: u32 = 1;
const COLOURING: &str = "colouring";
const KEYS: [&str; 9] =
    ["version", "name", "re", "im", "zoom", "iterations", "rotation", "flip", COLOURING];
/// What other programs call our keys.
const FOREIGN_KEYS: [(&str, &str); 9] = [
    ("real", "re"),
    ("imag", "im"),
    ("iter", "iterations"),
    ("maxiter", "iterations"),
    ("max_iterations", "iterations"),
    ("rotate", "rotation"),
    ("angle", "rotation"),
    ("reflect", "flip"),
    ("colour", COLOURING),
];

pub fn read(toml: &Toml) -> Result<Opened> {
    let fields = &toml.fields;
    let colouring = colouring(toml)?;
    let warnings = check_keys(fields)?.into_iter().collect();
    if !fields.has_any(&["re", "im", "zoom"]) {
        return Err(snippet::not_a_location());
    }
    let view = View {
        centre: fields.centre("re", "im")?,
        zoom: fields.require("zoom")?.parse(snippet::parse_zoom)?,
        rotation: fields.get("rotation")?.map_or(Ok(0.0), |field| field.parse(parse_degrees))?,
        flip: fields.flag("flip")?,
    };
    let location = Location { view, iterations: fields.iterations("iterations")?, colouring };
    let name = fields.get("name")?.map(|field| field.value.clone());
    Ok(Opened { location, name, format: "Hadal", warnings })
}

pub fn colouring(toml: &Toml) -> Result<Option<Colouring>> {
    check_version(&toml.fields)?;
    let settings = toml::Table::try_from(Colouring::default()).expect("a colouring is a table");
    let known: Vec<_> = settings.keys().map(|key| format!("{COLOURING}.{key}")).collect();
    let given = leading(&toml.fields, 2);
    let prefix = format!("{COLOURING}.");
    let is_stray = |field: &&Field| {
        let key = field.key.to_ascii_lowercase();
        key.starts_with(&prefix) && !known.contains(&key)
    };
    if let Some(stray) = given.0.iter().find(is_stray) {
        let keys: Vec<_> = settings.keys().map(String::as_str).collect();
        return Err(stray.error(format_args!("unknown key; that table takes {}", keys.join(", "))));
    }
    toml.table::<Colouring>(COLOURING)?.map(Colouring::checked).transpose()
}

pub fn is_palette(fields: &Fields) -> bool {
    let is_current = check_version(fields).is_ok();
    is_current && !fields.has_any(&["re", "im", "zoom"]) && leading(fields, 1).has(COLOURING)
}

fn check_version(fields: &Fields) -> Result<()> {
    let Some(field) = fields.get("version")? else {
        return Ok(());
    };
    match fields.number_or("version", 0.0)? {
        version if version > f64::from(VERSION) => Err(Error::Input(format!(
            "it is in format version {version}, from a newer Hadal; this one reads version {VERSION}"
        ))),
        version if version < 1.0 => Err(field.error("must be 1 or more")),
        _ => Ok(()),
    }
}

/// The keys, cut to their first few dotted parts.
fn leading(fields: &Fields, parts: usize) -> Fields {
    let cut = |field: &Field| Field {
        key: field.key.split('.').take(parts).collect::<Vec<_>>().join("."),
        value: String::new(),
        line: field.line,
    };
    Fields(fields.0.iter().map(cut).collect())
}

/// A key that was meant as one of ours is an error, since the picture would be wrong without it.
/// Any other gets a warning.
fn check_keys(fields: &Fields) -> Result<Option<String>> {
    let keys = leading(fields, 1);
    for (theirs, ours) in FOREIGN_KEYS {
        if let Some(field) = keys.get(theirs)? {
            return Err(field.error(format_args!("unknown key; did you mean {ours}?")));
        }
    }
    keys.check_spelling(&KEYS)?;
    if let Some(field) = fields.get_any(&["formula", "fractal", "fractal_type"])?
        && !field.value.trim().eq_ignore_ascii_case("mandelbrot")
    {
        return Err(super::other_formula(&excerpt(&field.value)));
    }
    if fields.departs("power", 2.0)? {
        return Err(super::other_formula(&format!("power {}", fields.number_or("power", 2.0)?)));
    }
    let unknown: Vec<_> = keys.unknown(&KEYS).take(5).map(|field| excerpt(&field.key)).collect();
    Ok((!unknown.is_empty()).then(|| format!("unknown keys were ignored: {}", unknown.join(", "))))
}

pub fn write(location: &Location, name: Option<&str>) -> String {
    #[derive(Serialize)]
    struct Stored<'a> {
        version: u32,
        name: Option<&'a str>,
        re: &'a Decimal,
        im: &'a Decimal,
        zoom: &'a Decimal,
        iterations: Option<u64>,
        rotation: Option<f64>,
        flip: Option<bool>,
        colouring: Option<&'a Colouring>,
    }
    let view = &location.view;
    let stored = Stored {
        version: VERSION,
        name,
        re: &view.centre.re,
        im: &view.centre.im,
        zoom: &view.zoom,
        iterations: location.iterations,
        rotation: (view.rotation != 0.0).then_some(view.rotation),
        flip: view.flip.then_some(true),
        colouring: location.colouring.as_ref(),
    };
    toml::to_string(&stored).expect("every part of a location has a TOML form")
}
