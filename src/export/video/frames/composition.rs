//! How one frame is made from strips. Twin: `shaders/video/composition.wesl`.
//!
//! The map grows denser towards the target, so a frame takes every sample near its corners, every
//! second one each way further in, and so on. Each of those levels is a *ring*, which is coloured
//! anew for the frame. A pixel is the weighted mean, in linear light, of the samples around it in
//! the two nearest rings: Williams's trilinear filter, on a pyramid of subsets.

use crate::colour::Painter;
use crate::export::video::direction::{Dive, Pose};
use crate::export::video::map::{ASPECT, COARSE_STRIDE, Map, StripLayout, Tier};
use crate::export::video::request::Video;
use crate::gpu::{Layout, shader_struct};
use crate::numeric::Complex;
use crate::view::Size;
use bytemuck::Zeroable;
use std::f64::consts::LN_2;
use std::ops::Range;

/// The filter's radius is one pixel, held within these many samples: a narrower one would show
/// their cells.
pub const FILTER_SAMPLES: [f32; 2] = [1.3, 11.5];
/// Each row of a ring repeats this many colours after its end, so that no filter need wrap.
pub const OVERLAP: u32 = 24;
/// Within this many pixels of the target the map's cells are too bent for a filter along its axes.
pub const CORE: f32 = 1.5;
/// No sample is taken nearer to the target than this many pixels, where it would not show.
const HOLE: f64 = 0.2;
/// The innermost ring has at most this many rows in a doubling.
const MIN_ROWS: u32 = 4;
pub const MAX_RINGS: usize = 16;
pub const MAX_EXPOSURES: usize = 64;
/// The corners move at most this many pixels between exposures, if there are enough of those.
const EXPOSURE_PIXELS: f64 = 1.25;
/// The shutter closes before they have moved by this share of the frame's radius.
const LONGEST_STREAK: f64 = 0.2;

/// A colour on the GPU: red, green and blue in 16 bits each, and blue again.
pub type PackedColour = [u32; 2];

/// All that says how a frame looks, besides its strips.
pub struct Composition {
    pub geometry: Geometry,
    /// See [`Blend::painters`](super::blend::Blend::painters).
    pub painters: Vec<Painter>,
}

shader_struct! {
    /// Where a frame lies in the map.
    pub struct Geometry {
        pub size: [u32; 2],
        /// See [`Map::distance_axes`].
        pub distance_axes: [[f32; 2]; 2],
        /// The strip from whose outer edge rows are counted, and log₂ of that edge's radius in pixels.
        pub top: u32,
        pub edge: f32,
        /// A pixel's ring is this, less log₂ of its radius.
        pub level: f32,
        ring_count: u32,
        exposure_count: u32,
        pub painter_count: u32,
        rings: [Ring; MAX_RINGS],
        exposures: [Exposure; MAX_EXPOSURES],
    }

    /// The map at one density, between two radii.
    pub struct Ring {
        /// The index of its first colour among the frame's.
        pub start: u32,
        /// The number of its rows in a doubling.
        pub rows: u32,
        /// Its first row, counted from the top strip's edge, and the number of rows that it has.
        pub first: u32,
        pub count: u32,
        pub is_coarse: u32,
        /// How many of a strip's samples lie between two of its own, along one axis.
        pub stride: f32,
    }

    /// One moment while the shutter is open. Places are in pixels from the target, on the map's axes.
    pub struct Exposure {
        /// The place of the first pixel, and the steps to the next across and down.
        corner: [f32; 2],
        across: [f32; 2],
        down: [f32; 2],
        /// Like [`Geometry::edge`], in this moment's pixels.
        pub edge: f32,
        padding: f32,
    }
}

impl Geometry {
    pub const LAYOUTS: [Layout; 3] = [Self::LAYOUT, Ring::LAYOUT, Exposure::LAYOUT];

