//! Newton's method for a nucleus, to about the precision of an f64.

use super::centre::CentreOrbit;
use super::point::Point;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use serde::{Deserialize, Serialize};

const MAX_PASSES: usize = 16;
/// Two to these powers bound the error of a root: relative to its offset, to the disc's radius,
/// and to the range in which z is linear.
const ROUNDING_OCTAVES: i64 = -38;
const FINEST_OCTAVES: i64 = -72;
const CONVERGED_OCTAVES: i64 = -16;

/// A nucleus, to about the precision of an f64 within the disc.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Root {
    pub period: u64,
    /// From the disc's centre.
    pub offset: ComplexExp,
    /// Relative to the whole set.
    pub size: FloatExp,
    /// Degrees anticlockwise that the minibrot is turned from the whole set.
    pub angle: f64,
    /// log₂ of a bound on the offset's error.
    pub error: i64,
    /// log₂ of the distance over which z at the period stops being linear in c.
    pub range: i64,
}

/// The root that `start` leads to, if it is in the disc. `start` is in radii, and the centre's
/// orbit must have reached the period or ended.
pub fn root(
    start: Complex,
    period: u64,
    centre: &CentreOrbit,
    control: &Control,
) -> Result<Option<Root>> {
    let (mut offset, mut last_change) = (ComplexExp::from(start) * centre.radius, i64::MAX);
    for _ in 0..MAX_PASSES {
        control.check()?;
        let end = Point::new(offset, centre).at(period, centre);
        let Some((point, strain)) = end.filter(|(point, _)| !point.slope.is_zero()) else { break };
        let change = point.z / point.slope;
        offset = offset - change;
        let rounding =
            (offset.exponent + ROUNDING_OCTAVES).max(centre.radius.exponent + FINEST_OCTAVES);
        if change.exponent < rounding || change.exponent >= last_change {
            let (error, range) = (rounding.max(change.exponent + 2), -strain.exponent.max(0) - 2);
            let scale = point.slope * point.multiplier;
            let size = FloatExp::ONE / scale.norm();
            let angle = -scale.mantissa.im.atan2(scale.mantissa.re).to_degrees();
            let is_inside = offset.norm() <= centre.radius + FloatExp::new(1.0, rounding);
            let root = Root { period, offset, size, angle, error, range };
            return Ok((is_inside && error - range <= CONVERGED_OCTAVES).then_some(root));
        }
        last_change = change.exponent;
    }
    Ok(None)
}
