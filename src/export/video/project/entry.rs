//! The keys of a TOML table, each with its place in the text.
//!
//! Serde would not do here: keys may be in any case, and a zoom may be a bare number that no f64
//! holds.

use crate::error::{Error, Result, TimelineError, VideoError};
use crate::formats::parse_finite;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A key and its value.
pub struct Entry<'a> {
    /// The key, in lower case.
    pub key: String,
    /// The offset of the key in the text.
    pub at: usize,
    pub value: &'a Spanned<DeValue<'a>>,
    text: &'a str,
}

/// The offset of a byte in the text, and what is wrong there.
pub struct Fault {
    pub at: usize,
    pub cause: TimelineError,
}

pub fn parse(text: &str) -> Result<Spanned<DeTable<'_>>, Fault> {
    DeTable::parse(text).map_err(|error| Fault {
        at: error.span().map_or(0, |span| span.start),
        cause: TimelineError::Syntax(error.message().into()),
    })
}

/// The lines of a table, for the values that are given.
pub fn write<'a>(values: impl IntoIterator<Item = (&'a str, Option<toml::Value>)>) -> String {
    values.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect()
}

impl Fault {
    pub fn in_file(self, path: &Path, text: &str) -> Error {
        let line = 1 + text.bytes().take(self.at).filter(|&byte| byte == b'\n').count();
        VideoError::TimelineLine { path: path.to_owned(), line, cause: self.cause }.into()
    }
}

impl<'a> Entry<'a> {
    /// The entries of a `table` that was parsed from `text`.
    pub fn all_in(text: &'a str, table: &'a DeTable<'a>) -> Vec<Self> {
        let entries = table.iter().map(|(key, value)| Self {
            key: key.get_ref().to_lowercase(),
            at: key.span().start,
            value,
            text,
        });
        entries.collect()
    }

    /// The entries of a value that is a table.
    pub fn entries(&self) -> Result<Vec<Self>, Fault> {
        match self.value.get_ref() {
            DeValue::Table(table) => Ok(Self::all_in(self.text, table)),
            _ => Err(self.fault(TimelineError::NotATable(self.key.clone()))),
        }
    }

    /// The items of a value that is a list, each under the list's key.
    pub fn items(&self) -> Option<Vec<Self>> {
        let item = |value: &'a Spanned<DeValue<'a>>| Self {
            key: self.key.clone(),
            at: value.span().start,
            value,
            text: self.text,
        };
        Some(self.value.get_ref().as_array()?.iter().map(item).collect())
    }

    /// The value as text, whether or not it is quoted.
    pub fn word(&self) -> &'a str {
        self.value.get_ref().as_str().unwrap_or(&self.text[self.value.span()]).trim()
    }

    pub fn parse<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T, Fault> {
        parse(self.word()).map_err(|cause| self.bad(cause))
    }

    /// Parses seconds, or minutes and seconds as in `1:07.5`.
    pub fn seconds(&self) -> Result<f64, Fault> {
        self.parse(|text| match text.split_once(':') {
            Some((minutes, seconds)) if !seconds.contains(':') => {
                Ok(60.0 * parse_finite(minutes)? + parse_finite(seconds)?)
            }
            _ => parse_finite(text.trim_end_matches(['s', ' '])),
        })
    }

    /// Refuses any version but the one that is `known`.
    pub fn check_version(&self, known: u32) -> Result<(), Fault> {
        let is_known = self.word() == known.to_string();
        is_known.then_some(()).ok_or_else(|| self.fault(TimelineError::Version { known }))
    }

    pub fn fault(&self, cause: TimelineError) -> Fault {
        Fault { at: self.at, cause }
    }

    /// The fault of a value that cannot be used.
    pub fn bad(&self, cause: Error) -> Fault {
        self.fault(TimelineError::Value { key: self.key.clone(), cause: cause.into() })
    }

    /// The fault of a value that is not of the form that was `expected`.
    pub fn is_not(&self, expected: impl Into<String>) -> Fault {
        self.fault(TimelineError::Expected { key: self.key.clone(), expected: expected.into() })
    }
}
