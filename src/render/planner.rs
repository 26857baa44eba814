//! Turns a request into a plan: the orbit, the iteration limit, the engine and the device.

use super::probe::Probe;
use super::{DeviceChoice, EngineChoice, Hardware, Plan, Request, Timings};
use crate::control::Control;
use crate::engine::{Device, EngineKind, MAX_ITERATIONS, Task};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::numeric::Wide;
use crate::orbit::{Orbit, Span};
use crate::view::Frame;
use std::sync::Arc;
use std::time::Instant;

/// What a discrete GPU takes to open and to compile a shader.
const GPU_START_SECONDS: f64 = 1.0;
/// One core's time for a point of a usual deep view, for guesses made before the orbit is known.
const USUAL_POINT_SECONDS: f64 = 300e-9;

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
        let perturbs = matches!(choices.engine, EngineChoice::Auto | EngineChoice::Perturbation);
        let likely = self.repays_opening(2.0 * USUAL_POINT_SECONDS);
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
        let (engine, gpu) = if perturbs {
            let orbit = self.orbit(Span::UpTo(task.iterations))?;
            task.reference = orbit.centre.clone();
            (EngineKind::Perturbation, self.gpu_for_perturbation(&orbit, task.iterations)?)
        } else {
            (EngineKind::Mpfr, None)
        };
        Ok(Plan {
            engine,
            device: if gpu.is_some() { Device::Gpu } else { Device::Cpu },
            adapter: gpu.as_ref().map(|gpu| gpu.name().to_owned()),
            shader_f64: false,
            task,
        })
    }

    fn orbit(&mut self, span: Span) -> Result<Arc<Orbit>> {
        if let Some(orbit) = &self.orbit {
            return Ok(orbit.clone());
        }
        let (frame, began) = (&self.request.frame, Instant::now());
        let orbit = Orbit::new(&frame.view.centre, frame.pitch(), span, self.control)?;
        self.timings.reference += began.elapsed();
        Ok(self.orbit.insert(Arc::new(orbit)).clone())
    }

    fn automatic_iterations(&mut self) -> Result<u64> {
        let fresh = self.orbit.is_none();
        let orbit = self.orbit(Span::Open)?;
        let limit = Probe::new(&self.request.frame, &orbit).automatic_iterations(self.control)?;
        // A stored plan follows its orbit up to the limit, and must come to the same end.
        Ok(if fresh { limit.max(orbit.length()) } else { limit })
    }

    fn gpu_for_perturbation(
        &mut self,
        _orbit: &Arc<Orbit>,
        _iterations: u64,
    ) -> Result<Option<Arc<Gpu>>> {
        let _ = self.hardware.gpu_is_settled();
        Ok(None)
    }

    fn repays_opening(&self, point_seconds: f64) -> bool {
        let cores = rayon::current_num_threads() as f64;
        self.request.workload as f64 * point_seconds / cores > GPU_START_SECONDS
    }
}
