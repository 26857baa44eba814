//! The attracting cycle of a point inside the set. Twin: `shaders/trace/cycle.wesl`.
//!
//! This is Claude Heiland-Allen's method: each time that |z| is less than ever before, Newton's
//! method looks for a cycle of that period, until it finds one that attracts.

use super::course::{Bounds, Course, HIGHEST, Place};
use crate::control::Control;
use crate::engine::{ESCAPE_RADIUS, Trace};
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};

/// The search ends after this many legs, each a jump or up to 32 steps.
pub const MAX_LEGS: u32 = 1 << 17;
pub const MAX_ROUNDS: u32 = 48;
/// log₂ of |dz/dz₁| after one period is below 1 throughout a component, and rises away from it.
pub const NEAR_OCTAVES: i64 = 3;
/// Once |dz/dz₁| is two to this power over the pitch, any component is far smaller than a pixel.
pub const CHAOTIC_OCTAVES: i64 = 64;
/// Once |dz/dz₁| × n² is below two to this power, the cycle has been missed.
pub const SETTLED_OCTAVES: i64 = -20;
/// Newton's method ends when the multiplier moves by this share of its distance from the unit
/// circle, or by no more than rounding.
pub const PRECISION: f64 = 1.0 / 4096.0;
pub const ROUNDING: f64 = 1e-13;

pub fn trace(course: &Course<'_>, limit: u64, control: &Control) -> Result<Trace> {
    control.check()?;
    let (mut at, mut legs) = (Place::new(ComplexExp::ZERO), 0);
    let mut bounds =
        Bounds { last_landing: limit, last_step: limit, floor: HIGHEST, ceiling: ESCAPE_RADIUS };
    while legs < MAX_LEGS && at.iteration < limit && !at.has_escaped() {
        course.advance::<true>(&mut at, &bounds);
        legs += 1;
        let gain = (at.slope * at.z).exponent + 1;
        if at.z.norm() < bounds.floor {
            bounds.floor = at.z.norm();
            if gain < NEAR_OCTAVES
                && let Some(multiplier) = attracting(course, at.z, at.iteration, &mut legs)
            {
                let ending = Trace::shares([multiplier.norm(), multiplier.turns()]);
                let period = at.iteration.try_into().unwrap_or(u32::MAX);
                return Ok(Trace { period, ending, ..Trace::default() });
            }
        }
        if gain + 2 * i64::from(at.iteration.max(1).ilog2()) < SETTLED_OCTAVES
            || gain + course.pitch.exponent > CHAOTIC_OCTAVES
        {
            break;
        }
    }
    Ok(Trace::default())
}

/// The multiplier of the cycle that passes near `guess`, if it attracts.
fn attracting(
    course: &Course<'_>,
    mut guess: ComplexExp,
    period: u64,
    legs: &mut u32,
) -> Option<Complex> {
    let (floor, ceiling) = (FloatExp::ZERO, ESCAPE_RADIUS);
    let bounds = Bounds { last_landing: period, last_step: period, floor, ceiling };
    for _ in 0..MAX_ROUNDS {
        let mut at = Place::new(guess);
        while at.iteration < period {
            course.advance::<true>(&mut at, &bounds);
            *legs += 1;
            if at.has_escaped() || *legs >= MAX_LEGS {
                return None;
            }
        }
        let multiplier = at.slope * guess * 2.0;
        let lean = multiplier - ComplexExp::ONE;
        if multiplier.exponent > 2 * NEAR_OCTAVES || lean.is_zero() {
            return None;
        }
        let (step, multiplier) = ((at.z - guess) / lean, multiplier.to_complex());
        let excess = multiplier.norm_squared() - 1.0;
        if 2.0 * (at.slope * step).norm().to_f64() < PRECISION * excess.abs() + ROUNDING {
            return (excess < 0.0).then_some(multiplier);
        }
        guess = guess - step;
    }
    None
}
