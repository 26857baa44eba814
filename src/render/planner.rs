//! Turns a request into a plan: the orbit, the iteration limit, the engine and the device.

use super::calibration::{self, prefers_f64};
use super::forecast::Forecast;
use super::hardware::Hardware;
use super::job::{Attempt, Job};
use super::orbits::OrbitSource;
use super::request::{Choices, DeviceChoice, EngineChoice, Plan, SampleRequest};
use crate::control::Control;
use crate::engine::{Device, EngineKind, MAX_ITERATIONS, Task, direct, fixed};
use crate::error::{Error, GpuError, RenderError, Result};
use crate::gpu::Gpu;
use crate::orbit::{Orbit, Span};
use crate::view::Frame;
use std::sync::Arc;

/// With more iterations, stopping interior points early saves more than one f32 does.
const MAX_SINGLE_ITERATIONS: u64 = 8192;

/// An engine, and the GPU that it runs on if any.
type EngineAndGpu = (EngineKind, Option<Arc<Gpu>>);

/// The limit that a picture of `frame` gets when none is given.
pub fn automatic_limit(frame: &Frame, hardware: &Hardware, control: &Control) -> Result<u64> {
    Job::new(hardware, Choices::PERTURBATION_ON_CPU).run(control, |attempt| {
        OrbitSource::new(attempt, frame, None, &mut None, None).automatic_limit()
    })
}

impl Hardware {
    /// Opens the GPU if it repays that over many jobs, which have so many `points` in all. Each job
    /// then takes it if it is the faster device. A failure is left for the job that needs it.
    pub fn prepare_for(&self, points: u64, choices: Choices) {
        let forecast = Forecast::usual(points, choices.no_f64, self.records.usual_speeds());
        if choices.device == DeviceChoice::Auto && forecast.favours_gpu() && self.gpu().is_ok() {
            self.set_declined(false);
        }
    }
}

/// Keeps `orbit` if that serves the request, and otherwise leaves there the one that the plan uses.
pub fn plan(
    attempt: Attempt<'_>,
    request: &SampleRequest,
    orbit: &mut Option<Arc<Orbit>>,
) -> Result<Plan> {
    attempt.control.check()?;
    if request.iterations.is_some_and(|limit| !(1..=MAX_ITERATIONS).contains(&limit)) {
        return Err(RenderError::LimitOutOfRange { max: MAX_ITERATIONS }.into());
    }
    let mut choices = request.choices;
    if attempt.job.has_left_gpu() {
        choices.device = DeviceChoice::Cpu;
    }
    let hardware = &attempt.job.hardware;
    let speeds = hardware.records.usual_speeds();
    let forecast = Forecast::usual(request.workload, choices.no_f64, speeds);

    // The GPU opens in the background: now if it is likely to be used, or beside a long orbit.
    let is_auto = choices.device == DeviceChoice::Auto;
    if choices.device == DeviceChoice::Gpu || (is_auto && forecast.favours_gpu()) {
        hardware.warm_up();
    }
    let SampleRequest { frame, iterations, .. } = request;
    let orbits = OrbitSource::new(attempt, frame, *iterations, orbit, is_auto.then_some(forecast));
    Planner { attempt, choices, hardware, forecast, orbits }.plan(request)
}

struct Planner<'a> {
    attempt: Attempt<'a>,
    /// The request's choices, unless the job has left the GPU.
    choices: Choices,
    hardware: &'a Hardware,
    /// The job's cost, as far as it can be told before any point is sampled.
    forecast: Forecast,
    orbits: OrbitSource<'a>,
}

