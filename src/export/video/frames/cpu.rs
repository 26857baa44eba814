//! Makes frames on the processor. Twins: `shaders/video/{rings,resample}.wesl`.

use super::composition::{CORE, Composition, Exposure, FILTER_SAMPLES, Geometry, OVERLAP, Ring};
use super::pixels::{Encoded, PixelFormat};
use crate::colour::srgb;
use crate::engine::{Detail, Sample};
use crate::export::video::map::{Strip, turns_of};
use crate::view::Size;
use fearless_simd::{Level, Simd, SimdBase, dispatch, f32x4};
use rayon::prelude::*;
use std::f32::consts::{LN_2, TAU};

/// Samples that are coloured together, and pixels that are placed together.
const RUN: usize = 128;
/// Rows of pixels that one core takes at a time.
const BAND: usize = 8;
const MAX_TAPS: usize = OVERLAP as usize;

/// Room that is kept from frame to frame.
#[derive(Default)]
pub struct Resampler {
    /// The rings, in linear light. Spare ones follow, so that a filter may read past the end.
    colours: Vec<[f32; 3]>,
    encoded: Vec<Encoded>,
}

impl Resampler {
    pub fn compose(
        &mut self,
        strips: &[&Strip],
        frame: &Composition,
        format: PixelFormat,
    ) -> Vec<u8> {
        let (geometry, level) = (&frame.geometry, Level::new());
        let (size, needed) = (geometry.size, geometry.colours() + MAX_TAPS + 1);
        self.colours.resize(self.colours.len().max(needed), [0.0; 3]);
        self.paint(strips, frame);
        self.encoded.resize(size[0] as usize * size[1] as usize, [0; 3]);
        let bands = self.encoded.par_chunks_mut(BAND * size[0] as usize).enumerate();
        bands.for_each(|(band, pixels)| {
            let filter = Filter { geometry, colours: &self.colours };
            dispatch!(level, simd => filter.band(simd, band * BAND, pixels));
        });
        format.convert(&self.encoded, Size { width: size[0], height: size[1] })
    }

    fn paint(&mut self, strips: &[&Strip], frame: &Composition) {
        let (geometry, mut rest, mut rows) = (&frame.geometry, &mut self.colours[..], Vec::new());
        for ring in geometry.rings() {
            for row in ring.first..ring.first + ring.count {
                let colours = rest.split_off_mut(..ring.width() as usize);
                let holds = |it: &&&Strip| geometry.rows_in(ring, &it.layout).contains(&row);
                rows.push((ring, row, strips.iter().find(holds).zip(colours)));
            }
        }
        let room = || (Vec::new(), Vec::new());
        rows.into_par_iter().for_each_init(room, |room, (ring, row, found)| {
            let (strip, colours) = found.expect("a frame has all its strips");
            paint_row(frame, ring, row, strip, room, colours);
        });
    }
}

fn paint_row(
    Composition { geometry, painters }: &Composition,
    ring: &Ring,
    row: u32,
    strip: &Strip,
    (samples, details): &mut (Vec<Sample>, Vec<Detail>),
    colours: &mut [[f32; 3]],
) {
    let (layout, columns) = (&strip.layout, ring.columns() as usize);
    let source = |index: usize| (index as f32 * ring.stride) as u32 as usize;
    let words = layout.row(strip.host_words(), source((row % ring.rows) as usize));
    let radius = (geometry.edge - row as f32 / ring.rows as f32).exp2();
    let matrix = layout.distance_matrix(radius, geometry.distance_axes);
    for (first, colours) in (0..).step_by(RUN).zip(colours[..columns].chunks_mut(RUN)) {
        let run = first..first + colours.len();
        if geometry.hides(ring, radius, &run) {
            continue;
        }
        samples.clear();
        details.clear();
        samples.extend(run.clone().map(|column| layout.sample(words, source(column))));
        if layout.has_detail() {
            details.extend(run.map(|column| layout.detail(words, source(column), matrix)));
        }
        colours.fill([0.0; 3]);
        for (painter, share) in painters.iter().zip(geometry.shares) {
            painter.add(samples, details, share, colours);
        }
    }
    (columns..colours.len()).for_each(|column| colours[column] = colours[column - columns]);
}

struct Filter<'a> {
    geometry: &'a Geometry,
    colours: &'a [[f32; 3]],
}

/// Where a pixel lies in the map.
#[derive(Clone, Copy, Default)]
struct Place {
    radius: f32,
    /// From the top strip's edge inward.
    doublings: f32,
    turns: f32,
}

