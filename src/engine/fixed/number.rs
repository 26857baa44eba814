//! Fixed-point numbers as slices of limbs, the lowest first. Twin: `shaders/fixed/number.wesl`.
//!
//! The last limb is the signed whole part, and the others hold 28 bits each. The spare bits let a
//! whole column of products be summed in 64 bits before any carry, which WGSL has no flag for.

use rug::{Float, Integer};
use std::cmp::Ordering;

pub const LIMB_BITS: u32 = 28;
pub const LIMB_MASK: i32 = (1 << LIMB_BITS) - 1;
/// A column of more products could overflow.
pub const MAX_LIMBS: usize = 127;

pub fn fraction_bits(limbs: usize) -> u32 {
    (limbs as u32 - 1) * LIMB_BITS
}

/// The limbs of a number that is so many `units` of the last place.
pub fn from_integer(units: &Integer, limbs: usize) -> Vec<i32> {
    let word = |at: usize| Integer::from(units >> (at as u32 * LIMB_BITS)).to_i32_wrapping();
    (0..limbs - 1).map(|at| word(at) & LIMB_MASK).chain([word(limbs - 1)]).collect()
}

/// Rounds to nearest, which treats both signs alike.
pub fn from_float(value: Float, limbs: usize) -> Vec<i32> {
    from_integer(&(value << fraction_bits(limbs)).to_integer().unwrap_or_default(), limbs)
}

/// Carries sums, one for each limb, into `result`. Any sums before those only carry.
#[inline(always)]
pub fn carry_into(result: &mut [i32], extra: usize, sum_at: impl Fn(usize) -> i64) {
    let mut column = (0..extra).fold(0, |column, at| (column + sum_at(at)) >> LIMB_BITS);
    let top = result.len() - 1;
    for (at, limb) in result.iter_mut().enumerate() {
        column += sum_at(at + extra);
        *limb = if at == top { column as i32 } else { column as i32 & LIMB_MASK };
        column >>= LIMB_BITS;
    }
}

/// a + times·b
#[inline(always)]
pub fn add_multiple(result: &mut [i32], a: &[i32], b: &[i32], times: i32) {
    carry_into(result, 0, |at| i64::from(a[at] + times * b[at]));
}

/// Leaves out the columns that lie wholly below the last place, so it falls short of the exact
/// product by less than one unit for each limb.
#[inline(always)]
pub fn multiply(result: &mut [i32], a: &[i32], b: &[i32]) {
    let top = a.len() - 1;
    carry_into(result, 1, |at| {
        let span = at.saturating_sub(1)..=(at + top - 1).min(top);
        reversed_dot(&a[span.clone()], &b[span])
    });
}

/// The same bits as [`multiply`], from half the products.
#[inline(always)]
pub fn square(result: &mut [i32], a: &[i32]) {
    let top = a.len() - 1;
    carry_into(result, 1, |at| {
        let span = &a[at.saturating_sub(1)..=(at + top - 1).min(top)];
        let (low, rest) = span.split_at(span.len() / 2);
        let (middle, high) = rest.split_at(span.len() % 2);
        2 * reversed_dot(low, high) + reversed_dot(middle, middle)
    });
}

pub fn compare(a: &[i32], b: &[i32]) -> Ordering {
    a.iter().rev().cmp(b.iter().rev())
}

#[inline(always)]
fn reversed_dot(a: &[i32], b: &[i32]) -> i64 {
    a.iter().zip(b.iter().rev()).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum()
}