impl Planner<'_> {
    fn plan(mut self, request: &SampleRequest) -> Result<Plan> {
        let mut task = Task {
            reference: request.frame.view.centre.clone(),
            pitch: request.frame.pitch(),
            iterations: request.iterations.map_or_else(|| self.orbits.automatic_limit(), Ok)?,
            detail: request.detail,
            julia: None,
        };
        if request.frame.view.julia.is_some() {
            let orbit = self.orbits.orbit(Span::UpTo(task.iterations))?;
            task.julia = Task::along(&orbit, task.iterations).julia;
        }
        let (engine, gpu) = match self.choices.engine {
            EngineChoice::Auto | EngineChoice::Perturbation => self.fastest(&mut task)?,
            EngineChoice::Direct => self.ladder(&task)?,
            EngineChoice::Single => self.rung(EngineKind::Single, &task)?,
            EngineChoice::Double => self.rung(EngineKind::Double, &task)?,
            EngineChoice::Quad => self.rung(EngineKind::Quad, &task)?,
            EngineChoice::Mpfr => self.rung(EngineKind::Mpfr, &task)?,
            EngineChoice::Fixed => self.fixed_point(&task)?,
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
            has_automatic_limit: request.iterations.is_none(),
            tracing: request.tracing,
        })
    }

    /// Perturbation, unless one f32 is enough and the limit too low for its short cuts to pay.
    fn fastest(&mut self, task: &mut Task) -> Result<EngineAndGpu> {
        let orbit = self.orbits.orbit(Span::UpTo(task.iterations))?;
        let gpu = match self.choices.device {
            DeviceChoice::Auto => self.faster_gpu(&orbit, task)?,
            _ => self.chosen_gpu()?,
        };
        if let Some(open) = &gpu {
            let suits_single = self.choices.engine == EngineChoice::Auto
                && task.iterations <= MAX_SINGLE_ITERATIONS
                && direct::rung_for(task) == EngineKind::Single;
            if suits_single && self.passes_self_test(open)? {
                return Ok((EngineKind::Single, gpu));
            }
        }
        task.reference = orbit.centre.clone();
        Ok((EngineKind::Perturbation, gpu))
    }

    /// The cheapest rung that resolves the view and has a device to run on.
    fn ladder(&self, task: &Task) -> Result<EngineAndGpu> {
        let kind = direct::rung_for(task);
        if kind == EngineKind::Mpfr || self.choices.device == DeviceChoice::Cpu {
            return self.rung(EngineKind::Mpfr, task);
        }
        let gpu = self.gpu()?;
        if self.passes_self_test(&gpu)? {
            return Ok((kind, Some(gpu)));
        }
        self.attempt.control.notify(format!("{}; using integers", GpuError::FailsSelfTest));
        Ok((EngineKind::Fixed, Some(gpu)))
    }

    fn rung(&self, kind: EngineKind, task: &Task) -> Result<EngineAndGpu> {
        direct::check_depth(kind, task)?;
        let engine = kind.to_string();
        match (kind, self.choices.device) {
            (EngineKind::Mpfr, DeviceChoice::Gpu) => Err(RenderError::NeedsCpu { engine }.into()),
            (EngineKind::Mpfr, _) => Ok((kind, None)),
            (_, DeviceChoice::Cpu) => Err(RenderError::NeedsGpu { engine }.into()),
            _ => Ok((kind, Some(self.gpu()?))),
        }
    }

    fn fixed_point(&self, task: &Task) -> Result<EngineAndGpu> {
        fixed::check_depth(task)?;
        let is_auto = self.choices.device == DeviceChoice::Auto;
        let is_declined = |gpu: &Arc<Gpu>| is_auto && gpu.abilities.outruns_cpu == Some(false);
        Ok((EngineKind::Fixed, self.chosen_gpu()?.filter(|gpu| !is_declined(gpu))))
    }

    /// The GPU that the user's choice of device allows, if there is one.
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
    fn faster_gpu(&mut self, orbit: &Orbit, task: &Task) -> Result<Option<Arc<Gpu>>> {
        let is_settled = self.hardware.gpu_is_settled();
        let mut forecast = self.forecast;
        if !is_settled {
            forecast = forecast.probed(&self.orbits.probe(task.iterations)?);
            if !forecast.favours_gpu_after(orbit) && !forecast.is_long() {
                return Ok(None);
            }
        }
        let Some(gpu) = self.chosen_gpu()? else {
            return Ok(None);
        };
        let is_faster = match gpu.abilities.outruns_cpu {
            Some(known) => known,
            None => {
                let records = &self.hardware.records;
                let speeds = || calibration::speeds(&gpu, records, self.attempt.control);
                let forecast = forecast.with(self.attempt.starting_up(speeds)?);
                if is_settled {
                    forecast.gpu_is_faster()
                } else {
                    forecast.favours_gpu_after(orbit)
                }
            }
        };
        self.hardware.set_declined(!is_settled && !is_faster);
        Ok(is_faster.then_some(gpu))
    }

    fn gpu(&self) -> Result<Arc<Gpu>> {
        self.attempt.starting_up(|| self.hardware.gpu())
    }

    fn passes_self_test(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        Ok(self.attempt.starting_up(|| gpu.limb_variant())?.is_some())
    }

    fn uses_f64(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        let is_faster = || prefers_f64(gpu, &self.hardware.records, self.attempt.control);
        Ok(!self.choices.no_f64 && self.attempt.starting_up(is_faster)?)
    }
}