    /// The geometry of the frame of this `index`.
    pub fn of(video: &Video, map: &Map, dive: &Dive, index: u32) -> Self {
        let size = video.size;
        let flip = dive.end().view.flip;
        let pose = dive.pose(index);
        let half = f64::from(size.height) / 2.0;
        let moments = moments(dive, index, size, video.direction.shutter);
        // The altitude of one pixel, and the radius of the furthest.
        let unit = |pose: &Pose| map.altitude(pose.depth) - half.log2();
        let mut lowest = f64::MAX;
        let mut highest = f64::MIN;
        let mut furthest = f64::from(CORE);
        let placings: Vec<_> =
            moments.iter().map(|pose| Placing::new(map, pose, size, flip)).collect();
        for (moment, placing) in moments.iter().zip(&placings) {
            lowest = lowest.min(unit(moment));
            highest = highest.max(unit(moment));
            furthest = furthest.max(placing.furthest(size));
        }

        let density = f64::from(video.samples.max(2)).sqrt();
        let level = (f64::from(map.rows) / (density * LN_2)).log2();
        let rows_at = |level: u32| map.rows.div_ceil(1 << level);
        let last = (0..).find(|&level| rows_at(level) <= MIN_ROWS).unwrap_or(0);
        let first = ((level - furthest.log2()) as u32).min(last);
        // The altitudes between which a ring's filters reach.
        let span = |ring: u32| {
            let radius = |ring: f64| (level - ring).exp2().clamp(CORE.into(), furthest);
            let outer = if ring == first { furthest } else { radius(f64::from(ring) - 1.0) };
            let inner = radius(f64::from(ring) + 1.0);
            let min_reach = f64::from(FILTER_SAMPLES[0]) / f64::from(rows_at(ring));
            let reach = |radius: f64| (radius * LN_2).recip().max(min_reach);
            let inner = if ring == last { HOLE.log2() } else { inner.log2() - reach(inner) };
            (highest + outer.log2() + reach(outer), lowest + inner)
        };
        let top = (first..=last).map(|ring| Map::strip_at(span(ring).0)).max().unwrap_or(0);

        let mut geometry = Self {
            size: [size.width, size.height],
            distance_axes: map.distance_axes(pose.rotation),
            top,
            edge: (f64::from(top) - unit(&pose)) as f32,
            level: (level - f64::from(first)) as f32,
            exposure_count: moments.len() as u32,
            ..Self::zeroed()
        };
        for ring in first..=last {
            let rows = rows_at(ring);
            let (outer, inner) = span(ring);
            let row =
                |altitude: f64| ((f64::from(top) - altitude.max(0.0)) * f64::from(rows)) as u32;
            let tier = if 1 << ring >= COARSE_STRIDE { Tier::Coarse } else { Tier::Full };
            geometry.rings[geometry.ring_count as usize] = Ring {
                start: geometry.colours() as u32,
                rows,
                first: row(outer),
                count: row(inner) + 1 - row(outer),
                is_coarse: (tier == Tier::Coarse).into(),
                stride: map.rows_of(tier) as f32 / rows as f32,
            };
            geometry.ring_count += 1;
        }
        for ((exposure, moment), placing) in
            geometry.exposures.iter_mut().zip(&moments).zip(placings)
        {
            let [corner, across, down] = placing.0.map(|z| [z.re as f32, z.im as f32]);
            let edge = (f64::from(top) - unit(moment)) as f32;
            *exposure = Exposure { corner, across, down, edge, padding: 0.0 };
        }
        geometry
    }

    #[inline(always)]
    pub fn rings(&self) -> &[Ring] {
        &self.rings[..self.ring_count as usize]
    }

    #[inline(always)]
    pub fn exposures(&self) -> &[Exposure] {
        &self.exposures[..self.exposure_count as usize]
    }

    /// The number of colours in all its rings.
    pub fn colours(&self) -> usize {
        self.rings().iter().map(|ring| ring.count as usize * ring.width() as usize).sum()
    }

    /// The strips of a tier that it shows.
    pub fn strips(&self, tier: Tier) -> Range<u32> {
        let rings =
            self.rings().iter().filter(|ring| (ring.is_coarse != 0) == (tier == Tier::Coarse));
        let spans = rings.map(|ring| {
            let [outer, inner] =
                [ring.first, ring.first + ring.count - 1].map(|row| row / ring.rows);
            self.top - inner..self.top - outer + 1
        });
        spans
            .reduce(|one, other| one.start.min(other.start)..one.end.max(other.end))
            .unwrap_or(0..0)
    }

    /// The rows of a ring that lie in a strip.
    pub fn rows_in(&self, ring: &Ring, strip: &StripLayout) -> Range<u32> {
        let first = (self.top - strip.number) * ring.rows;
        let end = (first + ring.rows).min(ring.first + ring.count);
        if ring.is_coarse == strip.is_coarse { first.max(ring.first)..end } else { 0..0 }
    }

