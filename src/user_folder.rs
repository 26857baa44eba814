//! Where a user's own things are kept.

use crate::error::{CommandError, Result};
use crate::orbit::OrbitCache;
use crate::render::AdapterRecords;
use etcetera::BaseStrategy;
use std::path::PathBuf;

const DEFAULT_CACHE_GIB: f64 = 4.0;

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

impl AdapterRecords {
    /// The records in the user's folder. Without such a folder they last only for this run.
    pub fn of_user() -> Self {
        Self::new(user_folder().ok())
    }
}

impl OrbitCache {
    /// The cache in the user's cache folder, of as many GiB as `HADAL_CACHE_GIB` says, or else 4.
    pub fn of_user() -> Result<Self> {
        let gib = match std::env::var_os("HADAL_CACHE_GIB").filter(|text| !text.is_empty()) {
            None => DEFAULT_CACHE_GIB,
            Some(text) => (text.to_string_lossy().trim().parse().ok())
                .filter(|gib| (0.0..f64::INFINITY).contains(gib))
                .ok_or(CommandError::BadCacheSize { text })?,
        };
        Ok(Self::new(cache_folder()?.join("orbits"), (gib * f64::from(1 << 30)) as u64))
    }
}

fn chosen_home() -> Option<PathBuf> {
    std::env::var_os("HADAL_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

fn system() -> Result<impl BaseStrategy> {
    etcetera::base_strategy::choose_native_strategy().map_err(|_| CommandError::NoHome.into())
}
