//! The files that Hadal stored itself. They skip recognition, so that a damaged one is refused and
//! never taken for another program's file or for a paste.

use super::location::Opened;
use super::programs::native;
use super::review::{Certainty, review};
use super::syntax::toml::Toml;
use super::text::decode;
use crate::colour::Colouring;
use crate::error::{FormatError, Result};

/// A bookmark, the last view or a place in the history.
pub fn parse_own_location(text: &str) -> Result<Opened> {
    let toml = parse(text)?;
    let mut opened = native::read(&toml)?;
    review(&toml.fields, Certainty::Weak, &mut opened)?;
    opened.location.view = opened.location.view.checked()?;
    Ok(opened)
}

/// A saved look or palette, with the name that it gives itself.
pub fn parse_own_colours(text: &str) -> Result<(Option<String>, Colouring)> {
    let toml = parse(text)?;
    let name = toml.fields.find("name").map(|field| field.value.clone());
    let colouring = native::colouring(&toml)?.ok_or(FormatError::NoPalette)?;
    Ok((name, colouring.unlocked()))
}

fn parse(text: &str) -> Result<Toml> {
    Toml::parse(&decode(text.as_bytes())?)
}
