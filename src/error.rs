//! The one error type.

use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. The text is one line, written for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request or a file is at fault, and nothing was started.
    #[error("{0}")]
    Input(String),
    /// The file system refused.
    #[error("cannot {action} {}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// A verb, such as "write".
        action: &'static str,
        /// The file or folder concerned.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The graphics adapter is missing, lost or out of memory.
    #[error("{0}")]
    Gpu(String),
    /// The work was stopped on request.
    #[error("stopped before the work was finished")]
    Cancelled,
    /// Any other failure.
    #[error("{0}")]
    Failed(String),
}

/// For `map_err`: names the action and the path of an I/O error.
pub fn io_error(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let path = path.to_owned();
    move |source| Error::Io { action, path, source }
}
