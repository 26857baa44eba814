//! Makes frames on the processor. Twins: `shaders/video/{rings,resample}.wesl`.

use super::blend;
use super::composition::{CORE, Composition, Exposure, FILTER_SAMPLES, Geometry, OVERLAP, Ring};
use crate::colour::srgb;
use crate::engine::Tile;
use crate::export::video::map::{Strip, StripLayout, turns_of};
use crate::export::video::pixels::{Encoded, PixelFormat};
use crate::view::Size;
use fearless_simd::{Level, Simd, SimdBase, dispatch, f32x4};
use rayon::prelude::*;
use std::f32::consts::{LN_2, TAU};
use std::ops::Range;

/// So many samples are coloured together, and so many pixels are placed together.
const RUN: usize = 128;
/// One core takes this many rows of pixels at a time.
const BAND: usize = 8;
const MAX_TAPS: usize = OVERLAP as usize;

/// Its buffers are kept from frame to frame.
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
        let geometry = &frame.geometry;
        let size = geometry.size;
        self.colours.resize(self.colours.len().max(room_for_colours(geometry)), [0.0; 3]);
        self.paint(strips, frame);
        self.encoded.resize(size[0] as usize * size[1] as usize, [0; 3]);
        let bands = self.encoded.par_chunks_mut(BAND * size[0] as usize).enumerate();
        bands.for_each(|(band, pixels)| {
            let filter = Filter { geometry, colours: &self.colours };
            filter.block([0, (band * BAND) as u32], size[0] as usize, pixels);
        });
        format.convert(&self.encoded, Size { width: size[0], height: size[1] })
    }

    fn paint(&mut self, strips: &[&Strip], frame: &Composition) {
        let geometry = &frame.geometry;
        let mut rest = &mut self.colours[..];
        let mut rows = Vec::new();
        for ring in geometry.rings() {
            for row in ring.first..ring.first + ring.count {
                let colours = rest.split_off_mut(..ring.width() as usize);
                let holds = |strip: &&&Strip| geometry.rows_in(ring, &strip.layout).contains(&row);
                rows.push((ring, row, strips.iter().find(holds).zip(colours)));
            }
        }
        rows.into_par_iter().for_each_init(Tile::default, |scratch, (ring, row, found)| {
            let (strip, colours) = found.expect("a frame has all its strips");
            let words = strip.layout.row(strip.host_words(), ring.source_row(row));
            RowPainter::new(frame, ring, row, &strip.layout, words).paint_visible(scratch, colours);
        });
    }
}

/// The length of the buffer for a frame's rings.
pub fn room_for_colours(geometry: &Geometry) -> usize {
    geometry.colours() + MAX_TAPS + 1
}

/// Filters one pixel from the rings' `colours`, of which it needs only its [`footprint`].
pub fn filter_pixel(geometry: &Geometry, colours: &[[f32; 3]], pixel: [u32; 2]) -> Encoded {
    let mut encoded = [[0; 3]];
    Filter { geometry, colours }.block(pixel, 1, &mut encoded);
    encoded[0]
}

/// Ranges of the rings' colours that hold all those with any weight in a pixel.
pub fn footprint(geometry: &Geometry, [x, y]: [u32; 2]) -> Vec<Range<usize>> {
    let rings = geometry.rings();
    let mut ranges = Vec::new();
    for exposure in geometry.exposures() {
        let [right, down] = exposure.place(x, y);
        let radius = (right * right + down * down).sqrt();
        if radius < CORE {
            ranges.push(rings[rings.len() - 1].start as usize..geometry.colours());
            continue;
        }
        let doublings = exposure.edge - radius.log2();
        let place = MapPosition { radius, doublings, turns: turns_of(right, down) };
        let level = (geometry.level - radius.log2()).clamp(0.0, (rings.len() - 1) as f32);
        for ring in rings.iter().skip(level as usize).take(2) {
            let reach = reach_in(ring, radius);
            let taps = (2.0 * reach) as usize + 1;
            let first = FilterSpan::around(ring, place, reach).first_colour(ring);
            let starts = (first..).step_by(ring.width() as usize).take(taps);
            ranges.extend(starts.map(|start| start..start + taps));
        }
    }
    ranges
}

