//! FractalShark's copied text, which is mostly C++, and the lines of its `locations.txt`.

use super::program::Program;
use crate::error::{FormatError, Result};
use crate::formats::formula::check_text;
use crate::formats::geometry::view_of_bounds;
use crate::formats::location::Opened;
use crate::formats::number::starts_as_number;
use crate::formats::syntax::entries::{Entry, EntryEnd};
use crate::formats::syntax::fields::{Field, Fields, line_error};
use crate::formats::syntax::wrapping::unwrap;
use crate::formats::text::plain_characters;
use crate::view::View;

pub static FRACTAL_SHARK: Program =
    Program { name: PROGRAM, parse, view: |_, fields| read(fields), ..Program::PLAIN };

pub const PROGRAM: &str = "FractalShark";
const CENTRE: [&str; 3] = ["Center X", "Center Y", "zoomFactor"];
const BOUNDS: [&str; 4] = ["minX", "maxX", "minY", "maxY"];
const LIMIT: &str = "NumIterations";
/// The columns of `locations.txt`, before the description.
const COLUMNS: [&str; 8] =
    ["columns", "rows", "minX", "minY", "maxX", "maxY", LIMIT, "antialiasing"];

/// `None` unless the text has something that only FractalShark writes.
fn parse(text: &str) -> Option<Fields> {
    let lower = text.to_ascii_lowercase();
    let has = |name: &str| lower.contains(name);
    if !(has("setnumiterations<")
        || has("highprecision{")
        || has("zoomfactor") && has("coordinate precision"))
    {
        return None;
    }
    let text = unwrap(text).text;
    let mut fields = Fields::default();
    let mut waiting = None;
    for (content, line) in text.lines().zip(1..) {
        let lower = content.to_ascii_lowercase();
        let find =
            |key: &&'static str| Some((*key, lower.find(&key.to_ascii_lowercase())? + key.len()));
        let named = CENTRE.iter().chain(&BOUNDS).chain(&[LIMIT]).find_map(find);
        // A value may stand on the line after its name.
        let Some((key, start)) = named.or(waiting.take().map(|key| (key, 0))) else {
            // Its timings and settings are many, and have the form `name = 1` or `Name: 1`.
            fields.prose.extend([content, "\n"]);
            continue;
        };
        let rest = content[start..].rsplit(['(', '{', '=', ':']).next().unwrap_or_default();
        match rest.trim_matches([' ', '/', '"', ')', '}', ';']).replace(['"', '\''], "") {
            value if value.is_empty() => waiting = Some(key),
            value => fields.list.push(Field::new(key, &value, line)),
        }
    }
    Some(fields)
}

fn read(fields: &Fields) -> Result<Opened> {
    let iterations = fields.iterations(LIMIT)?;
    if !fields.has_any(&CENTRE) {
        return Ok(Opened::new(PROGRAM, bounds(fields)?, iterations));
    }
    let view = View::upright(fields.centre(CENTRE[0], CENTRE[1])?, fields.decimal(CENTRE[2])?)
        .checked()?;
    if fields.has_all(&BOUNDS) && !is_nearly(&view, &bounds(fields)?.checked()?) {
        return Err(FormatError::ConflictingViews(
            "its centre with zoomFactor",
            "its bounding box",
        )
        .into());
    }
    Ok(Opened::new(PROGRAM, view, iterations))
}

fn bounds(fields: &Fields) -> Result<View> {
    let [left, right, bottom, top] = BOUNDS.map(|key| fields.decimal(key));
    view_of_bounds(&[left?, right?, bottom?, top?])
}

fn is_nearly(view: &View, other: &View) -> bool {
    const TOLERANCE: f64 = 0.01;
    let radius = view.half_height();
    let offset = other.centre.offset_from(&view.centre, radius);
    let misses = [offset.re(), offset.im(), other.half_height() - radius];
    misses.iter().all(|miss| miss.abs() <= radius * TOLERANCE)
}

/// One entry for each line of `locations.txt`; none if the text is something else.
pub fn parse_lines(text: &str) -> Vec<Entry> {
    let is_location = |line: &str| {
        let words: Vec<_> = line.split_whitespace().take(COLUMNS.len()).collect();
        let is_count = |at: usize| words[at].parse::<u64>().is_ok_and(|count| count > 0);
        let has_numbers =
            words.len() == COLUMNS.len() && words.iter().all(|word| starts_as_number(word));
        has_numbers
            && [0, 1, 7].into_iter().all(is_count)
            && words[2..6].iter().any(|word| word.contains(['.', '-']))
    };
    let text = plain_characters(text);
    if !text.lines().any(is_location) {
        return Vec::new();
    }
    let entry = |(line, number): (&str, usize)| {
        let description = line.split_whitespace().skip(COLUMNS.len()).collect::<Vec<_>>().join(" ");
        let name = if description.is_empty() { format!("line {number}") } else { description };
        let name = name.replace(char::is_control, " ");
        Entry { name, lines: vec![(number, line.to_owned())], ending: EntryEnd::Brace }
    };
    text.lines().zip(1..).filter(|(line, _)| starts_as_number(line)).map(entry).collect()
}

pub fn read_line(entry: &Entry) -> Result<Opened> {
    let (line, text) = &entry.lines[0];
    let columns = COLUMNS.iter().zip(text.split_whitespace());
    let fields =
        Fields::from(Vec::from_iter(columns.map(|(key, value)| Field::new(key, value, *line))));
    if fields.list.len() < COLUMNS.len() {
        return Err(line_error(*line, FormatError::TooFewColumns(COLUMNS.len())));
    }
    check_text(&entry.name)?;
    read(&fields)
}
