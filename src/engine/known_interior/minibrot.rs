//! The cardioid and the largest bulb of a minibrot whose [`Plane`] is too rough to iterate in.
//!
//! Its errors may be many pixels, and yet a thin rim of the minibrot. With a step of
//! `w² + t·w⁴ + c′`, a cycle has the multiplier that it has for `w² + c` at a nearby c, which is
//! known to first order in t.

use super::{Bounds, ROUNDING, bulb, cardioid};
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::Plane;
use crate::view::Lattice;

/// The margin, in the plane's own estimate of its error. Edges lie up to three of those off.
const MARGIN_IN_ERRORS: f64 = 8.0;
/// The bend moves no edge by more than this many times t.
const MAX_SHIFT_IN_BENDS: f64 = 3.0;
/// Both components lie within this of the nucleus.
const RADIUS: f64 = 1.3;

const CUSP: Complex = Complex::new(0.25, 0.0);

#[derive(Clone, Copy)]
pub struct Minibrot {
    centre: Complex,
    factor: ComplexExp,
    bend: Complex,
    /// The coefficients of the margin, in the distance from the centre.
    margin: [f64; 3],
}

/// The test for the sites of one lattice, which is measured in the plane.
pub struct MinibrotTest {
    minibrot: Minibrot,
    origin: Complex,
    unit: Complex,
    rounding: f64,
    most_shift: f64,
}

impl Minibrot {
    /// `None` if it is out of sight, or if its points start in its plane and are tested there.
    pub fn new(plane: &Plane, pitch: FloatExp, bits: i64) -> Option<Self> {
        let is_rough = plane.is_in_sight(pitch) && !plane.is_exact_in_sight(pitch, bits);
        (plane.period > 1 && is_rough).then(|| {
            let [bend, next] = [0, 1].map(|at| plane.terms.get(at).copied().unwrap_or_default());
            let error = plane.error + bend.norm_squared() + next.norm();
            let margin = [error, plane.tilt, plane.pull].map(|it| it * MARGIN_IN_ERRORS);
            Self { centre: plane.centre, factor: plane.factor, bend, margin }
        })
    }

    /// `None` if no site within the `bounds` can pass.
    pub fn test_for(self, lattice: &Lattice, bounds: Bounds) -> Option<MinibrotTest> {
        let [origin, unit] =
            [lattice.origin, lattice.unit].map(|it| (it * self.factor).to_complex());
        let (rounding, most_shift) =
            (ROUNDING * (1.0 + origin.norm()), MAX_SHIFT_IN_BENDS * self.bend.norm());
        let test = MinibrotTest { minibrot: self, origin, unit, rounding, most_shift };
        // Straightening stretches no distance to twice its length.
        let radius = 2.0 * (unit * bounds.half).norm();
        test.is_inside(self.centre + origin + unit * bounds.middle, -radius).then_some(test)
    }
}

impl MinibrotTest {
    #[inline]
    pub fn passes(&self, [i, j]: [i32; 2]) -> bool {
        let offset = self.origin + self.unit * Complex::new(i.into(), j.into());
        let (c, [error, tilt, pull]) = (self.minibrot.centre + offset, self.minibrot.margin);
        c.norm_squared() < RADIUS * RADIUS && {
            let distance = offset.norm();
            self.is_inside(c, self.rounding + error + (tilt + pull * distance) * distance)
        }
    }

    /// By at least the `margin`. A negative one admits all points that are so near.
    #[inline]
    fn is_inside(&self, c: Complex, margin: f64) -> bool {
        let is_in_either = |margin: f64| is_in_cardioid(c, margin) || is_in_bulb(c, margin);
        is_in_either(margin + self.most_shift)
            || is_in_either(margin - self.most_shift)
                && (is_in_cardioid(self.straight_cardioid(c), margin)
                    || is_in_bulb(self.straight_bulb(c), margin))
    }

    fn straight_cardioid(&self, c: Complex) -> Complex {
        let multiplier = Complex::ONE - (CUSP - c).sqrt() * 2.0;
        c + self.minibrot.bend * multiplier.powi(3) * (CUSP - multiplier * 0.1875)
    }

    fn straight_bulb(&self, c: Complex) -> Complex {
        let product = c + Complex::ONE;
        c + self.minibrot.bend * ((product - product * product) * 3.0 - Complex::ONE)
    }
}

#[inline]
fn is_in_cardioid(c: Complex, margin: f64) -> bool {
    let (c, reach) = (c - CUSP, margin.abs());
    // The formula's gradient is no greater within reach.
    let size = c.norm() + reach;
    let slope = size * size * (4.0 * size + 3.0) + 0.5 * (c.im.abs() + reach);
    cardioid(c) < -margin * slope
}

#[inline]
fn is_in_bulb(c: Complex, margin: f64) -> bool {
    margin < 0.25 && bulb(c - CUSP) < margin * (margin - 0.5)
}
