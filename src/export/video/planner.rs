//! Plans each keyframe on the dive's one reference orbit.

use super::fit::{Fit, Fitter};
use super::keyframes::Keyframes;
use super::settings::VideoSettings;
use crate::control::Control;
use crate::engine::{Device, EngineKind};
use crate::error::Result;
use crate::render::{Attempt, DeviceChoice, EngineChoice, Plan, Renderer, Request, Scheduler};
use crate::view::Points;
use std::sync::Arc;

pub struct KeyframePlanner {
    request: Request,
    /// Planned for the last keyframe, so its orbit serves them all.
    pub deepest: Renderer,
    pub fitter: Fitter,
}

impl KeyframePlanner {
    /// With an `earlier` plan, it keeps to that plan's device and arithmetic.
    pub fn new(
        settings: &VideoSettings,
        keyframes: &Keyframes,
        earlier: Option<&Plan>,
        scheduler: &Arc<Scheduler>,
        control: &Control,
    ) -> Result<Self> {
        let points: u64 = keyframes.all().iter().map(|keyframe| keyframe.size.pixels()).sum();
        let pixels = settings.end.size.pixels() * u64::from(settings.frames);
        let mut request = Request {
            iterations: settings.iterations,
            detail: settings.colouring.needs_detail(),
            tracing: settings.colouring.tracing(),
            choices: settings.choices,
            // On the CPU, resampling a pixel costs about as much as sampling a point.
            workload: points + pixels,
            ..Request::new(keyframes.grid_frame(keyframes.all().len() - 1))
        };
        if let Some(plan) = earlier {
            keep_to(plan, &mut request);
        }
        let deepest = Renderer::in_job(scheduler, &request, None, control)?;
        keep_to(deepest.plan(), &mut request);
        Ok(Self { fitter: Fitter::new(&deepest, &request, control)?, request, deepest })
    }

    /// The engine and the limit are the cheapest that suit this keyframe.
    pub fn plan(
        &self,
        keyframes: &Keyframes,
        number: usize,
        attempt: Attempt<'_>,
    ) -> Result<(Renderer, Points, Fit)> {
        let fit = self.fitter.fit(keyframes, number, attempt.control)?;
        let (frame, iterations) = (keyframes.grid_frame(number), Some(fit.iterations));
        let request = Request { frame, iterations, ..self.request.clone() };
        let renderer = Renderer::within(attempt, &request, &mut self.deepest.orbit())?;
        let points = renderer.centres(&request.frame);
        Ok((renderer, points, fit))
    }
}

/// Leaves the planner no choice that depends on the state of the machine.
fn keep_to(plan: &Plan, request: &mut Request) {
    let choices = &mut request.choices;
    // The direct ladder changes device with depth, by a fixed rule.
    if choices.engine != EngineChoice::Direct {
        let on_gpu = plan.device == Device::Gpu;
        choices.device = if on_gpu { DeviceChoice::Gpu } else { DeviceChoice::Cpu };
    }
    choices.no_f64 |= plan.engine == EngineKind::Perturbation && !plan.shader_f64;
}
