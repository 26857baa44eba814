//! Writing a file so that its name only ever holds a complete one.

use crate::error::{Error, Result, io_error};
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Writes a whole file safely to disk. An existing one is refused unless `overwrite` is set.
pub fn write_atomically(path: &Path, contents: &[u8], overwrite: bool) -> Result<()> {
    let mut draft = Draft::create(path, overwrite)?;
    draft.file().write_all(contents).map_err(io_error("write", path))?;
    draft.sync()?;
    draft.publish()
}

/// Refuses a path that [`write_atomically`] could not write, so call it before long work.
pub fn check_writable(path: &Path, overwrite: bool) -> Result<()> {
    check_vacant(path, overwrite)?;
    // A file with no name, so that even a process killed just now leaves nothing.
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    tempfile::tempfile_in(folder).map(drop).map_err(|error| creation_error(path, error))
}

fn check_vacant(path: &Path, overwrite: bool) -> Result<()> {
    match std::fs::metadata(path) {
        Ok(found) if !found.is_file() => Err(refusal(path, "it is not a plain file")),
        Ok(_) if !overwrite => Err(already_exists(path)),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(refusal(path, error)),
        _ => Ok(()),
    }
}

/// A file under a temporary name. Dropped unpublished, it is removed.
pub struct Draft {
    temporary: NamedTempFile,
    path: PathBuf,
    overwrite: bool,
}

impl Draft {
    const PREFIX: &str = ".hadal-";
    pub const SUFFIX: &str = ".draft";

    /// Keeps the draft beside `path`, locked. Any there that are not locked were left by killed
    /// processes, and are removed.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self> {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let is_draft =
                |name: &str| name.starts_with(Self::PREFIX) && name.ends_with(Self::SUFFIX);
            if entry.file_name().to_str().is_some_and(is_draft)
                && let Ok(file) = File::options().write(true).open(entry.path())
                && file.try_lock().is_ok()
            {
                _ = std::fs::remove_file(entry.path());
            }
        }
        loop {
            let mut draft = Self::create_in(&folder, path, overwrite)?;
            // Another process may have taken it for a leftover before it was locked.
            if draft.file().lock().is_err() || draft.path().exists() {
                return Ok(draft);
            }
        }
    }

    /// Keeps the draft in `folder`, which must be on the same file system as `path`, and whose
    /// owner removes leftovers.
    pub fn create_in(folder: &Path, path: &Path, overwrite: bool) -> Result<Self> {
        check_vacant(path, overwrite)?;
        // Opened by hand, since the crate's own files are readable by their owner alone.
        let temporary = tempfile::Builder::new()
            .prefix(Self::PREFIX)
            .suffix(Self::SUFFIX)
            .make_in(folder, |name| File::create_new(name))
            .map_err(|error| creation_error(path, error))?;
        Ok(Self { temporary, path: path.to_owned(), overwrite })
    }

    pub fn file(&mut self) -> &mut File {
        self.temporary.as_file_mut()
    }

    /// The temporary name, for another program to write to.
    pub fn path(&self) -> &Path {
        self.temporary.path()
    }

    /// Waits until the contents would survive a power cut.
    pub fn sync(&mut self) -> Result<()> {
        self.file().sync_all().map_err(io_error("write", &self.path))
    }

    /// Gives the file its name.
    pub fn publish(self) -> Result<()> {
        let Self { temporary, path, overwrite } = self;
        let named =
            if overwrite { temporary.persist(&path) } else { temporary.persist_noclobber(&path) };
        named.map(drop).map_err(|failure| match failure.error.kind() {
            ErrorKind::AlreadyExists => already_exists(&path),
            _ => io_error("write", &path)(failure.error),
        })
    }
}

/// A place that cannot take a new file is the user's to change; a full disk is a failure.
pub fn creation_error(path: &Path, error: std::io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => refusal(path, "its folder does not exist"),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => io_error("write", path)(error),
        _ => refusal(path, error),
    }
}

fn refusal(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot write {}: {why}", path.display()))
}

fn already_exists(path: &Path) -> Error {
    Error::Input(format!("{} already exists; --force replaces it", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_on_request_and_only_when_complete() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        write_atomically(&path, b"first", false).unwrap();
        assert!(matches!(write_atomically(&path, b"second", false), Err(Error::Input(_))));

        let mut abandoned = Draft::create(&path, true).unwrap();
        abandoned.file().write_all(b"half").unwrap();
        drop(abandoned);
        assert_eq!(std::fs::read(&path).unwrap(), b"first");

        write_atomically(&path, b"third", true).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"third");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn the_draft_of_a_killed_process_is_removed_and_a_live_one_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let live = Draft::create(&folder.path().join("live.txt"), false).unwrap();
        let left = folder.path().join(".hadal-a1b2c3.draft");
        std::fs::write(&left, "half").unwrap();
        write_atomically(&folder.path().join("a.txt"), b"whole", false).unwrap();
        assert!(!left.exists());
        live.publish().unwrap();
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        let draft = Draft::create(&path, false).unwrap();
        std::fs::write(&path, "theirs").unwrap();
        assert!(draft.publish().is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"theirs");
    }
}
