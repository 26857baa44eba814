//! Makes any frames of a video. Two keyframes are held, so frames in order sample each once.

use super::composition::{Composition, Picture};
use super::fit::Fit;
use super::keyframes::Keyframes;
use super::planner::KeyframePlanner;
use super::settings::{VideoPlan, VideoSettings};
use super::{cpu, gpu};
use crate::colour::{Colouring, Painter};
use crate::control::Control;
use crate::engine::{Detail, Device, GpuTile, Sample, SampleStore};
use crate::error::{Error, GpuError, Result};
use crate::export::overlap::Sink;
use crate::memory;
use crate::render::{Attempt, Renderer, Scheduler};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// Pictures are made together, up to this many pixels and this many pictures.
const BATCH_PIXELS: u64 = 1 << 24;
const MOST_IN_BATCH: u64 = 8;
/// Finished frames that may wait for each of two recorders.
pub const WAITING_FRAMES: usize = 4;

pub struct FrameRenderer {
    settings: VideoSettings,
    pub keyframes: Keyframes,
    pub planner: KeyframePlanner,
    pub plan: VideoPlan,
    pub keyframes_sampled: AtomicU32,
}

/// The keyframes that one attempt holds.
pub struct Compositor<'a> {
    of: &'a FrameRenderer,
    attempt: Attempt<'a>,
    on_gpu: bool,
    /// In order, with their numbers.
    held: Vec<(usize, Fit, SampleStore)>,
}

pub struct VideoFrame {
    /// From 0.
    pub index: u32,
    pub picture: Picture,
    /// The iteration limit of its keyframe.
    pub iterations: u64,
    /// The video's, with the palette turned as in this frame.
    pub colouring: Colouring,
}

impl FrameRenderer {
    /// With the plan of an `earlier` one for these settings, it makes the pictures that one would.
    pub fn new(
        settings: &VideoSettings,
        earlier: Option<VideoPlan>,
        scheduler: &Arc<Scheduler>,
        control: &Control,
    ) -> Result<Self> {
        let keyframes = Keyframes::new(settings.dive(), settings.samples);
        let sampling = earlier.as_ref().map(|plan| &plan.sampling);
        let mut planner = KeyframePlanner::new(settings, &keyframes, sampling, scheduler, control)?;
        let sampling = planner.deepest.plan().clone();
        check_memory(settings, &keyframes, sampling.task.detail, sampling.device == Device::Gpu)?;
        let fit = |attempt: Attempt<'_>| {
            let offsets = || planner.fitter.offsets(settings, &keyframes, control);
            attempt.timed(|it| &mut it.pixels, || attempt.on_cores(offsets))
        };
        let plan = match earlier {
            Some(plan) => plan,
            None => VideoPlan { offsets: scheduler.run(control, fit)?, sampling },
        };
        let (settings, keyframes_sampled) = (settings.clone(), AtomicU32::new(0));
        Ok(Self { settings, keyframes, planner, plan, keyframes_sampled })
    }

    /// Keyframes that the GPU has no room for stay on the host, whose compositor is its twin.
    pub fn compositor<'a>(&'a self, attempt: Attempt<'a>) -> Result<Compositor<'a>> {
        let (plan, points) = (self.planner.deepest.plan(), self.keyframes.most_points() as usize);
        let mut on_gpu = plan.device == Device::Gpu;
        if on_gpu {
            let gpu = attempt.scheduler.hardware.gpu()?;
            let keyframe = || GpuTile::new(&gpu, points, plan.task.detail);
            on_gpu = match (points <= GpuTile::capacity(&gpu)).then(|| keyframe().and(keyframe())) {
                None | Some(Err(Error::Gpu(GpuError::OutOfMemory))) => false,
                Some(room) => room.map(|_| true)?,
            };
            if !on_gpu {
                let notice =
                    "the graphics adapter cannot hold the keyframes; the CPU will resample them";
                attempt.control.notify(notice.into());
            }
        }
        check_memory(&self.settings, &self.keyframes, plan.task.detail, on_gpu)?;
        Ok(Compositor { of: self, attempt, on_gpu, held: Vec::new() })
    }

    fn colouring(&self, frame: u32) -> Colouring {
        let offsets = &self.plan.offsets[self.keyframes.before(frame)..];
        let (from, to) = (offsets[0], *offsets.get(1).unwrap_or(&offsets[0]));
        let turns = (from + (to - from) * self.keyframes.share(frame)).rem_euclid(1.0);
        let colouring = self.settings.colouring.clone();
        Colouring { offset: colouring.offset + turns, ..colouring }
    }
}

