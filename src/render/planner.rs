//! Turns a request into a plan: the orbit, the iteration limit, the engine and the device.

use super::calibration::{self, prefers_f64};
use super::forecast::Forecast;
use super::hardware::Hardware;
use super::prepared::PreparedPlan;
use super::request::{Choices, DeviceChoice, EngineChoice, Plan, Request};
use super::scheduler::{Attempt, Scheduler};
use super::{limit, probe};
use crate::engine::perturbation::{CpuPerturbation, Rising};
use crate::engine::{Device, EngineKind, MAX_ITERATIONS, Task, Tile, direct, fixed};
use crate::error::{Error, GpuError, Result};
use crate::gpu::Gpu;
use crate::numeric::FloatExp;
use crate::orbit::{Milestone, Orbit, Span};
use crate::view::{Frame, Points};
use std::sync::Arc;

/// With more iterations, stopping interior points early saves more than one f32 does.
const MAX_PLAIN_ITERATIONS: u64 = 8192;

/// An orbit further than this many pixels from a frame is replaced, because jumps get shorter.
const NEAR_PIXELS: f64 = (1 << 15) as f64;
/// Up to here it is still accurate.
pub const FAR_PIXELS: f64 = (1 << 21) as f64;

/// Whether `orbit` is precise enough for `frame` and within `pixels` of it.
pub fn orbit_serves(orbit: &Orbit, frame: &Frame, pixels: f64) -> bool {
    let pitch = frame.pitch();
    // Only a drift that has grown by zooming in counts: a new orbit would have the rest too.
    let drift = orbit.drift().min(orbit.pitch * (NEAR_PIXELS / 8.0));
    let outgrown = orbit.drift() > drift && pitch < orbit.pitch * 0.5;
    let distance = frame.view.centre.offset_from(&orbit.centre, pitch).norm() + drift;
    pitch >= orbit.finest_pitch()
        && !outgrown
        && distance / pitch <= FloatExp::from(pixels.min(orbit.furthest_pixels()))
}

/// An engine, and the GPU that it runs on if any.
type Placement = (EngineKind, Option<Arc<Gpu>>);

pub struct Planner<'a> {
    attempt: Attempt<'a>,
    request: &'a Request,
    /// The request's, unless the job has left the GPU.
    choices: Choices,
    hardware: &'a Hardware,
    /// An earlier orbit, then the one that the plan uses, if any.
    orbit: &'a mut Option<Arc<Orbit>>,
    /// The earlier orbit if it does not serve, though a new one may share its beginning.
    outgrown: Option<Arc<Orbit>>,
}

impl<'a> Planner<'a> {
    pub fn new(
        attempt: Attempt<'a>,
        request: &'a Request,
        orbit: &'a mut Option<Arc<Orbit>>,
    ) -> Self {
        let (scheduler, mut choices) = (attempt.scheduler, request.choices);
        if scheduler.has_left_gpu() {
            choices.device = DeviceChoice::Cpu;
        }
        Self { attempt, request, choices, hardware: &scheduler.hardware, orbit, outgrown: None }
    }

