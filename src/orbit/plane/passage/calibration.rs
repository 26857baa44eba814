//! Measures how far the centre is from the parabolic point, more exactly than a plane can tell.

use super::ParabolicPassage;
use super::cycle::Jet;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::RenormalisedPlane;
use crate::view::Centre;
use rug::Float;

/// Bits below the size of the minibrot, which is twice what the longest passage needs.
const GUARD_BITS: i64 = 192;
/// In a plane with a greater linear error, the gap's derivative by c is measured too, over so much
/// of the gap.
const MAX_LINEAR_ERROR: f64 = 1.0 / (1 << 28) as f64;
const SLOPE_SHARE: f64 = 1.0 / 1024.0;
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

/// Makes the passage's `gap`, and the plane's `factor`, accurate enough for `pitch`.
pub fn calibrate(
    passage: &mut ParabolicPassage,
    plane: &mut RenormalisedPlane,
    centre: &Centre,
    pitch: FloatExp,
    control: &Control,
) -> Result<()> {
    let finest = (passage.gap.norm() * 16.0 + f64::EPSILON) * f64::EPSILON;
    // An orbit may come to serve finer pixels than its own.
    let spare = if is_cheap(passage, plane) { -28 } else { -12 };
    let wanted = (plane.measure(pitch) * FloatExp::new(1.0, spare)).to_f64().max(finest);
    if plane.linear_error <= MAX_LINEAR_ERROR {
        return measure(passage, plane, centre, ComplexExp::ZERO, wanted, control);
    }
    measure(passage, plane, centre, ComplexExp::ZERO, finest, control)?;
    let step = Complex::ONE * (passage.gap.norm() * SLOPE_SHARE + f64::EPSILON);
    let mut beside =
        ParabolicPassage { gap: passage.gap + step, gap_error: f64::INFINITY, ..passage.clone() };
    measure(&mut beside, plane, centre, ComplexExp::from(step) / plane.factor, finest, control)?;
    let linear_error =
        (passage.gap_error + beside.gap_error + finest) / step.re + plane.quadratic_error * step.re;
    if linear_error < plane.linear_error {
        let ratio = (beside.gap - passage.gap) / step;
        plane.factor = plane.factor * ratio;
        passage.linear_error = linear_error;
        plane.linear_error += (ratio - Complex::ONE).norm();
    }
    Ok(())
}

/// Improves the `gap` of a point at `offset` from the centre until it is known to within `wanted`.
/// Each pass is a step of Newton's method on the true cycle, with derivatives from the plane.
fn measure(
    passage: &mut ParabolicPassage,
    plane: &RenormalisedPlane,
    centre: &Centre,
    offset: ComplexExp,
    wanted: f64,
    control: &Control,
) -> Result<()> {
    if passage.gap_error <= wanted {
        return Ok(());
    }
    let bits = (plane.factor.exponent.max(0) + GUARD_BITS) as u32;
    let cycle = passage.cycle;
    let zero = [(); 2].map(|()| Float::new(bits));
    let [re, im] = plus(centre.to_floats(bits).into(), offset);
    let turn = Float::with_val(bits, cycle.turn);
    let unity = [turn.clone().cos_u(cycle.petals as u32), turn.sin_u(cycle.petals as u32)];
    let to_z = |w: Complex| ComplexExp::from(w) / plane.scale;

    let mut parameter = passage.parameter(passage.gap);
    let mut z = plus(zero.clone(), to_z(passage.form_at(parameter).point));
    for _ in 0..MAX_PASSES {
        let mut now = z.clone();
        let mut multiplier = plus(zero.clone(), ComplexExp::ONE);
        for step in 0..cycle.period as u64 * u64::from(plane.period) {
            if step.is_multiple_of(STEPS_BETWEEN_CHECKS) {
                control.check()?;
            }
            multiplier = times(&multiplier, &now).map(|part| part << 1);
            let [square_re, square_im] = times(&now, &now);
            now = [square_re + &re, square_im + &im];
        }
        let form = passage.form_at(parameter);
        let exponent = form.tau * -((cycle.petals * cycle.petals) as f64).recip();
        let rise = (1..12).rfold(Complex::ZERO, |sum, power| {
            (sum + Complex::ONE) * exponent * f64::from(power).recip()
        });
        let excess =
            difference(multiplier, &plus(unity.clone(), (cycle.multiplier() * rise).into()));
        let miss = (difference(now, &z) * plane.scale).to_complex();
        let jet = Jet::new(plane, form.point, cycle.c + passage.gap, cycle.period);
        let (shift, move_c) = jet.correction(miss, excess.to_complex());

        passage.gap = passage.gap - move_c;
        passage.gap_error = move_c.norm();
        if passage.gap_error <= wanted {
            break;
        }
        // Of a cusp's two roots, take the one that stays with the same cycle.
        let root = passage.parameter(passage.gap);
        let is_other = cycle.petals == 1 && (root * parameter.conjugate()).re < 0.0;
        let next = if is_other { root * -1.0 } else { root };
        z = plus(z, to_z(shift + passage.drift(next) - passage.drift(parameter)));
        parameter = next;
    }
    Ok(())
}

/// Whether a pass takes under a millisecond or so.
fn is_cheap(passage: &ParabolicPassage, plane: &RenormalisedPlane) -> bool {
    let steps = passage.cycle.period as f64 * f64::from(plane.period);
    steps < 1024.0 && plane.factor.norm() < FloatExp::new(1.0, 512)
}
