//! Refuses an orbit that will not fit in memory, where possible long before it fills it.
//!
//! Only an orbit that hardly spreads gets that long without repeats that nest, and such an orbit
//! can be foreseen in low precision, storing nothing.

use super::ending::{EndTest, Span};
use super::reference::{Position, Reference};
use super::rounding::RoundedOrbit;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::numeric::{Complex, ComplexExp, FloatExp};

/// With its share of the skip table, a single step takes about this much, and a repeat so much.
const STEP_BYTES: u64 = 28;
const REPEAT_BYTES: u64 = 280;
/// As much as 2²⁸ single steps take.
const MAX_BYTES: u64 = STEP_BYTES << 28;
/// An orbit is foreseen once it takes this much.
const SUSPECT_BYTES: u64 = MAX_BYTES >> 8;
/// Foresight ends where its error may be two to this power of |Z|.
const ERROR_OCTAVES: i64 = -12;
/// Bounds the relative error of a repeat's end in f64.
const REPEAT_ERROR: f64 = 8.0 * f64::EPSILON;
/// Within a run of so many steps, the derivatives are taken to swing by less than this factor.
const RUN_STEPS: u64 = 64;
const RUN_MARGIN: f64 = 256.0;
/// More values than come between two checks.
const RESERVED_VALUES: usize = 1 << 16;

pub struct Capacity {
    span: Span,
    /// The orbit is not foreseen again before it takes this much.
    foreseen_bytes: u64,
}

impl Capacity {
    pub fn new(span: Span) -> Self {
        Self { span, foreseen_bytes: SUSPECT_BYTES }
    }

    /// To be called every few thousand values. `rounded` and `end_test` are at the last of them.
    pub fn check(
        &mut self,
        reference: &mut Reference,
        rounded: &RoundedOrbit,
        end_test: &EndTest,
        control: &Control,
    ) -> Result<()> {
        let (values, repeats) = (reference.steps.values.len(), reference.repeat_count());
        let bytes = (values - repeats) as u64 * STEP_BYTES + repeats as u64 * REPEAT_BYTES;
        let iteration = reference.last.iteration;
        if bytes > MAX_BYTES {
            return Err(self.refusal(iteration, bytes));
        }
        if reference.steps.values.try_reserve(RESERVED_VALUES).is_err() {
            return Err(Error::Failed(format!(
                "memory ran out for the reference orbit, which needs over {}; set an iteration \
                 limit below {iteration}",
                gigabytes(bytes as f64)
            )));
        }
        let may_overflow = match self.span {
            Span::UpTo(limit) | Span::Through(limit) => {
                limit as f64 / iteration as f64 > MAX_BYTES as f64 / bytes as f64
            }
            Span::Open => true,
        };
        if may_overflow && bytes >= self.foreseen_bytes {
            let (last, end_test) = (reference.last, end_test.clone());
            let (iteration, foreseen) = match reference.leg_from(&last).lap {
                Some(_) => foresee_repeats(reference, end_test, bytes, control)?,
                None => foresee_steps(reference, rounded.clone(), end_test, bytes, control)?,
            };
            if foreseen > MAX_BYTES {
                return Err(self.refusal(iteration, foreseen));
            }
            self.foreseen_bytes = foreseen.max(2 * bytes);
        }
        Ok(())
    }

    /// For an orbit that takes `bytes` up to `iteration`, and has not ended there.
    fn refusal(&self, iteration: u64, bytes: u64) -> Error {
        let whole = match self.span {
            Span::UpTo(limit) | Span::Through(limit) => {
                let bytes = bytes as f64 * limit as f64 / iteration as f64;
                format!(", and up to {} for {limit} iterations", gigabytes(bytes))
            }
            Span::Open => String::new(),
        };
        Error::Failed(format!(
            "the reference orbit needs more memory than the {} allowed{whole}; set an iteration \
             limit below {iteration}",
            gigabytes(MAX_BYTES as f64)
        ))
    }
}

fn gigabytes(bytes: f64) -> String {
    format!("{:.1} GB", bytes / 1e9)
}

/// Follows the orbit for as long as it is all repeats. Returns the iteration up to which it
/// certainly goes on, and the bytes that it takes up to there.
fn foresee_repeats(
    reference: &mut Reference,
    mut end_test: EndTest,
    mut bytes: u64,
    control: &Control,
) -> Result<(u64, u64)> {
    let (mut at, mut error) = (reference.last, FloatExp::ZERO);
    while bytes <= MAX_BYTES {
        control.check()?;
        let leg = reference.leg_from(&at);
        // Where the longest lap fits, a longer one may yet be made.
        let Some(lap) = leg.lap.filter(|lap| lap + 1 < reference.laps.len()) else { break };
        let (z, height) = (reference.rough_end(lap, at.z), at.z.norm());
        error = leg.gain * height * (error * 2.0 + height * REPEAT_ERROR) + z.norm() * REPEAT_ERROR;
        (at, bytes) = (at.after(leg, z), bytes + REPEAT_BYTES);
        if error.exponent - z.exponent > ERROR_OCTAVES
            || end_test.ending(at.iteration, z, leg.slope, at.next_gain()).is_some()
        {
            break;
        }
    }
    Ok((at.iteration, bytes))
}

/// The same for single steps, which are judged a run at a time, by the lowest of them.
fn foresee_steps(
    reference: &Reference,
    mut rounded: RoundedOrbit,
    mut end_test: EndTest,
    mut bytes: u64,
    control: &Control,
) -> Result<(u64, u64)> {
    let Position { mut iteration, z, mut slope, .. } = reference.last;
    let (mut z, mut gain) = (z.to_complex(), reference.last.next_gain());
    while bytes <= MAX_BYTES {
        control.check()?;
        let (mut a, mut b, mut lowest) = (Complex::ONE, Complex::ZERO, f64::INFINITY);
        let before = z.norm();
        let error = rounded.run(RUN_STEPS, |next| {
            (a, b, z) = (a * z * 2.0, b * z * 2.0 + Complex::ONE, next);
            lowest = lowest.min(next.norm_squared());
        });
        (slope, gain) = (slope * a + b.into(), gain * (a.norm() * z.norm() / before));
        (iteration, bytes) = (iteration + RUN_STEPS, bytes + RUN_STEPS * STEP_BYTES);
        let lowest = ComplexExp::from(Complex::ONE * lowest.sqrt());
        let is_clear = z.norm() <= 2.0
            && error < lowest.norm().in_units_of(-ERROR_OCTAVES)
            && reference.laps.first().is_some_and(|lap| lowest.exponent > lap.highest_start + 1);
        let (most_slope, least_gain) = (slope * RUN_MARGIN, gain * RUN_MARGIN.recip());
        if !is_clear || end_test.ending(iteration, lowest, most_slope, least_gain).is_some() {
            break;
        }
    }
    Ok((iteration, bytes))
}
