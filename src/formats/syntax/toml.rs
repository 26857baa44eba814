//! TOML as fields with dotted keys. Numbers stay text, so none passes through an f64.

use super::fields::{Field, Fields, line_error};
use super::wrapping::unwrap;
use crate::error::{Error, FormatError, Result};
use crate::formats::text::LineIndex;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const MAX_KEY_BYTES: usize = 200;
/// The quotes that mending adds. People do not put these around a number.
const ADDED_QUOTES: &str = "'''";

pub struct Toml {
    pub fields: Fields,
    /// The text was not quite TOML.
    pub is_mended: bool,
    text: String,
}

impl Toml {
    pub fn parse(text: &str) -> Result<Self> {
        let table = DeTable::parse(text).map_err(|error| located(text, &error))?;
        let mut flattener = Flattener { text, lines: LineIndex::of(text), fields: Vec::new() };
        flattener.table("", table.get_ref())?;
        flattener.fields.sort_by_key(|field| field.line);
        let mut fields = Fields::from(flattener.fields);
        for (before, comment) in text.lines().filter_map(|line| line.split_once('#')) {
            if before.matches(['"', '\'']).count() % 2 == 0 {
                fields.add_comment(comment);
            }
        }
        Ok(Self { fields, is_mended: false, text: text.to_owned() })
    }

    /// Parses what is not quite TOML: wrapped digits, curly quotes, lines of prose, and bare values
    /// such as `-.75`.
    pub fn parse_mended(text: &str) -> Result<Self> {
        let mut prose = String::new();
        // A key has no spaces, so an equals sign after several words is in a sentence.
        let mend =
            |line: &str| match line.split_once('=').filter(|(key, _)| !key.trim().contains(' ')) {
                Some((key, rest)) if !rest.contains(['"', '\'', '[', '{']) => {
                    let (value, comment) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
                    let value = value.trim();
                    let quote = if DeValue::parse(value).is_ok() { "" } else { ADDED_QUOTES };
                    format!("{key}= {quote}{value}{quote} {comment}\n")
                }
                None if line.starts_with(char::is_alphabetic) || line == "---" => {
                    prose.extend([line, "\n"]);
                    "\n".to_owned()
                }
                _ => format!("{line}\n"),
            };
        let mut toml = Self::parse(&unwrap(text).text.lines().map(mend).collect::<String>())?;
        toml.fields.prose = prose;
        Ok(Toml { is_mended: true, ..toml })
    }

    /// A top-level table, through serde, with its keys and words in lower case.
    pub fn table<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let text = self.text.to_ascii_lowercase();
        let located = |error| located(&text, &error);
        let mut tables = DeTable::parse(&text).map_err(located)?.into_inner().into_iter();
        let found = tables.find(|(key, _)| key.get_ref() == name);
        found
            .map(|(_, value)| T::deserialize(value.into_deserializer()).map_err(located))
            .transpose()
    }
}

fn located(text: &str, error: &toml::de::Error) -> Error {
    let start = error.span().map_or(0, |span| span.start);
    let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
    let cause: String = error.message().chars().take(300).collect();
    line_error(line, FormatError::Toml(cause.replace(char::is_control, " ")))
}

struct Flattener<'a> {
    text: &'a str,
    lines: LineIndex,
    fields: Vec<Field>,
}

impl Flattener<'_> {
    fn table(&mut self, prefix: &str, table: &DeTable) -> Result<()> {
        for (key, value) in table {
            let path = format!("{prefix}{}", key.get_ref().escape_debug());
            let line = self.lines.line_at(key.span().start);
            if path.len() > MAX_KEY_BYTES {
                return Err(line_error(line, FormatError::KeyTooLong));
            }
            self.value(&path, line, value)?;
        }
        Ok(())
    }

    /// An array of tables repeats its keys, and any other array becomes a list with commas.
    fn value(&mut self, key: &str, line: usize, value: &Spanned<DeValue>) -> Result<()> {
        match value.get_ref() {
            DeValue::Table(table) => self.table(&format!("{key}."), table),
            DeValue::Array(items) if items.iter().any(|item| item.get_ref().is_table()) => {
                let mut tables = items.iter().filter_map(|item| item.get_ref().as_table());
                tables.try_for_each(|table| self.table(&format!("{key}."), table))
            }
            other => {
                let source = self.text.get(value.span()).unwrap_or_default();
                let mut field = Field::new(key, &as_text(other), line);
                field.is_quoted = other.is_str() && !source.starts_with(ADDED_QUOTES);
                self.fields.push(field);
                Ok(())
            }
        }
    }
}

fn as_text(value: &DeValue) -> String {
    match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(flag) => flag.to_string(),
        DeValue::Datetime(time) => time.to_string(),
        DeValue::Array(items) => items.iter().map(|item| as_text(item.get_ref()) + ",").collect(),
        DeValue::Table(_) => "{}".into(),
    }
}
