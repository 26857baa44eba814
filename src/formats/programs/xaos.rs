//! XaoS's `.xpf`: a list of `(command arguments)`. Its imaginary axis points down.

use super::program::{OFF, Program, Scale, Side, key};
use crate::error::{FormatError, Result};
use crate::formats::formula::JULIA;
use crate::formats::location::Opened;
use crate::formats::number::starts_as_number;
use crate::formats::syntax::fields::{Field, Fields, line_error};
use crate::formats::text::{LineIndex, plain_characters};

pub const XAOS: Program = Program {
    name: "XaoS",
    formula: &[
        ("formula", "'mandel|mandel", "{}"),
        ("perturbation", "0", "perturbed by a seed (perturbation)"),
        ("plane", "0", "seen in another plane (plane {})"),
    ],
    julia: Some((("julia", OFF, JULIA), key("juliaseed").item(0, 2), key("juliaseed").item(1, 2))),
    left_out: &[
        (
            "animateview|morphview|moveview|morphangle|zoomcenter|autorotate|load",
            "",
            "the animation",
        ),
        ("palette|palettecolors", "", "the palette"),
        ("bailout", "4", "bailout"),
    ],
    re: key("view").item(0, 4),
    im: key("view").item(1, 4),
    scales: &[(
        key("view").item(3, 4),
        Scale::Length(1.0),
        Side::HeightOrWidth(key("view").item(2, 4)),
    )],
    limit: key("maxiter"),
    rotation: (key("angle"), -1.0),
    is_axis_down: true,
    view: read_view,
    ..Program::PLAIN
};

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

fn read_view(program: &Program, fields: &Fields) -> Result<Opened> {
    /// The limit after `(initstate)`.
    const DEFAULT_ITERATIONS: u64 = 170;
    if let Some(field) = fields.find(UNCLOSED) {
        let unclosed = FormatError::Unclosed { what: UNCLOSED.into(), bracket: ')' };
        return Err(line_error(field.line, unclosed));
    }
    fields.get("view").map_err(|_| FormatError::Animation)?;
    let mut opened = program.by_keys(fields)?;
    if fields.has("initstate") {
        opened.location.iterations.get_or_insert(DEFAULT_ITERATIONS);
    }
    Ok(opened)
}
