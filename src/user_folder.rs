//! Where a user's own things are kept.

use crate::error::{Error, Result};
use etcetera::BaseStrategy;
use std::path::PathBuf;

/// `HADAL_HOME`, or else the system's place for a user's data. It may not exist yet.
pub fn user_folder() -> Result<PathBuf> {
    chosen_home().map_or_else(|| Ok(system()?.data_dir().join("hadal")), Ok)
}

/// For what can be computed again: `cache` in `HADAL_HOME`, or else the system's place for a
/// user's caches. It may not exist yet.
pub fn cache_folder() -> Result<PathBuf> {
    match chosen_home() {
        Some(home) => Ok(home.join("cache")),
        None => Ok(system()?.cache_dir().join("hadal")),
    }
}

fn chosen_home() -> Option<PathBuf> {
    std::env::var_os("HADAL_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

fn system() -> Result<impl BaseStrategy> {
    etcetera::base_strategy::choose_native_strategy().map_err(|_| {
        Error::Failed("cannot find your home folder: set HADAL_HOME to any folder".into())
    })
}
