//! Makes frames on the processor, in blocks whose colours stay in its caches.

use super::shot::{Compositor, Layer, Picture, Shot};
use crate::colour::{Painter, srgb};
use crate::control::Control;
use crate::engine::Tile;
use crate::error::Result;
use crate::render::Renderer;
use crate::view::{Points, Size};
use rayon::prelude::*;
use std::ops::Range;

const BLOCK_COLUMNS: u32 = 128;
const BLOCK_ROWS: u32 = 32;
/// Along one axis, for the widest filter: a doubling above the most samples that a video may have.
const MOST_TAPS: usize = 20;

pub struct CpuCompositor {
    size: Size,
    slots: [Tile; 2],
}

impl CpuCompositor {
    pub fn new(size: Size) -> Self {
        Self { size, slots: Default::default() }
    }

    fn picture(&self, shot: &Shot) -> Picture {
        let width = self.size.width;
        let mut picture = vec![[0; 4]; self.size.pixels() as usize];
        let bands = picture.par_chunks_mut((BLOCK_ROWS * width) as usize).enumerate();
        bands.for_each_init(<[Patch; 2]>::default, |patches, (band, pixels)| {
            let top = band as u32 * BLOCK_ROWS;
            let rows = top..top + pixels.len() as u32 / width;
            for left in (0..width).step_by(BLOCK_COLUMNS as usize) {
                let block = [left..width.min(left + BLOCK_COLUMNS), rows.clone()];
                self.block(shot, &block, patches, pixels);
            }
        });
        picture
    }

    fn block(&self, shot: &Shot, block: &Block, patches: &mut [Patch; 2], band: &mut [[u8; 4]]) {
        patches.iter_mut().for_each(|patch| patch.colours.clear());
        let mut filtered = |slot: usize, place| {
            let (patch, layer) = (&mut patches[slot], &shot.layers[slot]);
            if patch.colours.is_empty() {
                patch.paint(&self.slots[slot], layer, &shot.painter, block);
            }
            patch.filtered(layer, place)
        };
        let [outer, inner] = &shot.layers;
        for (y, row) in block[1].clone().zip(band.chunks_mut(self.size.width as usize)) {
            for x in block[0].clone() {
                let mut colour = filtered(0, outer.place(x, y));
                let place = inner.place(x, y);
                let cover = inner.cover(place);
                if cover > 0.0 {
                    let finer = filtered(1, place);
                    colour = std::array::from_fn(|k| colour[k] + (finer[k] - colour[k]) * cover);
                }
                let [red, green, blue] = srgb::to_8_bits(colour, x, y);
                row[x as usize] = [red, green, blue, u8::MAX];
            }
        }
    }
}

impl Compositor for CpuCompositor {
    fn load(&mut self, slot: usize, from: &Renderer, at: &Points, control: &Control) -> Result<()> {
        // Freed first, so that there are never three.
        self.slots[slot] = Tile::default();
        self.slots[slot] = from.sample(at, control)?;
        Ok(())
    }

    fn swap(&mut self) {
        self.slots.swap(0, 1);
    }

    fn compose(&mut self, shots: &[Shot]) -> Result<Vec<Picture>> {
        Ok(shots.par_iter().map(|shot| self.picture(shot)).collect())
    }
}

/// Columns and rows of pixels.
type Block = [Range<u32>; 2];

/// The colours of the samples under a block.
#[derive(Default)]
struct Patch {
    columns: Range<usize>,
    rows: Range<usize>,
    /// The fourth channel is 1, so that it sums the weights.
    colours: Vec<[f32; 4]>,
}

impl Patch {
    fn paint(&mut self, keyframe: &Tile, layer: &Layer, painter: &Painter, block: &Block) {
        let [[left, right], [top, bottom]] = block.each_ref().map(|of| [of.start, of.end - 1]);
        let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
        let places = corners.map(|(x, y)| layer.place(x, y));
        [self.columns, self.rows] = [0, 1].map(|axis| {
            let along = places.map(|place| place[axis]).into_iter();
            let low = along.clone().fold(f32::MAX, f32::min) - layer.radius;
            let high = along.fold(f32::MIN, f32::max) + layer.radius;
            low.ceil() as usize..(high as usize + 1).min(layer.size[axis] as usize)
        });
        for row in self.rows.clone() {
            let first = row * layer.size[0] as usize;
            self.colours.extend(self.columns.clone().map(|column| {
                let detail = keyframe.details.get(first + column).copied().unwrap_or_default();
                let [red, green, blue] =
                    painter.paint(keyframe.samples[first + column], layer.detail(detail));
                [red, green, blue, 1.0]
            }));
        }
    }

    #[inline(always)]
    fn filtered(&self, layer: &Layer, [x, y]: [f32; 2]) -> [f32; 3] {
        let taps = |at: f32, within: &Range<usize>| {
            let first = ((at - layer.radius + 1.0) as i32 as usize).max(within.start);
            first..((at + layer.radius) as i32 as usize + 1).min(within.end)
        };
        let (columns, rows) = (taps(x, &self.columns), taps(y, &self.rows));
        let mut weights = [0.0; MOST_TAPS];
        let weights = &mut weights[..columns.len()];
        for (weight, column) in weights.iter_mut().zip(columns.start as i32..) {
            *weight = layer.weight(column as f32 - x);
        }
        let plus = |sum: [f32; 4], (term, weight): (&[f32; 4], &f32)| {
            std::array::from_fn(|k| sum[k] + term[k] * weight)
        };
        let sum = rows.fold([0.0; 4], |sum, row| {
            let first = (row - self.rows.start) * self.columns.len() + columns.start;
            let colours = &self.colours[first - self.columns.start..];
            let line = colours.iter().zip(&*weights).fold([0.0; 4], plus);
            plus(sum, (&line, &layer.weight(row as i32 as f32 - y)))
        });
        std::array::from_fn(|k| sum[k] / sum[3])
    }
}
