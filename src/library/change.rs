//! Changes to the library's files, which can be undone.

use crate::error::{Error, LibraryError, Result, io_error};
use crate::files::write_atomically;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Something that was done to a bookmark or a look.
#[derive(Debug)]
pub struct Change {
    /// The name of what was changed.
    pub name: String,
    edits: Vec<Edit>,
}

/// One file's contents before and after; `None` is no file.
#[derive(Debug)]
pub(super) struct Edit {
    path: PathBuf,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

impl Change {
    pub(super) fn apply(name: String, edits: Vec<Edit>) -> Result<Self> {
        edits.iter().try_for_each(|edit| put(&edit.path, &edit.before, &edit.after))?;
        Ok(Self { name, edits })
    }

    /// Joins changes so that they are undone together. `None` if they changed nothing.
    pub(super) fn joined(name: String, changes: Vec<Self>) -> Option<Self> {
        let edits: Vec<_> = changes.into_iter().flat_map(|change| change.edits).collect();
        (!edits.is_empty()).then_some(Self { name, edits })
    }

    /// Whether a file that was there has been overwritten or removed.
    pub fn replaced(&self) -> bool {
        self.edits.iter().any(|edit| edit.before.is_some())
    }

    /// Puts the files back as they were, unless that would destroy a later change.
    pub fn undo(&self) -> Result<()> {
        for edit in &self.edits {
            if contents(&edit.path)? != edit.after {
                return Err(LibraryError::ChangedSince { name: self.name.clone() }.into());
            }
        }
        self.edits.iter().rev().try_for_each(|edit| put(&edit.path, &edit.after, &edit.before))
    }
}

impl Edit {
    pub(super) fn of(path: PathBuf, text: Option<String>) -> Result<Self> {
        Ok(Self { before: contents(&path)?, after: text.map(String::into_bytes), path })
    }

    /// An edit that makes a new file, and fails if the file exists by then.
    pub(super) fn creating(path: PathBuf, text: String) -> Self {
        Self { path, before: None, after: Some(text.into_bytes()) }
    }
}

fn contents(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(io_error("read", path)),
    }
}

fn put(path: &Path, old: &Option<Vec<u8>>, new: &Option<Vec<u8>>) -> Result<()> {
    match new {
        Some(bytes) => write(path, bytes, old.is_some()),
        None => std::fs::remove_file(path).map_err(io_error("delete", path)).map_err(cannot_write),
    }
}

/// Writes a file atomically, and creates its folder if need be.
pub(super) fn write(path: &Path, bytes: &[u8], replace: bool) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let created = std::fs::create_dir_all(folder).map_err(io_error("create", folder));
    created.and_then(|()| write_atomically(path, bytes, replace)).map_err(cannot_write)
}

pub(super) fn cannot_write(error: Error) -> Error {
    LibraryError::CannotWrite(error.into()).into()
}
