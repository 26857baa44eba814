//! Turns a request into a plan: the orbit, the iteration limit, the engine and the device.

use super::calibration::prefers_f64;
use super::forecast::Forecast;
use super::probe::Probe;
use super::{DeviceChoice, EngineChoice, Hardware, Plan, Request, Timings, timed};
use crate::control::Control;
use crate::engine::{Device, EngineKind, MAX_ITERATIONS, Task, direct, fixed};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::numeric::Wide;
use crate::orbit::{Milestone, Orbit, Span};
use crate::view::Frame;
use std::sync::Arc;

/// With more iterations, stopping interior points early saves more than one f32 does.
const MOST_PLAIN_ITERATIONS: u64 = 8192;
const FAILS_SELF_TEST: &str = "fails the floating-point self-test";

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
    pitch >= orbit.finest_pitch() && !outgrown && distance / pitch <= Wide::from(pixels)
}

/// An engine, and the GPU that it runs on if any.
type Placement = (EngineKind, Option<Arc<Gpu>>);

pub struct Planner<'a> {
    pub request: &'a Request,
    pub hardware: &'a Hardware,
    pub control: &'a Control,
    /// An earlier orbit, then the one that the plan uses, if any.
    pub orbit: Option<Arc<Orbit>>,
    pub timings: Timings,
}

impl Planner<'_> {
    pub fn plan(&mut self) -> Result<Plan> {
        let Request { frame, iterations, detail, choices, .. } = self.request;
        if iterations.is_some_and(|limit| !(1..=MAX_ITERATIONS).contains(&limit)) {
            return Err(Error::Input(format!("iterations must be from 1 to {MAX_ITERATIONS}")));
        }
        let likely = self.forecast().favours_gpu();
        if choices.device == DeviceChoice::Gpu || (choices.device == DeviceChoice::Auto && likely) {
            self.hardware.warm_up();
        }
        self.orbit = self.orbit.take().filter(|orbit| {
            orbit_serves(orbit, frame, NEAR_PIXELS)
                && orbit.reach() >= iterations.unwrap_or(u64::MAX)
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
                (EngineKind::Fixed, self.worthwhile_gpu(true)?)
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
        })
    }

    /// Perturbation, unless one f32 is enough and the limit too low for its tricks to pay.
    fn tuned(&mut self, task: &mut Task) -> Result<Placement> {
        let Request { frame, choices, .. } = self.request;
        let orbit = self.orbit(Span::UpTo(task.iterations))?;
        let repays = choices.device != DeviceChoice::Auto
            || self.hardware.gpu_is_settled()
            || self
                .forecast()
                .probed(frame, &orbit, task.iterations, self.control)?
                .favours_gpu_after(&orbit);
        let mut gpu = self.worthwhile_gpu(repays)?;
        if let Some(open) = &gpu {
            let plain = choices.engine == EngineChoice::Auto
                && task.iterations <= MOST_PLAIN_ITERATIONS
                && direct::rung_for(task) == EngineKind::Single;
            if plain && self.passes_self_test(open)? {
                return Ok((EngineKind::Single, gpu));
            }
            let usable = self.uses_f64(open)? || self.passes_self_test(open)?;
            if !usable && choices.device == DeviceChoice::Auto {
                self.control.notify(format!("{} {FAILS_SELF_TEST}; using the CPU", open.name()));
                gpu = None;
            }
        }
        task.reference = orbit.centre.clone();
        Ok((EngineKind::Perturbation, gpu))
    }

    /// The cheapest rung that resolves the view and has a device to run on.
    fn ladder(&mut self, task: &Task) -> Result<Placement> {
        let (kind, device) = (direct::rung_for(task), self.request.choices.device);
        if kind == EngineKind::Mpfr || device == DeviceChoice::Cpu {
            return self.rung(EngineKind::Mpfr, task);
        }
        let gpu = self.gpu()?;
        if self.passes_self_test(&gpu)? {
            return Ok((kind, Some(gpu)));
        }
        self.control.notify(format!("{} {FAILS_SELF_TEST}; using integers", gpu.name()));
        Ok((EngineKind::Fixed, Some(gpu)))
    }

    fn rung(&mut self, kind: EngineKind, task: &Task) -> Result<Placement> {
        direct::check_depth(kind, task)?;
        let refuse = |only: &str| {
            Err(Error::Input(format!(
                "this view needs the {kind} engine, which runs only on the {only}"
            )))
        };
        match (kind, self.request.choices.device) {
            (EngineKind::Mpfr, DeviceChoice::Gpu) => refuse("CPU"),
            (EngineKind::Mpfr, _) => Ok((kind, None)),
            (_, DeviceChoice::Cpu) => refuse("GPU"),
            _ => Ok((kind, Some(self.gpu()?))),
        }
    }

    /// For engines that run on either device.
    fn worthwhile_gpu(&mut self, repays: bool) -> Result<Option<Arc<Gpu>>> {
        match self.request.choices.device {
            DeviceChoice::Gpu => self.gpu().map(Some),
            DeviceChoice::Auto if repays => match self.gpu() {
                Ok(gpu) => Ok(gpu.outruns_cpu.then_some(gpu)),
                Err(Error::Gpu(_)) => Ok(None),
                Err(error) => Err(error),
            },
            _ => Ok(None),
        }
    }

    fn gpu(&mut self) -> Result<Arc<Gpu>> {
        timed(&mut self.timings.startup, || self.hardware.gpu())
    }

    fn passes_self_test(&mut self, gpu: &Gpu) -> Result<bool> {
        Ok(timed(&mut self.timings.startup, || gpu.limb_variant())?.is_some())
    }

    fn uses_f64(&mut self, gpu: &Arc<Gpu>) -> Result<bool> {
        Ok(!self.request.choices.no_f64
            && timed(&mut self.timings.startup, || prefers_f64(gpu, self.control))?)
    }

    fn orbit(&mut self, span: Span) -> Result<Arc<Orbit>> {
        if let Some(orbit) = &self.orbit {
            return Ok(orbit.clone());
        }
        let frame = &self.request.frame;
        let warm_up = || self.hardware.warm_up();
        let milestone = (self.forecast().steps_before_opening(frame.pitch(), span))
            .filter(|_| self.request.choices.device == DeviceChoice::Auto)
            .map(|step| Milestone { step, reached: &warm_up });
        let orbit = timed(&mut self.timings.reference, || {
            Orbit::watched(&frame.view.centre, frame.pitch(), span, milestone, self.control)
        })?;
        Ok(self.orbit.insert(Arc::new(orbit)).clone())
    }

    fn automatic_iterations(&mut self) -> Result<u64> {
        let fresh = self.orbit.is_none();
        let orbit = self.orbit(Span::Open)?;
        let limit = Probe::new(&self.request.frame, &orbit).automatic_iterations(self.control)?;
        // A stored plan follows its orbit up to the limit, and must come to the same end.
        Ok(if fresh { limit.max(orbit.length()) } else { limit })
    }

    fn forecast(&self) -> Forecast {
        Forecast::usual(self.request.workload)
    }
}
