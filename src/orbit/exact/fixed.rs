//! A complex number in fixed point: the form in which an exact orbit is read and set.

use crate::numeric::{ComplexExp, FloatExp};
use crate::view::Centre;
use gmp_mpfr_sys::gmp::limb_t;
use rug::{Float, Integer};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Sub};

/// From this length a product takes longer than waking a thread for it.
const SHARED_BITS: u32 = 40_000;

/// `(re + i·im) × 2^−bits`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FixedComplex {
    #[serde(with = "hexadecimal")]
    pub re: Integer,
    #[serde(with = "hexadecimal")]
    pub im: Integer,
    pub bits: u32,
}

impl FixedComplex {
    pub fn from_centre(centre: &Centre, bits: u32) -> Self {
        Self::from_floats(centre.to_floats(bits + 64), bits)
    }

    pub fn from_complex_exp(value: ComplexExp, bits: u32) -> Self {
        Self::from_floats((value.re().to_float(), value.im().to_float()), bits)
    }

    fn from_floats((re, im): (Float, Float), bits: u32) -> Self {
        let whole = |part: Float| (part << bits).to_integer().unwrap_or_default();
        Self { re: whole(re), im: whole(im), bits }
    }

    /// The same number with so many `bits`, rounded down if they are fewer.
    pub fn with_bits(&self, bits: u32) -> Self {
        let shift = bits as i32 - self.bits as i32;
        Self { re: Integer::from(&self.re << shift), im: Integer::from(&self.im << shift), bits }
    }

    /// The product, rounded down to `bits`.
    pub fn times(&self, other: &Self, bits: u32) -> Self {
        let [re, im] = complex_product([&self.re, &self.im], [&other.re, &other.im]);
        Self { re, im, bits: self.bits + other.bits }.with_bits(bits)
    }

    /// The quotient, rounded to `bits`. It is `None` for a divisor of zero.
    pub fn over(&self, divisor: &Self, bits: u32) -> Option<Self> {
        let norm = Integer::from(divisor.re.square_ref()) + Integer::from(divisor.im.square_ref());
        let conjugate = Self { im: -divisor.im.clone(), ..divisor.clone() };
        let Self { re, im, .. } = self.times(&conjugate, bits + 2 * divisor.bits);
        (norm != 0).then(|| Self { re: re / &norm, im: im / &norm, bits })
    }

    /// The number divided by 2^`times`, exactly.
    pub fn halved(self, times: u32) -> Self {
        Self { bits: self.bits + times, ..self }
    }

    /// The two parts, exactly.
    pub fn to_floats(&self) -> (Float, Float) {
        let exact =
            |part: &Integer| Float::with_val(part.significant_bits().max(1), part) >> self.bits;
        (exact(&self.re), exact(&self.im))
    }

    pub fn to_complex_exp(&self) -> ComplexExp {
        ComplexExp::from_parts(rounded(&self.re, self.bits), rounded(&self.im, self.bits))
    }
}

/// `(a + bi)(c + di)`, by Gauss's three products.
pub fn complex_product([a, b]: [&Integer; 2], [c, d]: [&Integer; 2]) -> [Integer; 2] {
    let shared = || Integer::from(a + b) * c;
    let re = || Integer::from(c + d) * b;
    let im = || Integer::from(d - c) * a;
    let (shared, (re, im)) = if a.significant_bits().min(c.significant_bits()) < SHARED_BITS {
        (shared(), (re(), im()))
    } else {
        rayon::join(shared, || rayon::join(re, im))
    };
    [&shared - re, im + shared]
}

/// Sums and differences are exact.
impl Add for &FixedComplex {
    type Output = FixedComplex;
    fn add(self, other: Self) -> FixedComplex {
        let bits = self.bits.max(other.bits);
        let first = self.with_bits(bits);
        let second = other.with_bits(bits);
        FixedComplex { re: first.re + second.re, im: first.im + second.im, bits }
    }
}

impl Sub for &FixedComplex {
    type Output = FixedComplex;
    fn sub(self, other: Self) -> FixedComplex {
        let bits = self.bits.max(other.bits);
        let first = self.with_bits(bits);
        let second = other.with_bits(bits);
        FixedComplex { re: first.re - second.re, im: first.im - second.im, bits }
    }
}

mod hexadecimal {
    use rug::Integer;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(value: &Integer, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&value.to_string_radix(16))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Integer, D::Error> {
        Integer::from_str_radix(&String::deserialize(from)?, 16).map_err(Error::custom)
    }
}

/// Rounds to nearest. GMP's own conversion truncates, which would bias every step the same way.
fn rounded(value: &Integer, bits: u32) -> FloatExp {
    let limbs = value.as_limbs();
    let dropped = limbs.len().saturating_sub((128 / limb_t::BITS) as usize);
    let radix = limb_t::MAX as f64 + 1.0;
    let top = limbs[dropped..].iter().rev().fold(0.0, |top, &limb| top * radix + limb as f64);
    let signed = if value.is_negative() { -top } else { top };
    FloatExp::new(signed, dropped as i64 * i64::from(limb_t::BITS) - i64::from(bits))
}

/// Splits `value` into `count` digits within ±2^(width − 1), the lowest first. The highest takes
/// whatever is left.
pub(super) fn to_digits(value: &Integer, width: u32, count: usize) -> Vec<f64> {
    let sign = if value.is_negative() { -1.0 } else { 1.0 };
    let mut limbs = value.as_limbs().iter();
    let mut rest = 0i128;
    let mut held = 0;
    let digit = |place: usize| {
        if held < 2 * width {
            rest += i128::from(limbs.next().copied().unwrap_or(0)) << held;
            held += limb_t::BITS;
        }
        let excess = if place + 1 < count { (rest + (1 << (width - 1))) >> width } else { 0 };
        let digit = (rest - (excess << width)) as i64;
        rest = excess;
        held -= width;
        sign * digit as f64
    };
    (0..count).map(digit).collect()
}

/// The inverse of [`to_digits`], for whole digits of any sign and size.
pub(super) fn from_digits(digits: impl Iterator<Item = f64>, width: u32) -> Integer {
    let mut words = Vec::new();
    let mut rest = 0i128;
    let mut held = 0;
    for digit in digits {
        rest += i128::from(digit as i64) << held;
        held += width;
        while held >= u32::BITS {
            words.push(rest as u32);
            rest >>= u32::BITS;
            held -= u32::BITS;
        }
    }
    let low = Integer::from_digits(&words, rug::integer::Order::Lsf);
    low + (Integer::from(rest) << (words.len() as u32 * u32::BITS))
}
