//! Makes frames in order, while the strips that they will need are got ahead of them.

use super::colours::{Between, Fits};
use super::composition::{Composition, Geometry};
use super::needs::{STRIPS_AHEAD, TIERS, frames_in_batch};
use super::renderer::FrameRenderer;
use super::strip_cache::StripCache;
use super::{cpu, gpu};
use crate::colour::Colouring;
use crate::engine::Device;
use crate::error::{Error, GpuError, Result};
use crate::export::overlap::{Sink, overlap};
use crate::export::shard::Shard;
use crate::export::video::map::{Strip, Tier};
use crate::export::video::request::Video;
use crate::formats::Location;
use crate::gpu::Gpu;
use crate::render::Attempt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

/// A strip that covers less of a frame than this has no say in the frame's limit.
const MIN_SHOWN_SHARE: f64 = 0.01;

/// All that one attempt at the frames holds, on the host or on a GPU.
pub struct FrameCompositor<'a> {
    renderer: &'a FrameRenderer,
    attempt: Attempt<'a>,
    resampler: Resampler,
    /// For each tier, the strips of the last frame.
    held: [BTreeMap<u32, Arc<Strip>>; 2],
    cache: Arc<StripCache>,
    fits: Fits,
}

enum Resampler {
    Cpu(cpu::Resampler),
    Gpu(Box<gpu::Resampler>),
}

pub struct VideoFrame {
    /// Its number, from 0.
    pub index: u32,
    /// Its pixels, in the format that the video's encoder takes.
    pub bytes: Vec<u8>,
    /// Its view, the limit of its strips, and the look that it has most of, with the palette turned
    /// as it is here. Only numbered pictures have one.
    pub location: Option<Location>,
    pub measurements: Measurements,
}

/// What is measured in one frame.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Measurements {
    /// The mean luma, from 0 to 255.
    pub luma: f64,
    /// The share of the frame that is undecided.
    pub undecided: f64,
    /// The highest iteration limit among the strips that make up the picture.
    pub limit: u64,
}

/// A frame that is still to be made, with all that it is made from.
struct PendingFrame {
    index: u32,
    geometry: Geometry,
    strips: Vec<Arc<Strip>>,
    between: Between,
}

impl FrameRenderer {
    /// Strips that the GPU has no room for stay on the host, whose resampler is the GPU's twin.
    pub fn compositor<'a>(&'a self, attempt: Attempt<'a>) -> Result<FrameCompositor<'a>> {
        let mut resampler = Resampler::Cpu(cpu::Resampler::default());
        if self.sampler.deepest.plan().device == Device::Gpu {
            let gpu = attempt.job.hardware.gpu()?;
            let make = || attempt.on_cores(|| self.gpu_resampler(&gpu));
            match attempt.timed(|totals| &mut totals.startup, make) {
                Err(Error::Gpu(GpuError::OutOfMemory)) => attempt.control.notify(
                    "the graphics adapter cannot hold the strips; the CPU will resample them"
                        .into(),
                ),
                made => resampler = Resampler::Gpu(made?.into()),
            }
        }
        let compositor = FrameCompositor {
            renderer: self,
            attempt,
            resampler,
            held: Default::default(),
            cache: Arc::default(),
            fits: Fits::default(),
        };
        self.needs.check_memory(&self.video, &self.sampler, compositor.gpu().as_deref())?;
        Ok(compositor)
    }

    /// Fails as out of memory unless everything that it will need fits.
    fn gpu_resampler(&self, gpu: &Arc<Gpu>) -> Result<gpu::Resampler> {
        if !self.needs.fit_on(gpu, &self.sampler)? {
            return Err(GpuError::OutOfMemory.into());
        }
        gpu::Resampler::new(gpu, self.needs.colours, self.video.size, self.video.pixel_format())
    }
}

