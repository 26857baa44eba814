//! Measures how far the centre is from the parabolic point, more exactly than a level can tell.

use super::cycle::{Jet, ParabolicCycle};
use super::power_series::value;
use super::{Jump, JumpRow, MIN_GAP};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::tower::level::Level;
use crate::view::Centre;
use rug::Float;

/// Bits below the size of the minibrot, which is twice what the longest passage needs.
const GUARD_BITS: i64 = 192;
/// In a level with a greater linear error, the gap's derivative by c is measured too, over so much
/// of the gap.
const MAX_LINEAR_ERROR: f64 = 1.0 / (1 << 28) as f64;
const SLOPE_SHARE: f64 = 1.0 / 1024.0;
/// A longer cycle would take seconds to iterate, and so keeps the gap that its level gives it.
const MAX_ITERATIONS: u64 = 1 << 22;
const MAX_PASSES: usize = 6;
const STEPS_BETWEEN_CHECKS: u64 = 1 << 10;

type ComplexFloat = [Float; 2];

fn times([a, b]: &ComplexFloat, [c, d]: &ComplexFloat) -> ComplexFloat {
    [a.clone().mul_sub_mul(c, b, d), a.clone().mul_add_mul(d, b, c)]
}

fn plus([re, im]: ComplexFloat, other: ComplexExp) -> ComplexFloat {
    [re + other.re().to_float(), im + other.im().to_float()]
}

fn difference([a, b]: ComplexFloat, [c, d]: &ComplexFloat) -> ComplexExp {
    ComplexExp::from_floats(&(a - c), &(b - d))
}

/// Makes a passage's `gap`, and the level's `factor`, accurate enough for `pitch`.
pub fn calibrate(
    jump: &mut Jump,
    level: &mut Level,
    centre: &Centre,
    pitch: FloatExp,
    control: &Control,
) -> Result<()> {
    let Some(passage) = jump.passage else { return Ok(()) };
    let cycle = passage.cycle;
    let finest = (jump.gap.norm() * 16.0 + f64::EPSILON) * f64::EPSILON;
    // An orbit may come to serve finer pixels than its own.
    let spare = if is_cheap(jump, level) { -28 } else { -12 };
    let wanted = (level.measure(pitch) * FloatExp::new(1.0, spare)).to_f64().max(finest);
    if level.linear_error <= MAX_LINEAR_ERROR {
        return measure(jump, cycle, level, centre, ComplexExp::ZERO, wanted, control);
    }
    measure(jump, cycle, level, centre, ComplexExp::ZERO, finest, control)?;
    let step = Complex::ONE * (jump.gap.norm() * SLOPE_SHARE + f64::EPSILON);
    let mut beside = Jump { gap: jump.gap + step, gap_error: f64::INFINITY, ..jump.clone() };
    measure(
        &mut beside,
        cycle,
        level,
        centre,
        ComplexExp::from(step) / level.factor,
        finest,
        control,
    )?;
    let linear_error =
        (jump.gap_error + beside.gap_error + finest) / step.re + level.quadratic_error * step.re;
    if linear_error < level.linear_error {
        let ratio = (beside.gap - jump.gap) / step;
        level.factor = level.factor * ratio;
        jump.linear_error = linear_error;
        level.linear_error += (ratio - Complex::ONE).norm();
    }
    Ok(())
}

/// Improves the `gap` of a point at `offset` from the centre until it is known to within `wanted`.
/// Each pass is a step of Newton's method on the true cycle, with derivatives from the level.
fn measure(
    jump: &mut Jump,
    cycle: ParabolicCycle,
    level: &Level,
    centre: &Centre,
    offset: ComplexExp,
    wanted: f64,
    control: &Control,
) -> Result<()> {
    if jump.gap_error <= wanted || jump.period as u64 * level.period > MAX_ITERATIONS {
        return Ok(());
    }
    let bits = (level.factor.exponent.max(0) + GUARD_BITS) as u32;
    let zero = [(); 2].map(|()| Float::new(bits));
    let [re, im] = plus(centre.to_floats(bits).into(), offset);
    let turn = Float::with_val(bits, cycle.turn);
    let unity = [turn.clone().cos_u(cycle.petals as u32), turn.sin_u(cycle.petals as u32)];
    let to_z = |w: Complex| ComplexExp::from(w) / level.scale;

    let mut parameter = jump.parameter(jump.gap);
    let mut z = plus(zero.clone(), to_z(jump.form_at(parameter).point));
    for _ in 0..MAX_PASSES {
        let mut now = z.clone();
        let mut multiplier = plus(zero.clone(), ComplexExp::ONE);
        for step in 0..jump.period as u64 * level.period {
            if step.is_multiple_of(STEPS_BETWEEN_CHECKS) {
                control.check()?;
            }
            multiplier = times(&multiplier, &now).map(|part| part << 1);
            let [square_re, square_im] = times(&now, &now);
            now = [square_re + &re, square_im + &im];
        }
        let form = jump.form_at(parameter);
        let exponent = form.rate * -((cycle.petals * cycle.petals) as f64).recip();
        let rise = (1..12).rfold(Complex::ZERO, |sum, power| {
            (sum + Complex::ONE) * exponent * f64::from(power).recip()
        });
        let excess =
            difference(multiplier, &plus(unity.clone(), (cycle.multiplier() * rise).into()));
        let miss = (difference(now, &z) * level.scale).to_complex();
        let jet = Jet::new(&level.at(cycle.offset + jump.gap), form.point, jump.period);
        let (shift, move_c) = jet.correction(miss, excess.to_complex());

        jump.gap = jump.gap - move_c;
        jump.gap_error = move_c.norm();
        if jump.gap.norm() < MIN_GAP / 2.0 {
            // Points so near never get through, whichever side they are on.
            jump.gap = Complex::ZERO;
        }
        if jump.gap_error <= wanted {
            break;
        }
        // Of a cusp's two roots, take the one that stays with the same cycle.
        let root = jump.parameter(jump.gap);
        let is_other = cycle.petals == 1 && (root * parameter.conjugate()).re < 0.0;
        let next = if is_other { root * -1.0 } else { root };
        z = plus(z, to_z(shift + drift(jump, next) - drift(jump, parameter)));
        parameter = next;
    }
    Ok(())
}

/// How far the cycle's point is from the parabolic one.
fn drift(jump: &Jump, parameter: Complex) -> Complex {
    value(&jump.row(JumpRow::Point)[1..], parameter) * parameter
}

/// Whether a pass takes under a millisecond or so.
fn is_cheap(jump: &Jump, level: &Level) -> bool {
    let steps = jump.period as f64 * level.period as f64;
    steps < 1024.0 && level.factor.norm() < FloatExp::new(1.0, 512)
}
