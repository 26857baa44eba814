//! Changes to the library's files, which can be undone.

use crate::error::{Error, Result, io_error};
use crate::files::write_atomically;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Something that was done to one bookmark.
#[derive(Debug)]
pub struct Change {
    /// The bookmark's name.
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

    /// Several that are undone together, if there are any.
    pub(super) fn joined(name: String, changes: Vec<Self>) -> Option<Self> {
        let edits: Vec<_> = changes.into_iter().flat_map(|change| change.edits).collect();
        (!edits.is_empty()).then_some(Self { name, edits })
    }

    /// Whether a bookmark that was there has been overwritten or removed.
    pub fn replaced(&self) -> bool {
        self.edits.iter().any(|edit| edit.before.is_some())
    }

    /// Refuses with [`Error::Input`] if that would destroy a later change, such as another
    /// window's.
    pub fn undo(&self) -> Result<()> {
        for edit in &self.edits {
            if contents(&edit.path)? != edit.after {
                let name = &self.name;
                return Err(Error::Input(format!("\"{name}\" has changed since, and was kept")));
            }
        }
        self.edits.iter().rev().try_for_each(|edit| put(&edit.path, &edit.after, &edit.before))
    }
}

impl Edit {
    pub(super) fn of(path: PathBuf, text: Option<String>) -> Result<Self> {
        Ok(Self { before: contents(&path)?, after: text.map(String::into_bytes), path })
    }

    /// Fails when applied if the file exists by then.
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
        None => std::fs::remove_file(path).map_err(io_error("delete", path)).map_err(with_advice),
    }
}

/// Atomic, and creates the folder if need be.
pub(super) fn write(path: &Path, bytes: &[u8], replace: bool) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let created = std::fs::create_dir_all(folder).map_err(io_error("create", folder));
    created.and_then(|()| write_atomically(path, bytes, replace)).map_err(with_advice)
}

fn with_advice(error: Error) -> Error {
    Error::Failed(format!(
        "{error}. Make room or allow writing there, or set HADAL_HOME to another folder"
    ))
}
