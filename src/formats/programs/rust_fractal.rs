//! rust-fractal's TOML. Its imaginary axis points down.

use crate::colour::{Blend, Colouring, FixedTransfer, Gradient, Palette, Srgb, Transfer};
use crate::error::{FormatError, Result};
use crate::formats::formula::{describe, other_formula};
use crate::formats::labels::role_of_key;
use crate::formats::location::{Opened, dropped};
use crate::formats::syntax::fields::Fields;
use crate::view::{Centre, Stretch, View};
use std::path::Path;

pub const PROGRAM: &str = "rust-fractal";
const DEFAULT_ITERATIONS: u64 = 1000;
const VIEW_KEYS: [&str; 5] = ["real", "imag", "zoom", "iterations", "rotate"];
const DEFAULT_SPAN: f64 = 100.0;

/// `real` and `imag` are also what people write. rust-fractal's files differ in having them in
/// quotes, and an exponent in the zoom.
pub fn recognises(fields: &Fields) -> bool {
    const OWN_KEYS: [&str; 6] = [
        "palette_iteration_span",
        "palette_offset",
        "fractal_type",
        "fractal_power",
        "coloring_type",
        "approximation_order",
    ];
    let is_quoted = |key: &str| fields.find(key).is_some_and(|field| field.is_quoted);
    let has_exponent =
        fields.find("zoom").is_none_or(|zoom| zoom.is_quoted && zoom.value.contains(['e', 'E']));
    let has_own_form = (is_quoted("real") || is_quoted("imag"))
        && has_exponent
        && fields.has_or_plainly_omits("zoom", &VIEW_KEYS);
    let has_palette = fields.find("palette").is_some_and(|field| field.triples().is_ok());
    let has_other_labels = fields.unknown(&VIEW_KEYS).any(|field| {
        role_of_key(&field.key).is_some() && !OWN_KEYS.iter().any(|key| field.is(key))
    });
    (has_own_form || has_palette || fields.has_any(&OWN_KEYS))
        && (fields.has_all(&VIEW_KEYS[..3]) || !has_other_labels)
        && !fields.has_any(&["re", "im", "version"])
}

pub fn is_palette(fields: &Fields) -> bool {
    !fields.has_any(&VIEW_KEYS[..3])
}

pub fn read(fields: &Fields) -> Result<Opened> {
    let kind = fields.text("fractal_type")?.unwrap_or("mandelbrot");
    let power = fields.number_or("fractal_power", 2.0)?;
    if !kind.eq_ignore_ascii_case("mandelbrot") {
        return Err(other_formula(&describe(kind)));
    } else if power != 2.0 {
        return Err(other_formula(&format!("power {power}")));
    }
    fields.check_spelling(&VIEW_KEYS)?;
    let view = View {
        centre: Centre {
            re: fields.decimal_or("real", "-0.75")?,
            im: fields.decimal_or("imag", "0")?,
        },
        zoom: fields.decimal_or("zoom", "1")?,
        rotation: fields.number_or("rotate", 0.0)?,
        flip: true,
        stretch: Stretch::NONE,
    };
    let iterations = fields.iterations("iterations")?.or(Some(DEFAULT_ITERATIONS));
    let mut opened = Opened::new(PROGRAM, view, iterations);
    let is_smooth = fields.text("coloring_type")?.is_none_or(|kind| kind == "smooth");
    opened.warnings.extend(dropped(&[(!is_smooth, "coloring_type")]));
    opened.warnings.extend(fields.defaults_used(&VIEW_KEYS[..4]));
    opened.location.colouring = colouring(fields)?;
    Ok(opened)
}

pub fn colouring(fields: &Fields) -> Result<Option<Colouring>> {
    let Some(palette) = fields.get("palette")? else {
        return Ok(None);
    };
    let gradient = Gradient::even(palette.triples()?.into_iter().map(Srgb).collect(), Blend::Oklab);
    let colouring = Colouring {
        density: 1024.0 / fields.number_or("palette_iteration_span", DEFAULT_SPAN)?,
        offset: fields.number_or("palette_offset", 0.0)?,
        ..Colouring::flat(Palette::Custom(gradient))
            .with_transfer(Transfer::Fixed(FixedTransfer::default()))
    };
    colouring.checked().map(Some)
}

/// Refuses a file that is named after another formula. Its files seldom state theirs, and then the
/// name is all there is to go by.
pub fn check_file_name(fields: &Fields, path: &Path) -> Result<()> {
    const NAMES: [(&str, &str, &str); 2] =
        [("burning", "fractal_type", "the Burning Ship"), ("cubic", "fractal_power", "power 3")];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match NAMES.into_iter().find(|(word, key, _)| name.contains(word) && !fields.has(key)) {
        Some((.., formula)) => Err(FormatError::OtherFormulaInName(formula).into()),
        None => Ok(()),
    }
}
