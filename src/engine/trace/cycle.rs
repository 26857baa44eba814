//! The attracting cycle of a point inside the set. Twin: `shaders/trace/cycle.wesl`.
//!
//! This is Claude Heiland-Allen's method: each time that |z| is less than ever before, Newton's
//! method looks for a cycle of that period, until it finds one that attracts.

use super::follow::{HIGHEST, Stops, TracedPoint};
use crate::control::Control;
use crate::engine::{ESCAPE_RADIUS, Trace};
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};

/// The search ends after this many moves, each a BLA step or up to 32 single steps.
pub const MAX_MOVES: u32 = 1 << 17;
/// The most rounds of Newton's method at one period.
pub const MAX_ROUNDS: u32 = 48;
/// A period is tried only while log₂|dz/dz₁| is below this. After one period it is below 1
/// throughout a component, and rises away from it.
pub const LOG2_NEAR: i64 = 3;
/// Once |dz/dz₁| is two to this power over the pitch, any component is far smaller than a pixel.
pub const LOG2_CHAOTIC: i64 = 64;
/// Once |dz/dz₁| × n² is below two to this power, the cycle has been missed.
pub const LOG2_SETTLED: i64 = -20;
/// Newton's method ends when the multiplier moves by less than this share of its distance from the
/// unit circle, or by no more than `ROUNDING`.
pub const PRECISION: f64 = 1.0 / 4096.0;
pub const ROUNDING: f64 = 1e-13;

pub fn trace(traced: &TracedPoint<'_>, limit: u64, control: &Control) -> Result<Trace> {
    control.check()?;
    let mut at = traced.start(ComplexExp::ZERO);
    let mut moves = 0;
    let mut stops =
        Stops { last_landing: limit, last_step: limit, floor: HIGHEST, ceiling: ESCAPE_RADIUS };
    while moves < MAX_MOVES && at.iteration < limit && !at.has_escaped() {
        traced.advance::<true>(&mut at, &stops);
        moves += 1;
        let log2_dz_dz1 = (at.dz_dz1 * at.z).exponent + 1;
        if at.z.norm() < stops.floor {
            stops.floor = at.z.norm();
            if log2_dz_dz1 < LOG2_NEAR
                && let Some(multiplier) = attracting(traced, at.z, at.iteration, &mut moves)
            {
                let ending = Trace::shares([multiplier.norm(), multiplier.turns()]);
                let period = at.iteration.try_into().unwrap_or(u32::MAX);
                return Ok(Trace { period, ending, ..Trace::default() });
            }
        }
        if log2_dz_dz1 + 2 * i64::from(at.iteration.max(1).ilog2()) < LOG2_SETTLED
            || log2_dz_dz1 + traced.pitch.exponent > LOG2_CHAOTIC
        {
            break;
        }
    }
    Ok(Trace::default())
}

/// The multiplier of the cycle that passes near `guess`, if it attracts.
fn attracting(
    traced: &TracedPoint<'_>,
    mut guess: ComplexExp,
    period: u64,
    moves: &mut u32,
) -> Option<Complex> {
    let stops = Stops {
        last_landing: period,
        last_step: period,
        floor: FloatExp::ZERO,
        ceiling: ESCAPE_RADIUS,
    };
    for _ in 0..MAX_ROUNDS {
        let mut at = traced.start(guess);
        while at.iteration < period {
            traced.advance::<true>(&mut at, &stops);
            *moves += 1;
            if at.has_escaped() || *moves >= MAX_MOVES {
                return None;
            }
        }
        let multiplier = at.dz_dz1 * guess * 2.0;
        let divisor = multiplier - ComplexExp::ONE;
        if multiplier.exponent > 2 * LOG2_NEAR || divisor.is_zero() {
            return None;
        }
        let step = (at.z - guess) / divisor;
        let multiplier = multiplier.to_complex();
        let excess = multiplier.norm_squared() - 1.0;
        if 2.0 * (at.dz_dz1 * step).norm().to_f64() < PRECISION * excess.abs() + ROUNDING {
            return (excess < 0.0).then_some(multiplier);
        }
        guess = guess - step;
    }
    None
}
