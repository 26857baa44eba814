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

use crate::control::Control;
use crate::engine::{Depot, Device, Engine, EngineKind, Tile};
use crate::error::{Error, Result};
use crate::gpu::lock;
use crate::orbit::{Orbit, Span};
use crate::view::{Frame, Lattice, Points};
use planner::Planner;
use recovery::Running;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

/// So that the GPU computes one tile while others are being read back.
const GPU_TILES_IN_FLIGHT: usize = 3;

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
    /// How far `timings.pixels` has been counted.
    counted_until: Mutex<Instant>,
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
        let counted_until = Mutex::new(Instant::now());
        Self { plan, hardware, orbit, running, may_leave_gpu: false, timings, counted_until }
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
        // Tiles may be in flight together, and time that they share counts once.
        let (computed, mut counted) = (Instant::now() - tile.readback, lock(&self.counted_until));
        let mut timings = lock(&self.timings);
        timings.pixels += computed.saturating_duration_since(began.max(*counted));
        timings.readback += tile.readback;
        *counted = computed.max(*counted);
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
    pub fn run<Label>(
        &self,
        tiles: Vec<(Label, Points)>,
        control: &Control,
        mut sink: impl FnMut(Label, Tile) -> Result<()>,
    ) -> Result<()> {
        let total: usize = tiles.iter().map(|(_, points)| points.len()).sum();
        control.report("pixels", 0.0);
        let lanes = if self.plan.device == Device::Gpu { GPU_TILES_IN_FLIGHT } else { 1 };
        let (labels, tiles): (Vec<_>, Vec<_>) = tiles.into_iter().unzip();
        std::thread::scope(|scope| {
            let start = |lane| {
                let (sender, receiver) = mpsc::sync_channel(0);
                let mut share = tiles.iter().skip(lane).step_by(lanes);
                scope.spawn(move || {
                    _ = share.try_for_each(|points| sender.send(self.sample(points, control)));
                });
                receiver
            };
            let receivers: Vec<_> = (0..lanes.min(tiles.len())).map(start).collect();
            let arrivals = receivers.iter().cycle().map_while(|receiver| receiver.recv().ok());
            let mut done = 0;
            for (label, tile) in labels.into_iter().zip(arrivals) {
                let tile = tile?;
                done += tile.samples.len();
                sink(label, tile)?;
                control.report("pixels", done as f64 / total as f64);
            }
            Ok(())
        })
    }
}
