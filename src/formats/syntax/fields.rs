//! Keys and values, whatever syntax they came in, with errors that name the line.

use crate::error::{Error, FormatError, Result};
use crate::formats::labels::{Role, role_of_key};
use crate::formats::number::{parse_decimal, parse_finite, parse_iterations};
use crate::formats::text::{excerpt, short_list};
use crate::numeric::Decimal;
use crate::view::Centre;
use std::cell::Cell;

/// The key of a number that has no label.
pub const UNLABELLED: &str = "number";
/// The key of a number or an identifier in a sentence.
pub const IN_PROSE: &str = "the number";

#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    pub value: String,
    pub line: usize,
    pub is_quoted: bool,
    /// Set when a reader looks at the value, so that the fields it missed can be reported.
    is_read: Cell<bool>,
}

impl Field {
    pub fn new(key: &str, value: &str, line: usize) -> Self {
        let key = key.replace(char::is_control, " ");
        Self { key, value: value.to_owned(), line, is_quoted: false, is_read: Cell::new(false) }
    }

    pub fn is_bare_number(text: &str) -> bool {
        text.contains(char::is_numeric)
            && text.chars().all(|c| "0123456789.eE+-,;^×x* ".contains(c))
    }

    pub fn mark_read(&self) -> &Self {
        self.is_read.set(true);
        self
    }

    pub fn is_read(&self) -> bool {
        self.is_read.get()
    }

    /// The key and the value, for a message.
    pub fn quoted(&self) -> String {
        match self.key.as_str() {
            UNLABELLED | IN_PROSE => excerpt(&self.value),
            key => format!("{} = {}", excerpt(key).trim_matches('"'), excerpt(&self.value)),
        }
    }

    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    /// The words that might name a formula. Those of a switch count only when it is on, as in
    /// `burning_ship = true`.
    pub fn name_given(&self) -> &str {
        if ["true", "yes", "on", "1"].contains(&self.value.as_str()) {
            &self.key
        } else {
            &self.value
        }
    }

    /// Says that `cause` lies in this field.
    pub fn error(&self, cause: impl Into<Error>) -> Error {
        let key = excerpt(&self.key).trim_matches('"').to_owned();
        line_error(self.line, FormatError::AtKey { key, cause: Box::new(cause.into()) })
    }

    pub fn parse<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(&self.mark_read().value).map_err(|error| self.error(error))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.mark_read().value.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" | "#t" => Ok(true),
            "false" | "no" | "off" | "0" | "#f" => Ok(false),
            _ => Err(self.error(FormatError::NotASwitch(excerpt(&self.value)))),
        }
    }

    /// The numbers of a value such as `-0.75/0.1`.
    pub fn slashed(&self) -> Result<Vec<Decimal>> {
        const MAX_NUMBERS: usize = 16;
        self.parse(|value| value.splitn(MAX_NUMBERS, '/').map(parse_decimal).collect())
    }

    /// The colours of a list of channel values, three to a colour.
    pub fn triples(&self) -> Result<Vec<[u8; 3]>> {
        let items = self.value.split([',', ' ']).filter(|item| !item.is_empty());
        let bytes: Vec<u8> =
            items.map(str::parse::<u8>).collect::<Result<_, _>>().unwrap_or_default();
        match bytes.as_chunks() {
            (triples @ [_, ..], []) => Ok(triples.to_vec()),
            _ => Err(self.error(FormatError::MalformedColours)),
        }
    }
}

pub fn line_error(line: usize, cause: impl Into<Error>) -> Error {
    FormatError::AtLine { line, cause: Box::new(cause.into()) }.into()
}

/// Refuses these fields, if there are any.
pub fn not_understood<'a>(fields: impl Iterator<Item = &'a Field>) -> Result<()> {
    match short_list(fields.map(|field| format!("{} (line {})", field.quoted(), field.line))) {
        list if list.is_empty() => Ok(()),
        list => Err(FormatError::NotUnderstood(list).into()),
    }
}

/// The first of some fields that mean the same, which must all have the same value.
pub fn agreed<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Result<Option<&'a Field>> {
    let mut fields = fields.into_iter().map(Field::mark_read);
    let Some(first) = fields.next() else {
        return Ok(None);
    };
    match fields.find(|other| other.value != first.value) {
        Some(other) if other.line == first.line => {
            Err(other.error(FormatError::GivenTwice(excerpt(&first.value), excerpt(&other.value))))
        }
        Some(other) => Err(other.error(FormatError::Differs { line: first.line })),
        None => Ok(Some(first)),
    }
}

/// The fields of a file, in order. Keys match in any letter case.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub list: Vec<Field>,
    /// The text of the comments, which may name a formula.
    pub comments: String,
    /// Lines that are neither fields nor comments, such as the rest of a post.
    pub prose: String,
}

impl From<Vec<Field>> for Fields {
    fn from(list: Vec<Field>) -> Self {
        Self { list, ..Self::default() }
    }
}

impl Fields {
    pub fn add_comment(&mut self, comment: &str) {
        self.comments.extend([comment, "\n"]);
    }

    /// Adds a line that has no key. A bare number becomes a field, since it may be lost digits.
    pub fn add_other_line(&mut self, content: &str, line: usize) {
        if Field::is_bare_number(content) {
            self.list.push(Field::new(UNLABELLED, content, line));
        } else if content.starts_with(['#', ';']) {
            self.add_comment(content);
        } else {
            self.prose.extend([content, "\n"]);
        }
    }

