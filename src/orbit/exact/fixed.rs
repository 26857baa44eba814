//! A complex number in fixed point: the form in which an exact orbit is read and set.

use crate::numeric::{Wide, WideComplex};
use crate::view::Centre;
use gmp_mpfr_sys::gmp::limb_t;
use rug::{Float, Integer};

/// `(re + i·im) × 2^−bits`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FixedComplex {
    pub re: Integer,
    pub im: Integer,
    pub bits: u32,
}

impl FixedComplex {
    pub fn from_centre(centre: &Centre, bits: u32) -> Self {
        let (re, im) = centre.to_floats(bits + 64);
        let whole = |part: Float| (part << bits).to_integer().unwrap_or_default();
        Self { re: whole(re), im: whole(im), bits }
    }

    /// Rounds down if `bits` are fewer.
    pub fn with_bits(&self, bits: u32) -> Self {
        let shift = bits as i32 - self.bits as i32;
        Self { re: Integer::from(&self.re << shift), im: Integer::from(&self.im << shift), bits }
    }

    pub fn to_wide(&self) -> WideComplex {
        WideComplex::from_parts(rounded(&self.re, self.bits), rounded(&self.im, self.bits))
    }
}

/// GMP's own conversion truncates, which would bias every step the same way.
pub(super) fn rounded(value: &Integer, bits: u32) -> Wide {
    let limbs = value.as_limbs();
    let dropped = limbs.len().saturating_sub((128 / limb_t::BITS) as usize);
    let radix = limb_t::MAX as f64 + 1.0;
    let top = limbs[dropped..].iter().rev().fold(0.0, |top, &limb| top * radix + limb as f64);
    let signed = if value.is_negative() { -top } else { top };
    Wide::new(signed, dropped as i64 * i64::from(limb_t::BITS) - i64::from(bits))
}

/// Splits `value` into `count` digits within ±2^(width − 1), the lowest first. The highest takes
/// whatever is left.
pub(super) fn to_digits(value: &Integer, width: u32, count: usize) -> Vec<f64> {
    let sign = if value.is_negative() { -1.0 } else { 1.0 };
    let mut limbs = value.as_limbs().iter();
    let (mut rest, mut held) = (0i128, 0);
    let digit = |place: usize| {
        if held < 2 * width {
            rest += i128::from(limbs.next().copied().unwrap_or(0)) << held;
            held += limb_t::BITS;
        }
        let excess = if place + 1 < count { (rest + (1 << (width - 1))) >> width } else { 0 };
        let digit = (rest - (excess << width)) as i64;
        (rest, held) = (excess, held - width);
        sign * digit as f64
    };
    (0..count).map(digit).collect()
}

/// The inverse of [`to_digits`], for whole digits of any sign and size.
pub(super) fn from_digits(digits: impl Iterator<Item = f64>, width: u32) -> Integer {
    let (mut words, mut rest, mut held) = (Vec::new(), 0i128, 0);
    for digit in digits {
        rest += i128::from(digit as i64) << held;
        held += width;
        if held >= u32::BITS {
            words.push(rest as u32);
            (rest, held) = (rest >> u32::BITS, held - u32::BITS);
        }
    }
    let low = Integer::from_digits(&words, rug::integer::Order::Lsf);
    low + (Integer::from(rest) << (words.len() as u32 * u32::BITS))
}
