//! Keeps a cache's folder within its quota, by removing the least recently used files.

use crate::error::{Result, io_error};
use crate::files::Draft;
use std::fs::{DirEntry, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

/// How much a cache's folder may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    pub max_bytes: u64,
    pub max_files: usize,
}

impl Quota {
    /// Makes or replaces a file in a cache's folder, and then keeps that folder within the quota.
    pub fn save(self, path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let folder = path.parent().expect("a cached file is in a folder");
        std::fs::create_dir_all(folder).map_err(io_error("create", folder))?;
        // The checksums catch what a power cut leaves, so this does not wait for the disk.
        let mut draft = Draft::create(path, true)?;
        write(draft.file()).map_err(io_error("write", path))?;
        mark_used(draft.path());
        draft.publish()?;
        self.enforce(folder);
        Ok(())
    }

    /// Every file in `folder` counts and may go, the drafts of killed processes among them.
    fn enforce(self, folder: &Path) {
        let describe = |entry: DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.filter_map(describe).collect();
        files.sort();
        let mut total_bytes = 0;
        for (count, (_, bytes, path)) in files.into_iter().rev().enumerate() {
            // A file that could never fit goes alone, and does not push out the others.
            let is_oversized = bytes > self.max_bytes;
            total_bytes += if is_oversized { 0 } else { bytes };
            if is_oversized || total_bytes > self.max_bytes || count >= self.max_files {
                // Another process may have been quicker.
                _ = std::fs::remove_file(path);
            }
        }
    }
}

/// Puts a file last in line for eviction. That may fail, since a read-only cache evicts nothing.
pub fn mark_used(path: &Path) {
    let file = File::options().write(true).open(path);
    _ = file.and_then(|file| file.set_modified(SystemTime::now()));
}
