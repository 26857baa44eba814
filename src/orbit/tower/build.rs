//! Chooses the returns that become levels.
//!
//! The first come from the stored reference orbit. Once some level resolves the view's pixels, the
//! centre can be followed in the tower itself, and so levels go on beyond the stored orbit's end.
//! At the Feigenbaum point each of those takes two steps, and doubles the period.

use super::bivariate::Domain;
use super::composer::{self, Course, LOG2_STEP_ERROR};
use super::level::Level;
use super::places::{NEW_LOW, Places, Return};
use super::rules::MAX_PIXELS_AWAY;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp, power_of_two};
use crate::orbit::{ESCAPE_RADIUS, MAX_ITERATIONS};

/// Following the centre may shift it by two to this power of a pixel.
const LOG2_CENTRE_SHIFT: i64 = -11;
/// It is followed for so many steps after the last level that it gave.
const PATIENCE_STEPS: usize = 1 << 12;

/// The levels of the stored orbit.
pub fn stored_levels(places: Places<'_>, control: &Control) -> Result<Vec<Level>> {
    let mut levels = vec![Level::base(places.steps.values[1])];
    for low in places.record_lows() {
        control.check()?;
        levels.extend(composer::level(Course::Stored(places), &levels, low));
    }
    Ok(levels)
}

/// Adds levels with periods above `length`, as long as a distance of `finest` is small in them.
/// Returns whether the tower held the centre for as long as the points in sight keep together.
pub fn extend(
    levels: &mut Vec<Level>,
    length: u64,
    [pitch, finest]: [FloatExp; 2],
    control: &Control,
) -> Result<bool> {
    let max_shift = pitch * power_of_two(LOG2_CENTRE_SHIFT);
    let zero = ComplexExp::ZERO;
    let mut at = Return { period: 0, z: zero, a: zero, b: zero, distortion: 1.0, error: 0.0 };
    let mut lowest = FloatExp::from(4.0);
    let mut shift = FloatExp::ZERO;
    let mut patience = PATIENCE_STEPS;
    while patience > 0 && at.period < MAX_ITERATIONS {
        let is_usable = |level: &&Level| level.shift() <= max_shift && holds(level, at.z);
        let Some(level) = levels.iter().rfind(is_usable) else {
            let has_escaped = at.z.norm() > FloatExp::from(ESCAPE_RADIUS);
            return Ok(has_escaped || at.b.norm() * pitch * MAX_PIXELS_AWAY > at.z.norm());
        };
        shift = shift.max(level.shift());
        at = stepped(at, level);
        patience -= 1;
        let square = at.z.norm() * at.z.norm();
        if square < lowest * NEW_LOW {
            lowest = square;
            let factor = (at.a * at.b).norm();
            if factor.is_zero() || factor * finest > FloatExp::ONE {
                break;
            } else if at.period > length {
                control.check()?;
                let low = Return { error: (shift * factor).to_f64(), ..at };
                if let Some(level) = composer::level(Course::InTower { max_shift }, levels, low) {
                    levels.push(level);
                    patience = PATIENCE_STEPS;
                }
            }
        }
    }
    Ok(true)
}

fn holds(level: &Level, z: ComplexExp) -> bool {
    let domain = Domain { radius: (z * level.scale).norm().to_f64(), reach: 0.0 };
    domain.radius <= level.domain.radius
        && level.series.row_truncation(domain) <= power_of_two(LOG2_STEP_ERROR)
}

/// The centre's return after one more step.
fn stepped(from: Return, level: &Level) -> Return {
    let map = level.at(Complex::ZERO);
    let w = (from.z * level.scale).to_complex();
    let [next, by_w, _] = map.step(w);
    let by_offset = level.factor / level.scale * map.slope(w)[0];
    Return {
        period: from.period + level.period,
        z: ComplexExp::from(next) / level.scale,
        a: if from.period == 0 { level.scale } else { from.a * by_w },
        b: from.b * by_w + by_offset,
        ..from
    }
}
