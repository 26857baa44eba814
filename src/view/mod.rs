//! Where we look: the exact centre, zoom and rotation, and the points that sample them.

mod centre;
mod frame;
mod points;

pub use centre::Centre;
pub use frame::{Frame, Rect, Size};
pub use points::{Grid, Jitter, Lattice, Layout, Points, Polar, SUBPIXELS};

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
}

impl View {
    /// Zooming out stops here, where the whole set is a speck.
    pub const MIN_ZOOM: f64 = 1e-3;
    /// The limit on each coordinate of the centre.
    pub const MAX_COORDINATE: f64 = 1e4;

    /// A view with no rotation and the imaginary axis up.
    pub fn new(re: &str, im: &str, zoom: &str) -> Result<Self> {
        let centre = Centre { re: re.parse()?, im: im.parse()? };
        Self { centre, zoom: zoom.parse()?, rotation: 0.0, flip: false }.checked()
    }

    /// The whole set.
    pub fn home() -> Self {
        Self::new("-0.75", "0", "1.4").expect("the home view is valid")
    }

    /// Refuses a view that cannot be rendered.
    pub fn checked(self) -> Result<Self> {
        let zoom = self.zoom.to_float_exp();
        let far = |part: &Decimal| part.to_float_exp().abs() > Self::MAX_COORDINATE.into();
        let fault = if zoom <= FloatExp::ZERO {
            ViewError::ZoomNotPositive
        } else if zoom < Self::MIN_ZOOM.into() {
            ViewError::ZoomTooLow { min: Self::MIN_ZOOM }
        } else if zoom > *MAX_ZOOM {
            ViewError::ZoomTooDeep { max_exponent: Decimal::MAX_EXPONENT }
        } else if far(&self.centre.re) || far(&self.centre.im) {
            ViewError::CentreTooFar { max: Self::MAX_COORDINATE }
        } else if !self.rotation.is_finite() {
            ViewError::RotationNotFinite
        } else {
            return Ok(self);
        };
        Err(fault.into())
    }

    /// Tells this view from others without repeating its digits. Files store it, so it never
    /// changes between releases.
    pub fn fingerprint(&self) -> u32 {
        let Self { centre: Centre { re, im }, zoom, rotation, flip } = self;
        // Adding zero turns −0 into 0, as reading a file does.
        let rotation = (rotation + 0.0).to_bits();
        crc32fast::hash(format!("{re} {im} {zoom} {rotation} {flip}").as_bytes())
    }

    /// The distance from the centre to the top edge.
    pub fn half_height(&self) -> FloatExp {
        FloatExp::from(2.0) / self.zoom.to_float_exp()
    }

    /// The offset from the centre of a place in the picture, given in half-heights rightward and
    /// upward.
    pub fn offset(&self, right: f64, up: f64) -> ComplexExp {
        let place = Complex::new(right, if self.flip { -up } else { up });
        ComplexExp::from(Complex::from_degrees(self.rotation) * place) * self.half_height()
    }

    /// The view with its centre moved, to as many digits as this zoom can show.
    pub fn moved(&self, offset: ComplexExp) -> Self {
        Self { centre: self.centre.moved(offset, self.half_height()), ..self.clone() }
    }

    /// The view at another zoom, held within the limits.
    pub fn with_zoom(&self, zoom: FloatExp) -> Self {
        let zoom = zoom.max(Self::MIN_ZOOM.into()).min(*MAX_ZOOM);
        Self { zoom: Decimal::from_float_exp(zoom), ..self.clone() }
    }
}
