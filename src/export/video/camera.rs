//! Makes any frames of a video. It holds two keyframes, so frames in order sample each once.

use super::cpu::CpuCompositor;
use super::gpu::GpuCompositor;
use super::keyframes::Keyframes;
use super::order::Order;
use super::sampler::{Prepared, Sampler};
use super::shot::{Compositor, Picture, Shot};
use super::survey::Survey;
use crate::colour::{Colouring, Painter};
use crate::control::Control;
use crate::engine::Device;
use crate::error::{Error, Result};
use crate::render::{DeviceChoice, Hardware, Plan, Timings, timed};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::time::{Duration, Instant};

/// Pictures are made together, up to this many pixels and this many pictures.
const BATCH_PIXELS: u64 = 1 << 24;
const MOST_IN_BATCH: u64 = 8;
/// A GPU that fails more often than this in one job is given up.
const MOST_RESTARTS: u32 = 3;

pub struct Camera<'a> {
    order: &'a Order,
    keyframes: Keyframes,
    sampler: Sampler,
    frozen: Frozen,
    hardware: &'a Hardware,
    compositor: Box<dyn Compositor>,
    held: [Option<Held>; 2],
    restarts: u32,
    effort: Effort,
}

/// Everything decided that bears on the frames.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Frozen {
    /// That of the last keyframe.
    pub plan: Plan,
    /// Added to the colouring's offset, at each keyframe.
    offsets: Vec<f64>,
}

/// A keyframe in one of the compositor's slots.
struct Held {
    number: usize,
    survey: Survey,
}

/// One finished frame.
pub struct Take {
    /// From 0.
    pub index: u32,
    pub picture: Picture,
    /// The iteration limit of its keyframe.
    pub iterations: u64,
    /// The order's, with the palette turned as in this frame.
    pub colouring: Colouring,
}

/// What a camera has done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub keyframes: u32,
    pub timings: Timings,
    /// Colouring and resampling.
    pub composing: Duration,
}

impl<'a> Camera<'a> {
    /// With what an `earlier` camera froze for this order, it makes the pictures that one would.
    pub fn new(
        order: &'a Order,
        earlier: Option<Frozen>,
        hardware: &'a Hardware,
        control: &Control,
    ) -> Result<Self> {
        let keyframes = Keyframes::new(order.dive(), order.samples);
        let plan = earlier.as_ref().map(|frozen| &frozen.plan);
        let mut sampler = Sampler::new(order, &keyframes, plan, hardware, control)?;
        let mut effort = Effort { timings: sampler.deepest.timings(), ..Effort::default() };
        let frozen = match earlier {
            Some(frozen) if frozen.offsets.len() == keyframes.all().len() => frozen,
            Some(_) => return Err(Error::Failed("the stored job does not fit this video".into())),
            None => {
                let survey = || sampler.surveyor.offsets(order, &keyframes, control);
                let offsets = timed(&mut effort.timings.pixels, survey)?;
                Frozen { plan: sampler.deepest.plan().clone(), offsets }
            }
        };
        let compositor = Box::new(CpuCompositor::new(order.end.size));
        let (held, restarts) = ([None, None], 0);
        let mut camera = Self {
            order,
            keyframes,
            sampler,
            frozen,
            hardware,
            compositor,
            held,
            restarts,
            effort,
        };
        if camera.frozen.plan.device == Device::Gpu {
            let began = Instant::now();
            camera.compose_on_gpu(control);
            camera.effort.timings.startup += began.elapsed();
        }
        Ok(camera)
    }

    pub fn frozen(&self) -> &Frozen {
        &self.frozen
    }

    pub fn keyframes(&self) -> &Keyframes {
        &self.keyframes
    }

    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// Hands `frames` to `sink` in order.
    pub fn film(
        &mut self,
        mut frames: Range<u32>,
        control: &Control,
        mut sink: impl FnMut(Take) -> Result<()>,
    ) -> Result<()> {
        let most = (BATCH_PIXELS / self.order.end.size.pixels()).clamp(1, MOST_IN_BATCH) as u32;
        while !frames.is_empty() {
            control.check()?;
            let next = self.keyframes.all().get(self.keyframes.before(frames.start) + 1);
            let end = next.map_or(frames.end, |keyframe| keyframe.index.min(frames.end));
            let batch = frames.start..end.min(frames.start + most);
            match self.batch(batch.clone(), control) {
                Err(Error::Gpu(why)) => self.recover(why, control)?,
                takes => {
                    takes?.into_iter().try_for_each(&mut sink)?;
                    frames.start = batch.end;
                }
            }
        }
        Ok(())
    }