    /// Refuses digits that belong to no key.
    pub fn check_all_labelled(&self) -> Result<()> {
        self.list.iter().find(|field| field.key == UNLABELLED).map_or(Ok(()), |stray| {
            Err(line_error(stray.line, FormatError::StrayNumber(stray.quoted())))
        })
    }

    /// For recognising a format: unlike [`Self::get`], it does not count as reading the field.
    pub fn find(&self, key: &str) -> Option<&Field> {
        self.list.iter().find(|field| field.is(key))
    }

    pub fn has_all(&self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.has(key))
    }

    /// Marks keys as read that have no effect in their own program, or only repeat others.
    pub fn skip(&self, keys: &[&str]) {
        for field in self.list.iter().filter(|field| keys.iter().any(|key| field.is(key))) {
            field.mark_read();
        }
    }

    pub fn unread(&self) -> impl Iterator<Item = &Field> {
        self.list.iter().filter(|field| !field.is_read())
    }

    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    /// Whether it has `key`, or else has only keys that are `known`. Then no other can stand for
    /// it.
    pub fn has_or_plainly_omits(&self, key: &str, known: &[&str]) -> bool {
        self.has(key) || self.unknown(known).next().is_none()
    }

    /// The field of this key. Refuses a key that is given twice with different values.
    pub fn get(&self, key: &str) -> Result<Option<&Field>> {
        self.get_any(&[key])
    }

    /// As [`Self::get`], for a key with several spellings.
    pub fn get_any(&self, keys: &[&str]) -> Result<Option<&Field>> {
        agreed(self.list.iter().filter(|field| keys.iter().any(|key| field.is(key))))
    }

    pub fn require(&self, key: &str) -> Result<&Field> {
        self.get(key)?.ok_or_else(|| FormatError::Missing(key.into()).into())
    }

    pub fn text(&self, key: &str) -> Result<Option<&str>> {
        Ok(self.get(key)?.map(|field| field.value.trim()))
    }

    pub fn decimal(&self, key: &str) -> Result<Decimal> {
        self.require(key)?.parse(parse_decimal)
    }

    /// A coordinate or a zoom that its program lets a file omit. The default is refused if
    /// the value seems to be there under another name.
    pub fn decimal_or(&self, key: &str, default: &str) -> Result<Decimal> {
        if let Some(field) = self.get(key)? {
            return field.parse(parse_decimal);
        }
        let as_zoom = |role| if role == Role::Radius { Role::Zoom } else { role };
        let role = role_of_key(key);
        match self.unread().find(|field| role_of_key(&field.key).map(as_zoom) == role) {
            Some(other) => Err(other.error(FormatError::Misspelt(key.into()))),
            None => default.parse(),
        }
    }

    /// A warning that names those of `keys` that are absent.
    pub fn defaults_used(&self, keys: &[&str]) -> Option<String> {
        let absent: Vec<_> = keys.iter().copied().filter(|key| !self.has(key)).collect();
        (!absent.is_empty())
            .then(|| format!("missing, so its program's default was used: {}", absent.join(", ")))
    }

    pub fn centre(&self, re: &str, im: &str) -> Result<Centre> {
        Ok(Centre { re: self.decimal(re)?, im: self.decimal(im)? })
    }

    /// The c of a Julia set, which this key gives as `re/im`.
    pub fn julia_c(&self, key: &str) -> Result<Centre> {
        let field = self.get(key)?.ok_or(FormatError::JuliaWithoutC)?;
        // Fractint may keep further parameters from another type.
        match &field.slashed()?[..] {
            [re, im, ..] => Ok(Centre { re: re.clone(), im: im.clone() }),
            _ => Err(field.error(FormatError::Needs("re/im"))),
        }
    }

    pub fn number_or(&self, key: &str, default: f64) -> Result<f64> {
        self.get(key)?.map_or(Ok(default), |field| field.parse(parse_finite))
    }

    /// Whether a number is given and differs from `default`.
    pub fn differs(&self, key: &str, default: f64) -> Result<bool> {
        Ok(self.number_or(key, default)? != default)
    }

    /// Whether a switch is on. One that is absent is off.
    pub fn flag(&self, key: &str) -> Result<bool> {
        self.get(key)?.map_or(Ok(false), Field::flag)
    }

    pub fn iterations(&self, key: &str) -> Result<Option<u64>> {
        self.get(key)?.map(|field| field.parse(parse_iterations)).transpose()
    }

    /// Refuses a key that is one or two letters away from one of `known`.
    pub fn check_spelling(&self, known: &[&str]) -> Result<()> {
        for field in self.unknown(known) {
            let key = field.key.to_lowercase();
            let is_near = |meant: &&&str| {
                let edits = if meant.len() > 4 { 2 } else { 1 };
                key.len() <= meant.len() + edits && strsim::osa_distance(&key, meant) <= edits
            };
            let closest =
                known.iter().filter(is_near).min_by_key(|meant| strsim::osa_distance(&key, meant));
            if let Some(meant) = closest {
                return Err(field.error(FormatError::Misspelt(meant.to_string())));
            }
        }
        Ok(())
    }

    pub fn unknown(&self, known: &[&str]) -> impl Iterator<Item = &Field> {
        self.list.iter().filter(|field| !known.iter().any(|key| field.is(key)))
    }
}
