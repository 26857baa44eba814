//! The names that users give to bookmarks and looks, and the names of their files.

use crate::error::{LibraryError, Result};

pub const MAX_NAME_CHARS: usize = 200;
/// Within every file system's limit, even at four bytes a character.
const MAX_STEM_CHARS: usize = 50;

/// The name without the spaces around it. `noun` says what it names.
pub(super) fn checked<'a>(noun: &'static str, name: &'a str) -> Result<&'a str> {
    let name = name.trim();
    if (1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Ok(name);
    }
    Err(LibraryError::NameLength { noun, max: MAX_NAME_CHARS }.into())
}

/// `text`, and then `text` with 2, 3 and so on after a `gap`.
pub(super) fn numbered(text: &str, gap: char) -> impl Iterator<Item = String> {
    std::iter::once(text.to_owned())
        .chain((2u32..).map(move |number| format!("{text}{gap}{number}")))
}

/// A file name that every system accepts; the name itself is kept inside the file.
pub fn stem_for(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(MAX_STEM_CHARS).collect();
    let windows_device = matches!(
        stem.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    );
    match stem.as_str() {
        "" => "bookmark".into(),
        _ if windows_device => format!("{stem}-bookmark"),
        _ => stem,
    }
}
