//! A program's command line, as a field for each flag.

use super::entries::split_unquoted;
use super::fields::{Field, Fields};
use crate::formats::number::starts_as_number;
use crate::formats::text::plain_characters;

/// Where a flag's name ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Names {
    /// At a space or an `=`, as in `--zoom 5`.
    Words,
    /// After one character, as in `-t5000`.
    Letters,
}

/// A flag's value is the words up to the next flag, or the end of a line that is not continued.
/// Other words are prose.
pub fn parse(text: &str, names: Names) -> Fields {
    let mut fields = Fields::default();
    let mut is_continued = false;
    for (content, line) in plain_characters(text).lines().map(str::trim).zip(1..) {
        if content.is_empty() {
            continue;
        } else if content.starts_with('#') {
            fields.add_comment(content);
            continue;
        }
        let is_waiting = fields.list.last().is_some_and(|last| last.value.is_empty());
        let mut is_in_value = is_continued || is_waiting || starts_as_number(content);
        // Each shell has its own mark for a line that goes on.
        let words = content.trim_end_matches(['\\', '^', '`']);
        is_continued = words.len() < content.len();
        for word in split_unquoted(words, ' ').filter(|word| !word.is_empty()) {
            let unquoted = |value: &str| value.trim_matches(['"', '\'', '`']).to_owned();
            match (name_and_value(word, names), fields.list.last_mut()) {
                (Some((name, value)), _) => {
                    fields.list.push(Field::new(name, &unquoted(value), line));
                    is_in_value = true;
                }
                (None, Some(last)) if is_in_value => {
                    last.value
                        .extend([if last.value.is_empty() { "" } else { " " }, &unquoted(word)]);
                }
                _ => fields.prose.extend([word, " "]),
            }
        }
        fields.prose.push('\n');
    }
    fields
}

fn name_and_value(word: &str, names: Names) -> Option<(&str, &str)> {
    let flag = word.strip_prefix('-')?.trim_start_matches('-');
    let first = flag.chars().next().filter(|first| !first.is_ascii_digit() && *first != '.')?;
    Some(match names {
        Names::Words => flag.split_once('=').unwrap_or((flag, "")),
        Names::Letters => flag.split_at(first.len_utf8()),
    })
}
