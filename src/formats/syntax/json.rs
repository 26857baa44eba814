//! JSON as fields with dotted keys. Numbers stay text, so none passes through an f64.

use super::fields::{Field, Fields};
use crate::formats::text::LineIndex;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Anything deeper, or under a longer key, is kept as one field.
const MAX_DEPTH: usize = 8;
const MAX_KEY_BYTES: usize = 200;

/// `None` unless the text is a JSON object, or an array of objects. An array of objects repeats
/// their keys, and any other array is one field.
pub fn parse(text: &str) -> Option<Fields> {
    let root = serde_json::from_str::<&RawValue>(text).ok().filter(|root| has_object(root))?;
    let mut flattener = Flattener { text, lines: LineIndex::of(text), fields: Fields::default() };
    flattener.add("", root, 0).ok()?;
    Some(flattener.fields)
}

fn has_object(value: &RawValue) -> bool {
    value.get().trim_start_matches(|c: char| c == '[' || c.is_whitespace()).starts_with('{')
}

struct Flattener<'a> {
    text: &'a str,
    lines: LineIndex,
    fields: Fields,
}

impl Flattener<'_> {
    fn add(&mut self, key: &str, value: &RawValue, depth: usize) -> serde_json::Result<()> {
        let json = value.get();
        if !has_object(value) || depth == MAX_DEPTH || key.len() > MAX_KEY_BYTES {
            let line = self.lines.line_at(json.as_ptr().addr() - self.text.as_ptr().addr());
            let text = serde_json::from_str(json).unwrap_or_else(|_| json.to_owned());
            self.fields.list.push(Field::new(key, &text, line));
        } else if json.starts_with('[') {
            for item in serde_json::from_str::<Vec<&RawValue>>(json)? {
                self.add(key, item, depth + 1)?;
            }
        } else {
            for (name, member) in
                serde_json::Deserializer::from_str(json).deserialize_map(Members)?
            {
                self.add(format!("{key}.{name}").trim_start_matches('.'), member, depth + 1)?;
            }
        }
        Ok(())
    }
}

/// Collects an object's members in a list, because a map would hide a repeated key.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect()
    }
}
