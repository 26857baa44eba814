//! Errors of the explorer.

use super::Error;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// An error of the explorer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// The system has no display to open a window on.
    #[error(
        "cannot open a window, because no display was found; `hadal render -o picture.png` needs \
         none"
    )]
    NoDisplay,
    /// The window system refused, for this reason.
    #[error("cannot show the window: {0}")]
    CannotShow(String),
    /// No graphics driver can draw into the window.
    #[error("cannot show the window: {0}; it needs a Vulkan, Metal or Direct3D 12 driver")]
    NoSurface(String),
    /// The shaders encode sRGB themselves, and the display has no plain format for that.
    #[error("cannot show the window: the display offers no 8-bit colour format")]
    NoColourFormat,
    /// Every adapter has failed, each for the reason in its line.
    #[error("cannot show the window on any graphics adapter: {}", .0.join("; "))]
    NoAdapterWorks(Vec<String>),
    /// The adapter gives the window nothing to draw on, for this reason.
    #[error("it cannot present frames ({0})")]
    CannotPresent(String),
    /// A lost graphics device could not be opened again.
    #[error(
        "the graphics device was lost and did not return ({0}); start Hadal again to go on from \
         the same view"
    )]
    DeviceGone(Box<Error>),
    /// A background thread panicked, with this message.
    #[error("the work crashed, which is a bug in Hadal ({0})")]
    Crashed(String),
    /// Verification was asked for while drawing was stopped or had failed.
    #[error("there is no finished picture to verify")]
    NoPicture,
    /// A recipe was to be saved before any morph was previewed.
    #[error("there are no morphs to save; keep some in a preview first")]
    NoMorphs,
    /// Another export in the queue writes this file.
    #[error("{} is in the queue already", .0.display())]
    AlreadyQueued(PathBuf),
    /// The settings' file has a value that cannot be used.
    #[error("{}: {cause}", path.display())]
    InSettings { path: PathBuf, cause: Box<Error> },
    /// A number in the settings is outside its range.
    #[error("{key} must be from {} to {}", range.start(), range.end())]
    SettingOutOfRange { key: &'static str, range: RangeInclusive<f64> },
}

impl WindowError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::NoPicture
                | Self::NoMorphs
                | Self::AlreadyQueued(_)
                | Self::InSettings { .. }
                | Self::SettingOutOfRange { .. }
        )
    }
}
