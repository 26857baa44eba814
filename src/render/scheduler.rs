//! The one way to the engines. It builds them, checks and counts their work, and recovers from
//! faults of the GPU: on a new device if it can, and else on the CPU.

use super::cross_check::{CrossCheck, MAX_IN_SUBMISSION};
use super::hardware::Hardware;
use super::prepared::PreparedPlan;
use super::request::{Choices, Plan};
use crate::control::{Control, lock};
use crate::engine::mpfr::Mpfr;
use crate::engine::perturbation::{self, Arithmetic, CpuPerturbation, Table};
use crate::engine::{
    CpuEngine, Device, EngineKind, GpuEngine, GpuTile, SampleStore, Summary, Tile,
};
use crate::engine::{direct, fixed, trace};
use crate::error::{Error, GpuError, Result};
use crate::numeric::FloatExp;
use crate::orbit::{Milestone, Orbit, Reuse, Span};
use crate::view::{Centre, Points};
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
    /// How many of a picture's samples were [counted](Attempt::count), and how many of those
    /// reached the limit.
    counted: u64,
    undecided: u64,
}

impl Totals {
    /// The share that neither escaped nor was proven interior. `None` if nothing was counted.
    pub fn undecided(&self) -> Option<f64> {
        (self.counted > 0).then(|| self.undecided as f64 / self.counted as f64)
    }
}

/// One job's. It may be shared between threads.
pub struct Scheduler {
    pub hardware: Hardware,
    pub choices: Choices,
    has_left_gpu: AtomicBool,
    cross_check: CrossCheck,
    totals: Mutex<Totals>,
}

/// One try at some work, inside [`Scheduler::run`].
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub scheduler: &'a Arc<Scheduler>,
    pub control: &'a Control,
}

enum Engine {
    Cpu(Box<dyn CpuEngine>),
    Gpu(Box<GpuEngine>),
}

