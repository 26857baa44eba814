//! Places in the picture, and views changed about them.

use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::view::{Size, View};

/// From the middle of the picture, in half-heights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub right: f64,
    pub up: f64,
}

impl Place {
    /// From pixels, counted from the top left corner.
    pub fn of_pixel([x, y]: [f64; 2], size: Size) -> Self {
        let half_height = f64::from(size.height) / 2.0;
        Self { right: (x - f64::from(size.width) / 2.0) / half_height, up: 1.0 - y / half_height }
    }

    /// The inverse of [`View::offset`].
    pub fn of_offset(offset: ComplexExp, view: &View) -> Self {
        let unit = ComplexExp::from(Complex::from_degrees(view.rotation)) * view.half_height();
        let Complex { re, im } = (offset / unit).to_complex();
        Self { right: re, up: if view.flip { -im } else { im } }
    }

    pub fn distance(self, other: Self) -> f64 {
        (self.right - other.right).hypot(self.up - other.up)
    }

    pub fn to_pixel(self, size: Size) -> [f64; 2] {
        let half_height = f64::from(size.height) / 2.0;
        [f64::from(size.width) / 2.0 + self.right * half_height, (1.0 - self.up) * half_height]
    }
}

/// The view zoomed so that the point at `anchor` stays there.
pub fn magnified(view: &View, doublings: f64, anchor: Place) -> View {
    let zoomed = view.with_zoom(view.zoom.to_wide() * FloatExp::from_log2(doublings));
    let shift = view.offset(anchor.right, anchor.up) - zoomed.offset(anchor.right, anchor.up);
    super::within_limits(zoomed.moved(shift), view)
}

/// The view whose picture is this one's turned anticlockwise.
pub fn turned(view: &View, degrees: f64) -> View {
    let rotation = view.rotation + if view.flip { degrees } else { -degrees };
    View { rotation: rotation.rem_euclid(360.0), ..view.clone() }
}
