//! Keeps slabs from making an orbit slower.
//!
//! Whether they pay depends on how often z comes near zero or is read, and on how quickly the system
//! wakes threads. So they are timed against single steps. The orbit's values are the same either way.

use std::time::Duration;

/// The first slabs are short, and start the threads. They may lose the time of so many steps.
const FIRST_LOSS_STEPS: f64 = 2048.0;
/// After that, this share of the single steps' time may be lost on trying again.
const LOSS_SHARE: f64 = 0.03;
/// One single step in so many is timed.
pub const TIMED_STEP: usize = 16;
/// A step that was interrupted raises the estimate by no more than this factor.
const MAX_RISE: f64 = 1.05;

#[derive(Default)]
pub struct Ledger {
    /// A single step's time for each bit that it keeps.
    bit_seconds: Option<f64>,
    /// What slabs have saved, with what they may lose.
    seconds: f64,
}

impl Ledger {
    pub fn allows_slab(&self) -> bool {
        self.seconds > 0.0
    }

    pub fn time_single_step(&mut self, bits: u32, took: Duration) {
        let measured = took.as_secs_f64() / f64::from(bits);
        let (bit_seconds, steps) = match self.bit_seconds {
            None => (measured, FIRST_LOSS_STEPS),
            Some(known) => (measured.min(known * MAX_RISE), LOSS_SHARE * TIMED_STEP as f64),
        };
        self.bit_seconds = Some(bit_seconds);
        self.seconds += steps * bit_seconds * f64::from(bits);
    }

    pub fn count_slab_step(&mut self, bits: u32) {
        self.seconds += self.bit_seconds.unwrap_or(0.0) * f64::from(bits);
    }

    pub fn charge(&mut self, took: Duration) {
        self.seconds -= took.as_secs_f64();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time for a million steps of a microsecond, if slabs of a thousand take so long.
    fn seconds_with(slab: Duration) -> f64 {
        let mut ledger = Ledger::default();
        let mut steps = 0;
        let mut time = Duration::ZERO;
        while steps < 1_000_000 {
            if ledger.allows_slab() {
                ledger.charge(slab);
                (0..1000).for_each(|_| ledger.count_slab_step(4000));
                (steps, time) = (steps + 1000, time + slab);
            } else {
                ledger.time_single_step(4000, Duration::from_micros(1));
                (steps, time) = (steps + 16, time + Duration::from_micros(16));
            }
        }
        time.as_secs_f64()
    }

    #[test]
    fn quick_slabs_are_all_used_and_slow_ones_cost_little() {
        assert!(seconds_with(Duration::from_micros(300)) < 0.301);
        assert!(seconds_with(Duration::from_millis(3)) < 1.04);
    }
}
