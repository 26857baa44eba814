//! Colours samples. Twin: `shaders/colour.wesl`.

use super::blend::luma;
use super::fit::Fit;
use super::layer_painter::LayerPainter;
use super::lighting::Lighting;
use super::mapping::Mapping;
use super::signals::SignalReader;
use super::vector_math::{each, mix};
use super::{Colouring, Scale};
use crate::engine::{Detail, Sample, Status, Tile};
use crate::gpu::{Shader, shader_struct};
use crate::view::{Frame, Size};
use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// Samples that one core takes at a time.
const RUN: usize = 4096;
/// Samples that pass through each stage together.
const BLOCK: usize = 128;
/// How far the colour of a marked, undecided sample lies from the interior's.
const UNDECIDED_SHARE: f32 = 0.3;

shader_struct! {
    /// Everything that decides a sample's colour, laid out as the shader reads it.
    #[derive(Debug)]
    pub struct Painter {
        /// The colour of samples that are proven interior, in sRGB.
        interior: [f32; 3],
        layer_count: u32,
        /// The colour of samples that reached the iteration limit, in sRGB.
        undecided: [f32; 3],
        padding: u32,
        reader: SignalReader,
        lighting: Lighting,
        layers: [LayerPainter; Colouring::MAX_LAYERS],
    }
}

impl Painter {
    /// For one frame, whose samples are spread as `scale` says.
    pub fn for_frame(colouring: &Colouring, scale: &Scale, frame: &Frame) -> Self {
        let fit = Fit::new(colouring, colouring.lock_in(&frame.view), scale, frame.size);
        Self::fitted(colouring, &fit, frame.view.flip)
    }

    /// For frames of `size` in any view, to which no automatic lock applies. Distances are measured
    /// in their pixels, and `flip` is that of their views.
    pub fn new(colouring: &Colouring, scale: &Scale, size: Size, flip: bool) -> Self {
        Self::fitted(colouring, &Fit::new(colouring, colouring.user_lock(), scale, size), flip)
    }

    /// Paints samples that reached the iteration limit unlike the interior: a slate grey on a dark
    /// interior, and a darker shade of a light one.
    #[must_use]
    pub fn marking_undecided(mut self) -> Self {
        let mark = if luma(self.interior) < 0.5 { [0.8, 0.86, 1.0] } else { [0.0, 0.03, 0.15] };
        self.undecided = std::array::from_fn(|k| mix(self.interior[k], mark[k], UNDECIDED_SHARE));
        self
    }

    fn fitted(colouring: &Colouring, fit: &Fit, flip: bool) -> Self {
        let mut painter = Self::zeroed();
        painter.interior = colouring.interior.0.map(|byte| f32::from(byte) / 255.0);
        painter.undecided = painter.interior;
        painter.reader = SignalReader::new(colouring.escape, flip);
        painter.lighting = Lighting::new(colouring, fit);
        for (layer, (index, _)) in painter.layers.iter_mut().zip(colouring.visible_layers()) {
            layer.set(colouring, index, fit);
            painter.layer_count += 1;
        }
        painter
    }

    /// A shader that imports `colour`, which reads one painter or more from the buffer `painter`.
    pub fn shader(name: &'static str) -> Shader {
        let shader =
            Sample::shader(name).layout(Self::LAYOUT).constant("MAX_LAYERS", Colouring::MAX_LAYERS);
        let parts =
            [SignalReader::declare, Mapping::declare, LayerPainter::declare, Lighting::declare];
        parts.iter().fold(shader, |shader, declare| declare(shader))
    }

    /// The colour of one sample, in linear light. With a zero `detail` there is no shading or
    /// lighting.
    pub fn paint(&self, sample: Sample, detail: Detail) -> [f32; 3] {
        let mut pixel = [[0.0; 3]];
        self.add_block::<1>(&[sample], &[detail], 1.0, &mut pixel);
        pixel[0]
    }

    /// Where a sample lies on the palette of the lowest layer, from 0 to 1, if that paints it.
    pub fn place(&self, sample: Sample, detail: Detail) -> Option<f32> {
        self.layers[0].place(&self.reader.read(&[sample], &[detail]))
    }

    /// Adds `weight` times each sample's colour to its pixel, several times faster than by
    /// [`Self::paint`]. `details` may be empty.
    pub fn add(
        &self,
        samples: &[Sample],
        details: &[Detail],
        weight: f32,
        pixels: &mut [[f32; 3]],
    ) {
        let level = Level::new();
        let mut details = details.chunks(BLOCK);
        for (pixels, samples) in pixels.chunks_mut(BLOCK).zip(samples.chunks(BLOCK)) {
            let details = details.next().unwrap_or_default();
            dispatch!(level, _ => self.add_block::<BLOCK>(samples, details, weight, pixels));
        }
    }

    /// As [`Self::add`], on all cores.
    pub fn accumulate(&self, tile: &Tile, weight: f32, pixels: &mut [[f32; 3]]) {
        let runs = pixels.par_chunks_mut(RUN).zip(tile.samples.par_chunks(RUN));
        runs.enumerate().for_each(|(run, (pixels, samples))| {
            self.add(samples, tile.details.get(run * RUN..).unwrap_or_default(), weight, pixels);
        });
    }

    /// The colours of a whole tile, in linear light.
    pub fn paint_tile(&self, tile: &Tile) -> Vec<[f32; 3]> {
        let mut pixels = vec![[0.0; 3]; tile.samples.len()];
        self.accumulate(tile, 1.0, &mut pixels);
        pixels
    }

    /// Each stage is a plain loop, which the compiler turns into vector instructions.
    #[inline(always)]
    fn add_block<const N: usize>(
        &self,
        samples: &[Sample],
        details: &[Detail],
        weight: f32,
        sums: &mut [[f32; 3]],
    ) {
        let signals = self.reader.read::<N>(samples, details);
        let mut colours = [[0.0; N]; 3];
        for (channel, interior) in colours.iter_mut().zip(self.interior) {
            *channel = each(|k| interior * (1.0 - signals.escaped[k]));
        }
        if self.undecided != self.interior {
            let samples = samples.iter().take(N).enumerate();
            for (k, _) in samples.filter(|(_, sample)| sample.is(Status::LimitReached)) {
                for (channel, undecided) in colours.iter_mut().zip(self.undecided) {
                    channel[k] = undecided;
                }
            }
        }
        for layer in &self.layers[..self.layer_count as usize] {
            layer.lay(&signals, &mut colours);
        }
        self.lighting.finish(&signals, &mut colours);
        let [red, green, blue] = &colours;
        for k in 0..sums.len().min(samples.len()).min(N) {
            let [r, g, b] = sums[k];
            sums[k] = [r + weight * red[k], g + weight * green[k], b + weight * blue[k]];
        }
    }
}
