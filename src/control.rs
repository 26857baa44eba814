//! Cancellation, priority, progress and notices, shared between a job and whoever watches it.

use crate::error::{Error, Result};
use crate::priority::{Priorities, Priority};
pub use crate::threads::{join, lock};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(1);

/// Clones refer to the same job.
#[derive(Clone, Default)]
pub struct Control {
    pub priority: Priority,
    cancelled: Arc<AtomicBool>,
    whole: Option<Arc<Control>>,
    yields_to: Option<Arc<Priorities>>,
    progress: Arc<Mutex<Progress>>,
    notices: Arc<Mutex<Vec<String>>>,
}

/// How far a job has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// A few lower-case words, such as "reference orbit"; empty before the work starts.
    pub stage: &'static str,
    /// How much of this stage is done, from 0 to 1.
    pub fraction: f64,
}

impl Control {
    pub fn new(priority: Priority) -> Self {
        Self { priority, ..Self::default() }
    }

    /// The same job, which [pauses](Self::check) for the window's work if it is in the background.
    pub fn yielding_to(&self, priorities: &Arc<Priorities>) -> Self {
        let yields_to = (self.priority == Priority::Background).then(|| priorities.clone());
        Self { yields_to, ..self.clone() }
    }

    /// For a part of the job. It is cancelled with the whole or alone, and has its own progress.
    pub fn part(&self) -> Self {
        Self {
            cancelled: Arc::default(),
            progress: Arc::default(),
            whole: Some(Arc::new(self.clone())),
            ..self.clone()
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
            || self.whole.as_deref().is_some_and(Self::is_cancelled)
    }

    /// Fails with [`Error::Cancelled`] once the job is cancelled, and waits while it must yield.
    ///
    /// So no caller may hold a lock: the window's work would wait for it in turn.
    pub fn check(&self) -> Result<()> {
        while !self.is_cancelled() {
            if !self.yields_to.as_deref().is_some_and(Priorities::background_must_wait) {
                return Ok(());
            }
            std::thread::sleep(PAUSE);
        }
        Err(Error::Cancelled)
    }

    pub fn report(&self, stage: &'static str, fraction: f64) {
        *lock(&self.progress) = Progress { stage, fraction };
    }

    pub fn progress(&self) -> Progress {
        *lock(&self.progress)
    }

    /// Leaves the user a message that does not stop the work.
    pub fn notify(&self, notice: String) {
        lock(&self.notices).push(notice);
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.notices))
    }
}
