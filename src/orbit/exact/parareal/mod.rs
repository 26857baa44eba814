//! One orbit on many cores, by cutting it in time (multiple shooting, or "parareal": Lions, Maday
//! and Turinici, 2001).
//!
//! A step is too short to share. But errors grow slowly, so a coarse pass at a small part of the
//! precision tells roughly where z will be for a *slab* of thousands of steps. From those places
//! the slab's segments are run side by side, and Newton's method joins their ends, doubling the
//! precision each time. That is about four times the work, so it is done only where there are many
//! cores.

mod coarse;
mod ledger;
mod request;
mod slab;

use super::{ExactOrbit, FixedComplex, Leading, start_on_one_core};
use crate::numeric::ComplexExp;
use crate::threads::Pool;
use coarse::CoarsePass;
use fearless_simd::Level;
use ledger::{Ledger, TIMED_STEP};
use request::{MAX_STEPS, SlabRequest};
use slab::{Slab, SlabOutcome};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

pub const MIN_THREADS: usize = 8;
/// With more threads, joining the segments takes longer than running them.
pub const MAX_THREADS: usize = 32;
/// Shorter steps gain less than the coarse pass and waking the threads cost. Measured on 16 cores,
/// they were no faster in segments.
pub const MIN_BITS: u32 = 2000;
/// Steps are computed ahead only after so many that were simply taken one after the other.
const WARM_UP_STEPS: usize = 512;

pub struct PararealOrbit {
    /// The orbit on one core, which is up to date unless there is a slab.
    serial: Box<dyn ExactOrbit>,
    /// What every slab's request starts from.
    request: SlabRequest,
    /// The orbit has threads of its own, since the caller may be a worker of the shared pool, and
    /// waits for it.
    pool: Option<Pool>,
    slab: Option<SlabCursor>,
    next: Option<PendingSlab>,
    /// How many more steps are to be taken one by one.
    serial_steps: usize,
    /// Grows with each step, and falls whenever the whole of z is read or set.
    streak: usize,
    /// How many steps have been taken one by one.
    single_steps: usize,
    ledger: Ledger,
}

/// How far a slab has been handed out.
struct SlabCursor {
    slab: Slab,
    segment: usize,
    taken: usize,
}

/// A slab that is being computed. Dropping it stops that.
struct PendingSlab {
    outcome: Receiver<SlabOutcome>,
    abandoned: Arc<AtomicBool>,
}

impl Drop for PendingSlab {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }
}

impl PararealOrbit {
    pub fn new(c: FixedComplex, max_bits: u32, level: Level, threads: usize) -> Self {
        let serial = start_on_one_core(&c, max_bits, level);
        let request = SlabRequest {
            c: Arc::new(c),
            level,
            segments: threads.min(MAX_THREADS) / 2,
            max_bits,
            z: FixedComplex::default(),
            bits: 0,
            streak: 0,
            abandoned: Arc::default(),
        };
        Self {
            serial,
            request,
            pool: None,
            slab: None,
            next: None,
            serial_steps: 0,
            streak: 0,
            single_steps: 0,
            ledger: Ledger::default(),
        }
    }

    /// Starts to compute a slab from `z`. It gives `None` if the system refuses the threads.
    fn spawn(
        &mut self,
        z: FixedComplex,
        bits: u32,
        coarse: Option<CoarsePass>,
    ) -> Option<PendingSlab> {
        if self.pool.is_none() {
            self.pool = Pool::borrow(2 * self.request.segments).ok();
        }
        let request = SlabRequest {
            z,
            bits,
            streak: self.streak,
            abandoned: Arc::default(),
            ..self.request.clone()
        };
        let abandoned = request.abandoned.clone();
        let (sender, outcome) = mpsc::channel();
        self.pool.as_ref()?.spawn(move || _ = sender.send(slab::compute(&request, coarse)));
        Some(PendingSlab { outcome, abandoned })
    }

    fn is_ready_for_slab(&self, bits: u32) -> bool {
        self.serial_steps == 0
            && self.streak >= WARM_UP_STEPS
            && bits >= MIN_BITS
            && self.ledger.allows_slab()
    }

