//! The `name { … }` entries of Fractint and Ultra Fractal files.

use super::fields::{Field, Fields, line_error};
use super::number::{excerpt, plain_characters};
use crate::error::{Error, Result};

pub struct Entry {
    pub name: String,
    /// With their line numbers; comments are gone and continued lines are joined.
    pub lines: Vec<(usize, String)>,
    is_closed: bool,
}

pub fn parse(text: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (number, line) in logical_lines(text) {
        let mut body = line.as_str();
        if entries.last().is_none_or(|entry| entry.is_closed) {
            let Some((name, rest)) = line.split_once('{') else { continue };
            let name = name.trim().replace(char::is_control, " ");
            entries.push(Entry { name, lines: Vec::new(), is_closed: false });
            body = rest;
        }
        let Some(entry) = entries.last_mut() else { continue };
        let (inside, is_closed) = before_unquoted(body, '}');
        entry.is_closed = is_closed;
        if !inside.trim().is_empty() {
            entry.lines.push((number, inside.trim().to_owned()));
        }
    }
    entries.retain(|entry| !entry.name.eq_ignore_ascii_case("comment"));
    entries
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
        line.truncate(before_unquoted(line, ';').0.len());
    }
    lines
}

/// The text before the first `mark` outside quotes, and whether there was one.
fn before_unquoted(text: &str, mark: char) -> (&str, bool) {
    let before = split_unquoted(text, mark).next().unwrap_or_default();
    (before, before.len() < text.len())
}

fn split_unquoted(text: &str, mark: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |character| {
        quoted ^= character == '"';
        character == mark && !quoted
    })
}

/// The `key=value` words of some lines. Any other word is a key with no value, unless it
/// continues a number that was wrapped without a backslash.
pub fn words(lines: &[(usize, String)]) -> Fields {
    let mut fields: Vec<Field> = Vec::new();
    for (line, text) in lines {
        for word in split_unquoted(text, ' ').filter(|word| !word.is_empty()) {
            let is_digits = word.bytes().all(|byte| b"0123456789.eE+-/".contains(&byte));
            match fields.last_mut() {
                Some(last) if is_digits => last.value.extend([" ", word]),
                _ => {
                    let (key, value) = word.split_once('=').unwrap_or((word, ""));
                    let value = value.trim_matches('"').to_owned();
                    fields.push(Field { key: key.to_owned(), value, line: *line });
                }
            }
        }
    }
    Fields(fields)
}

/// By name, else by number from 1; the first when nothing is asked for.
pub fn pick<'a>(entries: &'a [Entry], wanted: Option<&str>) -> Result<&'a Entry> {
    let wanted = wanted.map(str::trim);
    let named = |wanted| {
        let exact = entries.iter().find(|entry| entry.name == wanted);
        exact.or_else(|| entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(wanted)))
    };
    let numbered = |wanted: &str| entries.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let found = wanted.map_or(entries.first(), |wanted| named(wanted).or_else(|| numbered(wanted)));
    let entry = found.ok_or_else(|| {
        let wanted = excerpt(wanted.unwrap_or_default());
        Error::Input(format!("there is no entry {wanted}; {}", listing(entries)))
    })?;
    if entry.is_closed {
        return Ok(entry);
    }
    let line = entry.lines.last().map_or(1, |(line, _)| *line);
    Err(line_error(line, format_args!("{} is cut short: its }} is missing", excerpt(&entry.name))))
}

pub fn listing(entries: &[Entry]) -> String {
    const MOST: usize = 12;
    let names: Vec<_> = entries.iter().take(MOST).map(|entry| excerpt(&entry.name)).collect();
    let more = if entries.len() > MOST { ", …" } else { "" };
    format!("the file's entries ({}) are {}{more}", entries.len(), names.join(", "))
}
