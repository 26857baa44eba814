//! Where a user's own things are kept.

use crate::error::{CommandError, Result};
use crate::orbit::OrbitCache;
use crate::render::AdapterRecords;
use crate::stored::read_text;
use etcetera::BaseStrategy;
use std::path::{Path, PathBuf};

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

/// The user's folder of pictures, or else their home.
pub fn pictures_folder() -> Option<PathBuf> {
    let listed = system().and_then(|system| read_text(&system.config_dir().join("user-dirs.dirs")));
    Some(pictures_in(&std::env::home_dir()?, &listed.ok().flatten().unwrap_or_default()))
}

/// Where compiled shaders are kept.
pub fn pipeline_folder() -> Result<PathBuf> {
    Ok(cache_folder()?.join("pipelines"))
}

/// Where a file goes that was named without a folder. That is the working folder if the user chose
/// it, in a terminal, and otherwise the folder of pictures.
pub fn output_folder() -> PathBuf {
    let program = std::env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned()));
    let system = std::env::var_os("SystemRoot").map(|root| Path::new(&root).join("System32"));
    let unchosen = [std::env::home_dir(), program, system];
    match std::env::current_dir() {
        Ok(working) if is_chosen(&working, &unchosen) => PathBuf::new(),
        _ => pictures_folder().unwrap_or_default(),
    }
}

/// Finder starts a program in the root, and other desktops in one of the `unchosen` folders.
fn is_chosen(working: &Path, unchosen: &[Option<PathBuf>]) -> bool {
    working.parent().is_some() && unchosen.iter().flatten().all(|folder| folder != working)
}

/// Linux desktops name the folder in the user's language, and list it in `user_dirs`.
fn pictures_in(home: &Path, user_dirs: &str) -> PathBuf {
    let listed = user_dirs.lines().find_map(|line| line.strip_prefix("XDG_PICTURES_DIR="));
    let listed = listed.map(|path| path.trim().trim_matches('"').trim_start_matches("$HOME/"));
    let mut folders = listed.into_iter().chain(["Pictures"]).map(|folder| home.join(folder));
    folders.find(|folder| folder.is_dir()).unwrap_or(home.into())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_the_desktop_chose_gives_way_to_the_pictures() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        let unchosen = [Some(home.to_owned()), None];
        let root = home.ancestors().last().unwrap();
        let chosen = [root, home, &home.join("art")].map(|folder| is_chosen(folder, &unchosen));
        assert_eq!(chosen, [false, false, true]);

        let german = "# A comment\nXDG_PICTURES_DIR=\"$HOME/Bilder\"\n";
        assert_eq!(pictures_in(home, german), home);
        for folder in ["Pictures", "Bilder"].map(|name| home.join(name)) {
            std::fs::create_dir(&folder).unwrap();
            assert_eq!(pictures_in(home, german), folder);
        }
    }
}