impl FrameCompositor<'_> {
    /// Takes strips from the `cache` where it can, and leaves its own there.
    #[must_use]
    pub fn with_cache(self, cache: Arc<StripCache>) -> Self {
        Self { cache, ..self }
    }

    fn gpu(&self) -> Option<Arc<Gpu>> {
        match &self.resampler {
            Resampler::Gpu(resampler) => Some(resampler.gpu.clone()),
            Resampler::Cpu(_) => None,
        }
    }

    /// Hands `frames` to `sink` in order.
    pub fn render(
        &mut self,
        frames: impl Iterator<Item = u32> + Clone + Send + Sync,
        sink: &mut Sink<'_, VideoFrame>,
    ) -> Result<()> {
        let renderer = self.renderer;
        let gpu = self.gpu();
        let ahead = &self.attempt.control.part();
        let attempt = Attempt { control: ahead, ..self.attempt };
        // Each tier has a thread that gets its strips, in the order in which the frames need them.
        let feeder = |slot: usize| {
            let tier = TIERS[slot];
            let frames = frames.clone();
            let gpu = gpu.as_ref();
            let cache = self.cache.clone();
            let mut held: Vec<u32> = self.held[slot].keys().copied().collect();
            move |sink: &mut Sink<'_, Arc<Strip>>| {
                for index in frames {
                    let wanted = renderer.geometry(index).strips(tier);
                    for number in wanted.clone().rev().filter(|number| !held.contains(number)) {
                        let limit = renderer.limit(number).iterations;
                        let make = || renderer.sampler.strip((tier, number), limit, gpu, attempt);
                        sink(cache.get((tier, number, limit, gpu.is_some()), make)?)?;
                    }
                    held = wanted.collect();
                }
                Ok(())
            }
        };
        let [full, coarse] = [0, 1].map(feeder);
        let outcome = overlap(STRIPS_AHEAD - 1, full, |full| {
            overlap(STRIPS_AHEAD - 1, coarse, |coarse| {
                let outcome = self.compose_all(frames.clone(), [full, coarse], sink);
                ahead.cancel();
                outcome
            })
        });
        self.discard_strips_if_wrong(outcome)
    }

    /// Gives the folder of strips, if there is one, those that it still lacks.
    pub fn complete_folder(&mut self, shard: Option<Shard>) -> Result<()> {
        self.held = Default::default();
        let Self { renderer, attempt, .. } = *self;
        let gpu = self.gpu();
        let strips = renderer.strips_to_keep(shard);
        let kept = strips.iter().enumerate().try_for_each(|(done, &(tier, number))| {
            attempt.control.report("strips", done as f64 / strips.len() as f64);
            attempt.control.check()?;
            let limit = renderer.limit(number).iterations;
            renderer.sampler.keep((tier, number), limit, gpu.as_ref(), attempt)
        });
        self.discard_strips_if_wrong(kept)?;
        // Another shard may be replacing a smaller strip just now.
        match renderer.sampler.folder.as_ref().filter(|_| shard.is_none()) {
            Some(folder) => folder.remove_smaller_strips(),
            None => Ok(()),
        }
    }

    fn discard_strips_if_wrong(&self, outcome: Result<()>) -> Result<()> {
        if matches!(outcome, Err(Error::Gpu(_))) {
            self.cache.clear();
        }
        if matches!(&outcome, Err(Error::Gpu(fault)) if fault.is_wrong_result()) {
            self.renderer.sampler.discard_sampled();
        }
        outcome
    }

    fn compose_all(
        &mut self,
        frames: impl Iterator<Item = u32>,
        feeds: [Receiver<Result<Arc<Strip>>>; 2],
        sink: &mut Sink<'_, VideoFrame>,
    ) -> Result<()> {
        let Self { renderer, attempt, .. } = *self;
        let mut batch = Vec::<PendingFrame>::new();
        for index in frames {
            attempt.control.check()?;
            let geometry = renderer.geometry(index);
            // A batch has no full strip that its first frame lacks, so that no more are held.
            let differs = |first: &PendingFrame| {
                let held = first.geometry.strips(Tier::Full);
                !geometry.strips(Tier::Full).all(|number| held.contains(&number))
            };
            let is_full = batch.len() as u64 == frames_in_batch(renderer.video.size);
            if is_full || batch.first().is_some_and(differs) {
                self.compose(std::mem::take(&mut batch), sink)?;
            }
            for ((held, feed), tier) in self.held.iter_mut().zip(&feeds).zip(TIERS) {
                let wanted = geometry.strips(tier);
                held.retain(|number, _| wanted.contains(number));
                while held.len() < wanted.len() {
                    let strip = feed.recv().map_err(|_| Error::Cancelled)??;
                    held.insert(strip.layout.number, strip);
                }
            }
            let fits = &mut self.fits;
            let between =
                attempt.on_cores(|| renderer.fitter.between(index, fits, attempt.control))?;
            let strips = self.held.iter().flat_map(BTreeMap::values).cloned().collect();
            batch.push(PendingFrame { index, geometry, strips, between });
        }
        self.compose(batch, sink)
    }

    /// On a GPU, earlier frames are read back while later ones are made, and the first of the batch
    /// is checked against the CPU.
    fn compose(&mut self, batch: Vec<PendingFrame>, sink: &mut Sink<'_, VideoFrame>) -> Result<()> {
        let Self { renderer, attempt, .. } = *self;
        let resampler = &mut self.resampler;
        let compose = || match resampler {
            Resampler::Gpu(resampler) => {
                let make = |frame: &PendingFrame| {
                    let (composition, colouring) = frame.composition(renderer);
                    let check = (frame.index == batch[0].index).then_some(frame.index);
                    let bytes = resampler.compose(&frame.strips(), &composition, check)?;
                    Ok(frame.finish(renderer, colouring, bytes))
                };
                batch.par_iter().map(make).collect::<Result<Vec<_>>>()
            }
            Resampler::Cpu(resampler) => {
                let compositions: Vec<_> =
                    batch.par_iter().map(|frame| frame.composition(renderer)).collect();
                let format = renderer.video.pixel_format();
                let frames =
                    batch.iter().zip(compositions).map(|(frame, (composition, colouring))| {
                        attempt.control.check()?;
                        let bytes = resampler.compose(&frame.strips(), &composition, format);
                        Ok(frame.finish(renderer, colouring, bytes))
                    });
                frames.collect()
            }
        };
        let frames = attempt.timed(|totals| &mut totals.output, || attempt.on_cores(compose))?;
        // The strips are let go first, since the sink may wait for an encoder.
        drop(batch);
        frames.into_iter().try_for_each(sink)
    }
}

