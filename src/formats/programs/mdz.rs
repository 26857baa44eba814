//! MDZ's `.mdz`: `key value` lines, and then a palette.

use super::program::{Program, Scale, Side, key};
use crate::colour::{Blend, Colouring, FixedTransfer, Gradient, Palette, Srgb, Transfer};
use crate::error::{Error, FormatError, Result};
use crate::formats::formula::JULIA;
use crate::formats::geometry::{Exact, zoom_of_height};
use crate::formats::location::Opened;
use crate::formats::syntax::fields::{Field, Fields};
use crate::formats::syntax::wrapping::unwrap;
use crate::view::Centre;

pub static MDZ: Program = Program {
    name: "MDZ",
    parse,
    formula: &[("family|fractal", "mandelbrot|julia", "{}")],
    julia: Some((("family|fractal", "mandelbrot", JULIA), key("julia-real"), key("julia-imag"))),
    left_out: &[("file", "", "colours from another file")],
    re: key("cx"),
    im: key("cy"),
    scales: &[(key("size"), Scale::Length(1.0), Side::Longer)],
    aspect: key("aspect"),
    limit: key("depth"),
    view: read_view,
    colours: |fields, _| colouring(fields),
    ..Program::PLAIN
};

const SIGNATURE: &str = "mdz fractal settings";
/// The key of each line of the palette.
const COLOUR: &str = "palette entry";

/// `None` unless the text has MDZ's first line, or two of its settings.
fn parse(text: &str) -> Option<Fields> {
    let starts_with = |line: &str, words: &str| {
        let mut found = line.split_whitespace();
        words
            .split(' ')
            .all(|word| found.next().is_some_and(|found| found.eq_ignore_ascii_case(word)))
    };
    let text = unwrap(text).text;
    let line_of = |words| text.lines().position(|line| starts_with(line, words));
    let has_settings = || line_of("colour-scale").and(line_of("aspect")).map(|_| 0);
    let start = line_of(SIGNATURE).or_else(has_settings)?;
    let mut fields = Fields::default();
    let mut is_in_palette = false;
    for (content, line) in
        text.lines().zip(1..).filter(|(content, _)| !starts_with(content, SIGNATURE))
    {
        let (content, comment) = content.split_once('#').unwrap_or((content, ""));
        fields.add_comment(comment);
        let (key, value) = content.split_once(' ').unwrap_or((content, ""));
        if is_in_palette && key.starts_with(|c: char| c.is_ascii_digit()) {
            fields.list.push(Field::new(COLOUR, content, line));
        } else if line > start
            && key.starts_with(char::is_alphabetic)
            && !content.contains([':', '='])
        {
            is_in_palette |= key.eq_ignore_ascii_case("data");
            fields.list.push(Field::new(key, value.trim(), line));
        } else {
            fields.add_other_line(content, line);
        }
    }
    Some(fields)
}

/// The view is a centre and a size, or else three edges.
fn read_view(program: &Program, fields: &Fields) -> Result<Opened> {
    if fields.has_any(&["cx", "cy", "size"]) {
        return program.by_keys(fields);
    }
    fields.check_all_labelled()?;
    let aspect = program.aspect(fields)?.ok_or_else(|| FormatError::Missing("aspect".into()))?;
    let [left, right, top] =
        [fields.decimal("xmin")?, fields.decimal("xmax")?, fields.decimal("ymax")?];
    let exact = Exact::for_corners([&left, &right, &top])?;
    let height = (exact.float(&right) - exact.float(&left)) / aspect;
    let zoom = zoom_of_height(height.clone())?;
    let re = exact.middle(&left, &right);
    let im = exact.resolving(&height).moved(&top, height / -2);
    program.at(Centre { re, im }, (zoom, None), fields)
}

/// The entry is count × `colour-scale` + `palette-offset`, on a ring that leaves out the last.
fn colouring(fields: &Fields) -> Result<Option<Colouring>> {
    let lines = fields.list.iter().filter(|field| field.key == COLOUR);
    let mut colours: Vec<Srgb> =
        lines.map(|line| Ok(Srgb(line.triples()?[0]))).collect::<Result<_, Error>>()?;
    if colours.pop().is_none() || colours.is_empty() {
        return Ok(None);
    }
    let length = colours.len() as f64;
    let blend = if fields.flag("colour-interpolate")? { Blend::Oklab } else { Blend::Steps };
    let colouring = Colouring {
        density: 1024.0 * fields.number_or("colour-scale", 1.0)? / length,
        // One step of the table more, so that rounding cannot fall into the entry before.
        offset: fields.number_or("palette-offset", 0.0)? / length + 1.0 / 1024.0,
        ..Colouring::flat(Palette::Custom(Gradient::even(colours, blend))).with_transfer(
            Transfer::Fixed(FixedTransfer { shift: -1.0, whole: true, ..Default::default() }),
        )
    };
    colouring.checked().map(Some)
}
