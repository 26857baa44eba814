//! The exponential map about a video's target: strips of samples, one for each doubling.
//!
//! The layout is Kalles Fraktaler's. Column u of W lies u/W of a turn clockwise from the picture's
//! right. A radius is given as an *altitude*, its log₂ in a unit that puts row v of H in strip n at
//! n − v/H.

mod exr;
mod folder;
mod half;
mod pack;
mod sampler;
mod strip;
mod survey;

pub use folder::StripFolder;
pub use pack::pack_shader;
pub use sampler::StripSampler;
pub use strip::{Strip, StripLayout, Words};
pub use survey::{StripLimit, Survey};

use crate::numeric::{Complex, Decimal, FloatExp};
use crate::view::{Centre, Frame, Points, Polar, SUBPIXELS, Size, View};
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;
use std::ops::Range;

/// A strip has this many columns for each row. With 2π / ln 2 the cells would be square.
pub const ASPECT: u32 = 9;
/// A coarse strip has one in so many of a full one's rows and columns.
pub const COARSE_STRIDE: u32 = 4;
/// The strip that Kalles Fraktaler would make at the location's own zoom.
const OWN_STRIP: u32 = 20;
/// The strip that holds the corners of the location's frame, or lies just outside them.
const CORNER_STRIP: u32 = OWN_STRIP - 2;
/// No frame shows a full strip below this one: they are kept for other programs.
const LOWEST_SHOWN: u32 = CORNER_STRIP - 4;
/// With this many rows for each pixel of a frame's radius, and one sample a pixel, a strip has
/// about as many samples as a frame of 16:9.
const ROWS_FOR_PIXEL: f64 = 0.375;
/// The rows are a multiple of this, so that a strip can be halved four times.
const ROW_MULTIPLE: u32 = 16;
/// With this many rows, a strip of the survey is as large as a probe.
const SURVEY_ROWS: u32 = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// The location's view. Its rotation and flip say only how the strips lie. Radii and places are
    /// measured before its stretch, so the strips are circles in every frame.
    pub view: View,
    /// The number of rows in a full strip.
    pub rows: u32,
}

/// The map is sampled at three sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Full,
    /// It serves the middle of a frame, so that only a few full strips need be held.
    Coarse,
    /// It gives the pace, the colour scale and the iteration limits.
    Survey,
}

impl Map {
    /// The map for frames like `end`, with so many `samples` a pixel. A picture whose centre is
    /// panned by `pan` half-heights is as sharp there as any is halfway to its corners.
    pub fn new(end: &Frame, samples: u32, pan: f64) -> Self {
        let height = f64::from(end.size.height);
        // In steps, so that a small change of the pan keeps the map.
        let panned = height * (4.0 * pan).ceil() / 4.0;
        let radius = (f64::from(end.size.width).hypot(height) / 2.0).max(panned);
        let rows = (f64::from(samples).sqrt() * radius * ROWS_FOR_PIXEL).ceil() as u32;
        Self { view: end.view.clone(), rows: rows.next_multiple_of(ROW_MULTIPLE) }
    }

    pub fn rows_of(&self, tier: Tier) -> u32 {
        match tier {
            Tier::Full => self.rows,
            Tier::Coarse => self.rows / COARSE_STRIDE,
            Tier::Survey => SURVEY_ROWS,
        }
    }

    pub fn size_of(&self, tier: Tier) -> Size {
        Size { width: ASPECT * self.rows_of(tier), height: self.rows_of(tier) }
    }

    /// A strip's outer radius, in the half-heights of its [view](Self::view_of).
    pub fn reach() -> f64 {
        f64::from(ASPECT).hypot(1.0)
    }

    /// The altitude of half the height of a frame whose zoom is 2^`depth`.
    pub fn altitude(&self, depth: f64) -> f64 {
        self.view.zoom.to_float_exp().log2() - depth + f64::from(OWN_STRIP) - Self::reach().log2()
    }

    /// The strip that holds an altitude.
    pub fn strip_at(altitude: f64) -> u32 {
        altitude.ceil() as u32
    }

    /// The view that Kalles Fraktaler would make this strip from.
    pub fn view_of(&self, number: u32) -> View {
        let zoom = self.view.zoom.to_float_exp()
            * FloatExp::new(1.0, i64::from(OWN_STRIP) - i64::from(number));
        View { zoom: Decimal::from_float_exp(zoom), ..self.view.clone() }
    }

    fn radius(&self, number: u32) -> FloatExp {
        self.view.half_height()
            * FloatExp::new(Self::reach(), i64::from(number) - i64::from(OWN_STRIP))
    }

    /// The distance between the samples of a strip's innermost row.
    fn spacing(&self, tier: Tier, number: u32) -> FloatExp {
        self.radius(number) * (TAU / 2.0 / f64::from(self.size_of(tier).width))
    }

