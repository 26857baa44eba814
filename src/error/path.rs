//! Errors of a place to write to.

use super::{Error, io_error};
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use unit_prefix::NumberPrefix;

/// An error of a place to write to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum PathError {
    /// A file has the name, and replacing it was not asked for.
    #[error("{} already exists", path.display())]
    Exists { path: PathBuf },
    /// A folder or a device has the name.
    #[error("cannot write {}: it is not a plain file", path.display())]
    NotAFile { path: PathBuf },
    /// The folder to write in is missing.
    #[error("cannot write {}: its folder does not exist", path.display())]
    NoFolder { path: PathBuf },
    /// The system refuses a new file there.
    #[error("cannot write {}: {source}", path.display())]
    Unwritable { path: PathBuf, source: io::Error },
    /// One of a command's files would replace another.
    #[error("{} and {} name the same file, {}", roles[0], roles[1], path.display())]
    SameFile { path: PathBuf, roles: [Role; 2] },
    /// A file lies where the command replaces or removes files of its own.
    #[error("{} must not lie among {}, as {} does", roles[0], roles[1], path.display())]
    InManagedFolder { path: PathBuf, roles: [Role; 2] },
    /// The drive has too few free bytes.
    #[error(
        "{role} would need {} in {}, which has {} free",
        Bytes(*needed), folder.display(), Bytes(*free)
    )]
    NoRoom { role: Role, folder: PathBuf, needed: u64, free: u64 },
    /// A finished file could not get its name, and was saved under another.
    #[error("{cause}; it was saved as {}", path.display())]
    SetAside { cause: Box<Error>, path: PathBuf },
}

/// What a file or a folder is to the command that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The file that the location is read from.
    Location,
    /// A file that a look or a palette is read from.
    Colouring,
    /// A video's timeline.
    Timeline,
    /// A video's sound.
    Audio,
    /// The file that the command is run for.
    Output,
    /// One of a video's numbered pictures.
    Frame,
    /// The file of statistics.
    Statistics,
    /// The folder of an export's checkpoints or shards.
    Parts,
    /// The folder that keeps a video's strips.
    Strips,
}

/// A number of bytes, which displays as in "1.50 GiB".
pub struct Bytes(pub u64);

impl PathError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::SetAside { .. })
    }
}

/// For `map_err`, where a file cannot be created. A full disk is a failure, and any other cause is
/// the user's to mend.
pub fn creation_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    let path = path.to_owned();
    move |source| match source.kind() {
        ErrorKind::NotFound => PathError::NoFolder { path }.into(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => io_error("write", &path)(source),
        _ => PathError::Unwritable { path, source }.into(),
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Location => "the location",
            Self::Colouring => "the colouring",
            Self::Timeline => "the timeline",
            Self::Audio => "the audio",
            Self::Output => "the output",
            Self::Frame => "the frames",
            Self::Statistics => "the statistics",
            Self::Parts => "the checkpoints",
            Self::Strips => "the strips",
        })
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NumberPrefix::binary(self.0 as f64) {
            NumberPrefix::Standalone(amount) => write!(formatter, "{amount:.0} B"),
            NumberPrefix::Prefixed(prefix, amount) => write!(formatter, "{amount:.2} {prefix}B"),
        }
    }
}
