//! How one frame is made from two keyframes. Twin: `shaders/video.wesl`.
//!
//! Samples are coloured anew for each frame, by one painter, so the two keyframes always agree in
//! colour. A pixel is the weighted mean, in linear light, of the samples around it.

use crate::colour::Painter;
use crate::engine::Detail;
use crate::gpu::{Layout, layout};
use crate::numeric::Complex;
use crate::view::{Frame, Size};
use bytemuck::{Pod, Zeroable};

/// In samples: a narrower filter would show their squares.
const LEAST_RADIUS: f64 = 1.3;

/// sRGB bytes and one spare for each pixel, row by row.
pub type Picture = Vec<[u8; 4]>;

pub struct Composition {
    pub painter: Painter,
    /// The keyframe that fills the picture, and the finer one that fades in over it.
    pub layers: [Layer; 2],
}

/// A keyframe as one frame sees it. Places are in samples, from the first.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Layer {
    /// The place of the first pixel, and the steps to the next across and down.
    corner: [f32; 2],
    across: [f32; 2],
    down: [f32; 2],
    /// The complex factor that takes a distance from samples to pixels.
    to_pixels: [f32; 2],
    /// The keyframe's columns and rows.
    pub size: [u32; 2],
    /// Of the filter.
    pub radius: f32,
    pub opacity: f32,
    /// The width of the soft edge.
    feather: f32,
    padding: f32,
}

impl Layer {
    pub const LAYOUT: Layout =
        layout!(Layer: corner, across, down, to_pixels, size, radius, opacity, feather, padding);

    /// The frame's centre lies at `centre` from the keyframe's, and one pixel along its lattice's
    /// first axis is `pixel`.
    pub fn new(frame: &Frame, size: Size, centre: Complex, pixel: Complex) -> Self {
        let pair = |z: Complex| [z.re as f32, z.im as f32];
        let middle = |side: u32| f64::from(side - 1) / 2.0;
        let down = pixel * Complex::new(0.0, if frame.view.flip { 1.0 } else { -1.0 });
        let to_corner = pixel * middle(frame.size.width) + down * middle(frame.size.height);
        Self {
            corner: pair(
                Complex::new(middle(size.width), middle(size.height)) + centre - to_corner,
            ),
            across: pair(pixel),
            down: pair(down),
            to_pixels: pair(pixel.conjugate() * pixel.norm_squared().recip()),
            size: [size.width, size.height],
            radius: Self::filter_radius(pixel.norm()) as f32,
            opacity: 1.0,
            feather: 1.0,
            padding: 0.0,
        }
    }

    pub fn faded(self, opacity: f64, feather: f64) -> Self {
        Self { opacity: opacity as f32, feather: feather.max(1.0) as f32, ..self }
    }

    /// For pixels this many samples wide.
    pub fn filter_radius(pixel: f64) -> f64 {
        pixel.max(LEAST_RADIUS)
    }

    #[inline(always)]
    pub fn place(&self, x: u32, y: u32) -> [f32; 2] {
        let along = |k: usize| self.corner[k] + x as f32 * self.across[k] + y as f32 * self.down[k];
        [along(0), along(1)]
    }

    /// How much of a pixel's colour is this layer's: none where the filter would leave it.
    #[inline(always)]
    pub fn cover(&self, place: [f32; 2]) -> f32 {
        let room = |k: usize| place[k].min((self.size[k] - 1) as f32 - place[k]);
        self.opacity * ((room(0).min(room(1)) - self.radius) * self.feather.recip()).clamp(0.0, 1.0)
    }

    /// The filter along one axis. It is smooth, so that a pixel's sharpness does not depend on how
    /// it lies between the samples.
    #[inline(always)]
    pub fn weight(&self, offset: f32) -> f32 {
        let bell = (1.0 - offset * offset * (self.radius * self.radius).recip()).max(0.0);
        bell * bell
    }

    /// A sample's detail as the frame would have found it.
    #[inline(always)]
    pub fn detail(&self, detail: Detail) -> Detail {
        let ([x, y], [re, im]) = (detail.distance, self.to_pixels);
        Detail { distance: [x * re - y * im, x * im + y * re], ..detail }
    }
}
