//! Ultra Fractal's `.upr` entries, whose first layer gives the view, and its `.ugr` gradients.

use crate::colour::{Blend, Colouring, Gradient, Palette, Srgb, Stop};
use crate::error::{FormatError, Result};
use crate::formats::formula::other_formula;
use crate::formats::geometry::{ZOOM_PRECISION, derived_zoom, stretched_and_skewed};
use crate::formats::location::{Opened, dropped};
use crate::formats::number::parse_finite;
use crate::formats::review::{Certainty, review};
use crate::formats::syntax::entries::{Entry, logical_lines, words};
use crate::formats::syntax::fields::{Field, Fields};
use crate::formats::text::{MAX_TEXT_BYTES, decode, excerpt};
use crate::view::{Centre, View};
use base64::alphabet::STANDARD;
use std::io::Read;

pub const PROGRAM: &str = "Ultra Fractal";
const COMPRESSED: &str = "::";
const GRADIENT_STEPS: f64 = 400.0;

/// An entry's sections, in the order of the file. Each layer repeats their names.
struct Sections(Vec<(String, Fields)>);

impl Sections {
    fn of(entry: &Entry) -> Result<Self> {
        let inflated = is_compressed(entry).then(|| inflate(entry)).transpose()?;
        let lines = inflated.as_ref().unwrap_or(&entry.lines);
        let mut sections: Vec<(String, Fields)> = Vec::new();
        for field in words(lines).list {
            match (field.key.strip_suffix(':'), sections.last_mut()) {
                (Some(name), _) => sections.push((name.to_ascii_lowercase(), Fields::default())),
                (None, Some((_, fields))) => fields.list.push(field),
                (None, None) => {}
            }
        }
        Ok(Self(sections))
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &Fields> {
        self.0.iter().filter(move |(found, _)| found == name).map(|(_, fields)| fields)
    }

    fn first(&self, name: &str) -> Result<&Fields> {
        self.all(name)
            .next()
            .ok_or_else(|| FormatError::MissingPart(format!("{name} section")).into())
    }
}

pub fn is_picture(entry: &Entry) -> bool {
    is_compressed(entry) || has_section(entry, "fractal:") || has_section(entry, "mapping:")
}

/// Whether it is an entry of a `.ugr`, or a picture with a gradient.
pub fn has_gradient(entry: &Entry) -> bool {
    has_section(entry, "gradient:")
}

fn has_section(entry: &Entry, heading: &str) -> bool {
    let is_heading = |line: &str| {
        let (first, rest) = line.split_once(' ').unwrap_or((line, "="));
        first.eq_ignore_ascii_case(heading) && rest.contains('=')
    };
    entry.lines.iter().any(|(_, line)| is_heading(line))
}

fn is_compressed(entry: &Entry) -> bool {
    entry.lines.first().is_some_and(|(_, line)| line.starts_with(COMPRESSED))
}

/// The lines of a compressed entry, which is a CRC and a zlib stream in base64, low bits first.
fn inflate(entry: &Entry) -> Result<Vec<(usize, String)>> {
    let damaged = || FormatError::DamagedCompression;
    let mut bytes = Vec::new();
    let mut bits = 0;
    let mut held = 0;
    let symbols = entry.lines.iter().flat_map(|(_, line)| line.chars()).skip(COMPRESSED.len());
    for symbol in symbols.filter(|symbol| !" =".contains(*symbol)) {
        bits |= STANDARD.as_str().find(symbol).ok_or_else(damaged)? << held;
        held += 6;
        if held >= 8 {
            bytes.push(bits as u8);
            bits >>= 8;
            held -= 8;
        }
    }
    // The stream has a checksum of its own.
    let stream = flate2::read::ZlibDecoder::new(bytes.get(4..).ok_or_else(damaged)?);
    let mut text = Vec::new();
    stream.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut text).map_err(|_| damaged())?;
    Ok(logical_lines(&decode(&text)?))
}

