//! XaoS's `.xpf`: a list of `(command arguments)`. Its imaginary axis points down.

use crate::error::{Error, FormatError, Result};
use crate::formats::formula::{JULIA, describe, other_formula};
use crate::formats::geometry::zoom_of_spans;
use crate::formats::location::{Opened, dropped};
use crate::formats::number::{parse_decimal, starts_as_number};
use crate::formats::syntax::fields::{Field, Fields, line_error};
use crate::formats::text::{LineIndex, excerpt, plain_characters};
use crate::numeric::Decimal;
use crate::view::{Centre, View};

pub const PROGRAM: &str = "XaoS";
/// The limit after `(initstate)`.
const DEFAULT_ITERATIONS: u64 = 170;
const ANIMATION: [&str; 7] =
    ["animateview", "morphview", "moveview", "morphangle", "zoomcenter", "autorotate", "load"];

pub fn parse(text: &str) -> Fields {
    let text = plain_characters(text);
    let lines = LineIndex::of(&text);
    let mut fields = Fields::default();
    let mut rest = text.as_str();
    while let Some(start) = rest.find(['(', ';']) {
        fields.prose.extend([&rest[..start], "\n"]);
        let inside = &rest[start + 1..];
        if rest[start..].starts_with(';') {
            let comment;
            (comment, rest) = inside.split_once('\n').unwrap_or((inside, ""));
            fields.add_comment(comment);
            continue;
        }
        let mut quoted = false;
        let end = inside.find(|character| {
            quoted ^= character == '"';
            character == ')' && !quoted
        });
        let command = inside[..end.unwrap_or(inside.len())].trim();
        let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        let name = if end.is_some() { name } else { UNCLOSED };
        let arguments = arguments.split_whitespace().collect::<Vec<_>>().join(" ");
        fields.list.push(Field::new(name, &arguments, lines.line_at(text.len() - inside.len())));
        rest = end.map_or("", |end| &inside[end + 1..]);
    }
    fields.prose.push_str(rest);
    fields
}

/// The key of a command that the text ends in.
const UNCLOSED: &str = "the last command";

pub fn recognises(fields: &Fields) -> bool {
    let is_view =
        |view: &Field| view.value.split(' ').filter(|word| starts_as_number(word)).count() >= 4;
    fields.has("initstate")
        || fields.find("view").is_some_and(is_view)
        || fields.find("formula").is_some_and(|formula| formula.value.starts_with('\''))
}

pub fn read(fields: &Fields) -> Result<Opened> {
    check_formula(fields)?;
    if let Some(field) = fields.find(UNCLOSED) {
        return Err(line_error(
            field.line,
            FormatError::Unclosed { what: UNCLOSED.into(), bracket: ')' },
        ));
    }
    fields.get("view").map_err(|_| FormatError::Animation)?;
    let field = fields.require("view")?;
    let [re, im, width, height] =
        numbers(field)?.try_into().map_err(|_| field.error(FormatError::Needs("four numbers")))?;
    let (zoom, is_by_width) = zoom_of_spans(&width, &height).map_err(|error| field.error(error))?;
    let rotation = -fields.number_or("angle", 0.0)?;
    let view = View { rotation, flip: true, ..View::upright(Centre { re, im }, zoom) };
    let default = fields.has("initstate").then_some(DEFAULT_ITERATIONS);
    let mut opened = Opened::new(PROGRAM, view, fields.iterations("maxiter")?.or(default));
    if is_by_width {
        opened.warn_of_scale("the view's width was fitted to a 16:9 window");
    }
    opened.warnings.extend(dropped(&[
        (fields.has_any(&ANIMATION), "the animation"),
        (fields.has_any(&["palette", "palettecolors"]), "the palette"),
        (fields.differs("bailout", 4.0)?, "bailout"),
    ]));
    Ok(opened)
}

/// Checks every command, since an animation may give several.
fn check_formula(fields: &Fields) -> Result<()> {
    let is_nonzero = |field| {
        Ok::<_, Error>(numbers(field)?.iter().any(|number| !number.to_float_exp().is_zero()))
    };
    let mut other_plane = None;
    for field in &fields.list {
        let name = field.value.trim_start_matches('\'');
        match field.key.to_lowercase().as_str() {
            "formula" if !name.eq_ignore_ascii_case("mandel") => {
                return Err(other_formula(&describe(name)));
            }
            "formula" => _ = field.mark_read(),
            "julia" if field.flag()? => return Err(other_formula(JULIA)),
            "perturbation" if is_nonzero(field)? => {
                return Err(other_formula("perturbed by a seed (perturbation)"));
            }
            "plane" if is_nonzero(field)? => other_plane = Some(excerpt(name)),
            _ => {}
        }
    }
    other_plane.map_or(Ok(()), |plane| {
        Err(other_formula(&format!("seen in another plane (plane {plane})")))
    })
}

fn numbers(field: &Field) -> Result<Vec<Decimal>> {
    field.parse(|value| value.split(' ').take(5).map(parse_decimal).collect())
}
