//! Newton's method for a nucleus, to about the precision of an f64.

use super::centre::CentreOrbit;
use super::point::DiscPoint;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};

const MAX_PASSES: usize = 16;
/// A root's error is taken to be at least two to these powers of its offset, and of the disc's
/// radius.
const LOG2_OFFSET_ERROR: i64 = -38;
const LOG2_RADIUS_ERROR: i64 = -72;
/// A root has converged if its error is below two to this power of the range in which z is linear.
const LOG2_CONVERGED: i64 = -16;

/// A nucleus, to about the precision of an f64 within the disc.
#[derive(Clone, Copy, Debug)]
pub struct Root {
    pub period: u64,
    /// The offset of the nucleus from the disc's centre.
    pub offset: ComplexExp,
    /// The minibrot's size, relative to the whole set.
    pub size: FloatExp,
    /// |dz/dc| at the period.
    pub slope: FloatExp,
    /// The degrees anticlockwise by which the minibrot is turned from the whole set.
    pub angle: f64,
    /// log₂ of a bound on the offset's error.
    pub error: i64,
    /// log₂ of the distance over which z at the period stops being linear in c.
    pub range: i64,
}

impl Root {
    /// The product of the two derivatives at the period is the inverse of the complex size.
    pub(super) fn new(
        period: u64,
        offset: ComplexExp,
        [dz_dc, dz_dz1]: [ComplexExp; 2],
        [error, range]: [i64; 2],
    ) -> Self {
        let scale = dz_dc * dz_dz1;
        let angle = -scale.mantissa.im.atan2(scale.mantissa.re).to_degrees();
        let size = FloatExp::ONE / scale.norm();
        Self { period, offset, size, slope: dz_dc.norm(), angle, error, range }
    }
}

/// The root that `start` leads to, if it is in the disc. `start` is in radii, and the centre's
/// orbit must have reached the period or ended.
pub fn root(
    start: Complex,
    period: u64,
    centre: &CentreOrbit,
    control: &Control,
) -> Result<Option<Root>> {
    let mut offset = ComplexExp::from(start) * centre.radius;
    let mut last_change = i64::MAX;
    for _ in 0..MAX_PASSES {
        control.check()?;
        let end = DiscPoint::new(offset, centre).at(period, centre);
        let Some((point, nonlinearity)) = end.filter(|(point, _)| !point.dz_dc.is_zero()) else {
            break;
        };
        let change = point.z / point.dz_dc;
        offset = offset - change;
        let rounding =
            (offset.exponent + LOG2_OFFSET_ERROR).max(centre.radius.exponent + LOG2_RADIUS_ERROR);
        if change.exponent < rounding || change.exponent >= last_change {
            let error = rounding.max(change.exponent + 2);
            let range = -nonlinearity.exponent.max(0) - 2;
            let is_inside = offset.norm() <= centre.radius + FloatExp::new(1.0, rounding);
            let root = Root::new(period, offset, [point.dz_dc, point.dz_dz1], [error, range]);
            return Ok((is_inside && error - range <= LOG2_CONVERGED).then_some(root));
        }
        last_change = change.exponent;
    }
    Ok(None)
}
