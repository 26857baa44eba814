//! Keeps slabs from making an orbit slower.
//!
//! Whether they pay depends on the hardware, on how often z comes near zero or is read, and on how
//! quickly the system wakes threads. So they are timed against single steps and each other.
//! The orbit's values are the same either way.

use std::time::Duration;

/// The first slabs are short, and start the threads. They may lose the time of so many steps.
const FIRST_LOSS_STEPS: f64 = 2048.0;
/// After that, this share of the time may be lost on trying again.
const LOSS_SHARE: f64 = 0.03;
/// A step that was interrupted raises the estimate by no more than this factor.
const MAX_RISE: f64 = 1.05;

/// How long a step takes on one core, for each bit that it keeps.
#[derive(Clone, Copy, Default)]
pub struct StepTime(Option<f64>);

impl StepTime {
    pub fn measure(&mut self, bits: u32, took: Duration) {
        let measured = took.as_secs_f64() / f64::from(bits);
        self.0 = Some(self.0.map_or(measured, |known| measured.min(known * MAX_RISE)));
    }

    /// The time for steps that keep so many `bits` in all.
    pub fn seconds(self, bits: u64) -> f64 {
        self.0.unwrap_or(0.0) * bits as f64
    }
}

/// The seconds that a source may have lost, in an orbit at so many `bits` that has taken so long.
pub fn allowed_loss(step: StepTime, bits: u32, elapsed: f64) -> f64 {
    FIRST_LOSS_STEPS * step.seconds(bits.into()) + LOSS_SHARE * elapsed
}

/// What one source's slabs have gained and cost.
#[derive(Clone, Copy, Default)]
pub struct Savings {
    /// The bits that all their steps were asked to keep.
    pub bits: u64,
    pub took: Duration,
}

impl Savings {
    /// How many times as fast as one core the slabs have been, and at least 1.
    pub fn lead(self, step: StepTime) -> f64 {
        // Before the first slab the quotient is not a number, which `max` leaves out.
        (step.seconds(self.bits) / self.took.as_secs_f64()).max(1.0)
    }

    /// The seconds by which the slabs have been slower than a rival with this `lead`.
    pub fn loss(self, step: StepTime, lead: f64) -> f64 {
        self.took.as_secs_f64() - step.seconds(self.bits) / lead
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time for a million steps of a microsecond, if slabs of a thousand take so long.
    fn seconds_with(slab: Duration) -> f64 {
        let mut step = StepTime::default();
        step.measure(4000, Duration::from_micros(1));
        let mut savings = Savings::default();
        let mut steps = 0;
        let mut time = Duration::ZERO;
        while steps < 1_000_000 {
            if savings.loss(step, 1.0) < allowed_loss(step, 4000, time.as_secs_f64()) {
                savings = Savings { bits: savings.bits + 1000 * 4000, took: savings.took + slab };
                (steps, time) = (steps + 1000, time + slab);
            } else {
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
