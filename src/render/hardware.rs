//! The devices that a process may render on.

use super::adapter_records::{AdapterRecord, AdapterRecords};
use crate::control::{Control, lock};
use crate::error::{Error, GpuError, Result};
use crate::gpu::{Gpu, GpuOptions};
use crate::orbit::OrbitCache;
use crate::priority::{Priorities, Priority};
use crate::threads::Pool;
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// A device that is lost more often than this, within so long, is given no more sampling.
const MAX_LOSSES: usize = 3;
const LOSSES_REMEMBERED: Duration = Duration::from_secs(600);
/// How long to wait for the last handle to a lost device.
const RELEASE_PATIENCE: Duration = Duration::from_secs(3);
/// After sleep or a driver's reset, the adapter may take some seconds to return.
const REOPENING_PATIENCE: Duration = Duration::from_secs(12);

/// It opens the GPU when that is first needed, and its clones share it. By default it keeps nothing
/// on disk.
#[derive(Clone)]
pub struct Hardware {
    pub options: GpuOptions,
    pub priorities: Arc<Priorities>,
    pub records: Arc<AdapterRecords>,
    /// Where reference orbits are kept between runs; nowhere unless a front end says so.
    pub cache: Option<OrbitCache>,
    /// The threads to iterate on, in place of those of the caller.
    pub threads: Option<Arc<Pool>>,
    /// How long a lost adapter is waited for.
    pub reopening_patience: Duration,
    slot: Arc<Mutex<GpuSlot>>,
}

#[derive(Default)]
struct GpuSlot {
    gpu: Option<Arc<Gpu>>,
    opening: Option<JoinHandle<Result<Arc<Gpu>>>>,
    /// A device that has not been replaced yet, and its adapter's name.
    lost: Option<(Weak<Gpu>, String)>,
    losses: Vec<Instant>,
    /// Whether the GPU was opened only to be timed, which a later run need not do.
    is_declined: bool,
}

impl Drop for GpuSlot {
    /// Drivers can crash if the process ends while they start.
    fn drop(&mut self) {
        self.opening.take().map(JoinHandle::join);
    }
}

impl Default for Hardware {
    fn default() -> Self {
        Self::new(GpuOptions::default(), AdapterRecords::new(None))
    }
}

impl Hardware {
    pub fn new(options: GpuOptions, records: AdapterRecords) -> Self {
        Self {
            options,
            priorities: Arc::default(),
            records: records.into(),
            cache: None,
            threads: None,
            reopening_patience: REOPENING_PATIENCE,
            slot: Arc::default(),
        }
    }

    /// The same but for the GPU, which is a number or part of a name. `None` takes the best.
    #[must_use]
    pub fn with_adapter(self, adapter: Option<String>) -> Self {
        Self { options: GpuOptions { adapter, ..self.options }, slot: Arc::default(), ..self }
    }