    pub fn plan(mut self) -> Result<Plan> {
        self.attempt.control.check()?;
        let (Request { frame, iterations, detail, .. }, choices) = (self.request, self.choices);
        if iterations.is_some_and(|limit| !(1..=MAX_ITERATIONS).contains(&limit)) {
            return Err(Error::Input(format!("iterations must be from 1 to {MAX_ITERATIONS}")));
        }
        let likely = self.forecast().favours_gpu();
        if choices.device == DeviceChoice::Gpu || (choices.device == DeviceChoice::Auto && likely) {
            self.hardware.warm_up();
        }
        self.outgrown = self.orbit.take_if(|orbit| {
            !orbit_serves(orbit, frame, NEAR_PIXELS)
                || orbit.reach() < iterations.unwrap_or(u64::MAX)
        });

        let mut task = Task {
            reference: frame.view.centre.clone(),
            pitch: frame.pitch(),
            iterations: iterations.map_or_else(|| self.automatic_iterations(), Ok)?,
            detail: *detail,
        };
        let (engine, gpu) = match choices.engine {
            EngineChoice::Auto | EngineChoice::Perturbation => self.tuned(&mut task)?,
            EngineChoice::Direct => self.ladder(&task)?,
            EngineChoice::Single => self.rung(EngineKind::Single, &task)?,
            EngineChoice::Double => self.rung(EngineKind::Double, &task)?,
            EngineChoice::Quad => self.rung(EngineKind::Quad, &task)?,
            EngineChoice::Mpfr => self.rung(EngineKind::Mpfr, &task)?,
            EngineChoice::Fixed => {
                fixed::check_depth(&task)?;
                let gpu = self.chosen_gpu()?;
                let is_slower = |gpu: &Arc<Gpu>| gpu.abilities.outruns_cpu == Some(false);
                let is_auto = choices.device == DeviceChoice::Auto;
                (EngineKind::Fixed, gpu.filter(|gpu| !(is_auto && is_slower(gpu))))
            }
        };
        let shader_f64 = match &gpu {
            Some(gpu) if engine == EngineKind::Perturbation => self.uses_f64(gpu)?,
            _ => false,
        };
        Ok(Plan {
            engine,
            device: if gpu.is_some() { Device::Gpu } else { Device::Cpu },
            adapter: gpu.map(|gpu| gpu.name().to_owned()),
            shader_f64,
            task,
            tracing: self.request.tracing,
        })
    }

    /// Perturbation, unless one f32 is enough and the limit too low for its tricks to pay.
    fn tuned(&mut self, task: &mut Task) -> Result<Placement> {
        let choices = self.choices;
        let orbit = self.orbit(Span::UpTo(task.iterations))?;
        let gpu = match choices.device {
            DeviceChoice::Auto => self.faster_gpu(&orbit, task)?,
            _ => self.chosen_gpu()?,
        };
        if let Some(open) = &gpu {
            let plain = choices.engine == EngineChoice::Auto
                && task.iterations <= MAX_PLAIN_ITERATIONS
                && direct::rung_for(task) == EngineKind::Single;
            if plain && self.passes_self_test(open)? {
                return Ok((EngineKind::Single, gpu));
            }
        }
        task.reference = orbit.centre.clone();
        Ok((EngineKind::Perturbation, gpu))
    }

    /// The cheapest rung that resolves the view and has a device to run on.
    fn ladder(&self, task: &Task) -> Result<Placement> {
        let (kind, device) = (direct::rung_for(task), self.choices.device);
        if kind == EngineKind::Mpfr || device == DeviceChoice::Cpu {
            return self.rung(EngineKind::Mpfr, task);
        }
        let gpu = self.gpu()?;
        if self.passes_self_test(&gpu)? {
            return Ok((kind, Some(gpu)));
        }
        self.attempt.control.notify(format!("{}; using integers", GpuError::FailsSelfTest));
        Ok((EngineKind::Fixed, Some(gpu)))
    }

    fn rung(&self, kind: EngineKind, task: &Task) -> Result<Placement> {
        direct::check_depth(kind, task)?;
        let refuse = |only: &str| {
            Err(Error::Input(format!(
                "this view needs the {kind} engine, which runs only on the {only}"
            )))
        };
        match (kind, self.choices.device) {
            (EngineKind::Mpfr, DeviceChoice::Gpu) => refuse("CPU"),
            (EngineKind::Mpfr, _) => Ok((kind, None)),
            (_, DeviceChoice::Cpu) => refuse("GPU"),
            _ => Ok((kind, Some(self.gpu()?))),
        }
    }

    /// The one that the user's choice of device allows, if there is one.
    fn chosen_gpu(&self) -> Result<Option<Arc<Gpu>>> {
        match (self.choices.device != DeviceChoice::Cpu).then(|| self.gpu()).transpose() {
            Err(Error::Gpu(GpuError::NoAdapter)) if self.choices.device == DeviceChoice::Auto => {
                Ok(None)
            }
            opened => opened,
        }
    }

