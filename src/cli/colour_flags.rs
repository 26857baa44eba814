//! The flags that recolour a location.

use super::location::{LocationArg, warn};
use crate::colour::{Colouring, Palette, looks};
use crate::error::{LibraryError, Result};
use crate::files::{Preflight, Role};
use crate::formats::{Document, Location};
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

    /// The files that the location and its colours are read from.
    pub fn inputs(&self, argument: &LocationArg) -> Preflight {
        Preflight::default()
            .reads(Role::Location, argument.location.as_deref())
            .reads(Role::Colouring, self.look.as_deref())
            .reads(Role::Colouring, self.palette.as_deref())
    }

    /// The location, or the one of `otherwise` if none was given, with the colours asked for.
    pub fn open_or(
        &self,
        argument: &LocationArg,
        otherwise: fn() -> Result<Location>,
    ) -> Result<Location> {
        let (location, unused_entry) = argument.open_leaving_entry()?;
        if unused_entry.is_some() && (self.palette.is_none() || self.palette_entry.is_some()) {
            return Err(argument.has_no_entries());
        }
        let mut location = location.map_or_else(otherwise, Ok)?;
        if let Some(look) = &self.look {
            let look = match find_look(&look.to_string_lossy()) {
                Err(_) if is_file(look) => read(look, None)?,
                found => found?,
            };
            location.colouring = Some(location.colouring.unwrap_or_default().with_look(look));
        }
        let Some(choice) = &self.palette else {
            return Ok(location);
        };
        let entry = self.palette_entry.as_deref().or(unused_entry);
        let name = choice.to_string_lossy();
        // The default palette has the program's own name, so a built-in name comes before a file.
        let named = match Palette::named(&name).is_none() && choice.is_file() {
            true => None,
            false => Some(find_palette(&name)).filter(|found| found.is_ok() || !is_file(choice)),
        };
        let present = location.colouring.clone().unwrap_or_default();
        let colouring = match named {
            Some(_) if entry.is_some() => {
                return Err(LibraryError::PaletteHasNoEntries(name.into()).into());
            }
            Some(palette) => present.with_palette(palette?),
            // Beside a look, a file gives only its palette.
            None if self.look.is_some() => {
                present.with_palette(read(choice, entry)?.palette().clone())
            }
            None => present.with_look(read(choice, entry)?),
        };
        Ok(Location { colouring: Some(colouring), ..location })
    }
}

fn is_file(choice: &Path) -> bool {
    choice.is_file() || choice.extension().is_some()
}

fn read(path: &Path, entry: Option<&str>) -> Result<Colouring> {
    let opened = Document::read(path)?.palette(entry.into())?;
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
        "A file to take the colouring from, a palette of your own, or one of {}",
        names.join(", ")
    )
}
