//! rust-fractal's TOML. Its imaginary axis points down.

use super::fields::Fields;
use super::number::excerpt;
use super::{Location, Opened, dropped, other_formula};
use crate::colour::{Blend, Colouring, FixedTransfer, Gradient, Palette, Srgb, Transfer};
use crate::error::Result;
use crate::view::{Centre, View};
use std::path::Path;

pub const PROGRAM: &str = "rust-fractal";
const DEFAULT_ITERATIONS: u64 = 1000;
const DEFAULT_SPAN: f64 = 100.0;

pub fn recognises(fields: &Fields) -> bool {
    fields.has_any(&["real", "imag", "palette"]) && !fields.has_any(&["re", "im", "version"])
}

pub fn read(fields: &Fields) -> Result<Opened> {
    let kind = fields.text("fractal_type")?.unwrap_or("mandelbrot");
    let power = fields.number_or("fractal_power", 2.0)?;
    if !kind.eq_ignore_ascii_case("mandelbrot") {
        return Err(other_formula(&excerpt(kind)));
    } else if power != 2.0 {
        return Err(other_formula(&format!("power {power}")));
    }
    fields.check_spelling(&["real", "imag", "zoom", "iterations", "rotate"])?;
    let view = View {
        centre: Centre {
            re: fields.decimal_or("real", "-0.75")?,
            im: fields.decimal_or("imag", "0")?,
        },
        zoom: fields.decimal_or("zoom", "1")?,
        rotation: fields.number_or("rotate", 0.0)?,
        flip: true,
    };
    let warnings = Vec::from_iter(dropped(&[
        (fields.text("coloring_type")?.is_some_and(|kind| kind != "smooth"), "coloring_type"),
        (fields.has_any(&["rotation", "flip"]), "Hadal's keys in a file with real and imag"),
    ]));
    let iterations = fields.iterations("iterations")?.or(Some(DEFAULT_ITERATIONS));
    let location = Location { view, iterations, colouring: colouring(fields)? };
    Ok(Opened { location, name: None, format: PROGRAM, warnings })
}

pub fn colouring(fields: &Fields) -> Result<Option<Colouring>> {
    let Some(palette) = fields.get("palette")? else {
        return Ok(None);
    };
    let gradient = Gradient::even(palette.triples()?.into_iter().map(Srgb).collect(), Blend::Oklab);
    let colouring = Colouring {
        density: 1024.0 / fields.number_or("palette_iteration_span", DEFAULT_SPAN)?,
        offset: fields.number_or("palette_offset", 0.0)?,
        transfer: Transfer::Fixed(FixedTransfer::default()),
        ..Colouring::flat(Palette::Custom(gradient))
    };
    colouring.checked().map(Some)
}

/// Its files seldom state their formula, so a name is all there is to go by.
pub fn doubt_from_name(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let (_, formula) = [("burning", "the Burning Ship"), ("cubic", "power 3")]
        .into_iter()
        .find(|(word, _)| name.contains(word))?;
    Some(format!("the file's name suggests {formula}, but it is shown as the Mandelbrot set"))
}
