//! Colours one sample. Twin: `shaders/colour.wgsl`.

use super::palette::TABLE_LENGTH;
use super::transfer::Mapping;
use super::{Blend, Colouring, Scale, srgb};
use crate::engine::{Detail, Sample, Status, Tile};
use crate::view::Size;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

/// The widest that a filament is drawn, in pixels.
const FILAMENT_PIXELS: f64 = 0.3;
/// The distance from the set at which the ground slopes by 45°, in frame heights.
const RELIEF: f64 = 0.02;

/// Everything that decides a sample's colour, laid out as the shader reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Painter {
    mapping: Mapping,
    interior: [f32; 3],
    /// 1 to blend neighbouring entries of the palette, 0 for steps.
    smoothing: f32,
    /// Towards the light, along the lattice's axes.
    light: [f32; 2],
    lighting: f32,
    relief: f32,
    shading: f32,
    filament: f32,
    padding: [f32; 2],
    palette: [[f32; 4]; TABLE_LENGTH],
}

impl Painter {
    /// For a frame of `size`, in whose pixels distances are measured. `flip` is its view's.
    pub fn new(colouring: &Colouring, scale: &Scale, size: Size, flip: bool) -> Self {
        let gradient = colouring.palette.gradient();
        let table = gradient.table();
        let (up, right) = colouring.light_angle.to_radians().sin_cos();
        let height = f64::from(size.height);
        Self {
            mapping: Mapping::new(colouring, scale, size),
            interior: colouring.interior.to_linear(),
            smoothing: matches!(gradient.blend, Blend::Oklab | Blend::Cosine).into(),
            light: [right as f32, if flip { -up } else { up } as f32],
            lighting: colouring.slope_lighting as f32,
            relief: (RELIEF * height) as f32,
            shading: colouring.distance_shading as f32,
            filament: FILAMENT_PIXELS.min(scale.typical_distance() * height / 8.0) as f32,
            padding: [0.0; 2],
            palette: std::array::from_fn(|k| [table[k][0], table[k][1], table[k][2], 1.0]),
        }
    }

    /// The contents of the shader's `painter` buffer; always the same length.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    /// In linear light. With a zero `detail` there is no shading or lighting.
    #[inline(always)]
    pub fn paint(&self, sample: Sample, detail: Detail) -> [f32; 3] {
        if !sample.is(Status::Escaped) {
            return self.interior;
        }
        let [x, y] = detail.distance;
        let distance = (x * x + y * y).sqrt();
        let colour = self.look_up(self.mapping.position(sample, distance.max(1e-20)));
        if distance == 0.0 {
            return colour;
        }
        let facing = (x * self.light[0] + y * self.light[1]) / distance;
        let lit = self.lighting * facing * self.relief / (self.relief + distance);
        let shade = 1.0 - self.shading * self.filament / (self.filament + distance);
        let glint = 0.25 * lit.max(0.0) * lit.max(0.0);
        colour.map(|channel| ((channel * (1.0 + lit) + glint) * shade * shade).min(1.0))
    }

    /// Adds `weight` times each sample's colour to its pixel, on all cores.
    pub fn accumulate(&self, tile: &Tile, weight: f32, pixels: &mut [[f32; 3]]) {
        const RUN: usize = 4096;
        let runs = pixels.par_chunks_mut(RUN).zip(tile.samples.par_chunks(RUN));
        runs.enumerate().for_each(|(run, (pixels, samples))| {
            let details = tile.details.get(run * RUN..).unwrap_or_default();
            for (index, (pixel, &sample)) in pixels.iter_mut().zip(samples).enumerate() {
                let colour = self.paint(sample, details.get(index).copied().unwrap_or_default());
                *pixel = std::array::from_fn(|k| pixel[k] + weight * colour[k]);
            }
        });
    }

    /// A whole tile in linear light.
    pub fn paint_tile(&self, tile: &Tile) -> Vec<[f32; 3]> {
        let mut pixels = vec![[0.0; 3]; tile.samples.len()];
        self.accumulate(tile, 1.0, &mut pixels);
        pixels
    }

    #[inline(always)]
    fn look_up(&self, turns: f32) -> [f32; 3] {
        let place = (turns - turns.floor()) * TABLE_LENGTH as f32;
        let entry = place as u32;
        let along = (place - entry as f32) * self.smoothing;
        let [from, to] = [entry, entry + 1].map(|k| self.palette[k as usize % TABLE_LENGTH]);
        srgb::decode_quickly(std::array::from_fn(|k| from[k] + (to[k] - from[k]) * along))
    }
}
