//! Tells the text formats apart by their content. The strongest evidence is tried first, and
//! text with none is a paste, to which no program's defaults apply.

use super::collection::Collection;
use super::location::OpenedPalette;
use super::paste::reader::Paste;
use super::programs::links::{self, Link};
use super::programs::program::Program;
use super::programs::{fractadyne, fractal_shark, fractint_colour, fraktaler, imagina, kalles};
use super::programs::{manpwin, mdz, native, rust_fractal, simple, xaos};
use super::project::ProjectText;
use super::syntax::fields::Fields;
use super::syntax::toml::Toml;
use super::syntax::wrapping::unwrap;
use super::syntax::{ini, json, labelled, markup};
use crate::error::{Error, FormatError, Result};

/// A text, parsed as the format that it was taken for.
pub enum Content {
    Native(Toml),
    Fields(&'static Program, Fields),
    Collection(Collection),
    Map(Box<OpenedPalette>),
    /// Web viewers' links, with the text around them.
    Links(Vec<Link>, Paste),
    /// Coordinates, with any links that were found beside them.
    Paste(Paste, Vec<Link>),
}

/// The programs whose files bear a signature.
static SIGNED: [&Program; 8] = [
    &mdz::MDZ,
    &simple::GNOFRACT,
    &simple::FRACTAL_NOW,
    &simple::FRACTALSHADES,
    &simple::PYMANDEL,
    &fractadyne::FRACTADYNE_COMMAND,
    &manpwin::MANPWIN,
    &fractal_shark::FRACTAL_SHARK,
];

pub fn recognise(text: &str) -> Result<Content> {
    if let Some(project) = ProjectText::split(text)
        && let Ok(toml) = Toml::parse(&project.location)
        && let Some(content @ Content::Native(_)) = from_toml(toml)
    {
        return Ok(content);
    }
    // Before any markup is removed, since a name in a valid file may contain anything.
    if let Some(content) = Toml::parse(text).ok().and_then(from_toml) {
        return Ok(content);
    }
    let text = &markup::unquoted(text);
    if let Some(palette) = fractint_colour::parse_map(text) {
        return palette
            .map(|palette| Content::Map(palette.into()))
            .map_err(|error| of_kind(error, "a Fractint palette"));
    } else if let Some(content) =
        SIGNED.iter().find_map(|it| Some(Content::Fields(it, (it.parse)(text)?)))
    {
        return Ok(content);
    } else if let Some(collection) = Collection::parse(text) {
        return Ok(Content::Collection(collection));
    } else if let Some(fields) = json::parse(text) {
        return Ok(Content::Paste(Paste::of_fields(fields)?, Vec::new()));
    }
    let unstyled = &markup::unstyled(text);
    let fields = labelled::parse(unstyled);
    if let Some(program) = labelled_program(&fields) {
        return Ok(Content::Fields(program, fields));
    }
    let sections = ini::parse(text);
    if simple::is_deep_drills(&sections) {
        return Ok(Content::Fields(&simple::DEEP_DRILL, sections));
    }
    match Toml::parse(text).or_else(|fault| Toml::parse_mended(text).map_err(|_| fault)) {
        Ok(toml) => from_toml(toml).map_or_else(|| from_free_text(text, unstyled, fields), Ok),
        Err(fault) if is_meant_as_toml(text) => Err(of_kind(fault, "TOML")),
        Err(_) => from_free_text(text, unstyled, fields),
    }
}

/// Adds what the input was taken for.
pub fn of_kind(error: Error, kind: &str) -> Error {
    FormatError::ReadAs { kind: kind.into(), cause: error.into() }.into()
}

fn from_toml(toml: Toml) -> Option<Content> {
    let fields = &toml.fields;
    let program = if simple::is_deep_drills(fields) {
        &simple::DEEP_DRILL
    } else if fraktaler::recognises(fields) {
        &fraktaler::FRAKTALER
    } else if rust_fractal::recognises(fields) {
        &rust_fractal::RUST_FRACTAL
    } else if labelled_program(fields).is_none() && native::recognises(&toml) {
        return Some(Content::Native(toml));
    } else {
        return None;
    };
    Some(Content::Fields(program, toml.fields))
}

fn labelled_program(fields: &Fields) -> Option<&'static Program> {
    let tests = [
        (&fractadyne::FRACTADYNE, fractadyne::recognises(fields)),
        (&kalles::KALLES, kalles::recognises(fields)),
        (&imagina::IMAGINA, imagina::recognises(fields)),
        (&simple::SUPER_FRACTAL_THING, simple::is_super_fractal_things(fields)),
    ];
    tests.into_iter().find(|(_, is_recognised)| *is_recognised).map(|(program, _)| program)
}

fn from_free_text(text: &str, unstyled: &str, labelled: Fields) -> Result<Content> {
    let mut around = unwrap(text).text;
    let links = links::find(&around);
    if links.is_empty() {
        let commands = xaos::parse(text);
        if xaos::recognises(&commands) {
            return Ok(Content::Fields(&xaos::XAOS, commands));
        }
        let paste = Paste::of_text(unstyled)?;
        let is_kalles = paste.is_from_kalles_fraktaler() && kalles::has_older_keys(&labelled);
        return Ok(if is_kalles {
            Content::Fields(&kalles::KALLES, labelled)
        } else {
            Content::Paste(paste, links)
        });
    }
    links.iter().rev().for_each(|link| around.replace_range(link.span.clone(), ""));
    let paste = Paste::of_text(&markup::unstyled(&around))?;
    Ok(if paste.has_centre() { Content::Paste(paste, links) } else { Content::Links(links, paste) })
}

/// Whether text that does not parse has a line that only a TOML location would have.
fn is_meant_as_toml(text: &str) -> bool {
    text.lines().map(str::trim).any(|line| {
        let line = line.to_ascii_lowercase();
        let (key, value) = line.split_once('=').unwrap_or_default();
        let key = key.trim_end();
        let value = value.trim_start();
        let is_quoted =
            value.starts_with('"') && !value.contains('=') && !value.ends_with([',', ';']);
        ["[location]", "[colouring]"].contains(&line.as_str())
            || key.starts_with("location.")
            || (key, value) == ("version", "1")
            || is_quoted && ["program", "re", "im", "real", "imag", "zoom"].contains(&key)
    })
}
