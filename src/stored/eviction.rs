//! Keeps a cache's folder within its quota, by removing the least recently used files.

use std::fs::{DirEntry, File};
use std::path::Path;
use std::time::SystemTime;

/// How much a cache's folder may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    pub max_bytes: u64,
    pub max_files: usize,
}

impl Quota {
    /// Every file in `folder` counts and may go, the drafts of killed processes among them.
    pub fn enforce(self, folder: &Path) {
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
