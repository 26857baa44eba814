//! The formats that are a few keys and a rule for the scale.

use super::fraktaler;
use super::program::{Program, Scale, Side, key};
use crate::error::{FormatError, Result};
use crate::formats::formula::JULIA;
use crate::formats::geometry::deformed;
use crate::formats::labels::is_remark;
use crate::formats::location::Opened;
use crate::formats::review::Certainty;
use crate::formats::syntax::fields::{Field, Fields, UNLABELLED};
use crate::formats::syntax::{ini, json};
use crate::formats::text::plain_characters;
use crate::numeric::Complex;
use crate::view::{Matrix, View};

/// DeepDrill's `.ini` looks like Fraktaler 3's TOML, but has bare numbers and a `depth`.
pub static DEEP_DRILL: Program = Program {
    name: "DeepDrill",
    certainty: |_| Certainty::Weak,
    re: key("location.real").or("0"),
    im: key("location.imag").or("0"),
    scales: &[(key("location.zoom").or("1"), Scale::Zoom(4.0), Side::Height)],
    limit: key("location.depth").or("800"),
    ..Program::PLAIN
};

pub fn is_deep_drills(fields: &Fields) -> bool {
    let keys = DEEP_DRILL.view_keys();
    let is_bare = |key: &&str| fields.find(key).is_some_and(|field| !field.is_quoted);
    (fields.has("location.depth") || keys.iter().any(is_bare))
        && fields.has_or_plainly_omits("location.zoom", &keys)
        && !fraktaler::has_own_key(fields)
        && (fields.has_all(&keys) || !fraktaler::has_other_labels(fields, &keys))
}

/// In SuperFractalThing's four lines, `r` is the real part and `s` is the radius.
pub static SUPER_FRACTAL_THING: Program = Program {
    name: "SuperFractalThing",
    certainty: |_| Certainty::Weak,
    re: key("r"),
    im: key("i"),
    scales: &[(key("s"), Scale::Length(2.0), Side::Height)],
    limit: key("iteration_limit"),
    ..Program::PLAIN
};

pub fn is_super_fractal_things(fields: &Fields) -> bool {
    let keys = SUPER_FRACTAL_THING.view_keys();
    fields.has_all(&["r", "i"])
        && fields.has_any(&["s", "iteration_limit"])
        && fields.unknown(&keys).all(|field| field.key == UNLABELLED || is_remark(&field.key))
}

pub static PYMANDEL: Program = Program {
    name: "PyMandel",
    parse: |text| {
        let fields = json::parse(&plain_characters(text))?;
        fields.has_any(&["pymandel.zxoffset", "pymandel.settype"]).then_some(fields)
    },
    formula: &[
        ("pymandel.settype", "mandelbrot|julia", "{}"),
        ("pymandel.setvar", "standard", "{}"),
        ("pymandel.exponent", "2", "power {}"),
    ],
    julia: Some((
        ("pymandel.settype", "mandelbrot", JULIA),
        key("pymandel.cxoffset"),
        key("pymandel.cyoffset"),
    )),
    re: key("pymandel.zxoffset"),
    im: key("pymandel.zyoffset"),
    scales: &[(key("pymandel.zoom"), Scale::Zoom(2.0), Side::Height)],
    limit: key("pymandel.maxiter"),
    ..Program::PLAIN
};

/// FractalNow's `.fractal` is words in a fixed order, and its `.config` goes on with colours.
pub static FRACTAL_NOW: Program = Program {
    name: "FractalNow",
    parse: |text| {
        const KEYS: [&str; 10] = [
            "version", "formula", "x", "y", "width", "height", "bailout", "limit", "bytes",
            "colour",
        ];
        let text = plain_characters(text);
        let lines = text.lines().zip(1..);
        let words = lines.flat_map(|(it, line)| it.split_whitespace().map(move |it| (it, line)));
        let field = |(key, (word, line))| Field::new(key, word, line);
        let fields = Fields::from(Vec::from_iter(KEYS.into_iter().zip(words).map(field)));
        let version = &fields.list.first()?.value;
        ["F075", "C075"].iter().any(|own| own.eq_ignore_ascii_case(version)).then_some(fields)
    },
    formula: &[("formula", "mandelbrot", "{}")],
    left_out: &[("colour", "", "the colours")],
    ignored: &["width"],
    re: key("x"),
    im: key("y"),
    scales: &[(key("height"), Scale::Length(1.0), Side::Height)],
    limit: key("limit"),
    is_axis_down: true,
    view: |program, fields| {
        // With a word too many or too few, every later one would be misread.
        let is_colour = |field: &Field| field.value.to_lowercase().starts_with("0x");
        match fields.list.len() == 8 || fields.find("colour").is_some_and(is_colour) {
            true => program.by_keys(fields),
            false => Err(FormatError::NeedsNumbers(6).into()),
        }
    },
    ..Program::PLAIN
};