impl Filter<'_> {
    /// Neighbouring rows are done together, while their samples are in the cache.
    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, top: usize, pixels: &mut [Encoded]) {
        let (width, exposures) = (self.geometry.size[0] as usize, self.geometry.exposures());
        for left in (0..width).step_by(RUN) {
            for (y, line) in (top as u32..).zip(pixels.chunks_mut(width)) {
                let line = &mut line[left..width.min(left + RUN)];
                let mut sums = [[0.0; 4]; RUN];
                for exposure in exposures {
                    self.expose(simd, exposure, [left as u32, y], &mut sums[..line.len()]);
                }
                let (mut levels, share) = ([0; 4 * RUN], (exposures.len() as f32).recip());
                for (level, sum) in levels.iter_mut().zip(sums[..line.len()].as_flattened()) {
                    *level = srgb::to_16_bits(sum * share);
                }
                for (pixel, levels) in line.iter_mut().zip(levels.as_chunks::<4>().0) {
                    *pixel = [levels[0], levels[1], levels[2]];
                }
            }
        }
    }

    #[inline(always)]
    fn expose<S: Simd>(
        &self,
        simd: S,
        exposure: &Exposure,
        [left, y]: [u32; 2],
        sums: &mut [[f32; 4]],
    ) {
        let (rings, mut places) = (self.geometry.rings(), [Place::default(); RUN]);
        for (x, place) in (left..).zip(&mut places[..sums.len()]) {
            let [right, down] = exposure.place(x, y);
            (place.radius, place.turns) =
                ((right * right + down * down).sqrt(), turns_of(right, down));
        }
        for ((x, sum), mut place) in (left..).zip(sums).zip(places) {
            let colour = if place.radius < CORE {
                f32x4::from_slice(simd, &self.core(exposure, exposure.place(x, y)))
            } else {
                let octaves = place.radius.log2();
                let level = (self.geometry.level - octaves).clamp(0.0, (rings.len() - 1) as f32);
                let (ring, share) = (level as u32 as usize, level.fract());
                place.doublings = exposure.edge - octaves;
                let mut colour = self.filtered(simd, &rings[ring], place);
                if share > 0.0 {
                    colour += (self.filtered(simd, &rings[ring + 1], place) - colour) * share;
                }
                colour
            };
            *sum = (f32x4::from_slice(simd, sum) + colour).into();
        }
    }

    /// Red, green, blue, and a fourth lane that means nothing. With the size of the filter known,
    /// its loops unroll.
    #[inline(always)]
    fn filtered<S: Simd>(&self, simd: S, ring: &Ring, place: Place) -> f32x4<S> {
        let reach =
            (ring.rows as f32 / (place.radius * LN_2)).clamp(FILTER_SAMPLES[0], FILTER_SAMPLES[1]);
        if reach <= 2.0 {
            self.taps::<S, 4>(simd, ring, place, reach)
        } else if reach <= 3.0 {
            self.taps::<S, 6>(simd, ring, place, reach)
        } else if reach <= 4.0 {
            self.taps::<S, 8>(simd, ring, place, reach)
        } else if reach <= 6.0 {
            self.taps::<S, 12>(simd, ring, place, reach)
        } else {
            self.taps::<S, MAX_TAPS>(simd, ring, place, reach)
        }
    }

    #[inline(always)]
    fn taps<S: Simd, const TAPS: usize>(
        &self,
        simd: S,
        ring: &Ring,
        place: Place,
        reach: f32,
    ) -> f32x4<S> {
        let x = place.turns * ring.columns() as f32;
        let y = place.doublings * ring.rows as f32 - ring.first as f32;
        let (left, top) = ((x - reach).ceil(), (y - reach).ceil().max(0.0));
        let (mut across, mut down, inverse) = ([0.0; TAPS], [0.0; TAPS], reach.recip());
        for k in 0..TAPS {
            across[k] = bell(((left - x + k as f32) * inverse).powi(2));
            down[k] = bell(((top - y + k as f32) * inverse).powi(2));
        }
        let (left, top, width) = (left as i32, top as u32, ring.width() as usize);
        let left = (left + if left < 0 { ring.columns() as i32 } else { 0 }) as usize;
        let channels =
            self.colours[ring.start as usize + top as usize * width + left..].as_flattened();
        let (mut sum, mut total) = (f32x4::splat(simd, 0.0), 0.0);
        for (row, weight) in down.into_iter().enumerate().take((ring.count - top) as usize) {
            let channels = &channels[3 * row * width..][..3 * TAPS + 1];
            let mut line = f32x4::splat(simd, 0.0);
            for (column, weight) in across.into_iter().enumerate() {
                line += f32x4::from_slice(simd, &channels[3 * column..][..4]) * weight;
            }
            (sum, total) = (sum + line * weight, total + weight);
        }
        sum * (total * across.iter().sum::<f32>()).recip()
    }

    /// The same filter in the frame's own plane, where each sample counts by the area of its cell.
    fn core(&self, exposure: &Exposure, [x, y]: [f32; 2]) -> [f32; 4] {
        let (ring, mut sum) = (self.geometry.rings()[self.geometry.rings().len() - 1], [0.0; 4]);
        for column in 0..ring.columns() {
            let (down, right) = (TAU * column as f32 / ring.columns() as f32).sin_cos();
            for row in 0..ring.count {
                let radius = (exposure.edge - (ring.first + row) as f32 / ring.rows as f32).exp2();
                let squared = (radius * right - x).powi(2) + (radius * down - y).powi(2);
                let [red, green, blue] =
                    self.colours[(ring.start + row * ring.width() + column) as usize];
                for (sum, channel) in sum.iter_mut().zip([red, green, blue, 1.0]) {
                    *sum += channel * bell(squared) * radius * radius;
                }
            }
        }
        sum.map(|channel| channel / sum[3])
    }
}

/// It is smooth, so that a pixel's sharpness does not depend on how it lies between the samples.
#[inline(always)]
fn bell(squared: f32) -> f32 {
    let rest = (1.0 - squared).max(0.0);
    rest * rest
}