    /// Frames that share their keyframes.
    fn batch(&mut self, frames: Range<u32>, control: &Control) -> Result<Vec<Take>> {
        let number = self.keyframes.before(frames.start);
        if self.holds(1, number) {
            self.held.swap(0, 1);
            self.compositor.swap();
        }
        let iterations = self.hold(0, number, control)?;
        if self.keyframes.share(frames.end - 1) > 0.0 {
            self.hold(1, number + 1, control)?;
        }
        let began = Instant::now();
        let shots: Vec<Shot> = frames.clone().map(|frame| self.shot(frame)).collect();
        let pictures = self.compositor.compose(&shots)?;
        self.effort.composing += began.elapsed();
        let take = |(index, picture)| Take {
            index,
            picture,
            iterations,
            colouring: self.colouring(index),
        };
        Ok(frames.zip(pictures).map(take).collect())
    }

    fn holds(&self, slot: usize, number: usize) -> bool {
        self.held[slot].as_ref().is_some_and(|held| held.number == number)
    }

    /// Gives the keyframe's iteration limit.
    fn hold(&mut self, slot: usize, number: usize, control: &Control) -> Result<u64> {
        if let Some(held) = self.held[slot].as_ref().filter(|held| held.number == number) {
            return Ok(held.survey.iterations);
        }
        let began = Instant::now();
        self.held[slot] = None;
        let Prepared { renderer, points, survey } =
            self.sampler.prepare(&self.keyframes, number, control)?;
        self.compositor.load(slot, &renderer, &points, control)?;
        self.held[slot] = Some(Held { number, survey });
        self.effort.keyframes += 1;
        self.effort.timings.pixels += began.elapsed();
        Ok(renderer.plan().task.iterations)
    }

    /// The colour scale glides from one keyframe's to the next's.
    fn shot(&self, frame: u32) -> Shot {
        let share = self.keyframes.share(frame);
        let [from, to] = self.held.each_ref().map(|held| held.as_ref()?.survey.scale.as_ref());
        let scale = match (from, to.filter(|_| share > 0.0)) {
            (Some(from), Some(to)) => from.glide(to, share),
            (from, to) => from.or(to).cloned().unwrap_or_default(),
        };
        let end = &self.order.end;
        let painter = Painter::new(&self.colouring(frame), &scale, end.size, end.view.flip);
        Shot { painter, layers: self.keyframes.layers(frame) }
    }

    fn colouring(&self, frame: u32) -> Colouring {
        let offsets = &self.frozen.offsets[self.keyframes.before(frame)..];
        let (from, to) = (offsets[0], *offsets.get(1).unwrap_or(&offsets[0]));
        let turns = (from + (to - from) * self.keyframes.share(frame)).rem_euclid(1.0);
        let colouring = self.order.colouring.clone();
        Colouring { offset: colouring.offset + turns, ..colouring }
    }

    /// Keyframes that the GPU has no room for stay on the host, whose compositor is its twin.
    fn compose_on_gpu(&mut self, control: &Control) {
        let points = self.keyframes.all().iter().map(|keyframe| keyframe.size.pixels()).max();
        let (size, detail) = (self.order.end.size, self.frozen.plan.task.detail);
        let make = |gpu| GpuCompositor::new(gpu, size, points.unwrap_or_default(), detail);
        match self.hardware.gpu().and_then(make) {
            Ok(compositor) => self.compositor = Box::new(compositor),
            Err(why) => control.notify(format!("{why}; the CPU will resample the frames")),
        }
    }

    fn recover(&mut self, why: String, control: &Control) -> Result<()> {
        self.compositor = Box::new(CpuCompositor::new(self.order.end.size));
        self.held = [None, None];
        self.restarts += 1;
        if self.restarts <= MOST_RESTARTS {
            control.notify(format!("{why}; restarting the GPU"));
            self.compose_on_gpu(control);
        } else if self.restarts == MOST_RESTARTS + 1
            && self.order.choices.device == DeviceChoice::Auto
        {
            control.notify(format!("{why}; carrying on with the CPU"));
            self.sampler.leave_gpu();
        } else {
            return Err(Error::Gpu(why));
        }
        Ok(())
    }
}
