//! The per-user folder, with bookmarks, looks, recipes and the last view, and the built-in gallery.

mod bookmarks;
mod change;
mod colours;
mod files;
pub mod gallery;
mod history;
mod names;
mod recipes;
mod thumbnails;
mod transfer;

pub use bookmarks::{Bookmark, Listing, SLOTS};
pub use change::Change;
pub use colours::{ColourKind, Imported, SavedColours, find_look, find_palette};
pub use files::{files_in, timestamp};
pub use history::{Arrival, Visit};
pub use names::{MAX_NAME_CHARS, stem_for};
pub use recipes::{RecipeListing, SavedRecipe, read_recipe};
pub use transfer::Transfer;

use crate::error::Result;
use crate::formats::Location;
use crate::user_folder::{cache_folder, user_folder};
use std::path::PathBuf;

/// The per-user folder. This holds nothing but paths, so any number of windows can share one
/// folder.
#[derive(Clone, Debug)]
pub struct Library {
    folder: PathBuf,
    /// Where things go that can be computed again.
    cache: PathBuf,
}

impl Library {
    /// The library of the user who runs the program. Its folder is made when something is saved.
    pub fn of_user() -> Result<Self> {
        Ok(Self { folder: user_folder()?, cache: cache_folder()? })
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { cache: folder.join("cache"), folder }
    }
}

/// The user's bookmark of that name, in any letter case. A slot is `slot-1` or `Slot 1`.
pub fn find_bookmark(name: &str) -> Result<Option<Location>> {
    Library::of_user().map_or(Ok(None), |library| library.find(name))
}
