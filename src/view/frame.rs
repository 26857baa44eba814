//! A view cut into pixels.

use super::{Centre, Grid, Lattice, SUBPIXELS, View};
use crate::error::{Error, Result, ViewError};
use crate::numeric::{Complex, ComplexExp, FloatExp};
use serde::{Deserialize, Serialize};

/// The width and height of a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub const MAX_SIDE: u32 = 1_000_000;

    pub fn new(width: u32, height: u32) -> Result<Self> {
        let sides = 1..=Self::MAX_SIDE;
        if sides.contains(&width) && sides.contains(&height) {
            return Ok(Self { width, height });
        }
        Err(ViewError::SideOutOfRange { max: Self::MAX_SIDE }.into())
    }

    pub fn pixels(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn rect(self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }
}

impl std::str::FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let side = |side: &str| side.trim().parse::<u64>().ok();
        let (width, height) = text
            .split_once(['x', 'X', '×'])
            .and_then(|(width, height)| side(width).zip(side(height)))
            .ok_or(ViewError::MalformedSize)?;
        Self::new(width.try_into().unwrap_or(u32::MAX), height.try_into().unwrap_or(u32::MAX))
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

/// A rectangle of a frame's pixels. Row 0 is on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// A view in a picture of a given size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub view: View,
    pub size: Size,
}

impl Frame {
    /// The side of a square with the area of a pixel.
    pub fn pixel_size(&self) -> FloatExp {
        FloatExp::from(4.0) / (self.view.zoom.to_float_exp() * f64::from(self.size.height))
    }

    /// The distance between neighbouring pixels, in the direction in which that is least.
    pub fn pitch(&self) -> FloatExp {
        self.pixel_size() * self.view.stretch.factor().recip()
    }

    /// The distance from the centre to the furthest corner.
    pub fn radius(&self) -> FloatExp {
        let matrix = self.view.stretch.in_axes(self.view.rotation).matrix();
        let height = f64::from(self.size.height);
        let diagonal = |up: f64| matrix.apply(Complex::new(self.size.width.into(), up)).norm();
        self.pixel_size() * (diagonal(height).max(diagonal(-height)) / 2.0)
    }

    /// This frame's lattice, with offsets measured from `reference`.
    pub fn lattice(&self, reference: &Centre) -> Lattice {
        let View { ref centre, rotation, stretch, .. } = self.view;
        let pitch = self.pitch();
        let turn = ComplexExp::from(Complex::from_degrees(rotation));
        Lattice {
            origin: centre.offset_from(reference, pitch),
            c_offset: ComplexExp::ZERO,
            unit: turn * pitch * f64::from(SUBPIXELS).recip(),
            stretch: stretch.in_axes(rotation).matrix().map(|axis| axis * stretch.factor()),
        }
    }

    /// The lattice coordinates of a pixel's centre.
    pub fn site(&self, x: u32, y: u32) -> [i32; 2] {
        let from_middle =
            |index: u32, side: u32| (2 * index as i32 + 1 - side as i32) * (SUBPIXELS / 2);
        [from_middle(x, self.size.width), from_middle(y, self.size.height) * self.downward()]
    }

    /// The centres of the pixels of `rect`, row by row.
    pub fn grid(&self, rect: Rect) -> Grid {
        self.sparse_grid(rect, 1)
    }

    /// Every `stride`-th pixel of `rect` each way, starting with its first.
    pub fn sparse_grid(&self, rect: Rect, stride: u32) -> Grid {
        let step = SUBPIXELS * stride as i32;
        Grid {
            first: self.site(rect.x, rect.y),
            step: [step, step * self.downward()],
            columns: rect.width.div_ceil(stride),
            rows: rect.height.div_ceil(stride),
            jitter: None,
        }
    }

    /// The sign of a step down the picture along the lattice's second axis.
    fn downward(&self) -> i32 {
        if self.view.flip { 1 } else { -1 }
    }
}
