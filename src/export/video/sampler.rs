//! Plans each keyframe on the dive's one reference orbit.

use super::keyframes::Keyframes;
use super::order::Order;
use super::survey::{Survey, Surveyor};
use crate::control::Control;
use crate::engine::{Device, EngineKind};
use crate::error::Result;
use crate::render::{DeviceChoice, EngineChoice, Hardware, Plan, Renderer, Request};
use crate::view::Points;

pub struct Sampler {
    request: Request,
    /// Planned for the last keyframe, so its orbit serves them all.
    pub deepest: Renderer,
    pub surveyor: Surveyor,
}

/// A keyframe that is ready to be sampled.
pub struct Prepared {
    pub renderer: Renderer,
    pub points: Points,
    pub survey: Survey,
}

impl Sampler {
    /// With an `earlier` plan, it keeps to that plan's device and arithmetic.
    pub fn new(
        order: &Order,
        keyframes: &Keyframes,
        earlier: Option<&Plan>,
        hardware: &Hardware,
        control: &Control,
    ) -> Result<Self> {
        let points: u64 = keyframes.all().iter().map(|keyframe| keyframe.size.pixels()).sum();
        let pixels = order.end.size.pixels() * u64::from(order.frames);
        let mut request = Request {
            iterations: order.iterations,
            detail: order.colouring.needs_detail(),
            choices: order.choices,
            // On the CPU, resampling a pixel costs about as much as sampling a point.
            workload: points + pixels,
            ..Request::new(keyframes.grid_frame(keyframes.all().len() - 1))
        };
        if let Some(plan) = earlier {
            keep_to(plan, &mut request);
        }
        let deepest = Renderer::new(&request, hardware, control)?;
        keep_to(deepest.plan(), &mut request);
        Ok(Self { surveyor: Surveyor::new(&deepest, &request, control)?, request, deepest })
    }

    /// Plans every later keyframe for the CPU.
    pub fn leave_gpu(&mut self) {
        self.request.choices.device = DeviceChoice::Cpu;
    }

    /// The engine and the limit are the cheapest that suit this keyframe.
    pub fn prepare(
        &self,
        keyframes: &Keyframes,
        number: usize,
        control: &Control,
    ) -> Result<Prepared> {
        let survey = self.surveyor.survey(keyframes, number, control)?;
        let (frame, iterations) = (keyframes.grid_frame(number), Some(survey.iterations));
        let request = Request { frame, iterations, ..self.request.clone() };
        let (renderer, frame) = (self.deepest.retarget(&request, control)?, &request.frame);
        let points = Points::grid(renderer.lattice(frame), frame.grid(frame.size.rect()));
        Ok(Prepared { renderer, points, survey })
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
