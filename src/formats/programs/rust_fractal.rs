//! rust-fractal's TOML. Its imaginary axis points down.

use super::program::{Program, Scale, Side, key};
use crate::colour::{Blend, Colouring, FixedTransfer, Gradient, Palette, Srgb, Transfer};
use crate::error::{FormatError, Result};
use crate::formats::labels::role_of_key;
use crate::formats::review::Certainty;
use crate::formats::syntax::fields::Fields;
use std::path::Path;

pub static RUST_FRACTAL: Program = Program {
    name: "rust-fractal",
    certainty: |_| Certainty::Weak,
    formula: &[("fractal_type", "mandelbrot", "{}"), ("fractal_power", "2", "power {}")],
    left_out: &[("coloring_type", "smooth", "coloring_type")],
    re: key("real").or("-0.75"),
    im: key("imag").or("0"),
    scales: &[(key("zoom").or("1"), Scale::Zoom(4.0), Side::Height)],
    limit: key("iterations").or("1000"),
    rotation: (key("rotate"), 1.0),
    is_axis_down: true,
    colours: |fields, _| colouring(fields),
    is_palette: |fields| !fields.has_any(&["real", "imag", "zoom"]),
    ..Program::PLAIN
};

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
    let view_keys = RUST_FRACTAL.view_keys();
    let is_quoted = |key: &str| fields.find(key).is_some_and(|field| field.is_quoted);
    let has_exponent =
        fields.find("zoom").is_none_or(|zoom| zoom.is_quoted && zoom.value.contains(['e', 'E']));
    let has_own_form = (is_quoted("real") || is_quoted("imag"))
        && has_exponent
        && fields.has_or_plainly_omits("zoom", &view_keys);
    let has_palette = fields.find("palette").is_some_and(|field| field.triples().is_ok());
    let has_other_labels = fields.unknown(&view_keys).any(|field| {
        role_of_key(&field.key).is_some() && !OWN_KEYS.iter().any(|key| field.is(key))
    });
    (has_own_form || has_palette || fields.has_any(&OWN_KEYS))
        && (fields.has_all(&view_keys[..3]) || !has_other_labels)
        && !fields.has_any(&["re", "im", "version"])
}

fn colouring(fields: &Fields) -> Result<Option<Colouring>> {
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