    /// Takes up the next slab, and sets the one after it going. Failing that, brings the serial
    /// orbit up to date.
    #[cold]
    fn turn(&mut self, bits: u32) {
        let mut next =
            self.next.take().filter(|_| self.slab.as_ref().is_some_and(SlabCursor::is_used_up));
        if self.slab.is_none() {
            let z = self.serial.z();
            next = self.spawn(z, bits, None);
        }
        match next.map(|next| next.outcome.recv().expect("a slab does not panic")) {
            Some(SlabOutcome::Computed(mut slab)) if slab.segments[0].bits >= bits => {
                if self.is_ready_for_slab(bits) {
                    let bits = (bits + (-slab.growth).max(0) as u32).min(self.request.max_bits);
                    self.next = self.spawn(slab.end.clone(), bits, slab.next_coarse.take());
                }
                return self.slab = Some(SlabCursor { slab, segment: 0, taken: 0 });
            }
            Some(SlabOutcome::Serial(steps)) => self.serial_steps = steps,
            _ => self.streak = 0,
        }
        if self.slab.is_some() {
            let z = self.replayed_z();
            self.serial.set_z(&z);
            self.slab = None;
        }
    }

    fn single_step(&mut self, bits: u32) -> ComplexExp {
        self.serial_steps = self.serial_steps.saturating_sub(1);
        self.single_steps += 1;
        let is_timed = bits >= MIN_BITS && self.single_steps.is_multiple_of(TIMED_STEP);
        let began = is_timed.then(Instant::now);
        let z = self.serial.step(bits);
        began.inspect(|began| self.ledger.time_single_step(bits, began.elapsed()));
        z
    }

    /// Runs `work` that only slabs have need of.
    fn charged<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let began = Instant::now();
        let outcome = work(self);
        self.ledger.charge(began.elapsed());
        outcome
    }

    fn replayed_z(&mut self) -> FixedComplex {
        match &self.slab {
            None => self.serial.z(),
            Some(cursor) if cursor.is_used_up() => cursor.slab.end.clone(),
            Some(SlabCursor { slab, segment, taken }) => {
                let segment = &slab.segments[*segment];
                self.serial.set_z(&segment.start);
                (0..*taken).for_each(|_| _ = self.serial.step(segment.bits));
                self.serial.z()
            }
        }
    }
}

impl SlabCursor {
    /// The precision that the next step kept, or `None` after the last step.
    fn next_bits(&self) -> Option<u32> {
        let segments = &self.slab.segments[self.segment..];
        Some(segments.get(usize::from(self.taken == segments[0].values.len()))?.bits)
    }

    fn is_used_up(&self) -> bool {
        self.next_bits().is_none()
    }

    fn advance(&mut self) {
        if self.taken == self.slab.segments[self.segment].values.len() {
            self.segment += 1;
            self.taken = 0;
        }
        self.taken += 1;
    }

    fn value(&self) -> &Leading {
        &self.slab.segments[self.segment].values[self.taken - 1]
    }
}

impl ExactOrbit for PararealOrbit {
    fn step(&mut self, bits: u32) -> ComplexExp {
        let bits = bits.min(self.request.max_bits);
        let is_turning = match &self.slab {
            Some(cursor) => cursor.next_bits().is_none_or(|kept| kept < bits),
            None => self.is_ready_for_slab(bits),
        };
        if is_turning {
            self.charged(|orbit| orbit.turn(bits));
        }
        self.streak = (self.streak + 1).min(MAX_STEPS);
        let Some(cursor) = &mut self.slab else {
            return self.single_step(bits);
        };
        self.ledger.count_slab_step(bits);
        cursor.advance();
        cursor.value().to_complex_exp()
    }

    fn leading(&self) -> Leading {
        self.slab.as_ref().map_or_else(|| self.serial.leading(), |cursor| *cursor.value())
    }

    fn z(&mut self) -> FixedComplex {
        self.streak /= 2;
        if self.slab.is_some() { self.charged(Self::replayed_z) } else { self.serial.z() }
    }

    fn set_z(&mut self, z: &FixedComplex) {
        self.slab = None;
        self.next = None;
        self.serial_steps = 0;
        self.streak = 0;
        self.serial.set_z(z);
    }
}
