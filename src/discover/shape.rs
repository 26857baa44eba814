//! The shape in a picture, as a cloud of points that morphs can be tried on without rendering.

use super::place::Place;
use crate::numeric::Complex;
use crate::view::View;

/// So much of the cloud lies nearer to the middle than the tip. The rest may be stray points.
const WITHIN_TIP: f64 = 0.97;
/// A framed shape reaches so many half-heights to the sides, and up and down.
const FRAMED_REACH: [f64; 2] = [1.35, 0.78];

#[derive(Clone)]
pub struct Shape {
    /// There is at least one. After a morph, each stands for its opposite too.
    points: Vec<Place>,
    is_symmetric: bool,
}

impl Shape {
    pub fn of(points: Vec<Place>) -> Option<Self> {
        (!points.is_empty()).then_some(Self { points, is_symmetric: false })
    }

    /// The far end of the shape's long axis, on the right. It is the unit of a recipe's places.
    pub fn tip(&self) -> Complex {
        let mut points = Vec::from_iter(self.points.iter().copied().map(Complex::from));
        points.sort_by(|one, other| one.norm_squared().total_cmp(&other.norm_squared()));
        let length = points[(points.len() as f64 * WITHIN_TIP) as usize].norm();
        // Squares of opposite points agree, and the weight favours the far ones.
        let weighted = |point: &Complex| *point * *point * point.norm_squared().powi(2);
        let axis = points.iter().map(weighted).fold(Complex::ZERO, |sum, it| sum + it).sqrt();
        if axis.norm() > 0.0 { axis * (length / axis.norm()) } else { Complex::ONE }
    }

    pub fn nearest(&self, place: Place) -> Place {
        let opposites = self.points.iter().filter(|_| self.is_symmetric);
        let opposites = opposites.map(|point| Place { right: -point.right, up: -point.up });
        let points = self.points.iter().copied().chain(opposites);
        points
            .min_by(|one, other| one.distance(place).total_cmp(&other.distance(place)))
            .unwrap_or(place)
    }

    /// The shape after a morph `about` a place.
    pub fn doubled(&self, about: Place) -> Self {
        // Every other point is taken for its opposite, so that the cloud does not grow.
        let doubled = |(index, point): (usize, &Place)| {
            let sign = if self.is_symmetric && index % 2 == 1 { -1.0 } else { 1.0 };
            Place::from(Complex::from(*point) * sign).doubled(about)
        };
        let mut points = Vec::from_iter(self.points.iter().enumerate().map(doubled));
        // Neighbours in this order must get opposite signs next time, whichever they had now.
        points.sort_by(|one, other| one.up.total_cmp(&other.up));
        Self { points, is_symmetric: true }
    }

    /// The `view` that shows the shape, turned and zoomed so that the shape lies across a wide
    /// picture and fills it.
    pub fn framed(&self, view: &View) -> View {
        let tip = self.tip();
        let level = tip.conjugate() * tip.norm().recip();
        let overflow = |point: &Place| {
            let Complex { re, im } = Complex::from(*point) * level;
            (re.abs() / FRAMED_REACH[0]).max(im.abs() / FRAMED_REACH[1])
        };
        let mut overflows = Vec::from_iter(self.points.iter().map(overflow));
        overflows.sort_by(f64::total_cmp);
        let overflow = overflows[(overflows.len() as f64 * WITHIN_TIP) as usize];
        let degrees = tip.im.atan2(tip.re).to_degrees();
        let rotation = view.rotation + if view.flip { -degrees } else { degrees };
        let zoom = view.zoom.to_float_exp() * overflow.recip();
        View { rotation: rotation.round().rem_euclid(360.0), ..view.with_zoom(zoom) }
    }
}
