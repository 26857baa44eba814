//! One orbit on many cores, by cutting it in time (multiple shooting, or "parareal": Lions, Maday
//! and Turinici, 2001).
//!
//! A step is too short to share. But errors grow slowly, so a cheap pass at a small part of the
//! precision tells roughly where z will be for thousands of steps. From those places the segments
//! are run side by side, and Newton's method joins their ends, doubling the precision each time.
//! That is about four times the work, so it is done only where there are many cores.

mod block;
mod survey;
mod task;

use super::{ExactOrbit, FixedComplex, Leading, start_on_one_core};
use crate::numeric::ComplexExp;
use block::{Block, Outcome};
use fearless_simd::Level;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use survey::Survey;
use task::{MAX_STEPS, Task};

pub const MIN_THREADS: usize = 8;
/// With more, joining the segments takes longer than running them.
pub const MAX_THREADS: usize = 32;
/// Shorter steps gain less than it costs to survey them and to wake the threads.
pub const MIN_BITS: u32 = 2000;
/// Steps are computed ahead only after so many that were simply taken one after the other.
const WARM_UP_STEPS: usize = 512;

pub struct PararealOrbit {
    /// Is up to date unless there is a block.
    serial: Box<dyn ExactOrbit>,
    /// What every block's task starts from.
    task: Task,
    /// Its own, since the caller may be a worker of the shared one, and waits for it.
    pool: Option<ThreadPool>,
    block: Option<Cursor>,
    next: Option<Pending>,
    /// How many more steps are to be taken one by one.
    serial_steps: usize,
    /// Grows with each step, and falls whenever the whole of z is read or set.
    streak: usize,
}

/// How far a block has been handed out.
struct Cursor {
    block: Block,
    segment: usize,
    taken: usize,
}

/// A block that is being computed. Dropping it stops that.
struct Pending {
    outcome: Receiver<Outcome>,
    abandoned: Arc<AtomicBool>,
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }
}

impl PararealOrbit {
    pub fn new(c: FixedComplex, most_bits: u32, level: Level, threads: usize) -> Self {
        let serial = start_on_one_core(&c, most_bits, level);
        let (z, abandoned) = Default::default();
        let (c, segments) = (Arc::new(c), threads.min(MAX_THREADS) / 2);
        let task = Task { c, level, segments, most_bits, z, bits: 0, streak: 0, abandoned };
        Self { serial, task, pool: None, block: None, next: None, serial_steps: 0, streak: 0 }
    }

    /// `None` if the system refuses the threads.
    fn spawn(&mut self, z: FixedComplex, bits: u32, survey: Option<Survey>) -> Option<Pending> {
        if self.pool.is_none() {
            self.pool = ThreadPoolBuilder::new().num_threads(2 * self.task.segments).build().ok();
        }
        let task =
            Task { z, bits, streak: self.streak, abandoned: Arc::default(), ..self.task.clone() };
        let (abandoned, (sender, outcome)) = (task.abandoned.clone(), mpsc::channel());
        self.pool.as_ref()?.spawn(move || _ = sender.send(block::compute(&task, survey)));
        Some(Pending { outcome, abandoned })
    }

    fn is_ready_for_block(&self, bits: u32) -> bool {
        self.serial_steps == 0 && self.streak >= WARM_UP_STEPS && bits >= MIN_BITS
    }

    /// Takes up the next block, and sets the one after it going. Failing that, brings the serial
    /// orbit up to date.
    #[cold]
    fn turn(&mut self, bits: u32) {
        let mut next =
            self.next.take().filter(|_| self.block.as_ref().is_some_and(Cursor::is_spent));
        if self.block.is_none() {
            let z = self.serial.z();
            next = self.spawn(z, bits, None);
        }
        match next.map(|next| next.outcome.recv().expect("a block does not panic")) {
            Some(Outcome::Computed(mut block)) if block.segments[0].bits >= bits => {
                if self.is_ready_for_block(bits) {
                    let bits = (bits + (-block.growth).max(0) as u32).min(self.task.most_bits);
                    self.next = self.spawn(block.end.clone(), bits, block.next_survey.take());
                }
                return self.block = Some(Cursor { block, segment: 0, taken: 0 });
            }
            Some(Outcome::Serial(steps)) => self.serial_steps = steps,
            _ => self.streak = 0,
        }
        if self.block.is_some() {
            let z = self.replayed_z();
            self.serial.set_z(&z);
            self.block = None;
        }
    }

    fn replayed_z(&mut self) -> FixedComplex {
        match &self.block {
            None => self.serial.z(),
            Some(cursor) if cursor.is_spent() => cursor.block.end.clone(),
            Some(Cursor { block, segment, taken }) => {
                let segment = &block.segments[*segment];
                self.serial.set_z(&segment.start);
                (0..*taken).for_each(|_| _ = self.serial.step(segment.bits));
                self.serial.z()
            }
        }
    }
}

impl Cursor {
    /// What the next step kept. `None` after the last.
    fn next_bits(&self) -> Option<u32> {
        let segments = &self.block.segments[self.segment..];
        Some(segments.get(usize::from(self.taken == segments[0].values.len()))?.bits)
    }

    fn is_spent(&self) -> bool {
        self.next_bits().is_none()
    }

    fn advance(&mut self) {
        if self.taken == self.block.segments[self.segment].values.len() {
            (self.segment, self.taken) = (self.segment + 1, 0);
        }
        self.taken += 1;
    }

    fn value(&self) -> &Leading {
        &self.block.segments[self.segment].values[self.taken - 1]
    }
}

impl ExactOrbit for PararealOrbit {
    fn step(&mut self, bits: u32) -> ComplexExp {
        let bits = bits.min(self.task.most_bits);
        let is_turning = match &self.block {
            Some(cursor) => cursor.next_bits().is_none_or(|kept| kept < bits),
            None => self.is_ready_for_block(bits),
        };
        if is_turning {
            self.turn(bits);
        }
        self.streak = (self.streak + 1).min(MAX_STEPS);
        let Some(cursor) = &mut self.block else {
            self.serial_steps = self.serial_steps.saturating_sub(1);
            return self.serial.step(bits);
        };
        cursor.advance();
        cursor.value().to_wide()
    }

    fn leading(&self) -> Leading {
        self.block.as_ref().map_or_else(|| self.serial.leading(), |cursor| *cursor.value())
    }

    fn z(&mut self) -> FixedComplex {
        self.streak /= 2;
        self.replayed_z()
    }

    fn set_z(&mut self, z: &FixedComplex) {
        (self.block, self.next, self.serial_steps, self.streak) = (None, None, 0, 0);
        self.serial.set_z(z);
    }
}
