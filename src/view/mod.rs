//! Where we look: the set, the exact centre, zoom, rotation and stretch, and the points that sample them.

mod centre;
mod frame;
mod points;
mod stretch;

pub use centre::Centre;
pub use frame::{Frame, Rect, Size};
pub use points::{Clusters, Grid, Jitter, Lattice, Layout, Points, Polar, SUBPIXELS};
pub use stretch::{Matrix, PolarFactors, Stretch};

use crate::error::{Result, ViewError};
use crate::numeric::{Complex, ComplexExp, Decimal, FloatExp};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

static MAX_ZOOM: LazyLock<FloatExp> = LazyLock::new(|| {
    let limit = format!("1e{}", Decimal::MAX_EXPONENT).parse::<Decimal>();
    limit.expect("the largest exponent is allowed").to_float_exp()
});

/// A place in the plane, whatever the size of the picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub centre: Centre,
    /// The magnification. At 1 the picture is 4 high.
    pub zoom: Decimal,
    /// Degrees, applied anticlockwise to the pixels' offsets.
    pub rotation: f64,
    /// The imaginary axis points down.
    pub flip: bool,
    /// It is applied to the pixels' offsets last.
    #[serde(default, skip_serializing_if = "Stretch::is_none")]
    pub stretch: Stretch,
    /// The c of the Julia set that is shown, whose pixels are z₀. `None` is the Mandelbrot set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub julia: Option<Centre>,
}

impl View {
    /// Zooming out stops here, where the whole set is a speck.
    pub const MIN_ZOOM: f64 = 1e-3;
    /// The limit on each coordinate of the centre.
    pub const MAX_COORDINATE: f64 = 1e4;
    /// The limit on each part of a Julia set's c. Beyond 2 the set is only dust, and up to this the
    /// direct engines' blocks of steps cannot overflow an f32.
    pub const MAX_JULIA_PART: f64 = 4.0;

    /// A view with no rotation or stretch, and the imaginary axis up.
    pub fn upright(centre: Centre, zoom: Decimal) -> Self {
        Self { centre, zoom, rotation: 0.0, flip: false, stretch: Stretch::NONE, julia: None }
    }

    /// An [upright](Self::upright) view from decimal text.
    pub fn new(re: &str, im: &str, zoom: &str) -> Result<Self> {
        Self::upright(Centre { re: re.parse()?, im: im.parse()? }, zoom.parse()?).checked()
    }

    /// The whole Mandelbrot set.
    pub fn home() -> Self {
        Self::new("-0.75", "0", "1.4").expect("the home view is valid")
    }

    /// The whole Julia set of `c`.
    pub fn whole_julia_set(c: Centre) -> Self {
        Self { julia: Some(c), ..Self::new("0", "0", "1.4").expect("the view is valid") }
    }

    /// The whole of the set that this view shows.
    pub fn whole_set(&self) -> Self {
        self.julia.clone().map_or_else(Self::home, Self::whole_julia_set)
    }

    /// Refuses a view that cannot be rendered.
    pub fn checked(self) -> Result<Self> {
        let zoom = self.zoom.to_float_exp();
        let exceeds = |point: &Centre, max: f64| {
            [&point.re, &point.im].iter().any(|part| part.to_float_exp().abs() > max.into())
        };
        // Other formats store a logarithm, whose rounding must not take a ratio past the limit.
        let max_ratio = Stretch::MAX_RATIO * (1.0 + 1e-12);
        let ratios = max_ratio.recip()..=max_ratio;
        let fault = if zoom <= FloatExp::ZERO {
            ViewError::ZoomNotPositive
        } else if zoom < Self::MIN_ZOOM.into() {
            ViewError::ZoomTooLow { min: Self::MIN_ZOOM }
        } else if zoom > *MAX_ZOOM {
            ViewError::ZoomTooDeep { max_exponent: Decimal::MAX_EXPONENT }
        } else if exceeds(&self.centre, Self::MAX_COORDINATE) {
            ViewError::CentreTooFar { max: Self::MAX_COORDINATE }
        } else if self.julia.as_ref().is_some_and(|c| exceeds(c, Self::MAX_JULIA_PART)) {
            ViewError::JuliaTooFar { max: Self::MAX_JULIA_PART }
        } else if !self.rotation.is_finite() {
            ViewError::RotationNotFinite
        } else if !ratios.contains(&self.stretch.ratio) || !self.stretch.angle.is_finite() {
            ViewError::StretchOutOfRange { max: Stretch::MAX_RATIO }
        } else if self.stretch.is_none() {
            // Its angle would only tell apart views that are the same.
            return Ok(Self { stretch: Stretch::NONE, ..self });
        } else {
            return Ok(self);
        };
        Err(fault.into())
    }

    /// Refuses a Julia set, for a `task` that has a meaning only in the Mandelbrot set.
    pub fn check_mandelbrot(&self, task: &'static str) -> Result<()> {
        self.julia.as_ref().map_or(Ok(()), |_| Err(ViewError::NeedsMandelbrot { task }.into()))
    }

    /// Tells this view from others without repeating its digits. Files store it, so it never
    /// changes between releases.
    pub fn fingerprint(&self) -> u32 {
        let Self { centre: Centre { re, im }, zoom, rotation, flip, stretch, julia } = self;
        // Adding zero turns −0 into 0, as reading a file does.
        let bits = |number: f64| (number + 0.0).to_bits();
        let mut text = format!("{re} {im} {zoom} {} {flip}", bits(*rotation));
        if !stretch.is_none() {
            text += &format!(" {} {}", bits(stretch.ratio), bits(stretch.angle));
        }
        if let Some(c) = julia {
            text += &format!(" julia {c}");
        }
        crc32fast::hash(text.as_bytes())
    }

    /// The distance from the centre to the top edge, before any stretch.
    pub fn half_height(&self) -> FloatExp {
        FloatExp::from(2.0) / self.zoom.to_float_exp()
    }

    /// Takes a place in the picture, rightward and upward, to its offset in half-heights.
    pub fn matrix(&self) -> Matrix {
        let turn = Complex::from_degrees(self.rotation);
        let up = turn * Complex::new(0.0, if self.flip { -1.0 } else { 1.0 });
        let stretch = self.stretch.matrix();
        Matrix { across: turn, up }.map(|axis| stretch.apply(axis))
    }

    /// The offset from the centre of a place in the picture, given in half-heights rightward and
    /// upward.
    pub fn offset(&self, right: f64, up: f64) -> ComplexExp {
        let place = Complex::new(right, up);
        ComplexExp::from(self.matrix().apply(place)) * self.half_height()
    }

    /// The view with its centre moved, to as many digits as this zoom can show.
    pub fn moved(&self, offset: ComplexExp) -> Self {
        let scale = self.half_height() * self.stretch.factor().recip();
        Self { centre: self.centre.moved(offset, scale), ..self.clone() }
    }

    /// The view at another zoom, held within the limits.
    pub fn with_zoom(&self, zoom: FloatExp) -> Self {
        let zoom = zoom.max(Self::MIN_ZOOM.into()).min(*MAX_ZOOM);
        Self { zoom: Decimal::from_float_exp(zoom), ..self.clone() }
    }
}
