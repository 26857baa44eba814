//! The LOCATION argument.

use crate::error::{Error, LibraryError, Result};
use crate::files::write_atomically;
use crate::formats::{Document, Format, Location};
use crate::library::{self, gallery};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone, Debug, Default)]
pub struct LocationArg {
    /// A location file or a picture, or the name of a bookmark or a built-in location
    pub location: Option<PathBuf>,
    /// Which entry of a file that has several, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
}

impl LocationArg {
    /// `None` if none was given. Warnings go to stderr.
    pub fn open(&self) -> Result<Option<Location>> {
        let (location, unused_entry) = self.open_leaving_entry()?;
        unused_entry.map_or(Ok(location), |_| Err(self.has_no_entries()))
    }

    pub fn open_or_default(&self) -> Result<Location> {
        Ok(self.open()?.unwrap_or_else(gallery::default_location))
    }

    pub fn require(&self) -> Result<Location> {
        self.open()?.ok_or_else(needed)
    }

    /// Also returns `--entry` if the location has no entries, since it may be meant for a palette.
    /// A file comes before a bookmark, and that before a built-in name.
    pub fn open_leaving_entry(&self) -> Result<(Option<Location>, Option<&str>)> {
        let entry = self.entry.as_deref();
        let Some(path) = &self.location else {
            return Ok((None, entry));
        };
        let is_file = path.exists() && !path.is_dir();
        if let Some(name) = path.to_str().filter(|_| !is_file) {
            let built_in = || gallery::find(name).map(gallery::BuiltIn::location);
            if let Some(location) = library::find_bookmark(name)?.or_else(built_in) {
                return Ok((Some(location), entry));
            } else if matches!(path.try_exists(), Ok(false)) {
                return Err(not_found(path));
            }
        }
        let document = Document::read(path)?;
        let has_entries = !document.entries().is_empty();
        let opened = document.location(entry.filter(|_| has_entries).into())?;
        warn(path, &opened.warnings);
        Ok((Some(opened.location), entry.filter(|_| !has_entries)))
    }

    pub fn has_no_entries(&self) -> Error {
        let path = self.location.clone();
        path.map_or(LibraryError::EntryWithoutFile, LibraryError::LocationHasNoEntries).into()
    }
}

pub fn needed() -> Error {
    LibraryError::LocationNeeded { built_in: built_in_names() }.into()
}

fn not_found(path: &Path) -> Error {
    LibraryError::LocationNotFound { name: path.into(), built_in: built_in_names() }.into()
}

fn built_in_names() -> Vec<&'static str> {
    gallery::GALLERY.iter().map(|built_in| built_in.name).collect()
}

/// Writes a location in the format that the path's ending asks for.
pub fn save(location: &Location, path: &Path, overwrite: bool) -> Result<()> {
    let written = Format::of_path(path)?.write(location);
    write_atomically(path, written.text.as_bytes(), overwrite)?;
    warn(path, &written.warnings);
    Ok(())
}

pub fn warn(path: &Path, warnings: &[String]) {
    for warning in warnings {
        eprintln!("hadal: warning: {}: {warning}", path.display());
    }
}
