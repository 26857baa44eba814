//! Refuses an orbit that will not fit in memory, where possible long before it fills it.
//!
//! Only an orbit that hardly spreads gets that long without repeats that nest, and such an orbit
//! can be forecast in low precision, storing nothing.

use super::ending::{EndTest, Span};
use super::reference::{OrbitPosition, Reference};
use super::rounding::RoundedOrbit;
use crate::control::Control;
use crate::error::{Error, OrbitError, Result};
use crate::numeric::{Complex, ComplexExp, FloatExp};

/// With its share of the BLA table, a single step takes about this much, and a repeat so much.
const STEP_BYTES: u64 = 28;
const REPEAT_BYTES: u64 = 280;
/// As much as 2²⁸ single steps take.
const MAX_BYTES: u64 = STEP_BYTES << 28;
/// An orbit's size is forecast once it takes this much.
const SUSPECT_BYTES: u64 = MAX_BYTES >> 8;
/// A forecast ends where its error may be two to this power of |Z|.
const LOG2_MAX_FORECAST_ERROR: i64 = -12;
/// Bounds the relative error of a repeat's end in f64.
const REPEAT_ERROR: f64 = 8.0 * f64::EPSILON;
/// Within a run of so many steps, the derivatives are taken to swing by less than this factor.
const RUN_STEPS: u64 = 64;
const RUN_MARGIN: f64 = 256.0;
/// More values than are stored between two checks.
const RESERVED_VALUES: usize = 1 << 16;

pub struct Capacity {
    span: Span,
    /// The size is not forecast again before the orbit takes this much.
    forecast_bytes: u64,
}

impl Capacity {
    pub fn new(span: Span) -> Self {
        Self { span, forecast_bytes: SUSPECT_BYTES }
    }

    /// For an orbit that does not start from zero, which cannot be forecast.
    pub fn without_forecasts(span: Span) -> Self {
        Self { span, forecast_bytes: u64::MAX }
    }

    /// Must be called every few thousand values. `rounded` and `end_test` are at the last of them.
    pub fn check(
        &mut self,
        reference: &mut Reference,
        rounded: &RoundedOrbit,
        end_test: &EndTest,
        control: &Control,
    ) -> Result<()> {
        let values = reference.steps.values.len();
        let repeats = reference.repeat_count();
        let bytes = (values - repeats) as u64 * STEP_BYTES + repeats as u64 * REPEAT_BYTES;
        let iteration = reference.last.iteration;
        if bytes > MAX_BYTES {
            return Err(self.refusal(iteration, bytes));
        }
        if reference.steps.values.try_reserve(RESERVED_VALUES).is_err() {
            return Err(OrbitError::OutOfMemory { bytes, iteration }.into());
        }
        let may_overflow = match self.span {
            Span::UpTo(limit) | Span::Through(limit) => {
                limit as f64 / iteration as f64 > MAX_BYTES as f64 / bytes as f64
            }
            Span::Open => true,
        };
        if may_overflow && bytes >= self.forecast_bytes {
            let last = reference.last;
            let end_test = end_test.clone();
            let (iteration, forecast) = match reference.transition_from(&last).prefix {
                Some(_) => forecast_repeats(reference, end_test, bytes, control)?,
                None => forecast_steps(reference, rounded.clone(), end_test, bytes, control)?,
            };
            if forecast > MAX_BYTES {
                return Err(self.refusal(iteration, forecast));
            }
            self.forecast_bytes = forecast.max(2 * bytes);
        }
        Ok(())
    }

    /// The error for an orbit that takes `bytes` up to `iteration`, and has not ended there.
    fn refusal(&self, iteration: u64, bytes: u64) -> Error {
        let whole = match self.span {
            Span::UpTo(limit) | Span::Through(limit) => {
                Some((limit, bytes as f64 * limit as f64 / iteration as f64))
            }
            Span::Open => None,
        };
        OrbitError::TooLong { max_bytes: MAX_BYTES, whole, iteration }.into()
    }
}

/// Follows the orbit for as long as it is all repeats. Returns the iteration up to which it
/// certainly goes on, and the bytes that it takes up to there.
fn forecast_repeats(
    reference: &mut Reference,
    mut end_test: EndTest,
    mut bytes: u64,
    control: &Control,
) -> Result<(u64, u64)> {
    let mut at = reference.last;
    let mut error = FloatExp::ZERO;
    while bytes <= MAX_BYTES {
        control.check()?;
        let transition = reference.transition_from(&at);
        // Where the longest prefix fits, a longer one may yet be made.
        let Some(prefix) = transition.prefix.filter(|prefix| prefix + 1 < reference.prefixes.len())
        else {
            break;
        };
        let z = reference.rough_end(prefix, at.z);
        let norm = at.z.norm();
        error = transition.dz_dz1 * norm * (error * 2.0 + norm * REPEAT_ERROR)
            + z.norm() * REPEAT_ERROR;
        at = at.after(transition, z);
        bytes += REPEAT_BYTES;
        if error.exponent - z.exponent > LOG2_MAX_FORECAST_ERROR
            || end_test.ending(at.iteration, z, transition.dz_dc, at.next_dz_dz1()).is_some()
        {
            break;
        }
    }
    Ok((at.iteration, bytes))
}

/// Does the same for single steps. They are judged a run at a time, by the lowest |Z| in the run.
fn forecast_steps(
    reference: &Reference,
    mut rounded: RoundedOrbit,
    mut end_test: EndTest,
    mut bytes: u64,
    control: &Control,
) -> Result<(u64, u64)> {
    let OrbitPosition { mut iteration, z, mut dz_dc, .. } = reference.last;
    let mut z = z.to_complex();
    let mut dz_dz1 = reference.last.next_dz_dz1();
    while bytes <= MAX_BYTES {
        control.check()?;
        let mut a = Complex::ONE;
        let mut b = Complex::ZERO;
        let mut lowest = f64::INFINITY;
        let before = z.norm();
        let error = rounded.run(RUN_STEPS, |next| {
            a = a * z * 2.0;
            b = b * z * 2.0 + Complex::ONE;
            z = next;
            lowest = lowest.min(next.norm_squared());
        });
        dz_dc = dz_dc * a + b.into();
        dz_dz1 = dz_dz1 * (a.norm() * z.norm() / before);
        iteration += RUN_STEPS;
        bytes += RUN_STEPS * STEP_BYTES;
        let lowest = ComplexExp::from(Complex::ONE * lowest.sqrt());
        let is_clear = z.norm() <= 2.0
            && error < lowest.norm().in_units_of(-LOG2_MAX_FORECAST_ERROR)
            && reference
                .prefixes
                .first()
                .is_some_and(|prefix| lowest.exponent > prefix.highest_start + 1);
        let max_dz_dc = dz_dc * RUN_MARGIN;
        let min_dz_dz1 = dz_dz1 * RUN_MARGIN.recip();
        if !is_clear || end_test.ending(iteration, lowest, max_dz_dc, min_dz_dz1).is_some() {
            break;
        }
    }
    Ok((iteration, bytes))
}
