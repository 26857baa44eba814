//! The small transforms that every stage is made of.

use crate::orbit::exact::lanes::Lanes;
use fearless_simd::prelude::*;
use std::f64::consts::FRAC_1_SQRT_2;

/// Evaluates the polynomial `x` at w times each root of unity. `powers` starts with w. The radix
/// is 4 or 8.
#[inline(always)]
pub fn forward<S: Simd, const RADIX: usize>(x: &mut [Lanes<S>; RADIX], powers: &[Lanes<S>]) {
    let half = RADIX / 2;
    for at in 0..half {
        let low = if at == 0 { x[0] } else { x[at] * powers[at - 1] };
        [x[at], x[at + half]] = low.weighted_butterfly(x[at + half], powers[at + half - 1]);
    }
    finish(x);
}

/// Undoes [`forward`], but for a factor of the radix.
#[inline(always)]
pub fn inverse<S: Simd, const RADIX: usize>(x: &mut [Lanes<S>; RADIX], powers: &[Lanes<S>]) {
    let half = RADIX / 2;
    for at in 0..half {
        [x[at], x[at + half]] = x[at].swapped().butterfly(x[at + half].swapped());
    }
    finish(x);
    x[0] = x[0].swapped();
    for at in 1..RADIX {
        x[at] = (x[at] * powers[at - 1]).swapped();
    }
}

/// The rest of a transform whose first half holds sums, and whose second half differences.
#[inline(always)]
fn finish<S: Simd>(x: &mut [Lanes<S>]) {
    if let [a, b, c, d] = x {
        [*a, *c] = a.butterfly(*b);
        [*b, *d] = c.turned_butterfly(*d);
        return;
    }
    let [a, b] = x[0].butterfly(x[2]);
    let [c, d] = x[1].butterfly(x[3]);
    let [e, f] = x[4].turned_butterfly(x[6]);
    let [g, h] = x[5].turned_butterfly(x[7]);
    // √2 times their turns by one eighth, and by minus one.
    let g = Lanes { re: g.re - g.im, im: g.re + g.im };
    let h = Lanes { re: h.re + h.im, im: h.im - h.re };
    [x[0], x[4]] = a.butterfly(c);
    [x[2], x[6]] = b.turned_butterfly(d);
    [x[1], x[5]] = [g.scale_add(FRAC_1_SQRT_2, e), g.scale_add(-FRAC_1_SQRT_2, e)];
    [x[7], x[3]] = [h.scale_add(FRAC_1_SQRT_2, f), h.scale_add(-FRAC_1_SQRT_2, f)];
}
