//! Makes frames in order, while the strips that they will need are got ahead of them.

use super::colours::{Between, Fits};
use super::composition::{Composition, Geometry};
use super::needs::{STRIPS_AHEAD, TIERS, frames_in_batch};
use super::{FrameRenderer, cpu, gpu};
use crate::colour::{Colouring, Painter};
use crate::control::lock;
use crate::engine::Device;
use crate::error::{Error, GpuError, Result};
use crate::export::Shard;
use crate::export::overlap::{Sink, overlap};
use crate::export::video::map::{Strip, Tier};
use crate::formats::Location;
use crate::gpu::{Gpu, STORAGE};
use crate::render::Attempt;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

/// What one attempt holds.
pub struct Compositor<'a> {
    of: &'a FrameRenderer,
    attempt: Attempt<'a>,
    resampler: Resampler,
    /// For each tier, the strips of the last frame.
    held: [BTreeMap<u32, Arc<Strip>>; 2],
    fits: Fits,
}

enum Resampler {
    Cpu(cpu::Resampler),
    Gpu(Box<gpu::Resampler>),
}

pub struct VideoFrame {
    /// From 0.
    pub index: u32,
    /// In the settings' pixel format.
    pub bytes: Vec<u8>,
    /// Its view, the limit of its strips, and the look that it has most of, with the palette turned
    /// as it is here. Only PNGs have one.
    pub location: Option<Location>,
}

/// A frame with all that it is made from.
struct Order {
    index: u32,
    geometry: Geometry,
    strips: Vec<Arc<Strip>>,
    between: Between,
}

impl<'a> Compositor<'a> {
    /// Strips that the GPU has no room for stay on the host, whose resampler is its twin.
    pub(super) fn new(of: &'a FrameRenderer, attempt: Attempt<'a>) -> Result<Self> {
        let mut resampler = Resampler::Cpu(cpu::Resampler::default());
        if of.sampler.deepest.plan().device == Device::Gpu {
            let gpu = attempt.scheduler.hardware.gpu()?;
            match attempt.timed(|it| &mut it.startup, || attempt.on_cores(|| on_gpu(of, &gpu))) {
                Err(Error::Gpu(GpuError::OutOfMemory)) => attempt.control.notify(
                    "the graphics adapter cannot hold the strips; the CPU will resample them"
                        .into(),
                ),
                made => resampler = Resampler::Gpu(made?.into()),
            }
        }
        let on_gpu = matches!(resampler, Resampler::Gpu(_));
        of.needs.check_memory(&of.settings, &of.sampler, on_gpu)?;
        Ok(Self { of, attempt, resampler, held: Default::default(), fits: Fits::default() })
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
        let (of, gpu, ahead) = (self.of, self.gpu(), &self.attempt.control.part());
        let attempt = Attempt { control: ahead, ..self.attempt };
        let feeder = |slot: usize| {
            let (tier, frames, gpu) = (TIERS[slot], frames.clone(), gpu.as_ref());
            let mut held: Vec<u32> = self.held[slot].keys().copied().collect();
            move |sink: &mut Sink<'_, Strip>| {
                for index in frames {
                    let wanted = of.settings.geometry(of.dive(), index).strips(tier);
                    for number in wanted.clone().rev().filter(|it| !held.contains(it)) {
                        sink(of.sampler.strip(
                            (tier, number),
                            of.limit(number).iterations,
                            gpu,
                            attempt,
                        )?)?;
                    }
                    held = wanted.collect();
                }
                Ok(())
            }
        };
        let (full, coarse) = (feeder(0), feeder(1));
        let outcome = overlap(STRIPS_AHEAD - 1, full, |full| {
            overlap(STRIPS_AHEAD - 1, coarse, |coarse| {
                let outcome = self.compose_all(frames.clone(), [full, coarse], sink);
                ahead.cancel();
                outcome
            })
        });
        self.unless_wrong(outcome)
    }

    /// Gives the folder, if there is one, the strips that it still lacks.
    pub fn complete_folder(&mut self, shard: Option<Shard>) -> Result<()> {
        self.held = Default::default();
        let (Self { of, attempt, .. }, gpu) = (&*self, self.gpu());
        let strips = of.to_keep(shard);
        self.unless_wrong(strips.iter().enumerate().try_for_each(|(done, &strip)| {
            attempt.control.report("strips", done as f64 / strips.len() as f64);
            attempt.control.check()?;
            of.sampler.keep(strip, of.limit(strip.1).iterations, gpu.as_ref(), *attempt)
        }))
    }

    fn unless_wrong(&self, outcome: Result<()>) -> Result<()> {
        if matches!(&outcome, Err(Error::Gpu(fault)) if fault.is_wrong_result()) {
            self.of.sampler.discard_sampled();
        }
        outcome
    }

    fn compose_all(
        &mut self,
        frames: impl Iterator<Item = u32>,
        feeds: [Receiver<Result<Strip>>; 2],
        sink: &mut Sink<'_, VideoFrame>,
    ) -> Result<()> {
        let (of, attempt, mut batch) = (self.of, self.attempt, Vec::<Order>::new());
        for index in frames {
            attempt.control.check()?;
            let geometry = of.settings.geometry(of.dive(), index);
            // A batch has no full strip that its first frame lacks, so that no more are held.
            let differs = |first: &Order| {
                let held = first.geometry.strips(Tier::Full);
                !geometry.strips(Tier::Full).all(|number| held.contains(&number))
            };
            if batch.len() as u64 == frames_in_batch(&of.settings)
                || batch.first().is_some_and(differs)
            {
                self.compose(std::mem::take(&mut batch), sink)?;
            }
            for ((held, feed), tier) in self.held.iter_mut().zip(&feeds).zip(TIERS) {
                let wanted = geometry.strips(tier);
                held.retain(|number, _| wanted.contains(number));
                while held.len() < wanted.len() {
                    let strip = feed.recv().map_err(|_| Error::Cancelled)??;
                    held.insert(strip.layout.number, strip.into());
                }
            }
            let fits = &mut self.fits;
            let between = attempt.on_cores(|| of.fitter.between(index, fits, attempt.control))?;
            let strips = self.held.iter().flat_map(BTreeMap::values).cloned().collect();
            batch.push(Order { index, geometry, strips, between });
        }
        self.compose(batch, sink)
    }

    /// On a GPU, earlier frames are read back while later ones are made.
    fn compose(&mut self, batch: Vec<Order>, sink: &mut Sink<'_, VideoFrame>) -> Result<()> {
        let (of, attempt, resampler) = (self.of, self.attempt, &mut self.resampler);
        let (format, size) = (of.settings.pixel_format(), of.settings.end.size);
        let finish = |order: &Order, colouring: Colouring, mut bytes: Vec<u8>| {
            bytes.truncate(format.bytes(size));
            let location = of.settings.encoding.is_none().then(|| Location {
                view: of.dive().frame(order.index).view,
                iterations: Some(order.limit()),
                colouring: Some(colouring),
            });
            let luma = format.mean_luma(&bytes, size);
            (VideoFrame { index: order.index, bytes, location }, luma)
        };
        let compose = || match resampler {
            Resampler::Gpu(resampler) => (batch.par_iter())
                .map(|order| {
                    let (composition, colouring) = order.composition(of);
                    Ok(finish(order, colouring, resampler.compose(&order.strips(), &composition)?))
                })
                .collect::<Result<Vec<_>>>(),
            Resampler::Cpu(resampler) => {
                let compositions: Vec<_> = batch.par_iter().map(|it| it.composition(of)).collect();
                let frames =
                    batch.iter().zip(compositions).map(|(order, (composition, colouring))| {
                        attempt.control.check()?;
                        Ok(finish(
                            order,
                            colouring,
                            resampler.compose(&order.strips(), &composition, format),
                        ))
                    });
                frames.collect()
            }
        };
        let frames = attempt.timed(|it| &mut it.output, || attempt.on_cores(compose))?;
        for (order, (frame, luma)) in batch.into_iter().zip(frames) {
            let mut findings = lock(&of.findings);
            findings.flashes.add(frame.index, luma, of.settings.fps);
            if order.undecided(of) > findings.undecided.0 {
                findings.undecided = (order.undecided(of), order.limit());
            }
            drop((findings, order));
            sink(frame)?;
        }
        Ok(())
    }
}

