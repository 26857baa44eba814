//! Plans each keyframe on the dive's one reference orbit, and finds its colour scale.

use super::keyframes::Keyframes;
use super::order::Order;
use crate::colour::Scale;
use crate::control::Control;
use crate::engine::{Device, EngineKind, Status, Tile};
use crate::error::Result;
use crate::render::{DeviceChoice, EngineChoice, Hardware, Plan, Renderer, Request};
use crate::view::Points;

/// On the CPU, resampling a pixel costs about this share of sampling a point.
const PIXELS_FOR_A_POINT: u64 = 2;
/// A keyframe's limit is never lowered below this, nor below this many times its highest count.
const LEAST_LOWERED_LIMIT: u64 = 1 << 16;
const HEADROOM: u64 = 64;

pub struct Sampler {
    request: Request,
    /// Planned for the last keyframe, so its orbit serves them all.
    deepest: Renderer,
}

/// A keyframe that is ready to be sampled.
pub struct Prepared {
    pub renderer: Renderer,
    pub points: Points,
    /// `None` if nothing escapes.
    pub scale: Option<Scale>,
    /// The limit that a picture of this view would have.
    pub iterations: u64,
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
        let mut request = Request {
            iterations: order.iterations,
            detail: order.colouring.needs_detail(),
            choices: order.choices,
            workload: points
                + order.end.size.pixels() * u64::from(order.frames) / PIXELS_FOR_A_POINT,
            ..Request::new(keyframes.grid_frame(keyframes.all().len() - 1))
        };
        if let Some(plan) = earlier {
            keep_to(plan, &mut request);
        }
        let deepest = Renderer::new(&request, hardware, control)?;
        keep_to(deepest.plan(), &mut request);
        Ok(Self { request, deepest })
    }

    pub fn deepest(&self) -> &Renderer {
        &self.deepest
    }

    /// Plans every later keyframe for the CPU.
    pub fn leave_gpu(&mut self) {
        self.request.choices.device = DeviceChoice::Cpu;
    }

    /// The engine and the limit are the cheapest that suit this keyframe. They depend on no other.
    pub fn prepare(
        &self,
        keyframes: &Keyframes,
        number: usize,
        control: &Control,
    ) -> Result<Prepared> {
        let request = Request { frame: keyframes.grid_frame(number), ..self.request.clone() };
        let mut renderer = self.deepest.retarget(&request, control)?;
        let iterations = renderer.plan().task.iterations;

        let picture = keyframes.dive.frame(keyframes.all()[number].index);
        let probe = Points::grid(renderer.lattice(&picture), Scale::probe(picture.size));
        let probed = renderer.sample(&probe, control)?;
        let scale = Scale::fit(&probed, picture.size);

        let Request { frame, .. } = &request;
        let is_last = number + 1 == keyframes.all().len();
        if let Some(enough) = enough_for(&probed).filter(|enough| *enough < iterations && !is_last)
        {
            let lowered = Request { iterations: Some(enough), ..request.clone() };
            renderer = renderer.retarget(&lowered, control)?;
        }
        let points = Points::grid(renderer.lattice(frame), frame.grid(frame.size.rect()));
        Ok(Prepared { renderer, points, scale, iterations })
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

/// A deep location's limit may be in the billions. In a shallow view a few points on the set's edge
/// would spend them all, to change nothing that can be seen.
fn enough_for(probed: &Tile) -> Option<u64> {
    let highest = probed.samples.iter().map(|sample| sample.count).max()?;
    let escapes = probed.samples.iter().any(|sample| sample.is(Status::Escaped));
    escapes.then(|| highest.saturating_mul(HEADROOM).max(LEAST_LOWERED_LIMIT))
}
