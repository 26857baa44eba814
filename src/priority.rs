//! Lets the window's work go before exports and thumbnails, on the GPU and on the cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// Background work may run at the start of each period, so that it is slowed but never stopped.
const PERIOD_MS: u128 = 320;
const MS_BESIDE_DRAFT: u128 = 20;
const MS_BESIDE_REFINEMENT: u128 = 80;

/// A refinement gives way to a draft by being cancelled. Background work gives way by pausing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Priority {
    Draft,
    Refinement,
    #[default]
    Background,
}

#[derive(Debug, Default)]
pub struct Priorities {
    /// How many jobs of each priority are running.
    running: [AtomicUsize; 3],
    /// When the window first had work, and the threads that background work has from then on: it
    /// must not pause on those that the window needs.
    window: OnceLock<(Instant, OnceLock<Option<rayon::ThreadPool>>)>,
}

/// Counts a job as running until it is dropped.
pub struct Running(Arc<Priorities>, Priority);

impl Priorities {
    pub fn start(self: &Arc<Self>, priority: Priority) -> Running {
        if priority != Priority::Background {
            self.window.get_or_init(|| (Instant::now(), OnceLock::new()));
        }
        self.running[priority as usize].fetch_add(1, Relaxed);
        Running(self.clone(), priority)
    }

    pub fn background_must_wait(&self) -> bool {
        let is_running = |priority: Priority| self.running[priority as usize].load(Relaxed) > 0;
        let share = match (is_running(Priority::Draft), is_running(Priority::Refinement)) {
            (true, _) => MS_BESIDE_DRAFT,
            (_, true) => MS_BESIDE_REFINEMENT,
            _ => return false,
        };
        self.window.get().is_some_and(|(since, _)| since.elapsed().as_millis() % PERIOD_MS >= share)
    }

    /// Runs `work`, which uses rayon, on the threads that are meant for `priority`.
    pub fn install<T: Send>(&self, priority: Priority, work: impl FnOnce() -> T + Send) -> T {
        let window = self.window.get().filter(|_| priority == Priority::Background);
        let build = || rayon::ThreadPoolBuilder::new().build().ok();
        match window.and_then(|(_, pool)| pool.get_or_init(build).as_ref()) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.running[self.1 as usize].fetch_sub(1, Relaxed);
    }
}
