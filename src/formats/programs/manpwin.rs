//! ManpWIN's line of flags, which its `.par` and its pictures hold.

use super::program::{Program, Scale, Side, assumed_shape, key};
use crate::error::Result;
use crate::formats::formula::{JULIA, describe, other_formula};
use crate::formats::geometry::Exact;
use crate::formats::location::Opened;
use crate::formats::number::{parse_finite, starts_as_number};
use crate::formats::syntax::fields::Fields;
use crate::formats::syntax::flags::{self, Names};
use crate::formats::text::plain_characters;
use crate::view::Centre;
use rug::Float;

pub static MANPWIN: Program = Program {
    name: "ManpWIN",
    parse,
    formula: &[("x", "", "inverted (-x)"), ("o", "0", "seen through a rotation (-o{})")],
    julia: Some((("j", "", JULIA), key("j").item(0, 2), key("j").item(1, 2))),
    ignored: &["h", "r", "w", "y", "z"],
    re: key("c").item(0, 3),
    im: key("c").item(1, 3),
    scales: &[(key("c").item(2, 3), Scale::Length(1.0), Side::Height)],
    aspect: key("g"),
    limit: key("t"),
    view: from_corner,
    ..Program::PLAIN
};

/// It always writes a view and a limit, and no program's name before them.
fn parse(text: &str) -> Option<Fields> {
    let is_view = |word: &str| {
        word.strip_prefix("-c").or(word.strip_prefix("-C")).is_some_and(starts_as_number)
    };
    let has_view = |line: &str| line.trim_start().starts_with('-') && line.split(' ').any(is_view);
    plain_characters(text).lines().any(has_view).then_some(())?;
    let fields = flags::parse(text, Names::Letters);
    fields.find("t").is_some_and(|limit| starts_as_number(&limit.value)).then_some(fields)
}

/// `-c` gives the lower left corner and the height.
fn from_corner(program: &Program, fields: &Fields) -> Result<Opened> {
    check_formula(fields)?;
    let Centre { re: left, im: bottom } = program.centre(fields)?;
    let (zoom, _) = program.zoom(fields)?;
    let height = program.scales[0].0.decimal(fields)?;
    let aspect = program.aspect(fields)?;
    let guess = aspect.is_none().then(assumed_shape);
    let exact = Exact::for_corners([&left, &bottom, &height])?;
    let half = exact.float(&height) / 2u32;
    let exact = exact.resolving(&half);
    let half_width: Float = aspect.map_or_else(|| half.clone() * 16 / 9, |it| half.clone() * it);
    let centre = Centre { re: exact.moved(&left, half_width), im: exact.moved(&bottom, half) };
    program.at(centre, (zoom, guess), fields)
}

/// `-f` starts with the formula's number in three digits, and 237 goes on with a name.
fn check_formula(fields: &Fields) -> Result<()> {
    let formula = fields.text("f")?.unwrap_or("000");
    let (number, rest) = formula.split_at(formula.floor_char_boundary(3));
    let name = rest.trim_start_matches('"').split('"').next().unwrap_or_default();
    let mut seed = fields.text("w")?.unwrap_or("0").split(',').take(2);
    match number.parse() {
        Ok(0 | 4) if seed.all(|part| parse_finite(part).is_ok_and(|part| part == 0.0)) => Ok(()),
        Ok(0 | 4) => Err(other_formula("perturbed by a seed (-w)")),
        Ok(237) if name.eq_ignore_ascii_case("Mandelbrot") => Ok(()),
        Ok(237) => Err(other_formula(&describe(name))),
        Ok::<u32, _>(number) => Err(other_formula(&format!("ManpWIN's formula {number}"))),
        Err(_) => Err(other_formula(&describe(formula))),
    }
}
