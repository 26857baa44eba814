//! Why something could not be done, with a variant for each cause.
//!
//! Each text is one line, written for the user. Advice that names a flag is added by the command
//! line.

mod colour;
#[cfg(feature = "app")]
mod command;
mod engine;
mod export;
mod format;
mod gpu;
#[cfg(feature = "app")]
mod library;
mod number;
mod orbit;
mod path;
mod render;
mod stored;
#[cfg(feature = "app")]
mod video;
mod view;
#[cfg(feature = "app")]
mod window;

pub use colour::*;
#[cfg(feature = "app")]
pub use command::*;
pub use engine::*;
pub use export::*;
pub use format::*;
pub use gpu::*;
#[cfg(feature = "app")]
pub use library::*;
pub use number::*;
pub use orbit::*;
pub use path::*;
pub use render::*;
pub use stored::*;
#[cfg(feature = "app")]
pub use video::*;
pub use view::*;
#[cfg(feature = "app")]
pub use window::*;

use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Exactly why something could not be done. It displays as one line, written for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An error of a decimal number.
    #[error(transparent)]
    Number(#[from] NumberError),
    /// An error of a centre, a zoom or a size.
    #[error(transparent)]
    View(#[from] ViewError),
    /// An error of a look or a palette.
    #[error(transparent)]
    Colour(#[from] ColourError),
    /// An error of reading or writing a location file.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// An error of a place to write to.
    #[error(transparent)]
    Path(#[from] PathError),
    /// An error of a reference orbit or a search for a minibrot.
    #[error(transparent)]
    Orbit(#[from] OrbitError),
    /// An error of an engine that cannot do the job.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// An error of planning and sampling a picture.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// An error of exporting a picture.
    #[error(transparent)]
    Export(#[from] ExportError),
    /// An error of exporting a video.
    #[error(transparent)]
    #[cfg(feature = "app")]
    #[doc(hidden)]
    Video(#[from] VideoError),
    /// An error of the user's bookmarks, looks and history.
    #[error(transparent)]
    #[cfg(feature = "app")]
    #[doc(hidden)]
    Library(#[from] LibraryError),
    /// An error of the explorer.
    #[error(transparent)]
    #[cfg(feature = "app")]
    #[doc(hidden)]
    Window(#[from] WindowError),
    /// An error of the command line.
    #[error(transparent)]
    #[cfg(feature = "app")]
    #[doc(hidden)]
    Command(#[from] CommandError),
    /// A file that Hadal stored cannot be used.
    #[error("{}: {cause}", path.display())]
    Stored { path: PathBuf, cause: StoredError },
    /// The graphics adapter is missing, lost, out of memory or wrong.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The file system refused. `action` is a verb, such as "write".
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    /// The work was stopped on request.
    #[error("stopped before the work was finished")]
    Cancelled,
}

impl Error {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Number(_) | Self::Stored { .. } => true,
            Self::View(cause) => cause.is_bad_input(),
            Self::Colour(cause) => cause.is_bad_input(),
            Self::Format(cause) => cause.is_bad_input(),
            Self::Path(cause) => cause.is_bad_input(),
            Self::Orbit(cause) => cause.is_bad_input(),
            Self::Engine(cause) => cause.is_bad_input(),
            Self::Render(cause) => cause.is_bad_input(),
            Self::Export(cause) => cause.is_bad_input(),
            #[cfg(feature = "app")]
            Self::Video(cause) => cause.is_bad_input(),
            #[cfg(feature = "app")]
            Self::Library(cause) => cause.is_bad_input(),
            #[cfg(feature = "app")]
            Self::Window(cause) => cause.is_bad_input(),
            #[cfg(feature = "app")]
            Self::Command(cause) => cause.is_bad_input(),
            Self::Gpu(_) | Self::Io { .. } | Self::Cancelled => false,
        }
    }
}

/// For `map_err`: names the action and the path of an I/O error.
pub fn io_error(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let path = path.to_owned();
    move |source| Error::Io { action, path, source }
}
