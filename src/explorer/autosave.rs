//! Saves the last view, the history and the settings in the background, so that they outlive a
//! crash.

use super::workers::Wake;
use crate::error::{Error, Result};
use crate::library::Library;
use std::collections::{BTreeMap, HashSet};
use std::mem::discriminant;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The longest that a change waits, and the shortest time between writes.
const INTERVAL: Duration = Duration::from_millis(500);

/// A newer save replaces one of the same file that still waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SavedFile {
    Visit(u64),
    LastView,
    Settings,
}

type Save = (SavedFile, Box<dyn FnOnce(&Library) -> Result<()> + Send>);

pub struct Autosave {
    failures: Receiver<(SavedFile, Error)>,
    writer: Option<(Sender<Save>, JoinHandle<()>)>,
}

impl Autosave {
    pub fn new(library: Library, wake: Wake) -> Self {
        let (sender, saves) = mpsc::channel::<Save>();
        let (report, failures) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let mut failing = HashSet::new();
            while let Ok(first) = saves.recv() {
                let began = Instant::now();
                let mut waiting = BTreeMap::from([first]);
                while let Some(left) = INTERVAL.checked_sub(began.elapsed())
                    && let Ok((file, newer)) = saves.recv_timeout(left)
                {
                    waiting.insert(file, newer);
                }
                for (file, save) in waiting {
                    match save(&library) {
                        Ok(()) => _ = failing.remove(&discriminant(&file)),
                        Err(error) if failing.insert(discriminant(&file)) => {
                            let _ = report.send((file, error));
                            wake();
                        }
                        Err(_) => {}
                    }
                }
            }
        });
        Self { failures, writer: Some((sender, thread)) }
    }

    pub fn offer(
        &self,
        file: SavedFile,
        save: impl FnOnce(&Library) -> Result<()> + Send + 'static,
    ) {
        if let Some((sender, _)) = &self.writer {
            let _ = sender.send((file, Box::new(save)));
        }
    }

    /// A failure to save. Of a run of failures of one kind of file, only the first is given.
    pub fn failure(&self) -> Option<String> {
        let (file, error) = self.failures.try_recv().ok()?;
        let what = match file {
            SavedFile::Visit(_) => "The history",
            SavedFile::LastView => "This view",
            SavedFile::Settings => "The settings",
        };
        Some(format!("{what} will not return after a restart: {error}"))
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