    /// Whether no pixel's filter reaches these `columns` of a ring's row of this `radius`.
    pub fn hides(&self, ring: &Ring, radius: f32, columns: &Range<usize>) -> bool {
        let step = std::f32::consts::TAU / ring.columns() as f32;
        let (down, right) = (step * (columns.start + columns.end) as f32 / 2.0).sin_cos();
        self.exposures().iter().all(|exposure| {
            let radius = radius * (exposure.edge - self.edge).exp2();
            let margin = radius * step * (columns.len() as f32 / 2.0 + 3.0) + 3.0;
            let [x, y] = [radius * right - exposure.corner[0], radius * down - exposure.corner[1]];
            let is_beyond = |axis: [f32; 2], side: u32| {
                !(-margin..side as f32 + margin).contains(&(x * axis[0] + y * axis[1]))
            };
            is_beyond(exposure.across, self.size[0]) || is_beyond(exposure.down, self.size[1])
        })
    }

    /// About how much of the frame a strip covers.
    pub fn share_of(&self, number: u32) -> f64 {
        let pixels = f64::from(self.size[0]) * f64::from(self.size[1]);
        let edge = f64::from(self.edge) - f64::from(self.top - number);
        let within = |edge: f64| (std::f64::consts::PI * (2.0 * edge).exp2() / pixels).min(1.0);
        within(edge) - within(edge - 1.0)
    }
}

impl Ring {
    #[inline(always)]
    pub fn columns(&self) -> u32 {
        ASPECT * self.rows
    }

    /// The row of its strip that one of its rows is taken from.
    pub fn source_row(&self, row: u32) -> usize {
        self.source((row % self.rows) as usize)
    }

    /// Takes a column, or a row within a doubling, to the strip's.
    #[inline(always)]
    pub fn source(&self, index: usize) -> usize {
        (index as f32 * self.stride) as u32 as usize
    }

    /// The number of colours in a row.
    #[inline(always)]
    pub fn width(&self) -> u32 {
        self.columns() + OVERLAP
    }
}

impl Exposure {
    #[inline(always)]
    pub fn place(&self, x: u32, y: u32) -> [f32; 2] {
        let along = |k: usize| self.corner[k] + x as f32 * self.across[k] + y as f32 * self.down[k];
        [along(0), along(1)]
    }
}

/// An exposure's corner and its two steps, in f64.
struct Placing([Complex; 3]);

impl Placing {
    fn new(map: &Map, pose: &Pose, Size { width, height }: Size, flip: bool) -> Self {
        let across = Complex::from_degrees(pose.rotation);
        let down = across * Complex::new(0.0, if flip { 1.0 } else { -1.0 });
        let middle = |side: u32| f64::from(side - 1) / 2.0;
        let centre = pose.shift * (f64::from(height) / 2.0);
        let corner = centre - across * middle(width) - down * middle(height);
        Self([corner, across, down].map(|offset| map.seen(offset)))
    }

    fn furthest(&self, size: Size) -> f64 {
        let [corner, across, down] = self.0;
        let right = across * f64::from(size.width - 1);
        let bottom = down * f64::from(size.height - 1);
        let corners = [corner, corner + right, corner + bottom, corner + right + bottom];
        corners.into_iter().map(Complex::norm).fold(0.0, f64::max)
    }
}

/// The poses that a frame averages, evenly spread about its own time.
fn moments(dive: &Dive, index: u32, size: Size, shutter: f64) -> Vec<Pose> {
    if shutter == 0.0 || dive.is_at_rest(index) {
        return vec![dive.pose(index)];
    }
    let Size { width, height } = size;
    let index = f64::from(index);
    let radius = f64::from(width).hypot(height.into()) / 2.0;
    let [opens, closes] = [-0.5, 0.5].map(|side| dive.pose(index + side * shutter));
    let turned = (closes.rotation - opens.rotation).to_radians();
    let panned = (closes.shift - opens.shift).norm() * f64::from(height) / 2.0 / radius;
    let streak = ((closes.depth - opens.depth) * LN_2).hypot(turned) + panned;
    let open = shutter * LONGEST_STREAK / streak.max(LONGEST_STREAK);
    let count = (streak.min(LONGEST_STREAK) * radius / EXPOSURE_PIXELS).ceil();
    let count = count.clamp(1.0, MAX_EXPOSURES as f64);
    let moment = |at: usize| dive.pose(index + open * ((at as f64 + 0.5) / count - 0.5));
    (0..count as usize).map(moment).collect()
}
