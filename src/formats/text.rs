//! Bytes to text, within the limits on size.

use crate::error::{Error, FormatError, Result};

/// Room for a centre and a zoom of the most digits allowed. A picture may be any size.
pub const MAX_TEXT_BYTES: usize = 8 << 20;
/// Bounds the parsers' memory: a word or a line costs far more of it than a digit does.
pub const MAX_ITEMS: usize = 500_000;

/// Text within the limits, with plain line ends.
pub fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_TEXT_BYTES {
        Err(FormatError::TooLarge { max_mebibytes: MAX_TEXT_BYTES >> 20 }.into())
    } else if bytes.iter().filter(|byte| b"\r\n\t ,.=:[{}(|&;".contains(byte)).count() > MAX_ITEMS {
        Err(too_many_items())
    } else if bytes.trim_ascii().is_empty() {
        Err(FormatError::Empty.into())
    } else {
        Ok(encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
    }
}

pub fn too_many_items() -> Error {
    FormatError::TooManyItems { max: MAX_ITEMS }.into()
}

/// Undoes what word processors and web pages do to signs, quotes, spaces and exponents.
pub fn plain_characters(text: &str) -> String {
    const SUPERSCRIPTS: [char; 12] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹', '⁺', '⁻'];
    const FULL_WIDTH_OFFSET: u32 = 0xfee0;
    let mut plain = String::with_capacity(text.len());
    let mut is_in_exponent = false;
    for character in text.chars() {
        let raised = SUPERSCRIPTS.iter().position(|superscript| *superscript == character);
        if raised.is_some() && !is_in_exponent {
            plain.push('^');
        }
        is_in_exponent = raised.is_some();
        plain.extend(match character {
            '\u{2212}' | '\u{2010}'..='\u{2014}' => Some('-'),
            '\u{ff01}'..='\u{ff5e}' => char::from_u32(character as u32 - FULL_WIDTH_OFFSET),
            '“' | '”' | '„' => Some('"'),
            '‘' | '’' => Some('\''),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' | '\u{1a}' | '\0' => None,
            '\n' => Some('\n'),
            _ if character.is_whitespace() => Some(' '),
            _ => raised.map_or(Some(character), |index| "0123456789+-".chars().nth(index)),
        });
    }
    plain
}

/// The start of `text` in quotes, fit to stand in a one-line message.
pub fn excerpt(text: &str) -> String {
    let shown = text.chars().take(40);
    let start: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{start}{}\"", if text.chars().nth(40).is_some() { "…" } else { "" })
}

/// The first items of a list with commas, and the number of the others.
pub fn short_list(items: impl IntoIterator<Item = String>) -> String {
    const MAX_SHOWN: usize = 24;
    let mut items = items.into_iter();
    let shown = Vec::from_iter(items.by_ref().take(MAX_SHOWN)).join(", ");
    match items.count() {
        0 => shown,
        others => format!("{shown} and {others} more"),
    }
}

/// The words of a text in lower case, split at punctuation and where camel case starts a new word.
pub fn words(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars() {
        if previous.is_lowercase() && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
        previous = character;
    }
    spaced.split_whitespace().take(MAX_ITEMS).map(str::to_lowercase).collect()
}

/// Finds the line of a byte offset.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    /// The number of the line, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }
}
