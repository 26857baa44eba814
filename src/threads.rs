//! The one place that makes thread pools, and helpers for threads.
//!
//! Parallel work normally runs in the pool of its caller. Some work needs threads to itself, because
//! it would wait behind a picture's tiles or because the caller's threads are all waiting for it.
//! It [borrows](Pool::borrow) a pool, and idle pools are kept for the next borrower.

use crate::error::{RenderError, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Enough for a search, a deep orbit, a cross-check and background work at once.
const MAX_IDLE_POOLS: usize = 4;

static IDLE_POOLS: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());

/// Threads that no other work uses until this is dropped.
#[derive(Debug)]
pub struct Pool(Option<ThreadPool>);

impl Pool {
    /// A pool of so many `threads`. `rayon::current_num_threads()` gives as many as the caller has.
    pub fn borrow(threads: usize) -> Result<Self> {
        let mut idle = lock(&IDLE_POOLS);
        if let Some(at) = idle.iter().position(|pool| pool.current_num_threads() == threads) {
            return Ok(Self(Some(idle.swap_remove(at))));
        }
        drop(idle);
        match ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(pool) => Ok(Self(Some(pool))),
            Err(error) => Err(RenderError::NoThreads { reason: error.to_string() }.into()),
        }
    }
}

impl std::ops::Deref for Pool {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut idle = lock(&IDLE_POOLS);
        if idle.len() < MAX_IDLE_POOLS {
            idle.extend(self.0.take());
        }
    }
}

/// Locks a mutex, for values that stay valid even if a thread panics while it holds one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for a thread, and passes on its panic.
pub fn join<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
