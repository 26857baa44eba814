//! A frozen plan, ready to be sampled.

use super::hardware::Hardware;
use super::job::{Attempt, Job};
use super::orbits::{FAR_PIXELS, orbit_serves};
use super::prepared::PreparedPlan;
use super::request::{EngineChoice, Plan, SampleRequest};
use super::{cost, limit, planner, probe, submission};
use crate::control::Control;
use crate::engine::perturbation::CpuPerturbation;
use crate::engine::{CpuEngine, Device, EngineKind, SampleStore, Status, Summary, Task, Tile};
use crate::error::Result;
use crate::numeric::ComplexExp;
use crate::orbit::Orbit;
use crate::view::{Frame, Lattice, Points};
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// A plan with its reference orbit. It is costly to make, and may be shared between threads.
pub struct Renderer {
    pub job: Arc<Job>,
    prepared: PreparedPlan,
}

impl Renderer {
    /// Starts a job: makes the plan and gets its engine ready, which includes the reference orbit.
    pub fn new(request: &SampleRequest, hardware: &Hardware, control: &Control) -> Result<Self> {
        Self::in_job(&Job::new(hardware, request.choices), request, None, control)
    }

    /// As [`Self::new`], but keeps this reference orbit while it suits the request, and is then
    /// quick.
    pub fn retarget(&self, request: &SampleRequest, control: &Control) -> Result<Self> {
        let job = Job::new(&self.job.hardware, request.choices);
        Self::in_job(&job, request, self.orbit(), control)
    }

    /// The same orbit and iteration limit, on the engine and device that `request` chooses. This
    /// renderer must have been made for its frame.
    pub fn with_choices_of(&self, request: &SampleRequest, control: &Control) -> Result<Self> {
        let own = &self.prepared.plan;
        let request = SampleRequest { iterations: Some(own.task.iterations), ..request.clone() };
        let mut renderer = self.retarget(&request, control)?;
        renderer.prepared.plan.has_automatic_limit = own.has_automatic_limit;
        renderer.prepared.on_cpu.has_automatic_limit = own.has_automatic_limit;
        Ok(renderer)
    }

    /// One plan of a job that may have several. It keeps `orbit` if that suits.
    pub fn in_job(
        job: &Arc<Job>,
        request: &SampleRequest,
        mut orbit: Option<Arc<Orbit>>,
        control: &Control,
    ) -> Result<Self> {
        job.run(control, |attempt| Self::within(attempt, request, &mut orbit))
    }

    /// As [`Self::in_job`], for work that is already in an attempt.
    pub fn within(
        attempt: Attempt<'_>,
        request: &SampleRequest,
        orbit: &mut Option<Arc<Orbit>>,
    ) -> Result<Self> {
        let hardware = &attempt.job.hardware;
        let plan = hardware.on_own_threads(|| planner::plan(attempt, request, orbit))?;
        Self::warmed_up(attempt, plan, orbit.clone(), request.workload)
    }

    /// Takes up a stored plan.
    pub fn from_plan(plan: Plan, job: &Arc<Job>, control: &Control) -> Result<Self> {
        if plan.device == Device::Gpu {
            job.hardware.warm_up();
        }
        job.run(control, |attempt| Self::warmed_up(attempt, plan.clone(), None, 0))
    }

    fn warmed_up(
        attempt: Attempt<'_>,
        plan: Plan,
        orbit: Option<Arc<Orbit>>,
        points: u64,
    ) -> Result<Self> {
        let job = attempt.job.clone();
        let prepared = PreparedPlan::new(plan, orbit, job.choices.engine == EngineChoice::Direct);
        job.hardware.on_own_threads(|| submission::warm_up(attempt, &prepared, points))?;
        Ok(Self { job, prepared })
    }

    /// The plan that was made, or its twin on the CPU once the job has left the GPU.
    pub fn plan(&self) -> &Plan {
        self.job.plan_in_force(&self.prepared)
    }

    pub fn orbit(&self) -> Option<Arc<Orbit>> {
        self.prepared.known_orbit()
    }

    /// About how long one core takes for the reference orbit, if there is one.
    pub fn orbit_seconds(&self) -> f64 {
        let step_seconds = cost::orbit_step_seconds(self.plan().task.resolution());
        self.orbit().map_or(0.0, |orbit| orbit.length() as f64 * step_seconds)
    }

