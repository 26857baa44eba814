//! The LOCATION argument.

use crate::error::{Error, Result};
use crate::files::write_atomically;
use crate::formats::{self, Format, Location};
use crate::library::{self, gallery};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone, Debug, Default)]
pub struct LocationArg {
    /// A location file or a picture, or the name of a bookmark or a built-in location
    pub location: Option<PathBuf>,
    /// Which entry of a file that has several, by name or by number from 1
    #[arg(long, value_name = "NAME", requires = "location")]
    pub entry: Option<String>,
}

impl LocationArg {
    /// `None` if none was given. A file comes before a bookmark, and that before a built-in name.
    /// Warnings go to stderr.
    pub fn open(&self) -> Result<Option<Location>> {
        let Some(path) = &self.location else {
            return Ok(None);
        };
        let is_file = path.exists() && !path.is_dir();
        if let Some(name) = path.to_str().filter(|_| !is_file) {
            let built_in = || gallery::find(name).map(gallery::BuiltIn::location);
            if let Some(location) = library::find_bookmark(name)?.or_else(built_in) {
                if self.entry.is_some() {
                    return Err(Error::Input(format!(
                        "{name} is a single location, and has no entries for --entry to pick from"
                    )));
                }
                return Ok(Some(location));
            } else if matches!(path.try_exists(), Ok(false)) {
                return Err(not_found(path));
            }
        }
        let opened = formats::read_location(path, self.entry.as_deref())?;
        warn(path, &opened.warnings);
        Ok(Some(opened.location))
    }

    pub fn open_or_default(&self) -> Result<Location> {
        Ok(self.open()?.unwrap_or_else(gallery::default_location))
    }

    pub fn require(&self) -> Result<Location> {
        self.open()?.ok_or_else(|| Error::Input(format!("a LOCATION is needed: {}", choices())))
    }
}

fn not_found(path: &Path) -> Error {
    Error::Input(format!("{} was not found; a location is {}", path.display(), choices()))
}

fn choices() -> String {
    let names: Vec<_> = gallery::GALLERY.iter().map(|built_in| built_in.name).collect();
    format!("a file, a bookmark's name, or one of {}", names.join(", "))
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
