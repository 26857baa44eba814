//! The one way to the engines. It builds a plan's engine, gives it points, and checks its work.

use super::cross_check::MAX_CHECKED_POINTS;
use super::job::{Attempt, Job, Totals};
use super::prepared::{PreparedPlan, WantedOrbit};
use super::request::Plan;
use crate::engine::mpfr::Mpfr;
use crate::engine::perturbation::{self, Arithmetic, CpuPerturbation, GpuBlaTable};
use crate::engine::{
    CpuEngine, Device, EngineKind, GpuEngine, GpuTile, SampleStore, Summary, Tile,
};
use crate::engine::{direct, fixed, trace};
use crate::error::{GpuError, Result};
use crate::gpu::Gpu;
use crate::view::Points;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

enum Engine {
    Cpu(Box<dyn CpuEngine>),
    Gpu(Box<GpuEngine>),
}

/// Gets the plan's engine ready for a job of so many `points`.
pub fn warm_up(attempt: Attempt<'_>, prepared: &PreparedPlan, points: u64) -> Result<()> {
    match Engine::new(attempt, prepared)? {
        Engine::Gpu(engine) => attempt.starting_up(|| engine.warm_up(points)),
        Engine::Cpu(_) => Ok(()),
    }
}

/// Samples any number of points. All come back computed, and a GPU's are cross-checked. The
/// summary has at least so many `picks`, which are the first of the points' spread.
pub fn submit(
    attempt: Attempt<'_>,
    prepared: &PreparedPlan,
    points: &Points,
    picks: usize,
    to_host: bool,
) -> Result<(SampleStore, Summary)> {
    attempt.control.check()?;
    let engine = Engine::new(attempt, prepared)?;
    let picks = points.spread(picks.max(MAX_CHECKED_POINTS));
    let sample = || {
        let store = engine.sample(attempt, points, to_host)?;
        let summary = attempt.timed(|totals| &mut totals.output, || Summary::of(&store, &picks))?;
        match (points.len().saturating_sub(summary.computed()), &engine) {
            (0, _) => Ok((store, summary)),
            (missing, Engine::Gpu(_)) => {
                Err(GpuError::Uncomputed { missing, of: points.len() }.into())
            }
            (missing, Engine::Cpu(_)) => panic!("the CPU left {missing} samples uncomputed"),
        }
    };
    if matches!(engine, Engine::Cpu(_)) {
        return sample();
    }
    let Totals { startup, reference, pixels, .. } = attempt.job.totals();
    let job_time = startup + reference + pixels;
    let checked = points.select(&picks[..picks.len().min(MAX_CHECKED_POINTS)]);
    let check = &attempt.job.cross_check;
    check.beside(prepared, &checked, job_time, attempt.control, sample, |found| &found.1.picks)
}

impl Engine {
    /// This is cheap after the first time, since the orbit, its upload and the shaders are kept.
    fn new(attempt: Attempt<'_>, prepared: &PreparedPlan) -> Result<Self> {
        let plan = attempt.job.plan_in_force(prepared);
        let engine = Self::untraced(attempt, prepared, plan)?;
        prepared.capacity.store(engine.capacity(), Relaxed);
        let tracing = plan.tracing;
        if !tracing.is_needed() {
            return Ok(engine);
        }
        let orbit = prepared.traced_orbit(|wanted| attempt.orbit(wanted, None, None))?;
        let limit = plan.task.iterations;
        let has_checkpoints = plan.checkpoint_tail() > 0;
        Ok(match engine {
            Self::Cpu(engine) => {
                Self::Cpu(Box::new(trace::Traced { engine, orbit, tracing, limit }))
            }
            Self::Gpu(mut engine) => {
                let gpu = attempt.job.hardware.gpu()?;
                let arithmetic = Arithmetic::new(&gpu, plan.shader_f64)?;
                let tracer =
                    || trace::on_gpu(tracing, limit, orbit, gpu, arithmetic, has_checkpoints);
                engine.tracer = Some(Box::new(attempt.starting_up(tracer)?));
                Self::Gpu(engine)
            }
        })
    }

    fn untraced(attempt: Attempt<'_>, prepared: &PreparedPlan, plan: &Plan) -> Result<Self> {
        let task = &plan.task;
        let follow = |wanted: WantedOrbit<'_>| attempt.orbit(wanted, None, None);
        let tail = plan.checkpoint_tail();
        let needs_orbit = plan.engine == EngineKind::Perturbation;
        let orbit = needs_orbit.then(|| prepared.orbit_from(follow)).transpose()?;
        if plan.device == Device::Cpu {
            return Ok(Self::Cpu(match (plan.engine, orbit) {
                (_, Some(orbit)) => Box::new(CpuPerturbation::new(task, orbit).with_tail(tail)),
                (EngineKind::Fixed, _) => Box::new(fixed::on_cpu(task)?),
                _ => Box::new(Mpfr::new(task)),
            }));
        }
        let gpu = trusted_gpu(attempt)?;
        let engine = match (plan.engine, orbit) {
            (_, Some(orbit)) => {
                let arithmetic = attempt.starting_up(|| Arithmetic::new(&gpu, plan.shader_f64))?;
                let upload = || GpuBlaTable::of(&gpu, &orbit, arithmetic);
                attempt.timed(|totals| &mut totals.reference, upload)?;
                attempt.starting_up(|| perturbation::on_gpu(task, orbit, gpu, arithmetic, tail))
            }
            (EngineKind::Fixed, _) => attempt.starting_up(|| fixed::on_gpu(task, gpu)),
            (kind, _) => attempt.starting_up(|| direct::on_gpu(kind, task, gpu)),
        };
        Ok(Self::Gpu(Box::new(engine?)))
    }

    fn capacity(&self) -> usize {
        match self {
            Self::Cpu(engine) => engine.capacity(),
            Self::Gpu(engine) => engine.capacity(),
        }
    }

    /// A GPU's samples stay there, unless they are wanted on the host or fill more than a buffer.
    fn sample(&self, attempt: Attempt<'_>, points: &Points, to_host: bool) -> Result<SampleStore> {
        let on_gpu = |engine: &GpuEngine, points: &Points| {
            attempt.timed(|totals| &mut totals.pixels, || engine.sample(points, attempt.control))
        };
        if let Self::Gpu(engine) = self
            && !to_host
            && points.len() <= GpuTile::capacity(engine.gpu())
        {
            return on_gpu(engine, points).map(SampleStore::Gpu);
        }
        let mut whole = Tile::default();
        for part in &points.split(self.capacity()) {
            whole.append(match self {
                Self::Gpu(engine) => {
                    let tile = on_gpu(engine, part)?;
                    attempt.timed(|totals| &mut totals.output, || tile.read())?
                }
                Self::Cpu(engine) => {
                    let sample = || attempt.on_cores(|| engine.sample(part, attempt.control));
                    attempt.timed(|totals| &mut totals.pixels, sample)?
                }
            });
            whole.reserve_for(points.len());
        }
        Ok(SampleStore::Host(whole))
    }
}

/// The GPU, unless its past speaks against it.
fn trusted_gpu(attempt: Attempt<'_>) -> Result<Arc<Gpu>> {
    let Job { hardware, choices, .. } = &**attempt.job;
    let gpu = attempt.starting_up(|| hardware.gpu())?;
    if hardware.keeps_failing() {
        Err(GpuError::Lost("again and again".into()).into())
    } else if choices.may_leave_gpu()
        && hardware.records.get(&gpu.abilities.info).gave_wrong_samples
    {
        Err(GpuError::Distrusted.into())
    } else {
        Ok(gpu)
    }
}
