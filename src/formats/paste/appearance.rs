//! Tells what a program wrote from what a person did, by its layout.

use crate::error::{FormatError, Result};
use crate::formats::formula::{is_mandelbrot, is_shape};
use crate::formats::labels::{Role, exact_role, is_in, is_plain_word};
use crate::formats::syntax::fields::line_error;
use crate::formats::text::{excerpt, words};

/// With the name of a program, these make a file's title, as in "Foo parameter file".
const FILE_WORDS: &str = "config configuration exported file format generated parameter \
    parameters params preset session settings version";
/// People write these on a line of their own.
const GREETINGS: &str = "cheers enjoy hello hey hi look regards thanks";

/// Refuses a command line, XML, and text that has a file's title, sections or switches.
pub fn check_is_paste(text: &str) -> Result<()> {
    if let Some(flag) = first_flag(text) {
        return Err(FormatError::CommandLine(excerpt(flag)).into());
    }
    if text.lines().any(is_xml) {
        return Err(FormatError::Xml.into());
    }
    for (line, number) in text.lines().zip(1..) {
        if is_title(line) || is_section(line) {
            return Err(line_error(number, FormatError::UnknownHeading(excerpt(line))));
        } else if is_switch(line) {
            return Err(
                FormatError::NotUnderstood(format!("{} (line {number})", excerpt(line))).into()
            );
        }
    }
    Ok(())
}

/// The HTML that forums use has been removed by now, but for links.
fn is_xml(line: &str) -> bool {
    let line = line.replace("</a>", "");
    line.contains("</") || line.contains("/>") || line.starts_with('<') && line.contains("=\"")
}

/// Whether a line is a setting with no separator, such as `abs on` or `Formula wings`.
fn is_switch(line: &str) -> bool {
    if !line.chars().all(|c| c.is_ascii_alphabetic() || " -_".contains(c)) {
        return false;
    }
    let (key, value) = line.split_once(' ').unwrap_or((line, ""));
    let is_terse = key.starts_with(char::is_lowercase) && !value.contains(' ');
    let is_formula = matches!(exact_role(key), Some(Role::Formula | Role::Kind));
    let is_known = |word: &String| is_plain_word(word) || is_in(GREETINGS, word) || is_shape(word);
    (is_terse && !is_in(GREETINGS, key) || is_formula && !value.contains(' '))
        && !words(line).iter().all(is_known)
        && !is_mandelbrot(line)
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
    !of_files.is_empty()
        && others.iter().any(|word| word.starts_with(char::is_alphabetic) && !is_plain_word(word))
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