/// Colours one row of a ring, from the `words` of a row of its strip.
pub struct RowPainter<'a> {
    frame: &'a Composition,
    ring: &'a Ring,
    layout: &'a StripLayout,
    words: &'a [u32],
    /// The row's radius in pixels.
    radius: f32,
    distance_matrix: [[f32; 2]; 2],
}

impl<'a> RowPainter<'a> {
    pub fn new(
        frame: &'a Composition,
        ring: &'a Ring,
        row: u32,
        layout: &'a StripLayout,
        words: &'a [u32],
    ) -> Self {
        let radius = (frame.geometry.edge - row as f32 / ring.rows as f32).exp2();
        let distance_matrix = layout.distance_matrix(radius, frame.geometry.distance_axes);
        Self { frame, ring, layout, words, radius, distance_matrix }
    }

    /// Gives each of the `columns` its colour. `scratch` is room for their samples.
    pub fn paint(
        &self,
        columns: impl Iterator<Item = usize> + Clone,
        scratch: &mut Tile,
        colours: &mut [[f32; 3]],
    ) {
        let Self { frame, ring, layout, words, distance_matrix, .. } = *self;
        let sources = columns.map(|column| ring.source(column));
        let Tile { samples, details, .. } = scratch;
        samples.clear();
        details.clear();
        samples.extend(sources.clone().map(|column| layout.sample(words, column)));
        if layout.has_detail() {
            details.extend(sources.map(|column| layout.detail(words, column, distance_matrix)));
        }
        blend::paint(&frame.painters, scratch, colours);
    }

    /// Fills the whole row with its overlap, but for the runs that no pixel sees.
    fn paint_visible(&self, scratch: &mut Tile, colours: &mut [[f32; 3]]) {
        let columns = self.ring.columns() as usize;
        for (first, colours) in (0..).step_by(RUN).zip(colours[..columns].chunks_mut(RUN)) {
            let run = first..first + colours.len();
            if !self.frame.geometry.hides(self.ring, self.radius, &run) {
                self.paint(run, scratch, colours);
            }
        }
        (columns..colours.len()).for_each(|column| colours[column] = colours[column - columns]);
    }
}

struct Filter<'a> {
    geometry: &'a Geometry,
    colours: &'a [[f32; 3]],
}

/// Where a pixel lies in the map.
#[derive(Clone, Copy, Default)]
struct MapPosition {
    /// Its distance from the target in pixels.
    radius: f32,
    /// How far it lies inside the top strip's edge.
    doublings: f32,
    turns: f32,
}

/// The samples of a ring that a filter reaches.
#[derive(Clone, Copy)]
struct FilterSpan {
    /// The filter's centre, in the ring's columns and rows.
    x: f32,
    y: f32,
    /// The first column, which may be negative, and the first row.
    left: f32,
    top: f32,
}

impl FilterSpan {
    #[inline(always)]
    fn around(ring: &Ring, place: MapPosition, reach: f32) -> Self {
        let x = place.turns * ring.columns() as f32;
        let y = place.doublings * ring.rows as f32 - ring.first as f32;
        Self { x, y, left: (x - reach).ceil(), top: (y - reach).ceil().max(0.0) }
    }

    /// The index of its top left sample among the frame's colours.
    #[inline(always)]
    fn first_colour(&self, ring: &Ring) -> usize {
        let left = self.left as i32;
        let left = (left + if left < 0 { ring.columns() as i32 } else { 0 }) as usize;
        ring.start as usize + self.top as u32 as usize * ring.width() as usize + left
    }
}

/// The filter's radius in a ring's samples, for a pixel at this `radius` from the target.
#[inline(always)]
fn reach_in(ring: &Ring, radius: f32) -> f32 {
    (ring.rows as f32 / (radius * LN_2)).clamp(FILTER_SAMPLES[0], FILTER_SAMPLES[1])
}