    /// Whether `frame` is near and coarse enough to be sampled accurately under this plan.
    pub fn serves(&self, frame: &Frame) -> bool {
        let Plan { engine, task, .. } = &self.prepared.plan;
        match self.orbit().filter(|_| *engine == EngineKind::Perturbation) {
            Some(orbit) => orbit_serves(&orbit, frame, FAR_PIXELS),
            None => {
                task.julia.as_ref().map(|julia| &julia.c) == frame.view.julia.as_ref()
                    && frame.pitch() >= task.pitch
                    && self.lattice(frame).origin.norm() <= frame.radius() * 4.0
            }
        }
    }

    /// How many points keep the device busy. Other numbers give the same samples.
    pub fn capacity(&self) -> usize {
        self.prepared.capacity.load(Ordering::Relaxed)
    }

    /// The lattice of any frame that this renderer [serves](Self::serves). It may also be such a
    /// frame of a Julia set whose c is nearby, though no point of that is proven interior.
    pub fn lattice(&self, frame: &Frame) -> Lattice {
        let task = &self.plan().task;
        let both = frame.view.julia.as_ref().zip(task.julia.as_ref());
        let c_offset = both.map(|(c, planned)| c.offset_from(&planned.c, task.resolution()));
        Lattice { c_offset: c_offset.unwrap_or(ComplexExp::ZERO), ..frame.lattice(&task.reference) }
    }

    /// The centre of each pixel.
    pub fn centres(&self, frame: &Frame) -> Points {
        Points::grid(self.lattice(frame), frame.grid(frame.size.rect()))
    }

    /// Samples any number of points, and leaves them on the device that computed them. The summary
    /// has at least so many `picks`, which are the first of the points' [spread](Points::spread).
    pub fn submit(
        &self,
        points: &Points,
        picks: usize,
        attempt: Attempt<'_>,
    ) -> Result<(SampleStore, Summary)> {
        let submit = || submission::submit(attempt, &self.prepared, points, picks, false);
        self.job.hardware.on_own_threads(submit)
    }

    /// As [`Self::submit`], but brings the samples to the host, a tile at a time.
    pub fn submit_to_host(
        &self,
        points: &Points,
        picks: usize,
        attempt: Attempt<'_>,
    ) -> Result<(Tile, Summary)> {
        let submit = || submission::submit(attempt, &self.prepared, points, picks, true);
        let (store, summary) = self.job.hardware.on_own_threads(submit)?;
        Ok((store.into_host()?, summary))
    }

    /// As [`Self::submit_to_host`], in an attempt of its own.
    pub fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        self.job.run(control, |attempt| Ok(self.submit_to_host(points, 0, attempt)?.0))
    }

    pub fn render(&self, frame: &Frame, control: &Control) -> Result<Tile> {
        self.sample(&self.centres(frame), control)
    }

    /// How many of `points` are undecided, when so many `reached_limit`.
    ///
    /// The direct engines prove nothing interior, so all of the set reaches their limit. For them,
    /// perturbation samples up to `max_resampled` of the points again, and its share is taken.
    pub fn undecided(
        &self,
        points: &Points,
        reached_limit: u64,
        max_resampled: usize,
        control: &Control,
    ) -> Result<u64> {
        if reached_limit == 0 || self.plan().engine == EngineKind::Perturbation {
            return Ok(reached_limit);
        }
        let resampled = points.select(&points.spread(max_resampled));
        let task = Task { detail: false, ..self.plan().task.clone() };
        let tile = self.job.run(&control.part(), |attempt| {
            attempt.on_cores(|| {
                let engine = CpuPerturbation::new(&task, self.prepared.orbit(attempt.control)?);
                engine.sample(&resampled, attempt.control)
            })
        })?;
        let share = limit::share_of(Status::LimitReached, &tile.samples);
        Ok(reached_limit.min((share * points.len() as f64).round() as u64))
    }

    /// Samples the frame's [probe](probe).
    pub fn probe(&self, frame: &Frame, control: &Control) -> Result<Tile> {
        self.sample(&Points::grid(self.lattice(frame), probe::grid(frame.size)), control)
    }
}

impl AsRef<Self> for Renderer {
    fn as_ref(&self) -> &Self {
        self
    }
}
