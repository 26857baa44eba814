//! The hyperbolic component that holds the disc's centre, if one does.
//!
//! Just inside its edge orbits circle for so long that only tiny cells could bound them. But the
//! multiplier λ of its cycle maps it conformally onto the unit disc, so by Koebe's quarter theorem
//! it reaches at least `(1 − |λ|²) / 4|dλ/dc|` around each point, and it has only the one nucleus.

use super::centre::CentreOrbit;
use super::point::DiscPoint;
use crate::numeric::{Complex, ComplexExp, FloatExp, power_of_two};

/// Near a cusp Newton's method gains only a bit each time.
const MAX_PASSES: usize = 48;
/// From the first pass on, the multiplier of a cycle that attracts stays well within this.
const MAX_MULTIPLIER: f64 = 8.0;
/// dλ/dc is measured over this part of a radius.
const NUDGE: f64 = 1.0 / 16.0;

#[derive(Clone, Copy)]
pub struct Component {
    period: u64,
}

impl Component {
    /// Finds the component if it has this period. Periods must be tried from the lowest.
    pub fn of_period(period: u64, centre: &CentreOrbit) -> Option<Self> {
        let component = Self { period };
        (component.multiplier(ComplexExp::ZERO, centre)?.norm() < 1.0).then_some(component)
    }

    /// Whether the circle around `offset` is surely inside. The test has 5 in place of Koebe's 4,
    /// since dλ/dc comes from a finite difference.
    pub fn holds(self, offset: ComplexExp, radius: FloatExp, centre: &CentreOrbit) -> bool {
        let nudged = offset + ComplexExp::ONE * radius * NUDGE;
        let is_inside = |multiplier: Complex| {
            let change =
                (self.multiplier(nudged, centre)? - multiplier).norm() + rounding(multiplier);
            Some(5.0 * change / NUDGE < 1.0 - multiplier.norm_squared())
        };
        self.multiplier(offset, centre).and_then(is_inside).unwrap_or(false)
    }

    /// The multiplier of the cycle that Newton's method reaches from zero.
    fn multiplier(self, offset: ComplexExp, centre: &CentreOrbit) -> Option<Complex> {
        let mut start = ComplexExp::ZERO;
        for _ in 0..MAX_PASSES {
            let (end, _) = DiscPoint::after(start, offset, centre).at(self.period, centre)?;
            let multiplier = |z: ComplexExp| (end.dz_dz1 * z * 2.0).to_complex();
            let divisor = ComplexExp::from(Complex::ONE - multiplier(start));
            if divisor.is_zero() || multiplier(end.z).extent() > MAX_MULTIPLIER {
                return None;
            }
            let change = (end.z - start) / divisor;
            if multiplier(change).extent() < rounding(multiplier(start)) / 16.0 {
                return Some(multiplier(start));
            }
            start = start + change;
        }
        None
    }
}

/// Bounds the error of a multiplier λ. An error in one period moves the cycle by that error over
/// |1 − λ|, so the bound grows towards a cusp.
fn rounding(multiplier: Complex) -> f64 {
    power_of_two(-38) / (Complex::ONE - multiplier).norm()
}
