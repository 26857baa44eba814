//! Lines of `Key: value` or `Key = value`.

use super::fields::{Field, Fields};
use super::wrapping::unwrap;

pub fn parse(text: &str) -> Fields {
    let mut fields = Fields::default();
    for (content, line) in unwrap(text).text.lines().zip(1..) {
        let Some((mut key, mut rest)) = split_label(content) else {
            fields.add_other_line(content, line);
            continue;
        };
        let mut push = |key: &str, value: &str| {
            let value = value.trim_end_matches([' ', ',', ';', '/']).trim_matches([' ', '"', '\'']);
            fields.list.push(Field::new(key, value, line));
        };
        while let Some((value, next_key, next_rest)) = split_at_next_label(rest) {
            push(key, value);
            key = next_key;
            rest = next_rest;
        }
        push(key, rest.split(" #").next().unwrap_or_default());
    }
    fields
}

fn split_label(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once([':', '='])?;
    let key = key.trim();
    let is_word = (1..=40).contains(&key.len()) && key.chars().all(is_key_character);
    is_word.then_some((key, rest))
}

fn is_key_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Cuts `-0.75, Im: 0.1` into the number, the next label and the rest.
fn split_at_next_label(text: &str) -> Option<(&str, &str, &str)> {
    let before = text[..text.find([':', '='])?].trim_end();
    let value = before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    let is_number = Field::is_bare_number(&value.replace(['/', '"', '\''], ""));
    let (key, rest) = split_label(&text[value.len()..]).filter(|_| is_number)?;
    Some((value, key, rest))
}
