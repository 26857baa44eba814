//! The one scheduler: it plans a job, feeds tiles to the engine and hands on the samples.

mod assembly;
mod calibration;
mod forecast;
mod hardware;
mod planner;
mod probe;
mod recovery;
mod request;
pub mod verify;

pub use hardware::Hardware;
pub use request::{Choices, DeviceChoice, EngineChoice, Plan, Request};

use crate::control::{Control, lock};
use crate::engine::{Depot, Device, Engine, EngineKind, Tile};
use crate::error::{Error, Result};
use crate::orbit::{Orbit, Span};
use crate::view::{Frame, Lattice, Points};
use planner::Planner;
use recovery::Running;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

/// Where a renderer's time has gone so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    /// Waiting for the adapter, its self-test and its shaders.
    pub startup: Duration,
    /// The reference orbit and its tables.
    pub reference: Duration,
    pub pixels: Duration,
    pub readback: Duration,
}

/// Adds the time that `work` takes to `total`.
pub fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let outcome = work();
    *total += began.elapsed();
    outcome
}

/// A frozen plan with its engine. It is costly to make, and may be shared between threads.
pub struct Renderer {
    plan: Plan,
    hardware: Hardware,
    orbit: Option<Arc<Orbit>>,
    running: Mutex<Running>,
    may_leave_gpu: bool,
    timings: Mutex<Timings>,
}

impl Renderer {
    /// Makes the plan and gets its engine ready, which includes the reference orbit.
    pub fn new(request: &Request, hardware: &Hardware, control: &Control) -> Result<Self> {
        Self::planned(request, hardware, None, control)
    }

    /// As [`Self::new`], but keeps this reference orbit while it suits the request, and is then
    /// quick.
    pub fn retarget(&self, request: &Request, control: &Control) -> Result<Self> {
        Self::planned(request, &self.hardware, self.orbit.clone(), control)
    }

    /// Takes up a stored plan.
    pub fn from_plan(plan: Plan, hardware: &Hardware, control: &Control) -> Result<Self> {
        if plan.device == Device::Gpu {
            hardware.warm_up();
        }
        let (task, mut timings) = (&plan.task, Timings::default());
        let follow = || {
            timed(&mut timings.reference, || {
                Orbit::new(&task.reference, task.pitch, Span::UpTo(task.iterations), control)
            })
        };
        let orbit =
            (plan.engine == EngineKind::Perturbation).then(follow).transpose()?.map(Arc::new);
        let engine = assembly::engine(&plan, orbit.as_ref(), hardware, &mut timings)?;
        Ok(Self::assembled(plan, hardware, orbit, engine, timings))
    }

    fn planned(
        request: &Request,
        hardware: &Hardware,
        orbit: Option<Arc<Orbit>>,
        control: &Control,
    ) -> Result<Self> {
        control.check()?;
        let mut planner =
            Planner { request, hardware, control, orbit, timings: Timings::default() };
        let prepare = |planner: &mut Planner<'_>| {
            let plan = planner.plan()?;
            let Planner { orbit, timings, .. } = planner;
            assembly::engine(&plan, orbit.as_ref(), hardware, timings).map(|engine| (plan, engine))
        };
        let may_leave_gpu = request.choices.may_leave_gpu();
        let choices = Choices { device: DeviceChoice::Cpu, ..request.choices };
        let on_cpu = Request { choices, ..request.clone() };
        let (plan, engine) = match prepare(&mut planner) {
            Err(Error::Gpu(why)) if may_leave_gpu => {
                control.notify(recovery::notice(&why, "using the CPU"));
                planner.request = &on_cpu;
                prepare(&mut planner)
            }
            prepared => prepared,
        }?;
        let Planner { orbit, timings, .. } = planner;
        Ok(Self { may_leave_gpu, ..Self::assembled(plan, hardware, orbit, engine, timings) })
    }

    fn assembled(
        plan: Plan,
        hardware: &Hardware,
        orbit: Option<Arc<Orbit>>,
        engine: Arc<dyn Engine>,
        timings: Timings,
    ) -> Self {
        let running = Mutex::new(Running { engine, restarts: 0 });
        let (hardware, timings) = (hardware.clone(), Mutex::new(timings));
        Self { plan, hardware, orbit, running, may_leave_gpu: false, timings }
    }

    /// Whether `frame` is near and coarse enough to be sampled accurately under this plan.
    pub fn serves(&self, frame: &Frame) -> bool {
        match &self.orbit {
            Some(orbit) if self.plan.engine == EngineKind::Perturbation => {
                planner::orbit_serves(orbit, frame, planner::FAR_PIXELS)
            }
            _ => {
                frame.pitch() >= self.plan.task.pitch
                    && self.lattice(frame).origin.norm() <= frame.radius() * 4.0
            }
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn timings(&self) -> Timings {
        *lock(&self.timings)
    }

    /// How many points in a tile keep the device busy. Other sizes give the same samples.
    pub fn capacity(&self) -> usize {
        lock(&self.running).engine.capacity()
    }

    /// The lattice of any frame that this renderer [serves](Self::serves).
    pub fn lattice(&self, frame: &Frame) -> Lattice {
        frame.lattice(&self.plan.task.reference)
    }

    /// One sample at the centre of each pixel.
    pub fn render(&self, frame: &Frame, control: &Control) -> Result<Tile> {
        self.sample(&Points::grid(self.lattice(frame), frame.grid(frame.size.rect())), control)
    }

    /// Any number of points. Reports no progress.
    pub fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        let began = Instant::now();
        let mut tile = Tile::default();
        for part in points.split(self.capacity()) {
            tile.append(self.sample_despite_faults(&part, control)?);
        }
        let mut timings = lock(&self.timings);
        timings.pixels += began.elapsed().saturating_sub(tile.readback);
        timings.readback += tile.readback;
        Ok(tile)
    }

    /// As [`Self::sample`], but leaves the samples on a GPU. If that fails the depot is lost too,
    /// so recovery is the caller's.
    pub fn sample_into(&self, points: &Points, mut depot: Depot, control: &Control) -> Result<()> {
        let (began, engine) = (Instant::now(), lock(&self.running).engine.clone());
        for part in points.split(engine.capacity()) {
            control.check()?;
            engine.sample_into(&part, depot, control)?;
            depot.first += part.len();
        }
        lock(&self.timings).pixels += began.elapsed();
        Ok(())
    }

    /// Samples the tiles in order and reports progress. `sink` gets each with its label, on the
    /// calling thread, while the next is being computed.
    pub fn run<Label: Send>(
        &self,
        tiles: Vec<(Label, Points)>,
        control: &Control,
        mut sink: impl FnMut(Label, Tile) -> Result<()>,
    ) -> Result<()> {
        let total: usize = tiles.iter().map(|(_, points)| points.len()).sum();
        control.report("pixels", 0.0);
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(0);
            scope.spawn(move || {
                for (label, points) in tiles {
                    let tile = self.sample(&points, control);
                    let failed = tile.is_err();
                    if sender.send((label, tile)).is_err() || failed {
                        break;
                    }
                }
            });
            let mut done = 0;
            receiver.into_iter().try_for_each(|(label, tile)| {
                let tile = tile?;
                done += tile.samples.len();
                sink(label, tile)?;
                control.report("pixels", done as f64 / total as f64);
                Ok(())
            })
        })
    }
}
