//! TOML as fields with dotted keys. Numbers stay text, so none passes through an f64.

use super::fields::{Field, Fields, line_error};
use super::labelled::unwrapped;
use crate::error::{Error, Result};
use serde::de::{DeserializeOwned, IntoDeserializer};
use std::ops::Range;
use toml::de::{DeTable, DeValue};

const MAX_KEY_BYTES: usize = 200;

pub struct Toml {
    pub fields: Fields,
    text: String,
}

impl Toml {
    pub fn parse(text: &str) -> Result<Self> {
        let table = DeTable::parse(text).map_err(|error| located(text, &error))?;
        let breaks = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut flattener = Flattener { breaks, fields: Vec::new() };
        flattener.table("", table.get_ref())?;
        flattener.fields.sort_by_key(|field| field.line);
        Ok(Self { fields: Fields(flattener.fields), text: text.to_owned() })
    }

    /// For what is not quite TOML: wrapped digits, curly quotes, a forum's code fence, and bare
    /// values such as `-.75`.
    pub fn parse_mended(text: &str) -> Result<Self> {
        let mend = |line: &str| match line.split_once('=') {
            Some((key, value)) if !value.contains(['"', '\'', '[', '{']) => {
                let value = value.split('#').next().unwrap_or_default().trim();
                let quote = if DeValue::parse(value).is_ok() { "" } else { "'" };
                format!("{key}= {quote}{value}{quote}\n")
            }
            _ if line.starts_with("```") => "\n".to_owned(),
            _ => format!("{line}\n"),
        };
        Self::parse(&unwrapped(text).lines().map(mend).collect::<String>())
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
    line_error(line, cause.replace(char::is_control, " "))
}

struct Flattener {
    /// Where each line ends.
    breaks: Vec<usize>,
    fields: Vec<Field>,
}

impl Flattener {
    fn table(&mut self, prefix: &str, table: &DeTable) -> Result<()> {
        for (key, value) in table {
            let path = format!("{prefix}{}", key.get_ref().escape_debug());
            if path.len() > MAX_KEY_BYTES {
                return Err(line_error(self.line(key.span()), "the key is too long"));
            }
            self.value(&path, self.line(key.span()), value.get_ref())?;
        }
        Ok(())
    }

    /// An array of tables repeats its keys, and any other array becomes a list with commas.
    fn value(&mut self, key: &str, line: usize, value: &DeValue) -> Result<()> {
        match value {
            DeValue::Table(table) => self.table(&format!("{key}."), table),
            DeValue::Array(items) if items.iter().any(|item| item.get_ref().is_table()) => {
                let mut tables = items.iter().filter_map(|item| item.get_ref().as_table());
                tables.try_for_each(|table| self.table(&format!("{key}."), table))
            }
            _ => {
                self.fields.push(Field { key: key.to_owned(), value: as_text(value), line });
                Ok(())
            }
        }
    }

    fn line(&self, span: Range<usize>) -> usize {
        1 + self.breaks.partition_point(|&at| at < span.start)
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
