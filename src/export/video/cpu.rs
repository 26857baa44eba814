//! Makes frames on the processor, in blocks whose colours stay in its caches.

use super::composition::{Composition, Layer, Picture};
use crate::colour::{Painter, srgb};
use crate::engine::{Detail, Sample, Tile};
use crate::view::Size;
use fearless_simd::{Level, Simd, SimdBase, dispatch, f32x4};
use rayon::prelude::*;
use std::ops::Range;

const BLOCK_COLUMNS: u32 = 128;
const BLOCK_ROWS: u32 = 32;
/// Along one axis, for the widest filter: a doubling above the most samples that a video may have.
const MOST_TAPS: usize = 20;

pub fn compose(keyframes: [&Tile; 2], frames: &[Composition], size: Size) -> Vec<Picture> {
    frames.par_iter().map(|frame| picture(keyframes, frame, size)).collect()
}

fn picture(keyframes: [&Tile; 2], frame: &Composition, size: Size) -> Picture {
    let (width, level) = (size.width, Level::new());
    let mut picture = vec![[0; 4]; size.pixels() as usize];
    let bands = picture.par_chunks_mut((BLOCK_ROWS * width) as usize).enumerate();
    bands.for_each_init(Scratch::default, |Scratch { patch, colours }, (band, pixels)| {
        let top = band as u32 * BLOCK_ROWS;
        let rows = top..top + pixels.len() as u32 / width;
        for left in (0..width).step_by(BLOCK_COLUMNS as usize) {
            let block = [left..width.min(left + BLOCK_COLUMNS), rows.clone()];
            colours.clear();
            colours.resize(block[0].len() * block[1].len(), [0.0; 3]);
            for (layer, keyframe) in frame.layers.iter().zip(keyframes) {
                if layer.opacity > 0.0 && patch.paint(keyframe, layer, &frame.painter, &block) {
                    dispatch!(level, simd => patch.lay_over(simd, colours, layer, &block));
                }
            }
            dispatch!(level, _ => encode(colours, &block, pixels));
        }
    });
    picture
}

/// Columns and rows of pixels.
type Block = [Range<u32>; 2];

#[derive(Default)]
struct Scratch {
    patch: Patch,
    /// The block's pixels, in linear light.
    colours: Vec<[f32; 3]>,
}

#[inline(always)]
fn encode(colours: &[[f32; 3]], [columns, rows]: &Block, band: &mut [[u8; 4]]) {
    let lines = band.chunks_mut(band.len() / rows.len()).zip(colours.chunks(columns.len()));
    for (y, (line, colours)) in rows.clone().zip(lines) {
        let pixels = line[columns.start as usize..].iter_mut().zip(colours);
        for (k, (pixel, &colour)) in pixels.enumerate() {
            let [red, green, blue] = srgb::to_8_bits(colour, columns.start + k as u32, y);
            *pixel = [red, green, blue, u8::MAX];
        }
    }
}

/// The colours of the samples under a block.
#[derive(Default)]
struct Patch {
    columns: Range<usize>,
    rows: Range<usize>,
    /// Zeros follow, so that a filter of fixed size never reads past the end.
    colours: Vec<[f32; 3]>,
    samples: Vec<Sample>,
    details: Vec<Detail>,
}

impl Patch {
    /// Returns whether the keyframe reaches the block at all.
    fn paint(&mut self, keyframe: &Tile, layer: &Layer, painter: &Painter, block: &Block) -> bool {
        let [[left, right], [top, bottom]] = block.each_ref().map(|of| [of.start, of.end - 1]);
        let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
        let places = corners.map(|(x, y)| layer.place(x, y));
        [self.columns, self.rows] = [0, 1].map(|axis| {
            let along = places.map(|place| place[axis]).into_iter();
            let low = along.clone().fold(f32::MAX, f32::min) - layer.radius;
            let high = along.fold(f32::MIN, f32::max) + layer.radius;
            low.ceil() as usize..(high.ceil() as usize).min(layer.size[axis] as usize)
        });
        if self.columns.is_empty() || self.rows.is_empty() {
            return false;
        }
        self.samples.clear();
        self.details.clear();
        for row in self.rows.clone() {
            let first = row * layer.size[0] as usize;
            let span = first + self.columns.start..first + self.columns.end;
            self.samples.extend_from_slice(&keyframe.samples[span.clone()]);
            let details = keyframe.details.get(span).unwrap_or_default();
            self.details.extend(details.iter().map(|&detail| layer.detail(detail)));
        }
        self.colours.clear();
        self.colours.resize(self.samples.len() + MOST_TAPS * (self.columns.len() + 1), [0.0; 3]);
        painter.add(&self.samples, &self.details, 1.0, &mut self.colours);
        true
    }

    /// With the size of the filter known, its loops unroll.
    #[inline(always)]
    fn lay_over<S: Simd>(&self, simd: S, colours: &mut [[f32; 3]], layer: &Layer, block: &Block) {
        match (2.0 * layer.radius).ceil() as usize {
            ..=4 => self.blend::<S, 4>(simd, colours, layer, block),
            5..=6 => self.blend::<S, 6>(simd, colours, layer, block),
            7..=8 => self.blend::<S, 8>(simd, colours, layer, block),
            _ => self.blend::<S, MOST_TAPS>(simd, colours, layer, block),
        }
    }

    #[inline(always)]
    fn blend<S: Simd, const TAPS: usize>(
        &self,
        simd: S,
        colours: &mut [[f32; 3]],
        layer: &Layer,
        [columns, rows]: &Block,
    ) {
        for (y, line) in rows.clone().zip(colours.chunks_mut(columns.len())) {
            for (x, colour) in columns.clone().zip(line) {
                let place = layer.place(x, y);
                let cover = layer.cover(place);
                if cover > 0.0 {
                    let own = self.filtered::<S, TAPS>(simd, layer, place);
                    for k in 0..3 {
                        colour[k] += (own[k] - colour[k]) * cover;
                    }
                }
            }
        }
    }

    /// Red, green, blue, and a fourth lane that means nothing.
    #[inline(always)]
    fn filtered<S: Simd, const TAPS: usize>(
        &self,
        simd: S,
        layer: &Layer,
        [x, y]: [f32; 2],
    ) -> f32x4<S> {
        let (left, top) = ((x - layer.radius).ceil(), (y - layer.radius).ceil());
        let (mut across, mut down) = ([0.0; TAPS], [0.0; TAPS]);
        for k in 0..TAPS {
            across[k] = layer.weight(left - x + k as f32);
            down[k] = layer.weight(top - y + k as f32);
        }
        let width = self.columns.len();
        let first = (top as u32 as usize - self.rows.start) * width + left as u32 as usize;
        let channels = self.colours[first - self.columns.start..].as_flattened();
        let mut sum = f32x4::splat(simd, 0.0);
        for (row, weight) in down.into_iter().enumerate() {
            let channels = &channels[3 * row * width..][..3 * TAPS + 1];
            let mut line = f32x4::splat(simd, 0.0);
            for (column, weight) in across.into_iter().enumerate() {
                line += f32x4::from_slice(simd, &channels[3 * column..][..4]) * weight;
            }
            sum += line * weight;
        }
        sum / (across.iter().sum::<f32>() * down.iter().sum::<f32>())
    }
}
