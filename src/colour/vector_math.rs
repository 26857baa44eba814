//! Functions of f32, written out so that loops over them compile to vector instructions.

use super::srgb::nearest_whole;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

/// `std::array::from_fn`, as a plain loop.
#[inline(always)]
pub fn each<const N: usize>(value: impl Fn(usize) -> f32) -> [f32; N] {
    let mut values = [0.0; N];
    for (k, slot) in values.iter_mut().enumerate() {
        *slot = value(k);
    }
    values
}

#[inline(always)]
pub fn fract(x: f32) -> f32 {
    x - x.floor()
}

#[inline(always)]
pub fn saturate(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

#[inline(always)]
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// ln(1 + x). It is finite at −1, where the roots' curves begin.
#[inline(always)]
pub fn log_1p(x: f32) -> f32 {
    let (exponent, excess) = split(1.0 + x);
    log_near_one(if exponent == 0.0 { x } else { excess }) + exponent * LN_2
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    let (exponent, excess) = split(x);
    log_near_one(excess) * LOG2_E + exponent
}

/// Splits x into 2^exponent × (1 + excess), where that factor is within √2 of 1.
#[inline(always)]
fn split(x: f32) -> (f32, f32) {
    let bits = x.max(1e-30).to_bits() as i32;
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    (exponent as f32, f32::from_bits((bits - (exponent << 23)) as u32) - 1.0)
}

/// ln m for m = 1 + excess, by the series of 2 artanh((m − 1) / (m + 1)).
#[inline(always)]
fn log_near_one(excess: f32) -> f32 {
    let ratio = excess / (2.0 + excess);
    let square = ratio * ratio;
    2.0 * ratio * (1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0))))
}

#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    let x = x.clamp(-120.0, 120.0);
    let whole = (x + 0.5).floor();
    let y = (x - whole) * LN_2;
    let tail = 1.0 / 6.0 + y * (1.0 / 24.0 + y * (1.0 / 120.0 + y * (1.0 / 720.0)));
    (1.0 + y * (1.0 + y * (0.5 + y * tail))) * f32::from_bits(nearest_whole(whole + 127.0) << 23)
}

/// The sine of an angle in turns.
#[inline(always)]
pub fn sine(turns: f32) -> f32 {
    let x = ((fract(turns - 0.25) - 0.5).abs() - 0.25) * TAU;
    let s = x * x;
    x * (1.0 - s * (1.0 / 6.0 - s * (1.0 / 120.0 - s * (1.0 / 5040.0 - s * (1.0 / 362_880.0)))))
}

/// The argument of x + iy, in turns from 0 to 1.
#[inline(always)]
pub fn argument(x: f32, y: f32) -> f32 {
    // The tangent of half the angle from the diagonal, which needs few terms.
    let across = x.abs();
    let up = y.abs();
    let t = (up - across) / ((2.0 * (x * x + y * y)).sqrt() + up + across + 1e-30);
    let s = t * t;
    let tail = 1.0 / 5.0 - s * (1.0 / 7.0 - s * (1.0 / 9.0 - s * (1.0 / 12.5)));
    let first = 0.125 + t * (1.0 - s * (1.0 / 3.0 - s * tail)) * (2.0 / TAU);
    let upper = if x < 0.0 { 0.5 - first } else { first };
    if y < 0.0 { 1.0 - upper } else { upper }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_follows_the_standard_library_in_f64() {
        for step in -2000..2000 {
            let x = (step as f32 + 0.3) / 97.0;
            let wide = f64::from(x);
            let turn = f64::from(x) * std::f64::consts::TAU;
            assert!((f64::from(exp2(x)) / wide.exp2() - 1.0).abs() < 1e-6);
            assert!((f64::from(log2(wide.exp2() as f32)) - wide).abs() < 4e-6);
            assert!((f64::from(sine(x)) - turn.sin()).abs() < 2e-5);
            let found = argument(turn.cos() as f32, turn.sin() as f32);
            assert!((f64::from(found) - wide.rem_euclid(1.0)).abs() < 1e-6);
        }
    }
}