impl AsRef<Renderer> for FrameRenderer {
    fn as_ref(&self) -> &Renderer {
        &self.planner.deepest
    }
}

fn frames_in_batch(settings: &VideoSettings) -> u64 {
    (BATCH_PIXELS / settings.end.size.pixels()).clamp(1, MOST_IN_BATCH)
}

fn check_memory(
    settings: &VideoSettings,
    keyframes: &Keyframes,
    detail: bool,
    on_gpu: bool,
) -> Result<()> {
    let sample = size_of::<Sample>() + usize::from(detail) * size_of::<Detail>();
    let held = if on_gpu { 0 } else { 2 * keyframes.most_points() * sample as u64 };
    let frames =
        (frames_in_batch(settings) + 2 * WAITING_FRAMES as u64).min(settings.frames.into());
    let bytes = held + frames * 4 * settings.end.size.pixels();
    memory::check_available("this video", bytes, "lower --size or --samples")
}

impl Compositor<'_> {
    /// Hands `frames` to `sink` in order.
    pub fn render(
        &mut self,
        mut frames: Range<u32>,
        sink: &mut Sink<'_, VideoFrame>,
    ) -> Result<()> {
        let Self { of, attempt, .. } = *self;
        while !frames.is_empty() {
            attempt.control.check()?;
            // A batch shares its keyframes.
            let number = of.keyframes.before(frames.start);
            let next =
                of.keyframes.all().get(number + 1).map_or(u32::MAX, |keyframe| keyframe.index);
            let end = frames.end.min(next).min(frames.start + frames_in_batch(&of.settings) as u32);
            self.hold(number..number + 1 + usize::from(of.keyframes.share(end - 1) > 0.0))?;
            let compose = || attempt.on_cores(|| self.compose(frames.start..end));
            for (picture, index) in
                attempt.timed(|it| &mut it.output, compose)?.into_iter().zip(&mut frames)
            {
                let (iterations, colouring) = (self.held[0].1.iterations, of.colouring(index));
                sink(VideoFrame { index, picture, iterations, colouring })?;
            }
        }
        Ok(())
    }

    fn hold(&mut self, numbers: Range<usize>) -> Result<()> {
        let Self { of, attempt, on_gpu, .. } = *self;
        // Freed first, so that there are never three.
        self.held.retain(|(number, ..)| (numbers.start..=numbers.start + 1).contains(number));
        for (slot, number) in numbers.enumerate() {
            if self.held.get(slot).is_none_or(|(held, ..)| *held != number) {
                let (renderer, points, fit) = of.planner.plan(&of.keyframes, number, attempt)?;
                let samples = match on_gpu {
                    true => renderer.submit(&points, 0, attempt)?.0,
                    false => SampleStore::Host(renderer.submit_to_host(&points, 0, attempt)?.0),
                };
                self.held.insert(slot, (number, fit, samples));
                of.keyframes_sampled.fetch_add(1, Ordering::Relaxed);
            }
        }
        Ok(())
    }

    fn compose(&self, frames: Range<u32>) -> Result<Vec<Picture>> {
        let frames: Vec<_> = frames.map(|frame| self.composition(frame)).collect();
        let size = self.of.settings.end.size;
        match [0, self.held.len() - 1].map(|slot| &self.held[slot].2) {
            [SampleStore::Gpu(outer), SampleStore::Gpu(inner)] => {
                gpu::compose([outer, inner], &frames, size)
            }
            [SampleStore::Host(outer), SampleStore::Host(inner)] => {
                Ok(cpu::compose([outer, inner], &frames, size))
            }
            _ => unreachable!("an attempt keeps all its keyframes on one device"),
        }
    }

    /// The colour scale glides from one keyframe's to the next's.
    fn composition(&self, frame: u32) -> Composition {
        let (of, share) = (self.of, self.of.keyframes.share(frame));
        let [from, to] = [0, 1].map(|slot| self.held.get(slot)?.1.scale.as_ref());
        let scale = match (from, to.filter(|_| share > 0.0)) {
            (Some(from), Some(to)) => from.glide(to, share),
            (from, to) => from.or(to).cloned().unwrap_or_default(),
        };
        let end = &of.settings.end;
        let painter = Painter::new(&of.colouring(frame), &scale, end.size, end.view.flip);
        Composition { painter, layers: of.keyframes.layers(frame) }
    }
}
