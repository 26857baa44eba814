//! Colours samples. Twin: `shaders/colour.wesl`.

use super::palette::TABLE_LENGTH;
use super::transfer::Mapping;
use super::{Blend, Colouring, Scale, srgb};
use crate::engine::{Detail, Sample, Status, Tile};
use crate::gpu::{Shader, layout};
use crate::view::Size;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// The widest that a filament is drawn, in pixels.
const FILAMENT_PIXELS: f64 = 0.3;
/// The distance from the set at which the ground slopes by 45°, in frame heights.
const RELIEF: f64 = 0.02;
/// Slopes narrower than this many pixels are left unlit, since they would show only as grain.
const GRAIN_PIXELS: f32 = 0.5;
/// Samples that one core takes at a time, and that pass through each stage together.
const RUN: usize = 4096;
const BLOCK: usize = 128;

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

    /// A shader that imports `colour`, which reads a painter from the buffer `painter`.
    pub fn shader(name: &'static str) -> Shader {
        Shader::new(name).layout(Mapping::LAYOUT).layout(layout!(Painter: mapping, interior,
            smoothing, light, lighting, relief, shading, filament, padding, palette))
    }

    /// In linear light. With a zero `detail` there is no shading or lighting.
    #[inline(always)]
    pub fn paint(&self, sample: Sample, detail: Detail) -> [f32; 3] {
        let mut pixel = [[0.0; 3]];
        self.add_block::<1>(&[sample], &[detail], 1.0, &mut pixel);
        pixel[0]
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
        let (level, mut details) = (Level::new(), details.chunks(BLOCK));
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

    /// A whole tile in linear light.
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
        let (mut distances, mut gains, mut glints) = ([0.0; N], [1.0; N], [0.0; N]);
        for k in 0..details.len().min(N) {
            let [x, y] = details[k].distance;
            distances[k] = (x * x + y * y).sqrt();
            (gains[k], glints[k]) = self.light_on([x, y], distances[k]);
        }
        let mut turns = [0.0; N];
        for (rise, &sample) in turns.iter_mut().zip(samples) {
            *rise = self.mapping.rise(sample);
        }
        self.mapping.place(&mut turns, &distances);
        let mut channels = self.look_up(&turns);
        for channel in &mut channels {
            for k in 0..N {
                channel[k] = (srgb::decode(channel[k]) * gains[k] + glints[k]).min(1.0);
            }
        }
        for k in 0..sums.len().min(samples.len()).min(N) {
            let colour = [channels[0][k], channels[1][k], channels[2][k]];
            let [red, green, blue] =
                if samples[k].is(Status::Escaped) { colour } else { self.interior };
            let [r, g, b] = sums[k];
            sums[k] = [r + weight * red, g + weight * green, b + weight * blue];
        }
    }

    /// What multiplies a colour, and what is then added, at this offset from the set.
    #[inline(always)]
    fn light_on(&self, [x, y]: [f32; 2], distance: f32) -> (f32, f32) {
        let facing = (x * self.light[0] + y * self.light[1]) / (distance + GRAIN_PIXELS);
        let lit = self.lighting * facing * self.relief / (self.relief + distance);
        let shade = 1.0 - self.shading * self.filament / (self.filament + distance);
        let shade = if distance == 0.0 { 1.0 } else { shade * shade };
        ((1.0 + lit) * shade, 0.25 * lit.max(0.0) * lit.max(0.0) * shade)
    }

    /// Red, green and blue in sRGB.
    #[inline(always)]
    fn look_up<const N: usize>(&self, turns: &[f32; N]) -> [[f32; N]; 3] {
        let (mut entries, mut alongs) = ([0; N], [0.0; N]);
        for k in 0..N {
            let place = (turns[k] - turns[k].floor()) * TABLE_LENGTH as f32;
            entries[k] = srgb::nearest_whole(place.floor());
            alongs[k] = (place - place.floor()) * self.smoothing;
        }
        let mut channels = [[0.0; N]; 3];
        for k in 0..N {
            let from = self.palette[entries[k] as usize % TABLE_LENGTH];
            let to = self.palette[(entries[k] as usize + 1) % TABLE_LENGTH];
            for (index, channel) in channels.iter_mut().enumerate() {
                channel[k] = from[index] + (to[index] - from[index]) * alongs[k];
            }
        }
        channels
    }
}
