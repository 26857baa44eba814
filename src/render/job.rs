//! One job's dealings with the hardware: its priority, where its time went, and recovery from faults
//! of the GPU, on a new device if possible and else on the CPU.

use super::adapter_records::AdapterRecord;
use super::cross_check::CrossCheck;
use super::hardware::Hardware;
use super::prepared::{PreparedPlan, WantedOrbit};
use super::request::{Choices, Plan};
use crate::control::{Control, lock};
use crate::error::{Error, GpuError, Result};
use crate::orbit::exact::OrbitGpu;
use crate::orbit::{Milestone, Orbit, Reuse};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Where a job's time has gone so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// Waiting for the adapter, its self-test and its shaders.
    pub startup: Duration,
    /// The reference orbit and its tables.
    pub reference: Duration,
    /// Whether all or part of an orbit came from the cache.
    pub reference_cached: bool,
    pub pixels: Duration,
    /// Copying to the host, colouring, encoding and writing.
    pub output: Duration,
    /// Waiting for a video's encoder.
    pub encoder: Duration,
    /// How many of the GPU's samples were compared with the CPU's, and one core's time for that.
    pub cross_checked: u64,
    pub cross_check: Duration,
}

/// It serves one job, which may have several plans, and may be shared between threads.
pub struct Job {
    pub hardware: Hardware,
    pub choices: Choices,
    has_left_gpu: AtomicBool,
    pub(super) cross_check: CrossCheck,
    totals: Mutex<Totals>,
}

/// One try at some work, inside [`Job::run`].
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub job: &'a Arc<Job>,
    pub control: &'a Control,
}

impl Job {
    /// The user's `choices` say whether the CPU may take over from the GPU.
    pub fn new(hardware: &Hardware, choices: Choices) -> Arc<Self> {
        Arc::new(Self {
            hardware: hardware.clone(),
            choices,
            has_left_gpu: AtomicBool::new(false),
            cross_check: CrossCheck::default(),
            totals: Mutex::default(),
        })
    }

    pub fn has_left_gpu(&self) -> bool {
        self.has_left_gpu.load(Relaxed)
    }

    pub fn totals(&self) -> Totals {
        let (cross_checked, cross_check) = self.cross_check.totals();
        Totals { cross_checked, cross_check, ..*lock(&self.totals) }
    }

    /// Does `work` at the priority of `control`, and again after each fault that can be remedied.
    /// Whatever `work` keeps on the GPU must be its own, so that a lost device is let go.
    pub fn run<T>(
        self: &Arc<Self>,
        control: &Control,
        mut work: impl FnMut(Attempt<'_>) -> Result<T>,
    ) -> Result<T> {
        let _running = self.hardware.priorities.start(control.priority);
        let control = &control.yielding_to(&self.hardware.priorities);
        loop {
            let may_use_gpu = !self.has_left_gpu();
            match work(Attempt { job: self, control }) {
                Err(Error::Gpu(fault)) if may_use_gpu => self.recover(fault, control)?,
                outcome => return outcome,
            }
        }
    }

    fn recover(&self, mut fault: GpuError, control: &Control) -> Result<()> {
        let hardware = &self.hardware;
        if matches!(fault, GpuError::Lost(_)) {
            match hardware.reopen(control) {
                Ok(_) if hardware.keeps_failing() => {}
                Ok(_) => {
                    control.notify(format!("{fault}; the GPU was restarted"));
                    return Ok(());
                }
                Err(Error::Gpu(later)) => fault = later,
                Err(error) => return Err(error),
            }
        } else if fault.is_wrong_result() {
            let distrust = |record: &mut AdapterRecord| record.gave_wrong_samples = true;
            let gpu = hardware.gpu();
            if let Err(error) =
                gpu.and_then(|gpu| hardware.records.update(&gpu.abilities.info, control, distrust))
            {
                control.notify(format!("{error}; the fault is forgotten"));
            }
        }
        if !self.choices.may_leave_gpu() {
            return Err(fault.into());
        }
        control.notify(format!("{fault}; using the CPU"));
        self.has_left_gpu.store(true, Relaxed);
        Ok(())
    }

    pub(super) fn plan_in_force<'a>(&self, prepared: &'a PreparedPlan) -> &'a Plan {
        if self.has_left_gpu() { &prepared.on_cpu } else { &prepared.plan }
    }
}

impl Attempt<'_> {
    /// Runs `work`, which uses rayon, on the threads that are meant for this job's priority.
    pub fn on_cores<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        self.job.hardware.on_cores(self.control.priority, work)
    }

    /// Adds the time that `work` takes to one of the job's totals.
    pub fn timed<T>(self, total: fn(&mut Totals) -> &mut Duration, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let outcome = work();
        *total(&mut lock(&self.job.totals)) += began.elapsed();
        outcome
    }

    /// Counts `work` as waiting for the adapter, its self-test or its shaders.
    pub fn starting_up<T>(self, work: impl FnOnce() -> T) -> T {
        self.timed(|totals| &mut totals.startup, work)
    }

    fn orbit_gpu(self) -> Option<OrbitGpu> {
        let is_allowed = self.job.choices.allows_gpu_orbit() && !self.job.has_left_gpu();
        is_allowed.then(|| {
            let hardware = self.job.hardware.clone();
            let open = Arc::new(move || hardware.gpu_for_orbit());
            OrbitGpu { open, control: self.control.clone() }
        })
    }

    /// A reference orbit, which takes what it can from an `earlier` one or from the cache.
    pub(super) fn orbit(
        self,
        wanted: WantedOrbit<'_>,
        earlier: Option<&Orbit>,
        milestone: Option<Milestone<'_>>,
    ) -> Result<Arc<Orbit>> {
        // Starting the threads is no part of the orbit's time.
        self.starting_up(|| self.on_cores(rayon::current_num_threads));
        let gpu = self.orbit_gpu();
        let reuse = Reuse { earlier, cache: self.job.hardware.cache.as_ref(), gpu: gpu.as_ref() };
        let follow = || wanted.follow(milestone, reuse, self.control);
        let orbit = self.timed(|totals| &mut totals.reference, || self.on_cores(follow))?;
        lock(&self.job.totals).reference_cached |= orbit.is_cached;
        Ok(Arc::new(orbit))
    }
}