impl Order {
    fn strips(&self) -> Vec<&Strip> {
        self.strips.iter().map(Arc::as_ref).collect()
    }

    /// Each strip's number once, with its share of the frame.
    fn shares(&self) -> impl Iterator<Item = (&Strip, f64)> {
        let full = self.geometry.strips(Tier::Full);
        let counts =
            move |it: &&Strip| it.layout.is_coarse == 0 || !full.contains(&it.layout.number);
        let strips = self.strips.iter().map(Arc::as_ref).filter(counts);
        strips.map(|strip| (strip, self.geometry.share_of(strip.layout.number)))
    }

    fn undecided(&self, of: &FrameRenderer) -> f64 {
        let doubtful = self.shares().filter(|(strip, _)| !of.limit(strip.layout.number).is_ample);
        doubtful.map(|(strip, share)| strip.undecided * share).sum()
    }

    /// The highest among the strips that make up the picture.
    fn limit(&self) -> u64 {
        let shown = self.shares().filter(|(_, share)| *share > 0.01);
        shown.map(|(strip, _)| strip.iterations).max().unwrap_or(self.strips[0].iterations)
    }

    /// With the colouring that it has most of.
    fn composition(&self, of: &FrameRenderer) -> (Composition, Colouring) {
        let (end, turns) = (&of.settings.end, of.dive().offset(self.index));
        let mut blended = of.fitter.colourings(self.index, &self.between, turns);
        blended.sort_by(|one, other| other.2.total_cmp(&one.2));
        let mut composition = Composition { geometry: self.geometry, painters: Vec::new() };
        for (slot, (colouring, scale, share)) in
            composition.geometry.shares.iter_mut().zip(&blended)
        {
            composition.painters.push(Painter::new(colouring, scale, end.size, end.view.flip));
            *slot = *share as f32;
        }
        (composition, blended.swap_remove(0).0)
    }
}

/// Fails as out of memory unless everything that it will need fits.
fn on_gpu(of: &FrameRenderer, gpu: &Arc<Gpu>) -> Result<gpu::Resampler> {
    let buffers = of.needs.buffers_on_gpu(&of.sampler);
    if buffers.iter().any(|&bytes| bytes > gpu.largest_binding()) {
        return Err(GpuError::OutOfMemory.into());
    }
    let room = buffers.iter().map(|&bytes| gpu.pooled::<u8>(bytes as usize, STORAGE));
    drop(room.collect::<Result<Vec<_>>>()?);
    gpu::Resampler::new(gpu, of.needs.colours, of.settings.end.size, of.settings.pixel_format())
}
