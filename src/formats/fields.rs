//! Keys and values, whatever syntax they came in, with errors that name the line.

use super::number::{excerpt, parse_decimal, parse_finite, parse_iterations};
use crate::error::{Error, Result};
use crate::numeric::Decimal;
use crate::view::Centre;
use std::fmt::Display;

#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    pub value: String,
    pub line: usize,
}

impl Field {
    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    pub fn error(&self, cause: impl Display) -> Error {
        line_error(self.line, format_args!("{}: {cause}", self.key))
    }

    pub fn parse<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(&self.value).map_err(|error| self.error(error))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.value.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => Err(self.error(format_args!("{} is not true or false", excerpt(&self.value)))),
        }
    }

    /// The numbers of a value such as `-0.75/0.1`.
    pub fn slashed(&self) -> Result<Vec<Decimal>> {
        const MOST: usize = 16;
        self.parse(|value| value.splitn(MOST, '/').map(parse_decimal).collect())
    }

    /// The colours of a list of channel values, three to a colour.
    pub fn triples(&self) -> Result<Vec<[u8; 3]>> {
        let items = self.value.split([',', ' ']).filter(|item| !item.is_empty());
        let bytes: Vec<u8> = items.map(str::parse).collect::<Result<_, _>>().unwrap_or_default();
        match bytes.as_chunks() {
            (triples @ [_, ..], []) => Ok(triples.to_vec()),
            _ => Err(self.error("each colour needs three whole numbers from 0 to 255")),
        }
    }
}

pub fn line_error(line: usize, cause: impl Display) -> Error {
    Error::Input(format!("line {line}: {cause}"))
}

/// Keys match in any letter case.
#[derive(Clone, Debug, Default)]
pub struct Fields(pub Vec<Field>);

impl Fields {
    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|field| field.is(key))
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    /// Refuses a key that is given twice with different values.
    pub fn get(&self, key: &str) -> Result<Option<&Field>> {
        self.get_any(&[key])
    }

    /// As [`Self::get`], for a key with several spellings.
    pub fn get_any(&self, keys: &[&str]) -> Result<Option<&Field>> {
        let mut matches = self.0.iter().filter(|field| keys.iter().any(|key| field.is(key)));
        let Some(first) = matches.next() else {
            return Ok(None);
        };
        match matches.find(|other| other.value != first.value) {
            Some(other) => Err(other.error(format_args!("differs from line {}", first.line))),
            None => Ok(Some(first)),
        }
    }

    pub fn require(&self, key: &str) -> Result<&Field> {
        self.get(key)?.ok_or_else(|| Error::Input(format!("{key} is missing")))
    }

    pub fn text(&self, key: &str) -> Result<Option<&str>> {
        Ok(self.get(key)?.map(|field| field.value.trim()))
    }

    pub fn decimal(&self, key: &str) -> Result<Decimal> {
        self.require(key)?.parse(parse_decimal)
    }

    pub fn decimal_or(&self, key: &str, default: &str) -> Result<Decimal> {
        self.get(key)?.map_or_else(|| default.parse(), |field| field.parse(parse_decimal))
    }

    pub fn centre(&self, re: &str, im: &str) -> Result<Centre> {
        Ok(Centre { re: self.decimal(re)?, im: self.decimal(im)? })
    }

    pub fn number_or(&self, key: &str, default: f64) -> Result<f64> {
        self.get(key)?.map_or(Ok(default), |field| field.parse(parse_finite))
    }

    /// Whether a number is given and is not the one that changes nothing.
    pub fn departs(&self, key: &str, neutral: f64) -> Result<bool> {
        Ok(self.number_or(key, neutral)? != neutral)
    }

    /// False when absent.
    pub fn flag(&self, key: &str) -> Result<bool> {
        self.get(key)?.map_or(Ok(false), Field::flag)
    }

    pub fn iterations(&self, key: &str) -> Result<Option<u64>> {
        self.get(key)?.map(|field| field.parse(parse_iterations)).transpose()
    }

    /// Refuses a key that is a slip of the fingers away from one of `known`.
    pub fn check_spelling(&self, known: &[&str]) -> Result<()> {
        for field in self.unknown(known) {
            let key = field.key.to_lowercase();
            let is_slip = |meant: &&&str| {
                let slips = if meant.len() > 4 { 2 } else { 1 };
                key.len() <= meant.len() + slips && strsim::osa_distance(&key, meant) <= slips
            };
            let closest =
                known.iter().filter(is_slip).min_by_key(|meant| strsim::osa_distance(&key, meant));
            if let Some(meant) = closest {
                return Err(field.error(format_args!("unknown key; did you mean {meant}?")));
            }
        }
        Ok(())
    }

    pub fn unknown(&self, known: &[&str]) -> impl Iterator<Item = &Field> {
        self.0.iter().filter(|field| !known.iter().any(|key| field.is(key)))
    }
}
