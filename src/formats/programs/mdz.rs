//! MDZ's `.mdz`: `key value` lines, and then a palette.

use crate::colour::{Blend, Colouring, FixedTransfer, Gradient, Palette, Srgb, Transfer};
use crate::error::{Error, FormatError, Result};
use crate::formats::formula::check_key;
use crate::formats::geometry::{Exact, ZOOM_PRECISION, zoom_of_height};
use crate::formats::location::{Opened, dropped};
use crate::formats::number::parse_finite;
use crate::formats::syntax::fields::{Field, Fields};
use crate::formats::syntax::wrapping::unwrap;
use crate::numeric::Decimal;
use crate::view::{Centre, View};

pub const PROGRAM: &str = "MDZ";
const SIGNATURE: &str = "mdz fractal settings";
/// The key of each line of the palette.
const COLOUR: &str = "palette entry";

/// `None` unless the text has MDZ's first line, or two of its settings.
pub fn parse(text: &str) -> Option<Fields> {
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

pub fn read(fields: &Fields) -> Result<Opened> {
    check_key(fields, "family")?;
    check_key(fields, "fractal")?;
    fields.check_all_labelled()?;
    let field = fields.require("aspect")?;
    let aspect = field.parse(parse_finite)?;
    if !(1e-6..=1e6).contains(&aspect) {
        return Err(field.error(FormatError::OutOfRange { min: 1e-6, max: 1e6 }));
    }
    let aspect = fields.decimal("aspect")?;
    let view = match fields.has_any(&["cx", "cy", "size"]) {
        true => from_centre(fields, &aspect)?,
        false => from_corners(fields, &aspect)?,
    };
    let mut opened = Opened::new(PROGRAM, view, fields.iterations("depth")?);
    opened.location.colouring = colouring(fields)?;
    opened.warnings.extend(dropped(&[(fields.has("file"), "colours from another file")]));
    Ok(opened)
}

/// The view of `cx`, `cy` and `size`, which is the picture's longer side.
fn from_centre(fields: &Fields, aspect: &Decimal) -> Result<View> {
    let aspect = aspect.to_float(ZOOM_PRECISION).max(&rug::Float::with_val(2, 1));
    let height = fields.decimal("size")?.to_float(ZOOM_PRECISION) / aspect;
    Ok(View::upright(fields.centre("cx", "cy")?, zoom_of_height(height)?))
}

fn from_corners(fields: &Fields, aspect: &Decimal) -> Result<View> {
    /// The height is a quotient, and needs more places than the corners have.
    const SPARE_PLACES: usize = 8;
    let [left, right, top] =
        [fields.decimal("xmin")?, fields.decimal("xmax")?, fields.decimal("ymax")?];
    let exact = Exact::for_corners([&left, &right, &top])?;
    let height = (exact.float(&right) - exact.float(&left)) / aspect.to_float(ZOOM_PRECISION);
    let places = [&left, &right, &top].map(Decimal::places).into_iter().fold(0, i64::max) as usize;
    let im = Decimal::from_float(&(exact.float(&top) - height.clone() / 2), places + SPARE_PLACES);
    Ok(View::upright(Centre { re: exact.middle(&left, &right), im }, zoom_of_height(height)?))
}

/// The entry is count × `colour-scale` + `palette-offset`, on a ring that leaves out the last.
pub fn colouring(fields: &Fields) -> Result<Option<Colouring>> {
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