    /// The GPU, if it would finish the job sooner. A run that has to measure it decides from what
    /// it stored, and so as the next run will.
    fn faster_gpu(&self, orbit: &Arc<Orbit>, task: &Task) -> Result<Option<Arc<Gpu>>> {
        let (is_settled, mut job) = (self.hardware.gpu_is_settled(), self.forecast());
        if !is_settled {
            job = job.probed(&self.sample(orbit, &self.probe(orbit), task.iterations)?);
            if !job.favours_gpu_after(orbit) && !job.is_long() {
                return Ok(None);
            }
        }
        let Some(gpu) = self.chosen_gpu()? else {
            return Ok(None);
        };
        let is_faster = match gpu.abilities.outruns_cpu {
            Some(known) => known,
            None => {
                let (records, control) = (&self.hardware.records, self.attempt.control);
                let speeds = || calibration::speeds(&gpu, records, control);
                let job = job.with(self.attempt.timed(|it| &mut it.startup, speeds)?);
                if is_settled { job.gpu_is_faster() } else { job.favours_gpu_after(orbit) }
            }
        };
        self.hardware.set_declined(!is_settled && !is_faster);
        Ok(is_faster.then_some(gpu))
    }

    fn gpu(&self) -> Result<Arc<Gpu>> {
        self.attempt.timed(|it| &mut it.startup, || self.hardware.gpu())
    }

    fn passes_self_test(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        Ok(self.attempt.timed(|it| &mut it.startup, || gpu.limb_variant())?.is_some())
    }

    fn uses_f64(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        Ok(!self.choices.no_f64
            && self.attempt.timed(
                |it| &mut it.startup,
                || prefers_f64(gpu, &self.hardware.records, self.attempt.control),
            )?)
    }

    fn orbit(&mut self, span: Span) -> Result<Arc<Orbit>> {
        if let Some(orbit) = &*self.orbit {
            return Ok(orbit.clone());
        }
        let frame = &self.request.frame;
        let warm_up = || self.hardware.warm_up();
        let milestone = (self.forecast().steps_before_opening(frame.pitch(), span))
            .filter(|_| self.choices.device == DeviceChoice::Auto)
            .map(|step| Milestone { step, reached: &warm_up });
        let wanted = (&frame.view.centre, frame.pitch(), span);
        let orbit = self.attempt.orbit(wanted, self.outgrown.take().as_deref(), milestone)?;
        Ok(self.orbit.insert(orbit).clone())
    }

    fn automatic_iterations(&mut self) -> Result<u64> {
        let fresh = self.orbit.is_none();
        let orbit = self.orbit(Span::Open)?;
        let task = probe_task(&orbit, limit::FIRST_ITERATIONS.min(orbit.reach()));
        let (probe, control) = (self.probe(&orbit), &self.attempt.control.part());
        let raise = |probe: &mut Rising<'_>| limit::automatic(orbit.reach(), probe);
        let engine = CpuPerturbation::new(&task, orbit.clone());
        let limit = self.attempt.on_cores(|| engine.rising(&probe, control, raise))?;
        // A stored plan follows its orbit up to the limit, and must come to the same end.
        Ok(if fresh { limit.max(orbit.length()).min(MAX_ITERATIONS) } else { limit })
    }

    fn probe(&self, orbit: &Orbit) -> Points {
        let frame = &self.request.frame;
        Points::grid(frame.lattice(&orbit.centre), probe::rough_grid(frame.size))
    }

    /// On the CPU, where work is counted, and as a job of its own, whose time is not the pixels'.
    fn sample(&self, orbit: &Arc<Orbit>, points: &Points, iterations: u64) -> Result<Tile> {
        let task = probe_task(orbit, iterations);
        let (engine, device) = (EngineKind::Perturbation, Device::Cpu);
        let plan = Plan {
            engine,
            device,
            adapter: None,
            shader_f64: false,
            task,
            tracing: Default::default(),
        };
        let prepared = PreparedPlan::new(plan, Some(orbit.clone()), false);
        let sample =
            |attempt: Attempt<'_>| attempt.submit(&prepared, points, 0, true)?.0.into_host();
        Scheduler::new(self.hardware, Choices::PERTURBATION_ON_CPU)
            .run(self.attempt.control, sample)
    }

    fn forecast(&self) -> Forecast {
        let speeds = self.hardware.records.usual_speeds();
        Forecast::usual(self.request.workload, self.choices.no_f64, speeds)
    }
}

fn probe_task(orbit: &Orbit, iterations: u64) -> Task {
    Task { reference: orbit.centre.clone(), pitch: orbit.pitch, iterations, detail: false }
}
