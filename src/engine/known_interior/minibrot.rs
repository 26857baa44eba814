//! The cardioid and the largest bulb of a minibrot whose [`RenormalisedPlane`] is too rough to
//! iterate in.
//!
//! The plane's errors may be many pixels, and yet only a thin rim of the minibrot. So a point is
//! proven interior if a disc around it, as large as those errors, lies inside one of the two.
//!
//! The plane's step is `w² + t·w⁴ + c′`, where t is its *distortion*. A cycle of that has the
//! multiplier that it has for `w² + c` at a nearby c, which is known to first order in t. What that
//! leaves out is of the order of t² and of the series' next term, and joins the errors.

use super::{ROUNDING, SiteBox, bulb, cardioid};
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::RenormalisedPlane;
use crate::view::Lattice;

/// The margin, as a multiple of the plane's own estimate of its error. True edges, found in 400
/// bits at some 4,000 places on minibrots of periods 8 to 249, lay up to three of those off.
const MARGIN_IN_ERRORS: f64 = 8.0;
/// The distortion moves no edge by more than this many times |t|. On the edges, the formulas below
/// give at most 7/16 for the cardioid and 31/16 for the bulb.
const MAX_SHIFT_IN_DISTORTIONS: f64 = 3.0;
/// Both components lie within this distance of the nucleus. The bulb ends at 1.25.
const RADIUS: f64 = 1.3;

const CUSP: Complex = Complex::new(0.25, 0.0);

#[derive(Clone, Copy)]
pub struct MinibrotInterior {
    centre: Complex,
    factor: ComplexExp,
    distortion: Complex,
    /// The coefficients of the margin, in the distance from the centre.
    margin: [f64; 3],
}

/// The test for the sites of one lattice, which is measured in the plane.
pub struct MinibrotTest {
    minibrot: MinibrotInterior,
    origin: Complex,
    unit: Complex,
    rounding: f64,
    max_shift: f64,
}

impl MinibrotInterior {
    /// `None` if it is out of sight, or if its points start in its plane and are tested there.
    pub fn new(plane: &RenormalisedPlane, pitch: FloatExp, bits: i64) -> Option<Self> {
        let is_rough = plane.is_in_sight(pitch) && !plane.is_exact_in_sight(pitch, bits);
        (plane.period > 1 && is_rough).then(|| {
            let [distortion, next] =
                [0, 1].map(|at| plane.terms.get(at).copied().unwrap_or_default());
            let error = plane.constant_error + distortion.norm_squared() + next.norm();
            let margin = [error, plane.linear_error, plane.quadratic_error]
                .map(|error| error * MARGIN_IN_ERRORS);
            Self { centre: plane.centre, factor: plane.factor, distortion, margin }
        })
    }

    /// `None` if no site within the `bounds` can pass.
    pub fn test_for(self, lattice: &Lattice, bounds: SiteBox) -> Option<MinibrotTest> {
        let [origin, unit] =
            [lattice.origin, lattice.unit].map(|offset| (offset * self.factor).to_complex());
        let rounding = ROUNDING * (1.0 + origin.norm());
        let max_shift = MAX_SHIFT_IN_DISTORTIONS * self.distortion.norm();
        let test = MinibrotTest { minibrot: self, origin, unit, rounding, max_shift };
        // Straightening stretches no distance to twice its length.
        let radius = 2.0 * (unit * bounds.half).norm();
        test.is_inside(self.centre + origin + unit * bounds.middle, -radius).then_some(test)
    }
}

impl MinibrotTest {
    #[inline]
    pub fn passes(&self, site: Complex) -> bool {
        let offset = self.origin + self.unit * site;
        let c = self.minibrot.centre + offset;
        let [constant, linear, quadratic] = self.minibrot.margin;
        c.norm_squared() < RADIUS * RADIUS && {
            let distance = offset.norm();
            self.is_inside(c, self.rounding + constant + (linear + quadratic * distance) * distance)
        }
    }

    /// Whether `c` is inside by at least the `margin`. A negative margin admits all points that are
    /// so near. Only points near an edge need to be straightened.
    #[inline]
    fn is_inside(&self, c: Complex, margin: f64) -> bool {
        let is_in_either = |margin: f64| is_in_cardioid(c, margin) || is_in_bulb(c, margin);
        is_in_either(margin + self.max_shift)
            || is_in_either(margin - self.max_shift)
                && (is_in_cardioid(self.straight_cardioid(c), margin)
                    || is_in_bulb(self.straight_bulb(c), margin))
    }

    /// The c at which the fixed point of `w² + c` has the same multiplier λ.
    ///
    /// At the distorted fixed point, `λ = 2w + 4t·w³`, so `w ≈ λ/2 − t·λ³/4`. Then
    /// `c′ = w − w² − t·w⁴ ≈ (λ/2 − λ²/4) − t·λ³·(1/4 − 3λ/16)`, and the first bracket is that c.
    fn straight_cardioid(&self, c: Complex) -> Complex {
        let multiplier = Complex::ONE - (CUSP - c).sqrt() * 2.0;
        c + self.minibrot.distortion * multiplier.powi(3) * (CUSP - multiplier * 0.1875)
    }

    /// The same for the cycle of period 2, the product of whose points is c + 1.
    fn straight_bulb(&self, c: Complex) -> Complex {
        let product = c + Complex::ONE;
        c + self.minibrot.distortion * ((product - product * product) * 3.0 - Complex::ONE)
    }
}

#[inline]
fn is_in_cardioid(c: Complex, margin: f64) -> bool {
    let c = c - CUSP;
    let reach = margin.abs();
    // With r = |c|, the formula is `r⁴ + r²·Re c − (Im c)²/4`. The gradients of its terms are at
    // most 4r³, 3r² and |Im c|/2, so their sum bounds how fast it can rise within reach.
    let size = c.norm() + reach;
    let max_gradient = size * size * (4.0 * size + 3.0) + 0.5 * (c.im.abs() + reach);
    cardioid(c) < -margin * max_gradient
}

/// The test `|c + 1| < ¼ − margin`, squared.
#[inline]
fn is_in_bulb(c: Complex, margin: f64) -> bool {
    margin < 0.25 && bulb(c - CUSP) < margin * (margin - 0.5)
}
