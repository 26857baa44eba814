//! Why something could not be done. Each text is one line, written for the user.

use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request or a file is at fault, and nothing was started.
    #[error("{0}")]
    Input(String),
    /// `action` is a verb, such as "write".
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    #[error("{0}; {advice}", advice = .0.advice())]
    Gpu(#[from] GpuError),
    #[error("stopped before the work was finished")]
    Cancelled,
    #[error("{0}")]
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuError {
    #[error("no graphics adapter was found")]
    NoAdapter,
    #[error("cannot open {adapter} ({reason})")]
    CannotOpen { adapter: String, reason: String },
    #[error("the graphics device was lost ({0})")]
    Lost(String),
    #[error("the graphics adapter is out of memory, which other programs may hold")]
    OutOfMemory,
    #[error("the graphics adapter refused the work ({0})")]
    Refused(String),
    #[error("the orbit is too long for the graphics adapter")]
    OrbitTooLong,
    #[error("the graphics adapter has no f64")]
    NoF64,
    #[error("the graphics adapter fails the floating-point self-test")]
    FailsSelfTest,
    #[error("this graphics adapter and driver have given wrong samples before")]
    Distrusted,
    #[error("the graphics adapter left {missing} of {of} samples uncomputed")]
    Uncomputed { missing: usize, of: usize },
    #[error("the graphics adapter disagrees with the CPU on {wrong} of {of} samples")]
    WrongSamples { wrong: usize, of: usize },
}

impl GpuError {
    /// Whether the adapter claimed success for a wrong result, so that none of its work is safe.
    pub fn is_wrong_result(&self) -> bool {
        matches!(self, Self::Uncomputed { .. } | Self::WrongSamples { .. })
    }

    fn advice(&self) -> &'static str {
        match self {
            Self::NoAdapter => "install a Vulkan, Metal or Direct3D 12 driver",
            Self::FailsSelfTest => "use --engine fixed, or --device cpu",
            _ => "use --device cpu",
        }
    }
}

/// For `map_err`: names the action and the path of an I/O error.
pub fn io_error(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let path = path.to_owned();
    move |source| Error::Io { action, path, source }
}
