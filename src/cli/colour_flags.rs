//! The flags that recolour a location.

use super::location::{LocationArg, warn};
use super::streams::{is_standard, read_document};
use crate::colour::photograph::{is_photograph, palette_of};
use crate::colour::{Colouring, Palette, looks};
use crate::error::{LibraryError, Result};
use crate::files::{Preflight, Role};
use crate::formats::Location;
use crate::library::{find_look, find_palette};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ColourFlags {
    #[arg(long, value_name = "NAME|FILE", help = look_help())]
    look: Option<PathBuf>,
    #[arg(long, value_name = "NAME|FILE", help = palette_help())]
    palette: Option<PathBuf>,
    /// Which entry of the palette's file; --entry does this when the location has no entries
    #[arg(long, value_name = "NAME", requires = "palette")]
    palette_entry: Option<String>,
}

impl ColourFlags {
    pub fn is_given(&self) -> bool {
        self.look.is_some() || self.palette.is_some()
    }

    /// The files that the colours are read from.
    pub fn inputs(&self) -> Preflight {
        Preflight::default()
            .reads(Role::Colouring, self.look.as_deref())
            .reads(Role::Colouring, self.palette.as_deref())
    }

    /// The location, or else the `default`, with the colours asked for.
    pub fn open_or(
        &self,
        argument: &LocationArg,
        default: fn() -> Result<Location>,
    ) -> Result<Location> {
        let (location, unused_entry) = argument.open_leaving_entry(default)?;
        if unused_entry.is_some() && (self.palette.is_none() || self.palette_entry.is_some()) {
            return Err(argument.has_no_entries());
        }
        Ok(self.read(unused_entry)?.applied_to(location))
    }

    /// Finds the look and the palette. `entry` stands for `--palette-entry` if that is absent.
    pub fn read(&self, entry: Option<&str>) -> Result<Recolouring> {
        let look = self.look.as_deref().map(|look| match find_look(&look.to_string_lossy()) {
            Err(_) if is_file(look) => read(look, None),
            found => found,
        });
        let mut found = Recolouring { look: look.transpose()?, palette: None };
        let Some(choice) = &self.palette else {
            return Ok(found);
        };
        let entry = self.palette_entry.as_deref().or(entry);
        let name = choice.to_string_lossy();
        // The default palette has the program's own name, so a built-in name comes before a file.
        let named = match Palette::named(&name).is_none() && choice.is_file() {
            true => None,
            false => Some(find_palette(&name)).filter(|found| found.is_ok() || !is_file(choice)),
        };
        match named {
            Some(_) if entry.is_some() => {
                return Err(LibraryError::PaletteHasNoEntries(name.into()).into());
            }
            Some(palette) => found.palette = Some(palette?),
            None => match read(choice, entry) {
                Err(error) if is_photograph(&error) => found.palette = Some(palette_of(choice)?),
                // Beside a look, a file gives only its palette.
                look if found.look.is_some() => found.palette = Some(look?.palette().clone()),
                look => found.look = Some(look?),
            },
        }
        Ok(found)
    }
}

/// The colours that the flags name.
pub struct Recolouring {
    look: Option<Colouring>,
    palette: Option<Palette>,
}

impl Recolouring {
    pub fn applied_to(&self, mut location: Location) -> Location {
        if let Some(look) = self.look.clone() {
            location.colouring = Some(location.colouring.unwrap_or_default().with_look(look));
        }
        if let Some(palette) = self.palette.clone() {
            location.colouring = Some(location.colouring.unwrap_or_default().with_palette(palette));
        }
        location
    }
}

fn is_file(choice: &Path) -> bool {
    is_standard(choice) || choice.is_file() || choice.extension().is_some()
}

fn read(path: &Path, entry: Option<&str>) -> Result<Colouring> {
    let opened = read_document(path)?.palette(entry.into())?;
    warn(path, &opened.warnings);
    Ok(opened.colouring)
}

fn look_help() -> String {
    let names: Vec<_> = looks::names().collect();
    format!("A whole colouring: a file's, one of your own, or one of {}", names.join(", "))
}

fn palette_help() -> String {
    let names: Vec<_> = Palette::names().collect();
    format!(
        "A file to take the colouring from, a photograph, a palette of your own, or one of {}",
        names.join(", ")
    )
}