impl PendingFrame {
    fn strips(&self) -> Vec<&Strip> {
        self.strips.iter().map(Arc::as_ref).collect()
    }

    /// The strips with their shares of the frame. A coarse one is left out if its full one is there.
    fn shares(&self) -> impl Iterator<Item = (&Strip, f64)> {
        let full = self.geometry.strips(Tier::Full);
        let counts = move |strip: &&Strip| {
            strip.layout.is_coarse == 0 || !full.contains(&strip.layout.number)
        };
        let strips = self.strips.iter().map(Arc::as_ref).filter(counts);
        strips.map(|strip| (strip, self.geometry.share_of(strip.layout.number)))
    }

    /// Also gives the colouring that the frame has most of.
    fn composition(&self, renderer: &FrameRenderer) -> (Composition, Colouring) {
        let Video { size, location, .. } = &renderer.video;
        let blend = renderer.fitter.blend(self.index, &self.between);
        let painters = blend.painters(*size, location.view.flip);
        let mut geometry = self.geometry;
        geometry.painter_count = painters.len() as u32;
        (Composition { geometry, painters }, blend.into_main_look())
    }

    fn finish(
        &self,
        renderer: &FrameRenderer,
        colouring: Colouring,
        mut bytes: Vec<u8>,
    ) -> VideoFrame {
        let video = &renderer.video;
        bytes.truncate(video.pixel_format().bytes(video.size));
        let doubtful =
            self.shares().filter(|(strip, _)| !renderer.limit(strip.layout.number).is_ample);
        let shown = self.shares().filter(|(_, share)| *share > MIN_SHOWN_SHARE);
        let measurements = Measurements {
            luma: video.pixel_format().mean_luma(&bytes, video.size),
            undecided: doubtful.fold(0.0, |sum, (strip, share)| sum + strip.undecided * share),
            limit: shown
                .map(|(strip, _)| strip.iterations)
                .max()
                .unwrap_or(self.strips[0].iterations),
        };
        let location = video.encoding().is_none().then(|| Location {
            view: renderer.dive().frame(self.index).view,
            iterations: Some(measurements.limit),
            colouring: Some(colouring),
            picture: None,
        });
        VideoFrame { index: self.index, bytes, location, measurements }
    }
}