    /// The location in the shape of `size`, with the finest pixels that any frame needs.
    pub fn deepest_frame(&self, size: Size) -> Frame {
        let height = (self.view.half_height() / self.spacing(Tier::Full, CORNER_STRIP)).to_f64();
        let height = (2.0 * height).floor();
        let width = (height * f64::from(size.width) / f64::from(size.height)).round();
        let width = (width as u32).clamp(1, Size::MAX_SIDE);
        Frame { view: self.view.clone(), size: Size { width, height: height as u32 } }
    }

    /// The strip that lies within a tenth of one of those pixels.
    pub fn innermost(&self) -> u32 {
        let share = 0.1 * TAU / 2.0 / f64::from(ASPECT * self.rows);
        Self::strip_at(f64::from(CORNER_STRIP) + share.log2())
    }

    /// A square frame around a strip, whose pixels set the accuracy of its samples.
    pub fn frame_around(&self, tier: Tier, number: u32) -> Frame {
        let mut pitch = self.spacing(tier, number);
        if tier != Tier::Full || number >= LOWEST_SHOWN {
            pitch = pitch.max(self.deepest_frame(Size { width: 1, height: 1 }).pixel_size());
        }
        let side = (2.0 * (self.radius(number) / pitch).to_f64()).ceil();
        let zoom = Decimal::from_float_exp(FloatExp::from(4.0) / (pitch * side));
        let size = Size { width: side as u32, height: side as u32 };
        Frame { view: View { zoom, ..self.view.clone() }, size }
    }

    /// Some `rows` of a strip, on the lattice of the [frame around it](Self::frame_around).
    pub fn points(&self, tier: Tier, number: u32, rows: Range<u32>, reference: &Centre) -> Points {
        let frame = self.frame_around(tier, number);
        let Size { width, height } = self.size_of(tier);
        let outer = (self.radius(number) / frame.pixel_size()).to_f64() * f64::from(SUBPIXELS);
        let radius =
            |row: u32| (outer * (-f64::from(row) / f64::from(height)).exp2()).round() as i32;
        let direction = |column: u32| {
            let (down, right) = (TAU * f64::from(column) / f64::from(width)).sin_cos();
            [right, down * self.downward()]
                .map(|part| (part * f64::from(Polar::ONE)).round() as i32)
        };
        let directions = (0..width).map(direction).collect();
        let radii = rows.map(radius).collect();
        Points::polar(frame.lattice(reference), Polar { directions, radii })
    }

    /// The factors that take the two parts of a sample's distance to the unit and the axes that its strip stores in
    /// the first row.
    pub fn distance_factors(&self, tier: Tier, number: u32) -> [f32; 2] {
        let pixels = (self.frame_around(tier, number).pixel_size() / self.radius(number)).to_f64();
        let factor = pixels * Self::reach() * f64::from(self.rows_of(tier)) / 2.0;
        [factor as f32, (-self.downward() * factor) as f32]
    }

    /// Takes an offset along the plane's axes to one that is rightward and downward in the map.
    pub fn seen(&self, offset: Complex) -> Complex {
        let Complex { re, im } = offset * Complex::from_degrees(-self.view.rotation);
        Complex::new(re, im * self.downward())
    }

    /// The two columns of the matrix that takes a stored distance to the lattice of a frame that is
    /// turned by `rotation`.
    pub fn distance_axes(&self, rotation: f64) -> [[f32; 2]; 2] {
        let right = Complex::from_degrees(self.view.rotation - rotation);
        [right, right * Complex::new(0.0, -self.downward())]
            .map(|axis| [axis.re as f32, axis.im as f32])
    }

    fn downward(&self) -> f64 {
        if self.view.flip { 1.0 } else { -1.0 }
    }
}

/// The coefficients of s to s⁸ in atan(x)/x, where s = x², from Abramowitz and Stegun's 4.4.49.
pub const ARCTANGENT: [f32; 8] = [
    -0.33333145,
    0.19993551,
    -0.142089,
    0.10656264,
    -0.07528964,
    0.042909614,
    -0.016165737,
    0.0028662257,
];

/// How far round the map a place lies, from 0 to 1. It is a series, since a GPU's own arctangent
/// may be too rough. Twin: `shaders/video/resample.wesl`.
#[inline(always)]
pub fn turns_of(x: f32, y: f32) -> f32 {
    let slope = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(1e-30);
    let s = slope * slope;
    let a = ARCTANGENT;
    let high = a[4] + s * (a[5] + s * (a[6] + s * a[7]));
    let series = 1.0 + s * (a[0] + s * (a[1] + s * (a[2] + s * (a[3] + s * high))));
    let turns = slope * series / std::f32::consts::TAU;
    let turns = if y.abs() > x.abs() { 0.25 - turns } else { turns };
    let turns = if x < 0.0 { 0.5 - turns } else { turns };
    if y < 0.0 { 1.0 - turns } else { turns }
}
