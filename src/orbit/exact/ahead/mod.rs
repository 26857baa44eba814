//! An orbit whose steps are computed ahead, in slabs, by the GPU or by many cores where that proves
//! quicker than one core.

mod savings;
mod slab;

pub use slab::{Segment, Slab};

use super::{ExactOrbit, FixedComplex, Leading};
use crate::numeric::ComplexExp;
use savings::{Savings, StepTime, allowed_loss};
use slab::SlabCursor;
use std::time::Instant;

/// On one core, one step in so many is timed, and then the sources are asked again.
const TIMED_STEP: u64 = 16;

/// What the caller asks of the orbit at present.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    pub bits: u32,
    /// The steps so far.
    pub steps: u64,
    /// Grows with each step, and falls whenever the whole of z is read or set. The caller is likely
    /// to go on stepping for about as long.
    pub streak: usize,
}

pub enum SlabOutcome {
    Computed(Slab),
    /// So many steps are better taken one by one.
    Serial(usize),
}

/// Computes one slab after another.
pub trait SlabSource: Send {
    /// Whether it can help with steps that keep so many `bits`.
    fn serves(&self, bits: u32) -> bool;

    /// Whether it would begin a slab now, of steps that it serves.
    fn is_ready(&mut self, demand: Demand) -> bool;

    /// Says where the next slab begins, at first and after each stop.
    fn start(&mut self, z: FixedComplex);

    /// Waits for the next slab, and sets the one after it going.
    fn next(&mut self, demand: Demand) -> SlabOutcome;

    /// Gives up any slab that is under way.
    fn stop(&mut self);
}

pub struct AheadOrbit {
    /// The orbit on one core, which is up to date unless there is a slab.
    serial: Box<dyn ExactOrbit>,
    max_bits: u32,
    /// The most promising comes first.
    sources: Vec<(Box<dyn SlabSource>, Savings)>,
    /// The present slab, and which source it is from.
    slab: Option<(SlabCursor, usize)>,
    demand: Demand,
    /// No slab is begun before this step.
    serial_until: u64,
    /// The bits of all the steps on one core.
    serial_bits: u64,
    step_time: StepTime,
}

impl AheadOrbit {
    pub fn new(
        serial: Box<dyn ExactOrbit>,
        max_bits: u32,
        sources: Vec<Box<dyn SlabSource>>,
    ) -> Self {
        Self {
            serial,
            max_bits,
            sources: sources.into_iter().map(|source| (source, Savings::default())).collect(),
            slab: None,
            demand: Demand::default(),
            serial_until: 0,
            serial_bits: 0,
            step_time: StepTime::default(),
        }
    }

    /// The seconds that all the steps have taken.
    fn elapsed(&self) -> f64 {
        let in_slabs = self.sources.iter().map(|(_, savings)| savings.took.as_secs_f64());
        self.step_time.seconds(self.serial_bits) + in_slabs.sum::<f64>()
    }

    /// The best lead among the sources from the `first` on that serve the present steps.
    fn lead_from(&self, first: usize) -> f64 {
        let serving = self.sources[first..].iter().filter(|(it, _)| it.serves(self.demand.bits));
        serving.map(|(_, savings)| savings.lead(self.step_time)).fold(1.0, f64::max)
    }

    /// The first source that is ready, and has kept up with those after it and with one core.
    fn best_source(&mut self) -> Option<usize> {
        let Self { demand, step_time, .. } = *self;
        let allowed = allowed_loss(step_time, demand.bits, self.elapsed());
        (0..self.sources.len()).find(|&number| {
            let rival = self.lead_from(number + 1);
            let (source, savings) = &mut self.sources[number];
            source.serves(demand.bits)
                && source.is_ready(demand)
                && demand.steps >= self.serial_until
                && savings.loss(step_time, rival) < allowed
        })
    }

    /// Takes up the next slab. Failing that, brings the serial orbit up to date.
    #[cold]
    fn turn(&mut self) {
        if self.slab.as_ref().is_some_and(|(cursor, _)| !cursor.is_used_up()) {
            // The slab is not precise enough for this step.
            self.demand.streak = 0;
        }
        let best = self.best_source();
        if best != self.slab.as_ref().map(|(_, source)| *source) {
            self.leave_slab();
        }
        let Some(number) = best else { return };
        let began = Instant::now();
        let (source, savings) = &mut self.sources[number];
        if self.slab.is_none() {
            source.start(self.serial.z());
        }
        let outcome = source.next(self.demand);
        savings.took += began.elapsed();
        match outcome {
            SlabOutcome::Computed(slab) if slab.segments[0].bits >= self.demand.bits => {
                return self.slab = Some((SlabCursor::new(slab), number));
            }
            SlabOutcome::Computed(_) => self.demand.streak = 0,
            SlabOutcome::Serial(steps) => self.serial_until = self.demand.steps + steps as u64,
        }
        source.stop();
        self.leave_slab();
    }

    fn leave_slab(&mut self) {
        if self.slab.is_some() {
            let z = self.whole_z();
            self.go_on_from(&z);
        }
    }

    fn go_on_from(&mut self, z: &FixedComplex) {
        if let Some((_, number)) = self.slab.take() {
            let began = Instant::now();
            let (source, savings) = &mut self.sources[number];
            source.stop();
            savings.took += began.elapsed();
        }
        self.serial.set_z(z);
    }

    fn whole_z(&mut self) -> FixedComplex {
        let Some((cursor, number)) = &self.slab else { return self.serial.z() };
        let began = Instant::now();
        let z = cursor.z(&mut *self.serial);
        self.sources[*number].1.took += began.elapsed();
        z
    }
}

impl ExactOrbit for AheadOrbit {
    fn step(&mut self, bits: u32) -> ComplexExp {
        let bits = bits.min(self.max_bits);
        self.demand = Demand { bits, steps: self.demand.steps + 1, streak: self.demand.streak + 1 };
        let is_timed = self.demand.steps.is_multiple_of(TIMED_STEP);
        let is_turning = match &self.slab {
            Some((cursor, _)) => cursor.next_bits().is_none_or(|kept| kept < bits),
            None => is_timed,
        };
        if is_turning {
            self.turn();
        }
        if let Some((cursor, number)) = &mut self.slab {
            self.sources[*number].1.bits += u64::from(bits);
            cursor.advance();
            return cursor.value().to_complex_exp();
        }
        self.serial_bits += u64::from(bits);
        let began = is_timed.then(Instant::now);
        let z = self.serial.step(bits);
        began.inspect(|began| self.step_time.measure(bits, began.elapsed()));
        z
    }

    fn leading(&self) -> Leading {
        self.slab.as_ref().map_or_else(|| self.serial.leading(), |(cursor, _)| *cursor.value())
    }

    fn z(&mut self) -> FixedComplex {
        self.demand.streak /= 2;
        self.whole_z()
    }

    fn set_z(&mut self, z: &FixedComplex) {
        self.serial_until = 0;
        self.demand.streak = 0;
        self.go_on_from(z);
    }

    fn lead(&self) -> f64 {
        self.lead_from(0)
    }
}