pub fn read(entry: &Entry) -> Result<Opened> {
    let sections = Sections::of(entry)?;
    let mapping = sections.first("mapping")?;
    let formula = sections.first("formula")?;
    let julia = check_formula(formula)?;
    let mut first_layer = sections.0.iter().take_while(|(name, _)| name != "formula");
    if first_layer.any(|(name, _)| name == "transform") {
        return Err(other_formula("seen through a transformation"));
    }
    let field = mapping.require("center")?;
    let [re, im] =
        field.slashed()?.try_into().map_err(|_| field.error(FormatError::Needs("re/im")))?;
    let zoom = derived_zoom(&(mapping.decimal("magn")?.to_float(ZOOM_PRECISION) * 4 / 3))?;
    let rotation = mapping.number_or("angle", 0.0)?;
    let view = View { rotation, julia, ..View::upright(Centre { re, im }, zoom) };
    let stretch = mapping.number_or("stretch", 1.0)?;
    let view = stretched_and_skewed(view, stretch, mapping.number_or("skew", 0.0)?)?;
    let canvas = sections.first("fractal").cloned().unwrap_or_default();
    let is_narrow = canvas.number_or("width", 4.0)? * 3.0 < canvas.number_or("height", 3.0)? * 4.0;
    let mut opened = Opened::new(PROGRAM, view, formula.iterations("maxiter")?);
    if !opened.location.view.stretch.is_none() {
        opened.warnings.push("its stretch and skew were assumed to act as Fractint's do".into());
    }
    opened.warnings.extend(dropped(&[
        (sections.all("mapping").count() > 1, "the layers after the first"),
        (is_narrow, "the framing of a picture narrower than 4:3"),
        (sections.first("outside").is_ok(), "the colouring algorithm (the gradient is kept)"),
    ]));
    opened.location.colouring = colouring(&sections, &mut Vec::new())?;
    review(mapping, Certainty::Strong, &mut opened)?;
    review(formula, Certainty::Strong, &mut opened)?;
    Ok(opened)
}

/// As Fractint's [formula](super::fractint::formula). A compressed entry, which is costly to look
/// into, passes for the Mandelbrot set.
pub fn formula(entry: &Entry) -> Result<Option<Centre>> {
    if is_compressed(entry) {
        Ok(None)
    } else {
        check_formula(Sections::of(entry)?.first("formula")?)
    }
}

fn check_formula(formula: &Fields) -> Result<Option<Centre>> {
    let name = &formula.require("entry")?.value;
    let file = &formula.require("filename")?.value;
    let is_among = |names: [&str; 2]| names.iter().any(|own| own.eq_ignore_ascii_case(name));
    let is_julia = is_among(["julia", "fastjulia"]);
    let is_standard = is_julia || is_among(["mandelbrot", "fastmandel"]);
    if !is_standard || !file.eq_ignore_ascii_case("Standard.ufm") {
        return Err(other_formula(&format!("{} of {}", excerpt(name), excerpt(file))));
    }
    for (key, neutral, meaning) in [("p_power", 2, "power"), ("p_start", 0, "started from")] {
        if let Some(field) = formula.get(key)?
            && field.slashed()?.iter().zip([neutral, 0]).any(|(n, part)| n.to_float(53) != part)
        {
            return Err(other_formula(&format!("{meaning} {}", excerpt(&field.value))));
        }
    }
    is_julia.then(|| formula.julia_c("p_seed")).transpose()
}

pub fn palette(entry: &Entry, warnings: &mut Vec<String>) -> Result<Option<Colouring>> {
    colouring(&Sections::of(entry)?, warnings)
}

fn colouring(sections: &Sections, warnings: &mut Vec<String>) -> Result<Option<Colouring>> {
    let Ok(gradient) = sections.first("gradient") else {
        return Ok(None);
    };
    let all = |key| gradient.list.iter().filter(move |field| field.is(key));
    let stop = |(index, colour): (&Field, &Field)| {
        let [red, green, blue, _] = (colour.parse(parse_finite)? as u32).to_le_bytes();
        let position = (index.parse(parse_finite)? / GRADIENT_STEPS).rem_euclid(1.0);
        Ok(Stop { position, colour: Srgb([red, green, blue]), opacity: 1.0 })
    };
    let stops: Vec<_> = all("index").zip(all("color")).map(stop).collect::<Result<_>>()?;
    if stops.is_empty() {
        return Ok(None);
    }
    let has = |key, is_set: fn(&str) -> bool| {
        gradient.find(key).is_some_and(|field| is_set(&field.value))
    };
    warnings.extend(dropped(&[(has("rotation", |steps| steps != "0"), "the gradient's rotation")]));
    let is_straight = has("smooth", |word| word.eq_ignore_ascii_case("no"));
    let blend = if is_straight { Blend::Linear } else { Blend::Oklab };
    let palette = Palette::Custom(Gradient::from_stops(stops, blend));
    Colouring::flat(palette).checked().map(Some)
}