/// Gnofract 4D's `.fct` gives a plane in four dimensions, of which `z` and `w` are the seed.
pub static GNOFRACT: Program = Program {
    name: "Gnofract 4D",
    parse: parse_gnofract,
    formula: &[
        ("function.function|function", "mandelbrot", "{}"),
        ("z|w", "0", "perturbed by a seed (z, w)"),
        ("xz|xw|yz|yw", "0", "turned towards its Julia sets (xz, xw, yz, yw)"),
        ("transform", "", "seen through a transformation"),
    ],
    left_out: &[("colours", "", "the colours")],
    re: key("x"),
    im: key("y"),
    scales: &[(key("size"), Scale::Length(1.0), Side::Width)],
    limit: key("maxiter"),
    rotation: (key("xy"), -1f64.to_degrees()),
    view: |program, fields| {
        fields.get("function.function")?.map_or_else(|| fields.require("function"), Ok)?;
        let mut opened = program.by_keys(fields)?;
        let major = fields.text("version")?.and_then(|version| version.split('.').next());
        opened.location.view.flip = fields.flag("yflip")? || matches!(major, Some("0" | "1"));
        Ok(opened)
    },
    ..Program::PLAIN
};

/// Of the sections, only `[function]` is read. The others are blanked, and leave a field each.
fn parse_gnofract(text: &str) -> Option<Fields> {
    let text = plain_characters(text).to_lowercase();
    let is_signature = |line: &str| line.split_whitespace().eq(["gnofract4d", "parameter", "file"]);
    text.lines().any(is_signature).then_some(())?;
    let mut section = "endsection";
    let mut kept = String::new();
    for line in text.lines().map(str::trim) {
        let heading = line.strip_prefix('[').and_then(|rest| Some(rest.split_once(']')?.0));
        section = heading.unwrap_or(section);
        let parts = match (heading, section) {
            (Some("transform"), _) => ["transform=1", ""],
            (Some("colors" | "colorizer"), _) => ["colours=1", ""],
            (None, "endsection") if !is_signature(line) => ["", line],
            (None, "function") if line.starts_with("function") => ["function.", line],
            _ => ["", ""],
        };
        kept.extend(parts.into_iter().chain(["\n"]));
    }
    Some(ini::parse(&kept))
}

/// Fractalshades gives each value a chunk of its PNG, some under several long keywords.
pub static FRACTALSHADES: Program = Program {
    name: "Fractalshades",
    parse: |text| {
        text.to_ascii_lowercase().contains("software=fractalshades").then_some(())?;
        let mut fields = ini::parse(text);
        for field in &mut fields.list {
            let name = field.key.rsplit('@').next().unwrap_or_default();
            field.key = name.trim_start_matches("calc-param_").into();
            // Later versions write the projection as a Python object.
            if field.is("projection") && field.value.contains("projection.Cartesian") {
                field.value = "cartesian".into();
            }
        }
        Some(fields)
    },
    formula: &[
        ("fractal_type|calc_class", "mandelbrot|perturbation_mandelbrot", "{}"),
        ("projection", "cartesian", "seen in the projection {}"),
    ],
    re: key("x"),
    im: key("y"),
    scales: &[(key("dx"), Scale::Length(1.0), Side::Width)],
    aspect: key("xy_ratio"),
    limit: key("max_iter"),
    rotation: (key("theta_deg"), 1.0),
    view: read_fractalshades,
    ..Program::PLAIN
};

/// Its skew is a matrix that acts after the rotation.
fn read_fractalshades(program: &Program, fields: &Fields) -> Result<Opened> {
    fields.get("calc_class")?.map_or_else(|| fields.require("fractal_type"), Ok)?;
    let mut opened = program.by_keys(fields)?;
    let column = |[re, im]: [&str; 2], plain: Complex| -> Result<Complex> {
        Ok(Complex::new(fields.number_or(re, plain.re)?, fields.number_or(im, plain.im)?))
    };
    let skew = Matrix {
        across: column(["skew_00", "skew_10"], Matrix::IDENTITY.across)?,
        up: column(["skew_01", "skew_11"], Matrix::IDENTITY.up)?,
    };
    if fields.flag("has_skew")? {
        let view = opened.location.view;
        let places = view.matrix().map(|axis| skew.apply(axis));
        opened.location.view = deformed(View { rotation: 0.0, ..view }, places)?;
    }
    Ok(opened)
}
