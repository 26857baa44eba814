//! Where a user's own things are kept.

use crate::error::{Error, Result};
use etcetera::BaseStrategy;
use std::path::PathBuf;

/// `HADAL_HOME`, or else the system's place for a user's data. It may not exist yet.
pub fn user_folder() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("HADAL_HOME").filter(|folder| !folder.is_empty()) {
        return Ok(folder.into());
    }
    let system = etcetera::base_strategy::choose_native_strategy().map_err(|_| {
        Error::Failed("cannot find your home folder: set HADAL_HOME to any folder".into())
    })?;
    Ok(system.data_dir().join("hadal"))
}
