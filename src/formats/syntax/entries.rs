//! The `name { … }` entries of Fractint and Ultra Fractal files.

use super::fields::{Field, Fields, UNLABELLED};
use crate::formats::text::plain_characters;

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// With their line numbers; comments are gone and continued lines are joined.
    pub lines: Vec<(usize, String)>,
    pub ending: EntryEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryEnd {
    Brace,
    /// Its `}` is missing, and another entry follows.
    NextEntry,
    /// Its `}` is missing, and the file ends.
    EndOfFile,
}

pub fn parse(text: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut outside = Vec::new();
    for (number, line) in logical_lines(text) {
        let mut rest = line.as_str();
        while !rest.trim().is_empty() {
            let open = entries.last_mut().filter(|entry| entry.ending == EntryEnd::EndOfFile);
            let (content, brace) = split_at_brace(rest, open.is_some());
            rest = &rest[content.len() + brace.map_or(0, char::len_utf8)..];
            let content = content.trim();
            match (open, brace) {
                (open, Some('{')) => {
                    open.into_iter().for_each(|entry| entry.ending = EntryEnd::NextEntry);
                    entries.extend(without_braces(std::mem::take(&mut outside)));
                    let name = content.replace(char::is_control, " ");
                    entries.push(Entry { name, lines: Vec::new(), ending: EntryEnd::EndOfFile });
                }
                (Some(entry), _) => {
                    entry.lines.extend((!content.is_empty()).then(|| (number, content.to_owned())));
                    entry.ending = if brace.is_some() { EntryEnd::Brace } else { entry.ending };
                }
                (None, _) => outside.push((number, content.to_owned())),
            }
        }
    }
    entries.extend(without_braces(outside));
    entries.retain(|entry| !entry.name.eq_ignore_ascii_case("comment"));
    entries
}

/// Quotes hide a brace inside an entry, but not in a name.
fn split_at_brace(text: &str, is_inside: bool) -> (&str, Option<char>) {
    let mut quoted = false;
    let brace = text.char_indices().find(|&(_, character)| {
        quoted ^= is_inside && character == '"';
        !quoted && (character == '{' || character == '}')
    });
    brace.map_or((text, None), |(at, brace)| (&text[..at], Some(brace)))
}

/// Fractint's keys between entries: they were pasted alone, or their entry has lost its `{`.
fn without_braces(lines: Vec<(usize, String)>) -> Option<Entry> {
    let has = |key| lines.iter().any(|(_, line)| line.to_ascii_lowercase().contains(key));
    if !has("center-mag=") && !has("corners=") {
        return None;
    }
    let name = lines.first().map(|(_, line)| line).filter(|line| !line.contains('='));
    let name = name.map_or("unnamed".into(), |name| name.replace(char::is_control, " "));
    Some(Entry { name, lines, ending: EntryEnd::Brace })
}

/// A final backslash joins the next line without its indentation, even in the middle of a number.
pub fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let mut continued = false;
    for (line, number) in plain_characters(text).lines().map(str::trim).zip(1..) {
        let is_comment = line.starts_with(';');
        let content = line.strip_suffix('\\').unwrap_or(line);
        match lines.last_mut() {
            _ if line.is_empty() || is_comment && !continued => continue,
            Some((_, open)) if continued => open.push_str(content),
            _ => lines.push((number, content.to_owned())),
        }
        continued = content.len() < line.len();
    }
    for (_, line) in &mut lines {
        let length = split_unquoted(line, ';').next().unwrap_or_default().len();
        line.truncate(length);
    }
    lines
}

pub fn split_unquoted(text: &str, mark: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |character| {
        quoted ^= character == '"';
        character == mark && !quoted
    })
}

/// The `key=value` words of some lines. Any other word is a key with no value, unless it
/// continues coordinates that were wrapped without a backslash.
pub fn words(lines: &[(usize, String)]) -> Fields {
    let mut fields: Vec<Field> = Vec::new();
    for (line, text) in lines {
        let text = text.replace(" = ", "=");
        for word in split_unquoted(&text, ' ').filter(|word| !word.is_empty()) {
            let is_digits = word.bytes().all(|byte| b"0123456789.eE+-/".contains(&byte));
            let is_coordinates = |last: &Field| {
                ["center", "center-mag", "corners", "magn"].iter().any(|key| last.is(key))
            };
            match fields.last_mut() {
                Some(last) if is_digits && (last.value.is_empty() || is_coordinates(last)) => {
                    last.value.extend([" ", word]);
                }
                _ if is_digits => fields.push(Field::new(UNLABELLED, word, *line)),
                _ => {
                    let (key, value) = word.split_once('=').unwrap_or((word, ""));
                    fields.push(Field::new(key, value.trim_matches('"'), *line));
                }
            }
        }
    }
    fields.into()
}
