//! Lines of `Key: value` or `Key = value`, as files hold them and as they come out of a forum.

use super::fields::{Field, Fields, line_error};
use super::number::{excerpt, plain_characters};
use crate::error::Result;

/// The key of a line that is only a number.
pub const UNLABELLED: &str = "number";
/// No one wraps a line shorter than this.
const SHORTEST_WRAP: usize = 30;

/// The lines in plain characters, with wrapped digits moved back to the line where their value
/// began. Empty lines take their place, so that line numbers hold.
pub fn unwrapped(text: &str) -> String {
    let plain = plain_characters(text);
    let mut joined = String::with_capacity(plain.len());
    let mut open: Option<OpenValue> = None;
    let mut breaks = 0;
    for line in plain.lines().map(str::trim) {
        if open.as_mut().is_some_and(|value| value.takes(line)) {
            joined.truncate(joined.trim_end_matches(['\\', ' ']).len());
        } else if !line.is_empty() {
            joined.extend(std::iter::repeat_n('\n', std::mem::take(&mut breaks)));
            open = line.rfind([':', '=']).map(|at| OpenValue::new(&line[at + 1..], line.len()));
        }
        joined.push_str(line);
        breaks += 1;
    }
    joined
}

/// A value that the next line may continue.
struct OpenValue {
    has_point: bool,
    is_finished: bool,
}

impl OpenValue {
    fn new(value: &str, line_length: usize) -> Self {
        let has_exponent = value.contains(['e', 'E']) && value.ends_with(char::is_numeric);
        let is_finished = value.contains('#') || has_exponent && line_length < SHORTEST_WRAP;
        Self { has_point: value.contains('.'), is_finished }
    }

    fn takes(&mut self, line: &str) -> bool {
        let is_digits = line.bytes().all(|byte| b"0123456789.eE+-, \"'\\".contains(&byte));
        let is_rule = line.len() > 1 && line.bytes().all(|byte| byte == b'-');
        let has_point = line.contains('.');
        let is_second_point = has_point && self.has_point;
        let takes = is_digits && !is_rule && !self.is_finished && !is_second_point;
        self.has_point |= takes && has_point;
        takes
    }
}

/// Prose is passed over. A bare number is kept under [`UNLABELLED`], since it may be lost digits.
pub fn parse(text: &str) -> Fields {
    let mut fields = Vec::new();
    for (content, line) in unwrapped(text).lines().zip(1..) {
        let mut push = |key: &str, value: &str| {
            let value = value.trim_end_matches([' ', ',', ';', '/']).trim_matches([' ', '"', '\'']);
            fields.push(Field { key: key.to_owned(), value: value.to_owned(), line });
        };
        let Some((mut key, mut rest)) = split_label(content) else {
            if is_bare_number(content) {
                push(UNLABELLED, content);
            }
            continue;
        };
        while let Some((value, next_key, next_rest)) = split_at_next_label(rest) {
            push(key, value);
            (key, rest) = (next_key, next_rest);
        }
        push(key, rest);
    }
    Fields(fields)
}

/// Refuses digits that belong to no key.
pub fn check_all_labelled(fields: &Fields) -> Result<()> {
    fields.0.iter().find(|field| field.key == UNLABELLED).map_or(Ok(()), |stray| {
        Err(line_error(stray.line, format_args!("{} belongs to no key", excerpt(&stray.value))))
    })
}

fn is_bare_number(line: &str) -> bool {
    line.contains(char::is_numeric) && line.chars().all(|c| "0123456789.eE+-,;^×x* ".contains(c))
}

fn split_label(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once([':', '='])?;
    let key = key.trim();
    let is_word = (1..=40).contains(&key.len()) && key.bytes().all(|b| b.is_ascii_alphanumeric());
    is_word.then_some((key, rest))
}

/// Cuts `-0.75, Im: 0.1` into the number, the next label and the rest.
fn split_at_next_label(text: &str) -> Option<(&str, &str, &str)> {
    let before = text[..text.find([':', '='])?].trim_end();
    let value = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_number = is_bare_number(&value.replace(['/', '"', '\''], ""));
    let (key, rest) = split_label(&text[value.len()..]).filter(|_| is_number)?;
    Some((value, key, rest))
}
