//! Searches a disc through the BLA table of a picture's own orbit, as Imagina does. It computes
//! nothing in high precision, so it costs about as much as some pixels.
//!
//! A BLA step is taken only if its nonlinearity is small for the whole of a cell. Then δ stays far
//! below Z inside the step, and so z is not zero there.

use super::jets::{self, Jet, Maps};
use super::period::Progress;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::{BlaStep, Ending, Orbit, SERIES_TERMS};

/// One step's error may shift a point by two to this power of the disc's radius.
const LOG2_STEP_SHIFT: f64 = -34.0;
/// All the steps together are taken to shift it by this share of the radius.
const TOTAL_SHIFT: f64 = 1.0 / (1 << 30) as f64;
/// No step is asked for a smaller relative error than two to this power, which is near rounding.
const LOG2_MIN_ERROR: f64 = -46.0;
/// The bits of a step's series.
const SERIES_BITS: f64 = f32::MANTISSA_DIGITS as f64;

struct TableMaps<'a> {
    orbit: &'a Orbit,
    /// The disc's centre less the orbit's, and the disc's radius.
    origin: ComplexExp,
    radius: FloatExp,
    /// log₂ of the greatest N_u·|u| and N_c that a step may have. `orbit/bla/map.rs` derives the
    /// errors that they stand for.
    log2_max_v: f64,
    log2_max_nonlinearity_c: f64,
}

/// Where on the reference a jet is.
#[derive(Clone, Copy)]
struct Position {
    delta: ComplexExp,
    /// The longest step that starts here, or the leaf that is being walked.
    entry: usize,
    /// The single steps that have been taken in that leaf.
    walked: u32,
}

/// A step's result, and its derivatives by δ and by c.
struct Stepped {
    position: Position,
    iterations: u64,
    by_u: ComplexExp,
    by_uu: ComplexExp,
    by_c: ComplexExp,
}

/// Looks for the lowest period in the disc whose centre is `origin` from that of the `orbit`. The
/// orbit must serve a picture that holds the disc. Each of the `max_turns` costs about as much as a
/// few of its pixels.
pub fn lowest_in_table(
    orbit: &Orbit,
    origin: ComplexExp,
    radius: FloatExp,
    max_period: u64,
    max_turns: usize,
    control: &Control,
) -> Result<Progress> {
    // A relative error ε in δ is the same as a shift by ε·|δc|.
    let furthest = origin.norm() + radius * 2.0;
    let log2_error = LOG2_STEP_SHIFT + (radius / (furthest + orbit.drift())).log2();
    let log2_error = log2_error.max(LOG2_MIN_ERROR);
    let maps = TableMaps {
        orbit,
        origin,
        radius,
        log2_max_v: (log2_error / (SERIES_TERMS + 1) as f64).min(log2_error + SERIES_BITS),
        log2_max_nonlinearity_c: log2_error - furthest.log2(),
    };
    jets::lowest(&maps, radius, max_period, max_turns, control)
}

impl Default for Position {
    fn default() -> Self {
        Self { delta: ComplexExp::ZERO, entry: 0, walked: 0 }
    }
}

