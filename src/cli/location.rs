//! The LOCATION argument.

use super::engine_flags::usual_hardware;
use super::watch::watch;
use crate::error::{Error, LibraryError, Result};
use crate::files::{Preflight, Role, write_atomically};
use crate::formats::{Document, Format, Location};
use crate::library::{self, gallery};
use crate::render::automatic_limit;
use crate::view::{Frame, Size};
use std::path::{Path, PathBuf};

/// The size of a frame, unless another is asked for.
pub const DEFAULT_SIZE: Size = Size { width: 1920, height: 1080 };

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

/// Writes a location in the format that the path's ending asks for. If that needs an iteration
/// limit, it gets the one that `render` would choose.
pub fn save(location: &Location, path: &Path, overwrite: bool) -> Result<()> {
    let format = Format::of_path(path)?;
    Preflight::default().writes(Role::Output, path, overwrite).check()?;
    let mut location = location.clone();
    let mut warnings = Vec::new();
    if location.iterations.is_none() && !format.has_automatic_limit() {
        let frame = Frame { view: location.view.clone(), size: DEFAULT_SIZE };
        let limit = watch(|control| automatic_limit(&frame, &usual_hardware()?, control))?;
        location.iterations = Some(limit);
        warnings.push(format!("this format needs an iteration limit, so {limit} was written"));
    }
    let written = format.write(&location);
    write_atomically(path, written.text.as_bytes(), overwrite)?;
    warn(path, &[written.warnings, warnings].concat());
    Ok(())
}

pub fn warn(path: &Path, warnings: &[String]) {
    for warning in warnings {
        eprintln!("hadal: warning: {}: {warning}", path.display());
    }
}
