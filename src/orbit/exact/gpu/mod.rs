//! One orbit on the whole GPU. Each step squares by a number-theoretic transform, which is exact
//! and needs only 32-bit integers.

mod digits;
mod roots;
mod shape;
mod stepper;

pub use shape::Shape;
pub use stepper::Stepper;

use super::FixedComplex;
use super::ahead::{Demand, Segment, Slab, SlabOutcome, SlabSource};
use crate::control::Control;
use crate::error::{Error, GpuError, Result};
use crate::gpu::Gpu;
use crate::threads::Pool;
use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;
use stepper::{MAX_STEPS, PendingSteps, Steps};

/// A shorter step takes a core no longer than it takes an H100 to start and finish two dispatches.
const MIN_BITS: u32 = 40_000;
/// The GPU is opened once the CPU has done so many steps times bits, in some tens of milliseconds.
const WORK_BEFORE_OPENING: u64 = 1 << 27;
/// A slab aims at this time. The CPU takes its steps again if z is read in the middle of it.
const SLAB_TIME: Duration = Duration::from_millis(2);
const FIRST_SLAB_STEPS: usize = 16;
/// A stop wastes up to two slabs, which is about so many steps of one core.
const MIN_STREAK: usize = 64;
/// The GPU has no room for the square of a z whose exponent is much above this.
const MAX_EXPONENT: i64 = 4;
/// A step in f64 from such a z is right to within two to this power.
const LOG2_ROUGH_ERROR: i64 = -38;

/// A GPU that an orbit may use.
#[derive(Clone)]
pub struct OrbitGpu {
    /// It is called on another thread, once the orbit has proved long. `None` means that there is
    /// no GPU worth trying.
    pub open: Arc<dyn Fn() -> Option<Arc<Gpu>> + Send + Sync>,
    /// This is told if the GPU fails, and the CPU goes on in its place.
    pub control: Control,
}

enum State {
    Closed,
    Opening(JoinHandle<Result<Option<Stepper>>>),
    Open(Box<Stepper>),
    GivenUp,
}

pub struct GpuSlabs {
    gpu: OrbitGpu,
    shape: Shape,
    c: Arc<FixedComplex>,
    /// Where the first of the `pending` slabs starts.
    z: FixedComplex,
    pending: VecDeque<PendingSteps>,
    slab_steps: usize,
    state: State,
}

impl GpuSlabs {
    /// `None` if the GPU cannot help with so many bits.
    pub fn new(gpu: &OrbitGpu, c: Arc<FixedComplex>, max_bits: u32) -> Option<Self> {
        Some(Self {
            gpu: gpu.clone(),
            shape: Shape::holding(max_bits).filter(|_| max_bits >= MIN_BITS)?,
            c,
            z: FixedComplex::default(),
            pending: VecDeque::new(),
            slab_steps: FIRST_SLAB_STEPS,
            state: State::Closed,
        })
    }

    fn open_in_background(&self) -> State {
        let (open, shape, c) = (self.gpu.open.clone(), self.shape, self.c.clone());
        State::Opening(std::thread::spawn(move || {
            let gpu = open().filter(|gpu| shape.fits(&gpu.abilities.limits));
            let Some(gpu) = gpu else { return Ok(None) };
            // Every thread of the shared pool may be waiting for this one.
            Pool::borrow(1)?.install(|| tested(Stepper::new(gpu, shape, &c)?, &c).map(Some))
        }))
    }

    fn give_up(&mut self, error: &Error) -> State {
        self.pending.clear();
        self.gpu.control.notify(format!("{error}; the CPU computes the orbit"));
        State::GivenUp
    }

    fn next_slab(&mut self) -> Result<SlabOutcome> {
        let State::Open(stepper) = &self.state else { return Ok(SlabOutcome::Serial(0)) };
        // The GPU works on the second while the host reads the first.
        while self.pending.len() < 2 {
            let start = self.pending.is_empty().then_some(&self.z);
            self.pending.push_back(stepper.submit(start, self.slab_steps)?);
        }
        let Steps { values, end, is_spoilt, took } =
            self.pending.pop_front().expect("filled above").wait()?;
        let fitting = values.len() as f64 * SLAB_TIME.div_duration_f64(took);
        self.slab_steps = (fitting as usize).clamp(1, MAX_STEPS.min(2 * self.slab_steps));

        let c = self.c.to_complex_exp();
        let mut z = self.z.to_complex_exp();
        for value in &values {
            if z.exponent > MAX_EXPONENT {
                return Ok(SlabOutcome::Serial(values.len()));
            }
            let expected = z * z + c;
            z = value.to_complex_exp();
            if (z - expected).exponent > LOG2_ROUGH_ERROR {
                return Err(GpuError::WrongOrbit.into());
            }
        }
        if is_spoilt {
            return Err(GpuError::WrongOrbit.into());
        }
        let start = std::mem::replace(&mut self.z, end.clone());
        let segments = vec![Segment { start, bits: self.shape.kept_bits(), values }];
        Ok(SlabOutcome::Computed(Slab { segments, end }))
    }
}

/// Compares every digit of one step with GMP's.
fn tested(stepper: Stepper, c: &FixedComplex) -> Result<Stepper> {
    let bits = stepper.shape.fraction_bits();
    // The square roots of 2 and 3 have digits as good as random.
    let [re, im] = [2, 3].map(|square| (rug::Integer::from(square) << (2 * bits)).sqrt());
    let z = FixedComplex { re, im, bits };
    let found = stepper.submit(Some(&z), 1)?.wait()?.end;
    let error = &found - &(&z.times(&z, 2 * bits) + c);
    if error.to_complex_exp().exponent >= -i64::from(stepper.shape.kept_bits()) {
        return Err(GpuError::WrongOrbit.into());
    }
    Ok(stepper)
}

impl SlabSource for GpuSlabs {
    fn serves(&self, bits: u32) -> bool {
        bits >= MIN_BITS && !matches!(self.state, State::GivenUp)
    }

    fn is_ready(&mut self, demand: Demand) -> bool {
        let is_long = demand.steps * u64::from(demand.bits) >= WORK_BEFORE_OPENING;
        self.state = match std::mem::replace(&mut self.state, State::GivenUp) {
            State::Closed if is_long => self.open_in_background(),
            State::Opening(thread) if thread.is_finished() => {
                match thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                    Ok(stepper) => stepper.map_or(State::GivenUp, |it| State::Open(it.into())),
                    Err(error) => self.give_up(&error),
                }
            }
            state => state,
        };
        demand.streak >= MIN_STREAK && matches!(self.state, State::Open(_))
    }

    fn start(&mut self, z: FixedComplex) {
        self.z = z;
    }

    fn next(&mut self, _: Demand) -> SlabOutcome {
        self.next_slab().unwrap_or_else(|error| {
            self.state = self.give_up(&error);
            SlabOutcome::Serial(0)
        })
    }

    fn stop(&mut self) {
        // Otherwise whoever next took their buffers from the pool would have to wait.
        self.pending.drain(..).for_each(|pending| _ = pending.wait());
    }
}

impl Drop for GpuSlabs {
    fn drop(&mut self) {
        self.stop();
        // Drivers can crash if the process ends while they start.
        if let State::Opening(thread) = std::mem::replace(&mut self.state, State::GivenUp) {
            _ = thread.join();
        }
    }
}
