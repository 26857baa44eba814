//! An error as its kind and one line.

use crate::error::Error as Cause;
use std::path::PathBuf;

/// Why something could not be done, as its kind and one line that is written for the user.
///
/// A [`Context`](crate::Context) gives the exact [`Cause`](crate::Cause), which `?` turns into this.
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
    /// The graphics adapter is missing, lost, out of memory or wrong.
    #[error("{0}")]
    Gpu(String),
    /// The work was stopped on request.
    #[error("stopped before the work was finished")]
    Cancelled,
    /// Any other failure.
    #[error("{0}")]
    Failed(String),
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Io { action, path, source } => Self::Io { action, path, source },
            Cause::Gpu(fault) => Self::Gpu(fault.to_string()),
            Cause::Cancelled => Self::Cancelled,
            _ if cause.is_bad_input() => Self::Input(cause.to_string()),
            _ => Self::Failed(cause.to_string()),
        }
    }
}
