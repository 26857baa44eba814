//! Tells what a program wrote from what a person did, by its layout.

use crate::error::{FormatError, Result};
use crate::formats::labels::{is_in, is_plain_word};
use crate::formats::syntax::fields::line_error;
use crate::formats::text::{excerpt, words};

/// With the name of a program, these make a file's title, as in "Foo parameter file".
const FILE_WORDS: &str = "config configuration exported file format generated parameter \
    parameters params preset session settings version";

/// Refuses a command line, XML, and text that has a file's title or sections.
pub fn check_is_paste(text: &str) -> Result<()> {
    if let Some(flag) = first_flag(text) {
        return Err(FormatError::CommandLine(excerpt(flag)).into());
    }
    if ["</", "/>"].iter().any(|mark| text.replace("</a>", "").contains(mark)) {
        return Err(FormatError::Xml.into());
    }
    match text.lines().zip(1..).find(|(line, _)| is_title(line) || is_section(line)) {
        Some((line, number)) => Err(line_error(number, FormatError::UnknownHeading(excerpt(line)))),
        None => Ok(()),
    }
}

/// One word after a single dash may be a signature or an aside, unless the text starts with it.
fn first_flag(text: &str) -> Option<&str> {
    let is_flag = |word: &&str| {
        let name = word.strip_prefix("--").or(word.strip_prefix('-'));
        name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    let mut flags = text.split_whitespace().filter(is_flag);
    let first = flags.next()?;
    let is_sure = first.starts_with("--") || text.trim_start().starts_with(first);
    (is_sure || flags.next().is_some()).then_some(first)
}

fn is_title(line: &str) -> bool {
    if line.contains([':', '=']) || line.ends_with(['.', '!', '?']) {
        return false;
    }
    let (of_files, others): (Vec<_>, Vec<_>) =
        words(line).into_iter().partition(|word| is_in(FILE_WORDS, word));
    !of_files.is_empty() && !others.iter().all(|word| is_plain_word(word))
}

/// `[name]`, `name {` or YAML's `name:`, where the name is not one of a location's own.
fn is_section(line: &str) -> bool {
    let is_key = |name: &&str| name.starts_with(char::is_lowercase) && !name.contains(' ');
    let name = (line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')))
        .filter(|name| name.trim_start_matches('[').starts_with(char::is_alphabetic))
        .or(line.strip_suffix('{'))
        .or(line.strip_suffix(':').filter(is_key));
    name.is_some_and(|name| !words(name).iter().all(|word| is_plain_word(word)))
}