impl Scheduler {
    /// The user's `choices` say whether the CPU may take over from the GPU.
    pub fn new(hardware: &Hardware, choices: Choices) -> Arc<Self> {
        let (has_left_gpu, cross_check, totals) = Default::default();
        Arc::new(Self { hardware: hardware.clone(), choices, has_left_gpu, cross_check, totals })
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
            match work(Attempt { scheduler: self, control }) {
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
            let records = &hardware.records;
            let noted = (hardware.gpu()).and_then(|gpu| {
                records.update(&gpu.abilities.info, |it| it.gave_wrong_samples = true)
            });
            noted
                .unwrap_or_else(|error| control.notify(format!("{error}; the fault is forgotten")));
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
        self.scheduler.hardware.priorities.install(self.control.priority, work)
    }

    /// Adds the time that `work` takes to one of the job's totals.
    pub fn timed<T>(self, total: fn(&mut Totals) -> &mut Duration, work: impl FnOnce() -> T) -> T {
        let (began, outcome) = (Instant::now(), work());
        *total(&mut lock(&self.scheduler.totals)) += began.elapsed();
        outcome
    }

    /// A reference orbit, which takes what it can from an `earlier` one or from the cache.
    pub(super) fn orbit(
        self,
        (centre, pitch, span): (&Centre, FloatExp, Span),
        earlier: Option<&Orbit>,
        milestone: Option<Milestone<'_>>,
    ) -> Result<Arc<Orbit>> {
        let reuse = Reuse { earlier, cache: self.scheduler.hardware.cache.as_ref() };
        let follow = || Orbit::watched(centre, pitch, span, milestone, reuse, self.control);
        let orbit = self.timed(|it| &mut it.reference, || self.on_cores(follow))?;
        lock(&self.scheduler.totals).reference_cached |= orbit.is_cached;
        Ok(Arc::new(orbit))
    }

    /// Adds samples that the user will see, as opposed to a probe's, to the job's totals.
    pub fn count(self, summary: &Summary) {
        let mut totals = lock(&self.scheduler.totals);
        totals.counted += summary.computed() as u64;
        totals.undecided += summary.blocks.iter().map(|it| u64::from(it.undecided)).sum::<u64>();
    }

    /// Gets the plan's engine ready for a job of so many `points`.
    pub(super) fn warm_up(self, prepared: &PreparedPlan, points: u64) -> Result<()> {
        match self.engine(prepared)? {
            Engine::Gpu(engine) => self.timed(|it| &mut it.startup, || engine.warm_up(points)),
            Engine::Cpu(_) => Ok(()),
        }
    }

    /// Samples any number of points. All come back computed, and a GPU's are cross-checked. The
    /// summary has at least so many `picks`, which are the first of the points' spread.
    pub(super) fn submit(
        self,
        prepared: &PreparedPlan,
        points: &Points,
        picks: usize,
        to_host: bool,
    ) -> Result<(SampleStore, Summary)> {
        self.control.check()?;
        let engine = self.engine(prepared)?;
        let picks = points.spread(picks.max(MAX_IN_SUBMISSION));
        let sample = || {
            let store = self.sample(&engine, points, to_host)?;
            let summary = self.timed(|it| &mut it.output, || Summary::of(&store, &picks))?;
            match (points.len() - summary.computed().min(points.len()), &engine) {
                (0, _) => Ok((store, summary)),
                (missing, Engine::Gpu(_)) => {
                    Err(GpuError::Uncomputed { missing, of: points.len() }.into())
                }
                (missing, _) => Err(Error::Failed(format!("{missing} samples were not computed"))),
            }
        };
        if matches!(engine, Engine::Cpu(_)) {
            return sample();
        }
        let Totals { startup, reference, pixels, .. } = self.scheduler.totals();
        let checked = points.select(&picks[..picks.len().min(MAX_IN_SUBMISSION)]);
        let (check, job_time) = (&self.scheduler.cross_check, startup + reference + pixels);
        check.beside(prepared, &checked, job_time, self.control, sample, |it| &it.1.picks)
    }

    fn sample(self, engine: &Engine, points: &Points, to_host: bool) -> Result<SampleStore> {
        let on_gpu = |engine: &GpuEngine, points: &Points| {
            self.timed(|it| &mut it.pixels, || engine.sample(points, self.control))
        };
        let capacity = match engine {
            Engine::Gpu(engine) if !to_host && points.len() <= GpuTile::capacity(engine.gpu()) => {
                return on_gpu(engine, points).map(SampleStore::Gpu);
            }
            Engine::Gpu(engine) => engine.capacity(),
            Engine::Cpu(engine) => engine.capacity(),
        };
        let mut whole = Tile::default();
        for part in &points.split(capacity) {
            whole.append(match engine {
                Engine::Gpu(engine) => on_gpu(engine, part)
                    .and_then(|tile| self.timed(|it| &mut it.output, || tile.read())),
                Engine::Cpu(engine) => self.timed(
                    |it| &mut it.pixels,
                    || self.on_cores(|| engine.sample(part, self.control)),
                ),
            }?);
            whole.reserve_for(points.len());
        }
        Ok(SampleStore::Host(whole))
    }

    fn engine(self, prepared: &PreparedPlan) -> Result<Engine> {
        let engine = self.untraced_engine(prepared)?;
        let &Plan { tracing, shader_f64, ref task, .. } = self.scheduler.plan_in_force(prepared);
        if !tracing.is_needed() {
            return Ok(engine);
        }
        let orbit = prepared.traced_orbit(|wanted| self.orbit(wanted, None, None))?;
        let limit = task.iterations;
        Ok(match engine {
            Engine::Cpu(engine) => {
                Engine::Cpu(Box::new(trace::Traced { engine, orbit, tracing, limit }))
            }
            Engine::Gpu(mut engine) => {
                let gpu = self.scheduler.hardware.gpu()?;
                let arithmetic = Arithmetic::new(&gpu, shader_f64)?;
                let tracer = || trace::on_gpu(tracing, limit, orbit, gpu, arithmetic);
                engine.tracer = Some(Box::new(self.timed(|it| &mut it.startup, tracer)?));
                Engine::Gpu(engine)
            }
        })
    }

    fn untraced_engine(self, prepared: &PreparedPlan) -> Result<Engine> {
        let Scheduler { hardware, choices, .. } = &**self.scheduler;
        let Plan { engine: kind, device, shader_f64, task, .. } =
            self.scheduler.plan_in_force(prepared);
        let orbit = || prepared.orbit_from(|wanted| self.orbit(wanted, None, None));
        let orbit = (*kind == EngineKind::Perturbation).then(orbit).transpose()?;
        if *device == Device::Cpu {
            let engine: Box<dyn CpuEngine> = match (kind, orbit) {
                (_, Some(orbit)) => Box::new(CpuPerturbation::new(task, orbit)),
                (EngineKind::Fixed, _) => Box::new(fixed::on_cpu(task)?),
                _ => Box::new(Mpfr::new(task)),
            };
            prepared.capacity.store(engine.capacity(), Relaxed);
            return Ok(Engine::Cpu(engine));
        }
        let gpu = self.timed(|it| &mut it.startup, || hardware.gpu())?;
        if hardware.keeps_failing() {
            return Err(GpuError::Lost("again and again".into()).into());
        } else if choices.may_leave_gpu()
            && hardware.records.get(&gpu.abilities.info).gave_wrong_samples
        {
            return Err(GpuError::Distrusted.into());
        }
        let engine = match (kind, orbit) {
            (_, Some(orbit)) => {
                let arithmetic =
                    self.timed(|it| &mut it.startup, || Arithmetic::new(&gpu, *shader_f64))?;
                self.timed(|it| &mut it.reference, || Table::of(&gpu, &orbit, arithmetic))?;
                self.timed(
                    |it| &mut it.startup,
                    || perturbation::on_gpu(task, orbit, gpu, arithmetic),
                )
            }
            (EngineKind::Fixed, _) => self.timed(|it| &mut it.startup, || fixed::on_gpu(task, gpu)),
            _ => self.timed(|it| &mut it.startup, || direct::on_gpu(*kind, task, gpu)),
        }?;
        prepared.capacity.store(engine.capacity(), Relaxed);
        Ok(Engine::Gpu(Box::new(engine)))
    }
}
