//! Errors of the files that Hadal stores.

use super::Error;
use std::path::Path;

/// Why the contents of a stored file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoredError {
    /// A later release wrote it.
    #[error("it is in format version {version}, from a newer Hadal")]
    Newer {
        /// The version that the file gives.
        version: u32,
    },
    /// It is of another format, or of a version that has lapsed.
    #[error("it is not in this release's format")]
    OtherFormat,
    /// It is cut short, or a checksum is wrong.
    #[error("it is damaged")]
    Damaged,
    /// Its text does not parse.
    #[error("line {line}: {message}")]
    Malformed {
        /// The number of the line, from 1.
        line: usize,
        /// What the parser found there.
        message: String,
    },
}

impl StoredError {
    /// The error of the file at `path`.
    pub fn at(self, path: &Path) -> Error {
        Error::Stored { path: path.to_owned(), cause: self }
    }
}
