//! Cancellation, progress and notices, shared between a job and whoever watches it.

use crate::error::{Error, Result};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Clones refer to the same job.
#[derive(Clone, Debug, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    board: Arc<Mutex<Board>>,
}

#[derive(Debug, Default)]
struct Board {
    progress: Progress,
    notices: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// A few lower-case words, such as "reference orbit"; empty before the work starts.
    pub stage: &'static str,
    /// How much of this stage is done, from 0 to 1.
    pub fraction: f64,
}

impl Control {
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Fails with [`Error::Cancelled`] once the job is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// For a part of the job: it is cancelled with the whole, but reports to a board of its own.
    pub fn quiet(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), board: Arc::default() }
    }

    pub fn report(&self, stage: &'static str, fraction: f64) {
        lock(&self.board).progress = Progress { stage, fraction };
    }

    pub fn progress(&self) -> Progress {
        lock(&self.board).progress
    }

    /// Leaves the user a message that does not stop the work.
    pub fn notify(&self, notice: String) {
        lock(&self.board).notices.push(notice);
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.board).notices)
    }
}

/// For values that stay valid even if a thread panics while it holds one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