impl TableMaps<'_> {
    fn reference_at(&self, Position { entry, walked, .. }: Position) -> ComplexExp {
        let step = &self.orbit.bla_table[entry];
        match walked {
            0 => ComplexExp::new(step.z, step.z_exponent.into()),
            _ => self.orbit.steps()[(step.first_step + walked) as usize].into(),
        }
    }

    /// The longest step from `position` that serves all within `spread` of it. `None` where the
    /// point must be rebased instead.
    fn take(
        &self,
        position: Position,
        offset: ComplexExp,
        spread: FloatExp,
        longest: u64,
    ) -> Option<Stepped> {
        let table = &self.orbit.bla_table;
        let Position { delta, mut entry, walked } = position;
        let reference = self.reference_at(position);
        let u = (reference * 2.0 + delta) * delta;
        if walked == 0 {
            let widest = delta.norm() + spread;
            let log2_widest_u = ((reference.norm() * 2.0 + widest) * widest).log2();
            loop {
                let step = table.get(entry).filter(|_| entry + 1 < table.len())?;
                let iterations = table[step.next as usize].iteration - step.iteration;
                if iterations <= longest
                    && f64::from(step.log2_nonlinearity_u) + log2_widest_u < self.log2_max_v
                    && f64::from(step.log2_nonlinearity_c) < self.log2_max_nonlinearity_c
                {
                    return Some(bla_step(step, u, offset, iterations));
                } else if step.next as usize == entry + 1 {
                    break;
                }
                entry += 1;
            }
        }
        let leaf = table.get(entry).filter(|leaf| leaf.steps > 0)?;
        let delta = u + offset;
        let position = match walked + 1 == leaf.steps {
            true => Position { delta, entry: leaf.next as usize, walked: 0 },
            false => Position { delta, entry, walked: walked + 1 },
        };
        let one = ComplexExp::ONE;
        Some(Stepped { position, iterations: 1, by_u: one, by_uu: ComplexExp::ZERO, by_c: one })
    }
}

fn bla_step(step: &BlaStep, u: ComplexExp, offset: ComplexExp, iterations: u64) -> Stepped {
    let [a, b] = step.coefficients();
    let unit = FloatExp::new(1.0, step.log2_nonlinearity_u.floor() as i64);
    let v = (u * unit).to_complex();
    let terms = step.series.map(|[re, im]| Complex::new(re.into(), im.into()));
    let mut series = Complex::ZERO;
    let mut slope = Complex::ZERO;
    for (index, &term) in terms.iter().enumerate().rev() {
        series = (series + term) * v;
        slope = (slope + term * (index + 2) as f64) * v;
    }
    let delta = a * u * (Complex::ONE + series) + b * offset;
    Stepped {
        position: Position { delta, entry: step.next as usize, walked: 0 },
        iterations,
        by_u: a * (Complex::ONE + slope),
        by_uu: a * unit * (terms[0] * 2.0),
        by_c: b,
    }
}

impl Maps for TableMaps<'_> {
    type Position = Position;
    /// One cell stays on the caller's thread, and so never queues behind a picture's tiles.
    const CELLS_IN_ROUND: usize = 1;
    const SETTLES: bool = false;

    fn step(&self, jet: Jet<Position>, radius: FloatExp, longest: u64) -> Option<Jet<Position>> {
        let offset = self.origin + jet.offset;
        let spread = jet.by_c.norm() * radius;
        let take = |position| self.take(position, offset, spread, longest);
        let is_at_end = jet.position.entry + 1 == self.orbit.bla_table.len();
        if is_at_end && !matches!(self.orbit.ending, Ending::Escapes | Ending::Returns { .. }) {
            return None;
        }
        // This is Zhuoran's rebasing.
        let follows = jet.z.exponent >= jet.position.delta.exponent;
        let onward = follows.then(|| take(jet.position)).flatten();
        let stepped = onward.or_else(|| take(Position { delta: jet.z, ..Position::default() }))?;

        // Since u is z² less a constant, du/dc is 2z·dz/dc.
        let twice = jet.z * 2.0;
        let u_by_c = twice * jet.by_c;
        let u_by_cc = twice * jet.by_cc + jet.by_c * jet.by_c * 2.0;
        let u_by_start = if jet.iteration == 0 { ComplexExp::ONE } else { twice * jet.by_start };
        Some(Jet {
            offset: jet.offset,
            iteration: jet.iteration + stepped.iterations,
            z: self.reference_at(stepped.position) + stepped.position.delta,
            by_c: stepped.by_u * u_by_c + stepped.by_c,
            by_cc: stepped.by_u * u_by_cc + stepped.by_uu * u_by_c * u_by_c,
            by_start: stepped.by_u * u_by_start,
            position: stepped.position,
        })
    }

    fn error(&self) -> FloatExp {
        self.radius * TOTAL_SHIFT
    }
}