    /// Runs `work` so that any use of rayon in it takes this hardware's own threads, if it has any.
    pub fn on_own_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.threads {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Runs `work`, which keeps the cores busy, on the threads that are meant for its `priority`.
    pub fn on_cores<T: Send>(&self, priority: Priority, work: impl FnOnce() -> T + Send) -> T {
        self.on_own_threads(|| self.priorities.install(priority, work))
    }

    /// Renders on a device that is already open, such as the window's.
    pub fn with_gpu(gpu: Arc<Gpu>, records: AdapterRecords) -> Self {
        let hardware = Self::new(gpu.options.clone(), records);
        lock(&hardware.slot).gpu = Some(gpu);
        hardware
    }

    /// Whether the GPU is at hand, or was asked for by name, so that opening it is no objection.
    pub(super) fn gpu_is_settled(&self) -> bool {
        let slot = lock(&self.slot);
        self.options.adapter.is_some() || (slot.gpu.is_some() && !slot.is_declined)
    }

    pub(super) fn set_declined(&self, is_declined: bool) {
        lock(&self.slot).is_declined = is_declined;
    }

    /// Starts opening the GPU in the background.
    pub(super) fn warm_up(&self) {
        let mut slot = lock(&self.slot);
        let options = self.options.clone();
        if slot.gpu.is_none() && slot.opening.is_none() && slot.lost.is_none() {
            slot.opening = Some(std::thread::spawn(move || Gpu::open(options)));
        }
    }

    /// A lost device is an error until it is [reopened](Self::reopen).
    pub fn gpu(&self) -> Result<Arc<Gpu>> {
        let mut slot = lock(&self.slot);
        let gpu = match (slot.opening.take(), &slot.gpu) {
            (_, Some(gpu)) => gpu.clone(),
            _ if slot.lost.is_some() => return Err(GpuError::Lost("it was reset".into()).into()),
            (Some(opening), _) => {
                opening.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?
            }
            _ => Gpu::open(self.options.clone())?,
        };
        *lock(&gpu.pacing) = self.records.get(&gpu.abilities.info).pacing();
        slot.gpu.insert(gpu.clone()).faults.check_not_lost().map(|()| gpu)
    }

    /// The GPU, if it might compute an orbit sooner. A failure is left for the job that needs it.
    ///
    /// Opening it here does not [settle](Self::gpu_is_settled) it, since a plan must be the same
    /// whether or not its orbit was in the cache.
    pub(super) fn gpu_for_orbit(&self) -> Option<Arc<Gpu>> {
        let mut slot = lock(&self.slot);
        slot.is_declined |= slot.gpu.is_none();
        drop(slot);
        self.gpu().ok().filter(|gpu| {
            let is_distrusted = self.records.get(&gpu.abilities.info).gave_wrong_samples;
            // FXC takes minutes over the transform, in every run, and cannot be interrupted.
            gpu.abilities.outruns_cpu != Some(false) && !is_distrusted && !gpu.compiles_with_fxc()
        })
    }

    /// Whether the device has been lost too often lately.
    pub fn keeps_failing(&self) -> bool {
        lock(&self.slot).losses.iter().filter(|at| at.elapsed() < LOSSES_REMEMBERED).count()
            > MAX_LOSSES
    }

    /// Replaces a lost device. The caller must hold nothing of it, and others must soon let go:
    /// Direct3D 12 hands back the same removed device while any handle to it is alive.
    ///
    /// It waits for the same adapter, and only then takes another, with a notice.
    pub fn reopen(&self, control: &Control) -> Result<Arc<Gpu>> {
        let began = Instant::now();
        let mut slot = lock(&self.slot);
        if let Some(gpu) = slot.gpu.take_if(|gpu| gpu.faults.is_lost()) {
            slot.lost = Some((Arc::downgrade(&gpu), gpu.name().to_owned()));
            slot.losses.push(began);
            if gpu.abilities.outruns_cpu.is_none() {
                // If it cannot be written, the next run has to learn it again.
                _ = self.records.update(
                    &gpu.abilities.info,
                    control,
                    AdapterRecord::shorten_submissions,
                );
            }
        }
        while let Some((old, name)) = &slot.lost {
            let mut pause = Duration::from_millis(5);
            if old.strong_count() == 0 || began.elapsed() > RELEASE_PATIENCE {
                let same = GpuOptions { adapter: Some(name.clone()), ..self.options.clone() };
                let is_late = began.elapsed() >= self.reopening_patience;
                // A job is better off on the CPU than on a software adapter, but a window needs one.
                let may_stand_in = |gpu: &Gpu| {
                    let is_fit = !gpu.is_software() || self.options.beside_window;
                    is_late && is_fit && self.options.adapter.is_none()
                };
                let opened = self.options.adapter.is_none().then(|| Gpu::open(same).ok()).flatten();
                match opened.map_or_else(|| Gpu::open(self.options.clone()), Ok) {
                    Ok(gpu) if gpu.name() == name || may_stand_in(&gpu) => {
                        if gpu.name() != name {
                            control
                                .notify(stand_in_notice(&format!("{name} did not return"), &gpu));
                        }
                        slot.gpu = Some(gpu);
                        slot.lost = None;
                        pause = Duration::ZERO;
                    }
                    _ if !is_late => pause *= 100,
                    Err(Error::Gpu(fault)) => return Err(fault.into()),
                    _ => return Err(GpuError::Lost(format!("{name} did not return")).into()),
                }
            }
            drop(slot);
            std::thread::sleep(pause);
            control.check()?;
            slot = lock(&self.slot);
        }
        drop(slot);
        self.gpu()
    }
}

/// Tells the user that this `gpu` is used in place of a better one, and `why`.
pub fn stand_in_notice(why: &str, gpu: &Gpu) -> String {
    let kind = if gpu.is_software() { ", a slow software adapter," } else { "" };
    format!("{why}, so {}{kind} stands in", gpu.name())
}
