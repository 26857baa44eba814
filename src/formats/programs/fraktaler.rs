//! Fraktaler 3's `.f3.toml`, which omits every default.

use super::program::{OFF, Program, Scale, Side, key};
use crate::error::Result;
use crate::formats::labels::role_of_key;
use crate::formats::location::{Location, Opened, Written, dropped};
use crate::formats::review::Certainty;
use crate::formats::syntax::fields::Fields;
use crate::view::{Centre, Stretch, View};

pub static FRAKTALER: Program = Program {
    name: "Fraktaler 3",
    certainty: |fields| if is_named(fields) { Certainty::Strong } else { Certainty::Weak },
    formula: &[
        ("formula.power", "2", "power {}"),
        ("formula.opcodes", "sqr add", "{}"),
        ("formula.abs_x|formula.abs_y", OFF, "of the Burning Ship family (abs_x, abs_y)"),
        ("formula.neg_x|formula.neg_y", OFF, "of the Mandelbar family (neg_x, neg_y)"),
    ],
    left_out: &[("transform.exponential_map", OFF, "the exponential map")],
    re: key("location.real").or("0"),
    im: key("location.imag").or("0"),
    scales: &[(key("location.zoom").or("1"), Scale::Zoom(4.0), Side::Height)],
    limit: key("bailout.iterations").or("1024"),
    view: read_view,
    ..Program::PLAIN
};

/// The amount of stretch that doubles the ratio. It is 100 log₂ of the factor each way.
const AMOUNT_PER_DOUBLING: f64 = 50.0;
const VIEW_KEYS: [&str; 8] = [
    "location.real",
    "location.imag",
    "location.zoom",
    "bailout.iterations",
    "transform.rotate",
    "transform.reflect",
    "transform.stretch_amount",
    "transform.stretch_angle",
];
/// Each has a low default of its own, so all must be written.
const LIMIT_KEYS: [&str; 4] = [
    "bailout.iterations =",
    "bailout.maximum_reference_iterations =",
    "bailout.maximum_perturb_iterations =",
    "bailout.maximum_bla_steps =",
];

pub fn recognises(fields: &Fields) -> bool {
    let has_own_form = fields.has_any(&VIEW_KEYS)
        && fields.has_or_plainly_omits("location.zoom", &VIEW_KEYS)
        && !has_other_labels(fields, &VIEW_KEYS);
    has_own_form || has_own_key(fields)
}

pub fn has_own_key(fields: &Fields) -> bool {
    fields.has_any(&VIEW_KEYS[3..]) || is_named(fields)
}

/// Whether the file says that this program wrote it.
fn is_named(fields: &Fields) -> bool {
    fields.find("program").is_some_and(|name| name.value.eq_ignore_ascii_case("fraktaler-3"))
}

/// Whether `[location]` has a key such as `re` or `radius`, as in a table that a person wrote.
pub fn has_other_labels(fields: &Fields, known: &[&str]) -> bool {
    let is_in_location = |key: &str| key.to_lowercase().starts_with("location.");
    fields.unknown(known).any(|field| {
        is_in_location(&field.key) && !field.key.contains(':') && role_of_key(&field.key).is_some()
    })
}

fn read_view(program: &Program, fields: &Fields) -> Result<Opened> {
    fields.check_spelling(&VIEW_KEYS)?;
    let mut opened = program.at(program.centre(fields)?, program.zoom(fields)?, fields)?;
    let view = &mut opened.location.view;
    view.flip = fields.flag("transform.reflect")?;
    view.rotation = turned(fields.number_or("transform.rotate", 0.0)?, view.flip);
    // Fraktaler 3 stretches before it rotates, so its direction turns with the picture.
    view.stretch = Stretch {
        ratio: (fields.number_or("transform.stretch_amount", 0.0)? / AMOUNT_PER_DOUBLING).exp2(),
        angle: fields.number_or("transform.stretch_angle", 0.0)? + view.rotation,
    };
    let has_shader = fields.list.iter().any(|field| field.key.starts_with("colour."));
    opened.warnings.extend(dropped(&[(has_shader, "the colouring shader")]));
    // Only the program itself is sure to omit a key because it has the default value.
    if !is_named(fields) {
        opened.warnings.extend(fields.defaults_used(&VIEW_KEYS[..4]));
    }
    Ok(opened)
}

/// Converts an angle in either direction. Fraktaler 3 reflects after rotating.
fn turned(degrees: f64, flip: bool) -> f64 {
    if flip { 0.0 - degrees } else { degrees }
}

pub fn write(location: &Location) -> Written {
    let View { centre: Centre { re, im }, zoom, rotation, flip, stretch, .. } = &location.view;
    let mut warnings = Vec::new();
    if location.colouring.is_some() {
        warnings.push("a .f3.toml holds no palette, so the colouring was left out".into());
    }
    let limits = location.limit_lines(&LIMIT_KEYS, &mut warnings);
    let rotate = toml::Value::Float(turned(*rotation, *flip));
    let mut text = format!(
        "program = \"fraktaler-3\"\n\
         location.real = \"{re}\"\n\
         location.imag = \"{im}\"\n\
         location.zoom = \"{zoom}\"\n\
         {limits}\
         transform.rotate = {rotate}\n\
         transform.reflect = {flip}\n"
    );
    if !stretch.is_none() {
        let amount = toml::Value::Float(stretch.ratio.log2() * AMOUNT_PER_DOUBLING);
        let angle = toml::Value::Float(stretch.in_axes(*rotation).angle);
        text +=
            &format!("transform.stretch_amount = {amount}\ntransform.stretch_angle = {angle}\n");
    }
    Written { text, warnings }
}
