//! Saves the last view in the background, so that it outlives a crash.

use super::Wake;
use crate::error::Error;
use crate::formats::Location;
use crate::library::Library;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The longest that a change waits, and the shortest time between writes.
const INTERVAL: Duration = Duration::from_millis(500);

pub struct Autosave {
    latest: Option<Location>,
    failures: Receiver<Error>,
    writer: Option<(Sender<Location>, JoinHandle<()>)>,
}

impl Autosave {
    pub fn new(library: Library, wake: Wake) -> Self {
        let (sender, views) = mpsc::channel::<Location>();
        let (report, failures) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let mut failing = false;
            while let Ok(mut location) = views.recv() {
                let began = Instant::now();
                while let Some(left) = INTERVAL.checked_sub(began.elapsed())
                    && let Ok(newer) = views.recv_timeout(left)
                {
                    location = newer;
                }
                let failure = library.save_last_view(&location).err();
                let already_told = std::mem::replace(&mut failing, failure.is_some());
                if let Some(error) = failure.filter(|_| !already_told) {
                    let _ = report.send(error);
                    wake();
                }
            }
        });
        Self { latest: None, failures, writer: Some((sender, thread)) }
    }

    /// Returns the first of any run of failures.
    pub fn offer(&mut self, location: Location) -> Option<Error> {
        if let Some((sender, _)) = &self.writer
            && self.latest.as_ref() != Some(&location)
        {
            let _ = sender.send(self.latest.insert(location).clone());
        }
        self.failures.try_recv().ok()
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
