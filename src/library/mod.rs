//! The per-user folder, with bookmarks, looks and the last view, and the built-in gallery.

mod bookmarks;
mod change;
mod colours;
pub mod gallery;
mod history;
mod stored;
mod transfer;

pub use bookmarks::{Bookmark, Listing, MAX_NAME_CHARS, SLOTS};
pub use change::Change;
pub use colours::{ColourKind, ColourListing, Imported, SavedColours, find_look, find_palette};
pub use history::{Arrival, Visit};
pub use stored::{from_versioned_toml, timestamp};
pub use transfer::Transfer;

use crate::error::Result;
use crate::formats::{Location, read_location};
use crate::user_folder::user_folder;
use std::path::{Path, PathBuf};

/// Holds nothing but its path, so any number of windows can share one folder.
#[derive(Clone, Debug)]
pub struct Library {
    folder: PathBuf,
}

impl Library {
    /// Saving creates the folder.
    pub fn of_user() -> Result<Self> {
        user_folder().map(Self::at)
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// `None` for a new user.
    pub fn last_view(&self) -> Result<Option<Location>> {
        read_if_present(&self.last_view_path())
    }

    pub fn save_last_view(&self, location: &Location) -> Result<()> {
        change::write(&self.last_view_path(), location.to_toml().as_bytes(), true)
    }

    fn last_view_path(&self) -> PathBuf {
        self.folder.join("last-view.toml")
    }
}

/// The user's bookmark of that name, in any letter case. A slot is `slot-1` or `Slot 1`.
pub fn find_bookmark(name: &str) -> Result<Option<Location>> {
    Library::of_user().map_or(Ok(None), |library| library.find(name))
}

fn read_if_present(path: &Path) -> Result<Option<Location>> {
    path.exists().then(|| Ok(read_location(path, None)?.location)).transpose()
}
