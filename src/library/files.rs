//! The files in the per-user folder that are rewritten as the user works.

use super::{Library, change};
use crate::error::{FormatError, Result, io_error};
use crate::formats::{Location, Opened, parse_own_location};
use crate::stored::{Usable, first_usable, read_text};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const LAST_VIEW: &str = "last-view.toml";

impl Library {
    /// Where a file or a folder of this name lies.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Reads the file of this name or, if that is damaged or newer, the one that stands in for it.
    pub fn usable<T>(
        &self,
        name: &str,
        parse: impl Fn(&Path, &str) -> Result<T>,
    ) -> Result<Usable<T>> {
        first_usable(&self.path(name), parse)
    }

    /// Replaces the file that [`Self::usable`] finds now, so that none is lost that `parse`
    /// refuses.
    pub fn save<T>(
        &self,
        name: &str,
        text: &str,
        parse: impl Fn(&Path, &str) -> Result<T>,
    ) -> Result<()> {
        let usable = self.usable(name, parse).map_err(change::cannot_write)?;
        change::write(&usable.path, text.as_bytes(), true)
    }

    /// `None` for a new user. A file that cannot be used gives its error until another is saved.
    pub fn last_view(&self) -> Result<Option<Location>> {
        let usable = self.usable(LAST_VIEW, parse_location)?;
        usable.passed_over.map_or(Ok(usable.contents.map(|opened| opened.location)), Err)
    }

    pub fn save_last_view(&self, location: &Location) -> Result<()> {
        self.save(LAST_VIEW, &location.to_toml(), parse_location)
    }
}

/// Parses the text of the location file at `path`, which an error names.
pub(super) fn parse_location(path: &Path, text: &str) -> Result<Opened> {
    parse_own_location(text).map_err(FormatError::in_file(path))
}

/// `None` if there is no such file.
pub(super) fn read_location(path: &Path) -> Result<Option<Opened>> {
    read_text(path)?.map(|text| parse_location(path, &text)).transpose()
}

/// The TOML files of one of the library's folders, which need not exist yet.
pub(super) fn stored_in(folder: &Path) -> Result<Vec<PathBuf>> {
    match files_in(folder, &["toml"]) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        paths => paths.map_err(io_error("read", folder)),
    }
}

/// The files that have one of these extensions, in the order of their names. Hidden ones, such as
/// drafts, are left out.
pub fn files_in(folder: &Path, extensions: &[&str]) -> std::io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = folder.read_dir()?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| has_extension(path, extensions) && !stem_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

pub(super) fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Microseconds since 1970.
pub fn timestamp() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}
