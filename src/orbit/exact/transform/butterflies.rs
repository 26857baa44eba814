//! The small transforms that every stage is made of.

use crate::numeric::{ComplexVector, F64Vector};
use std::f64::consts::FRAC_1_SQRT_2;

/// Evaluates the polynomial `x` at w times each root of unity. `powers` starts with w. The radix
/// is 4 or 8.
#[inline(always)]
pub fn forward<V: F64Vector, const RADIX: usize>(
    x: &mut [ComplexVector<V>; RADIX],
    powers: &[ComplexVector<V>],
) {
    let half = RADIX / 2;
    for at in 0..half {
        let low = if at == 0 { x[0] } else { x[at] * powers[at - 1] };
        [x[at], x[at + half]] = low.weighted_butterfly(x[at + half], powers[at + half - 1]);
    }
    finish(x);
}

/// Undoes [`forward`], but for a factor of the radix.
#[inline(always)]
pub fn inverse<V: F64Vector, const RADIX: usize>(
    x: &mut [ComplexVector<V>; RADIX],
    powers: &[ComplexVector<V>],
) {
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
fn finish<V: F64Vector>(x: &mut [ComplexVector<V>]) {
    if let [a, b, c, d] = x {
        let even = a.butterfly(*b);
        let odd = c.turned_butterfly(*d);
        [*a, *c] = even;
        [*b, *d] = odd;
        return;
    }
    let [a, b] = x[0].butterfly(x[2]);
    let [c, d] = x[1].butterfly(x[3]);
    let [e, f] = x[4].turned_butterfly(x[6]);
    let [g, h] = x[5].turned_butterfly(x[7]);
    // √2 times their turns by one eighth, and by minus one.
    let g = ComplexVector { re: g.re - g.im, im: g.re + g.im };
    let h = ComplexVector { re: h.re + h.im, im: h.im - h.re };
    [x[0], x[4]] = a.butterfly(c);
    [x[2], x[6]] = b.turned_butterfly(d);
    [x[1], x[5]] = [g.scale_add(FRAC_1_SQRT_2, e), g.scale_add(-FRAC_1_SQRT_2, e)];
    [x[7], x[3]] = [h.scale_add(FRAC_1_SQRT_2, f), h.scale_add(-FRAC_1_SQRT_2, f)];
}

/// The operations that transforms are made of.
impl<V: F64Vector> ComplexVector<V> {
    /// Exchanging the parts before and after a transform makes it the inverse one.
    #[inline(always)]
    fn swapped(self) -> Self {
        Self { re: self.im, im: self.re }
    }

    /// `self ± other`.
    #[inline(always)]
    pub(super) fn butterfly(self, other: Self) -> [Self; 2] {
        [self + other, self - other]
    }

    /// `self ± i·other`.
    #[inline(always)]
    pub(super) fn turned_butterfly(self, other: Self) -> [Self; 2] {
        [
            Self { re: self.re - other.im, im: self.im + other.re },
            Self { re: self.re + other.im, im: self.im - other.re },
        ]
    }

    /// `self ± other × factor`, in six fused operations.
    #[inline(always)]
    fn weighted_butterfly(self, other: Self, factor: Self) -> [Self; 2] {
        let sum = other.times_plus(factor, self);
        [sum, Self { re: self.re.mul_sub(2.0, sum.re), im: self.im.mul_sub(2.0, sum.im) }]
    }
}
