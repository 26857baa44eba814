//! Errors of reading or writing a location file.

use super::Error;
use std::path::{Path, PathBuf};

/// An error of reading or writing a location file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The cause lies in this file.
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Error> },
    /// Colours were wanted from a file that has none.
    #[error("it holds no palette")]
    NoPalette,
}

impl FormatError {
    /// For `map_err`: names the file in which an error lies.
    pub fn in_file(path: &Path) -> impl FnOnce(Error) -> Error {
        move |cause| Self::InFile { path: path.into(), cause: cause.into() }.into()
    }

    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
