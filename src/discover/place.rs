//! Places in a picture, and what a morph does to them.

use crate::numeric::{Complex, ComplexExp};
use crate::orbit::minibrot::DOUBLING_SCALE;
use crate::view::{Size, View};

/// A point of the picture, measured from its middle in half-heights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub right: f64,
    pub up: f64,
}

impl Place {
    /// The place at these pixels, counted from the top left corner.
    pub fn of_pixel([x, y]: [f64; 2], size: Size) -> Self {
        let half_height = f64::from(size.height) / 2.0;
        Self { right: (x - f64::from(size.width) / 2.0) / half_height, up: 1.0 - y / half_height }
    }

    /// The inverse of [`View::offset`].
    pub fn of_offset(offset: ComplexExp, view: &View) -> Self {
        let unit = ComplexExp::from(Complex::from_degrees(view.rotation)) * view.half_height();
        let unstretch = view.stretch.in_axes(view.rotation).inverse().matrix();
        let Complex { re, im } = unstretch.apply((offset / unit).to_complex());
        Self { right: re, up: if view.flip { -im } else { im } }
    }

    /// The place in the view `to` of the point that is at this place in the view `from`.
    pub fn moved_between(self, from: &View, to: &View) -> Self {
        let centre = from.centre.offset_from(&to.centre, to.half_height());
        Self::of_offset(centre + from.offset(self.right, self.up), to)
    }

    pub fn distance(self, other: Self) -> f64 {
        (self.right - other.right).hypot(self.up - other.up)
    }

    /// One of the two places to which a morph `about` a point takes this one.
    pub fn doubled(self, about: Self) -> Self {
        ((Complex::from(self) - Complex::from(about)) * DOUBLING_SCALE.recip()).sqrt().into()
    }

    /// The place that a morph `about` a point brings here. Twin: `shaders/window/draw.wesl`.
    pub fn squared(self, about: Self) -> Self {
        (Complex::from(about) + Complex::from(self).powi(2) * DOUBLING_SCALE).into()
    }

    pub fn to_pixel(self, size: Size) -> [f64; 2] {
        let half_height = f64::from(size.height) / 2.0;
        [f64::from(size.width) / 2.0 + self.right * half_height, (1.0 - self.up) * half_height]
    }
}

impl From<Complex> for Place {
    fn from(Complex { re, im }: Complex) -> Self {
        Self { right: re, up: im }
    }
}

impl From<Place> for Complex {
    fn from(place: Place) -> Self {
        Self::new(place.right, place.up)
    }
}
