//! One orbit on many cores, by cutting it in time (multiple shooting, or "parareal": Lions, Maday
//! and Turinici, 2001).
//!
//! A step is too short to share. But errors grow slowly, so a coarse pass at a small part of the
//! precision tells roughly where z will be for a slab of thousands of steps. From those places
//! the slab's segments are run side by side, and Newton's method joins their ends, doubling the
//! precision each time. That is about four times the work, so it is done only where there are many
//! cores.

mod coarse;
mod request;
mod shooting;

use super::FixedComplex;
use super::ahead::{Demand, SlabOutcome, SlabSource};
use crate::threads::Pool;
use coarse::CoarsePass;
use fearless_simd::Level;
use request::SlabRequest;
use shooting::{Outcome, ShotSlab};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};

const MIN_THREADS: usize = 8;
/// With more threads, joining the segments takes longer than running them.
const MAX_THREADS: usize = 32;
/// Shorter steps gain less than the coarse pass and waking the threads cost. Measured on 16 cores,
/// they were no faster in segments.
const MIN_BITS: u32 = 2000;
/// A slab is long, and so is begun only after a streak of this length.
const MIN_STREAK: usize = 512;

pub struct PararealSlabs {
    /// What every slab's request starts from.
    request: SlabRequest,
    /// The orbit has threads of its own, since the caller may be a worker of the shared pool, and
    /// waits for it.
    pool: Option<Pool>,
    pending: Option<PendingSlab>,
}

/// A slab that is being computed. Dropping it stops that.
struct PendingSlab {
    outcome: Receiver<Outcome>,
    abandoned: Arc<AtomicBool>,
}

impl Drop for PendingSlab {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }
}

impl PararealSlabs {
    /// For as many threads as rayon has. `None` if they cannot help with so many bits.
    pub fn new(c: Arc<FixedComplex>, max_bits: u32, level: Level) -> Option<Self> {
        let threads = rayon::current_num_threads();
        let request = SlabRequest {
            c,
            level,
            segments: threads.min(MAX_THREADS) / 2,
            max_bits,
            z: FixedComplex::default(),
            bits: 0,
            streak: 0,
            abandoned: Arc::default(),
        };
        let slabs = Self { request, pool: None, pending: None };
        (threads >= MIN_THREADS && max_bits >= MIN_BITS).then_some(slabs)
    }

    /// Starts to compute a slab. It gives `None` if the system refuses the threads.
    fn spawn(&mut self, demand: Demand, coarse: Option<CoarsePass>) -> Option<PendingSlab> {
        if self.pool.is_none() {
            self.pool = Pool::borrow(2 * self.request.segments).ok();
        }
        let request = SlabRequest {
            bits: demand.bits.min(self.request.max_bits),
            streak: demand.streak,
            abandoned: Arc::default(),
            ..self.request.clone()
        };
        let abandoned = request.abandoned.clone();
        let (sender, outcome) = mpsc::channel();
        self.pool.as_ref()?.spawn(move || _ = sender.send(shooting::compute(&request, coarse)));
        Some(PendingSlab { outcome, abandoned })
    }
}

impl SlabSource for PararealSlabs {
    fn serves(&self, bits: u32) -> bool {
        bits >= MIN_BITS
    }

    fn is_ready(&mut self, demand: Demand) -> bool {
        demand.streak >= MIN_STREAK
    }

    fn start(&mut self, z: FixedComplex) {
        self.request.z = z;
    }

    fn next(&mut self, demand: Demand) -> SlabOutcome {
        let Some(pending) = self.pending.take().or_else(|| self.spawn(demand, None)) else {
            return SlabOutcome::Serial(demand.streak);
        };
        match pending.outcome.recv().expect("a slab does not panic") {
            Outcome::Serial(steps) => SlabOutcome::Serial(steps),
            Outcome::Computed(ShotSlab { slab, growth, next_coarse }) => {
                self.request.z = slab.end.clone();
                let bits = demand.bits + (-growth).max(0) as u32;
                self.pending = self.spawn(Demand { bits, ..demand }, next_coarse);
                SlabOutcome::Computed(slab)
            }
        }
    }

    fn stop(&mut self) {
        self.pending = None;
    }
}