impl Filter<'_> {
    /// Filters rows of `width` pixels, from this top left `corner` of the frame.
    fn block(&self, corner: [u32; 2], width: usize, pixels: &mut [Encoded]) {
        dispatch!(Level::new(), simd => self.block_with(simd, corner, width, pixels));
    }

    /// Neighbouring rows are done together, while their samples are in the cache.
    #[inline(always)]
    fn block_with<S: Simd>(
        &self,
        simd: S,
        [x, top]: [u32; 2],
        width: usize,
        pixels: &mut [Encoded],
    ) {
        let exposures = self.geometry.exposures();
        for left in (0..width).step_by(RUN) {
            for (y, line) in (top..).zip(pixels.chunks_mut(width)) {
                let line = &mut line[left..width.min(left + RUN)];
                let mut sums = [[0.0; 4]; RUN];
                for exposure in exposures {
                    self.expose(simd, exposure, [x + left as u32, y], &mut sums[..line.len()]);
                }
                let mut levels = [0; 4 * RUN];
                let share = (exposures.len() as f32).recip();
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
        let rings = self.geometry.rings();
        let mut places = [MapPosition::default(); RUN];
        for (x, place) in (left..).zip(&mut places[..sums.len()]) {
            let [right, down] = exposure.place(x, y);
            place.radius = (right * right + down * down).sqrt();
            place.turns = turns_of(right, down);
        }
        for ((x, sum), mut place) in (left..).zip(sums).zip(places) {
            let colour = if place.radius < CORE {
                f32x4::from_slice(simd, &self.core(exposure, exposure.place(x, y)))
            } else {
                let log_radius = place.radius.log2();
                let level = (self.geometry.level - log_radius).clamp(0.0, (rings.len() - 1) as f32);
                let ring = level as u32 as usize;
                let share = level.fract();
                place.doublings = exposure.edge - log_radius;
                let mut colour = self.filtered(simd, &rings[ring], place);
                if share > 0.0 {
                    colour += (self.filtered(simd, &rings[ring + 1], place) - colour) * share;
                }
                colour
            };
            *sum = (f32x4::from_slice(simd, sum) + colour).into();
        }
    }

    /// Gives red, green, blue, and a fourth lane that means nothing. With the size of the filter known,
    /// its loops unroll.
    #[inline(always)]
    fn filtered<S: Simd>(&self, simd: S, ring: &Ring, place: MapPosition) -> f32x4<S> {
        let reach = reach_in(ring, place.radius);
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
        place: MapPosition,
        reach: f32,
    ) -> f32x4<S> {
        let window @ FilterSpan { x, y, left, top } = FilterSpan::around(ring, place, reach);
        let mut across = [0.0; TAPS];
        let mut down = [0.0; TAPS];
        let inverse = reach.recip();
        for k in 0..TAPS {
            across[k] = bell(((left - x + k as f32) * inverse).powi(2));
            down[k] = bell(((top - y + k as f32) * inverse).powi(2));
        }
        let width = ring.width() as usize;
        let channels = self.colours[window.first_colour(ring)..].as_flattened();
        let mut sum = f32x4::splat(simd, 0.0);
        let mut total = 0.0;
        for (row, weight) in down.into_iter().enumerate().take((ring.count - top as u32) as usize) {
            let channels = &channels[3 * row * width..][..3 * TAPS + 1];
            let mut line = f32x4::splat(simd, 0.0);
            for (column, weight) in across.into_iter().enumerate() {
                line += f32x4::from_slice(simd, &channels[3 * column..][..4]) * weight;
            }
            sum += line * weight;
            total += weight;
        }
        sum * (total * across.iter().sum::<f32>()).recip()
    }

    /// The same filter in the frame's own plane, where each sample counts by the area of its cell.
    fn core(&self, exposure: &Exposure, [x, y]: [f32; 2]) -> [f32; 4] {
        let ring = self.geometry.rings()[self.geometry.rings().len() - 1];
        let mut sum = [0.0; 4];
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

/// The filter's weight at a `squared` distance. It is smooth, so
/// that a pixel's sharpness does not depend on how it lies between the samples.
#[inline(always)]
fn bell(squared: f32) -> f32 {
    let rest = (1.0 - squared).max(0.0);
    rest * rest
}
