//! Lets the window's work go before exports and thumbnails, on the GPU and on the cores.

use crate::threads::Pool;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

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

/// Knows which jobs are running on one set of hardware.
pub struct Priorities {
    /// How many jobs of each priority are running.
    running: [AtomicUsize; 3],
    has_window: AtomicBool,
    /// Beside a window, background work must not pause on the threads that the window needs.
    background_threads: OnceLock<Option<Pool>>,
    clock: Box<dyn Fn() -> Duration + Send + Sync>,
}

/// Counts a job as running until it is dropped.
pub struct Running(Arc<Priorities>, Priority);

impl Default for Priorities {
    fn default() -> Self {
        let began = Instant::now();
        Self::with_clock(move || began.elapsed())
    }
}

impl Priorities {
    /// The `clock` gives the time since any fixed moment.
    pub fn with_clock(clock: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self {
            running: Default::default(),
            has_window: AtomicBool::new(false),
            background_threads: OnceLock::new(),
            clock: Box::new(clock),
        }
    }

    pub fn start(self: &Arc<Self>, priority: Priority) -> Running {
        self.has_window.fetch_or(priority != Priority::Background, Relaxed);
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
        (self.clock)().as_millis() % PERIOD_MS >= share
    }

    /// Runs `work`, which uses rayon, on the threads that are meant for `priority`.
    pub fn install<T: Send>(&self, priority: Priority, work: impl FnOnce() -> T + Send) -> T {
        if priority != Priority::Background || !self.has_window.load(Relaxed) {
            return work();
        }
        // If the system refuses more threads, sharing the window's only makes it less responsive.
        let borrow = || Pool::borrow(rayon::current_num_threads()).ok();
        match self.background_threads.get_or_init(borrow) {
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
