//! Elementary functions of eight numbers at once. Twin: `shaders/perturbation/functions.wesl`.

use super::lanes::*;
use fearless_simd::prelude::*;
use std::f64::consts::{LN_2, SQRT_2, TAU};

/// An argument is halved this often, and then the series has so many terms.
const HALVINGS: u32 = 6;
const TERMS: u32 = 9;

/// `terms[0]·x + terms[1]·x² + …`, and its derivative.
#[inline(always)]
pub fn polynomial<S: Simd>(
    terms: &[ComplexLanes<S>],
    x: ComplexLanes<S>,
) -> (ComplexLanes<S>, ComplexLanes<S>) {
    let mut sum = terms[terms.len() - 1];
    let mut derivative = sum;
    for &term in terms[..terms.len() - 1].iter().rev() {
        sum = sum.times_plus(x, term);
        derivative = derivative.times_plus(x, sum);
    }
    (sum * x, derivative)
}

/// `eˣ − 1`, for |x| up to 4.
#[inline(always)]
fn exp_less_one<S: Simd>(x: ComplexLanes<S>) -> ComplexLanes<S> {
    let small = x * f64::from(1 << HALVINGS).recip();
    let mut rise = small * f64::from(TERMS).recip();
    for power in (1..TERMS).rev() {
        let part = small * f64::from(power).recip();
        rise = rise.times_plus(part, part);
    }
    for _ in 0..HALVINGS {
        rise = rise.times_plus(rise, rise + rise);
    }
    rise
}

#[inline(always)]
pub fn exponential<S: Simd>(x: ComplexLanes<S>) -> ComplexLanes<S> {
    let exponent = x.re.mul_add(LN_2.recip(), 0.5).floor();
    let turns = x.im.mul_add(TAU.recip(), 0.5).floor();
    let rest = ComplexLanes { re: exponent.mul_add(-LN_2, x.re), im: turns.mul_add(-TAU, x.im) };
    (exp_less_one(rest) + 1.0).scaled(exp2(exponent))
}

/// The principal logarithm of `whole`. Its `rise` over 1 keeps the precision of a small result.
#[inline(always)]
pub fn logarithm<S: Simd>(whole: ComplexLanes<S>, rise: ComplexLanes<S>) -> ComplexLanes<S> {
    let exponent = log2(whole.extent() * SQRT_2).floor();
    let whole = whole.scaled(exp2(-exponent));
    let rise = rise.or(exponent.simd_eq(0.0), whole + -1.0);
    let is_small = rise.norm_squared().simd_lt(1.0 / 65536.0);
    let guess = (rise - rise * rise * 0.5).or(is_small, rough_logarithm(whole));
    let back = exp_less_one(guess * -1.0);
    let miss = rise.times_plus(back, rise + back);
    let found = guess + (miss - miss * miss * 0.5);
    ComplexLanes { re: exponent.mul_add(LN_2, found.re), ..found }
}

/// The principal logarithm, to an f32's precision.
#[inline(always)]
pub fn rough_logarithm<S: Simd>(z: ComplexLanes<S>) -> ComplexLanes<S> {
    let turns = turns(z);
    let im = z.im.simd_lt(0.0).select(turns - 1.0, turns) * TAU;
    ComplexLanes { re: rough_log2(z.norm_squared()) * (LN_2 / 2.0), im }
}

/// log₂, to an f32's precision.
#[inline(always)]
pub fn rough_log2<S: Simd>(x: Real<S>) -> Real<S> {
    let whole = log2(x * SQRT_2).floor();
    let near_one = x * exp2(-whole);
    odd_series((near_one - 1.0) / (near_one + 1.0), 1.0).mul_add(2.0 / LN_2, whole)
}

/// The argument in turns, from 0 to 1.
#[inline(always)]
pub fn turns<S: Simd>(z: ComplexLanes<S>) -> Real<S> {
    let re = z.re.abs();
    let im = z.im.abs();
    // The tangent of half the angle from the diagonal, then of a quarter of it.
    let half = (im - re) / ((z.norm_squared() * 2.0).sqrt() + im + re);
    let quarter = half / (half.mul_add(half, 1.0).sqrt() + 1.0);
    let first = odd_series(quarter, -1.0).mul_add(4.0 / TAU, 0.125);
    let upper = z.re.simd_lt(0.0).select(-first + 0.5, first);
    z.im.simd_lt(0.0).select(-upper + 1.0, upper).max(0.0)
}

/// `t + sign·t³/3 + t⁵/5 + …`, for |t| up to 0.2: atanh, or with a negative sign atan.
#[inline(always)]
fn odd_series<S: Simd>(t: Real<S>, sign: f64) -> Real<S> {
    let square = t * t * sign;
    let tail = square.mul_add(1.0 / 9.0, 1.0 / 7.0).mul_add(square, 1.0 / 5.0);
    tail.mul_add(square, 1.0 / 3.0).mul_add(square, 1.0) * t
}
