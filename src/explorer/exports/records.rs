//! A file for each unfinished export, from which the next start offers to resume it.

use super::export::Export;
use crate::error::{Result, io_error};
use crate::explorer::notices::Notices;
use crate::library::timestamp;
use crate::stored::StoredFormat;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

const FORMAT: StoredFormat = StoredFormat { name: "queued export", version: 1 };

#[derive(Serialize, Deserialize)]
struct StoredExport {
    version: u32,
    export: Export,
}

/// The file is kept locked, so that another window does not take the export for an abandoned one.
pub struct QueueRecord {
    path: PathBuf,
    file: File,
}

impl QueueRecord {
    pub fn create(folder: &Path, export: &Export) -> Result<Self> {
        let path = folder.join(format!("{}.json", timestamp()));
        let stored = StoredExport { version: FORMAT.version, export: export.clone() };
        let write = || -> std::io::Result<File> {
            let text = serde_json::to_vec(&stored)?;
            std::fs::create_dir_all(folder)?;
            let mut file = File::create_new(&path)?;
            file.lock()?;
            file.write_all(&text).map(|()| file)
        };
        let file = write().map_err(io_error("write", &path))?;
        Ok(Self { path, file })
    }

    /// Takes over the exports that no open window has, the oldest first.
    pub fn take_abandoned(folder: &Path, notices: &mut Notices) -> Vec<(Export, Self)> {
        let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            files.filter(|path| path.extension() == Some("json".as_ref())).collect();
        paths.sort();
        let mut taken = Vec::new();
        for path in paths {
            let file = File::options().read(true).write(true).open(&path);
            let Some(file) = file.ok().filter(|file| file.try_lock().is_ok()) else { continue };
            let mut record = Self { path, file };
            match record.read() {
                Ok(export) => taken.push((export, record)),
                Err(error) if record.mark_reported() => notices.warn(format!(
                    "An unfinished export must be started again, and its record is kept: {error}"
                )),
                Err(_) => {}
            }
        }
        taken
    }

    /// The export will not be offered at the next start.
    pub fn remove(self) {
        drop(self.file);
        // If this fails, the export is offered once more.
        _ = std::fs::remove_file(self.path);
    }

    /// It reads through the locked handle, since Windows refuses any other.
    fn read(&mut self) -> Result<Export> {
        let mut bytes = Vec::new();
        self.file.read_to_end(&mut bytes).map_err(io_error("read", &self.path))?;
        let stored = FORMAT.parse_json::<StoredExport>(&String::from_utf8_lossy(&bytes));
        Ok(stored.map_err(|cause| cause.at(&self.path))?.export)
    }

    /// An unreadable record stays as it is, since a later release may have written it. An empty
    /// file beside it says that the user knows. Returns whether that is news.
    fn mark_reported(&self) -> bool {
        let mark = self.path.with_extension("reported");
        let is_news = !mark.exists();
        // If this fails, the user is told once more.
        _ = File::create(mark);
        is_news
    }
}
