//! Floatexp: a real number with an f64's precision and a 64-bit exponent.

use rug::Float;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// The exponent of zero. It is below every other, yet sums of a few cannot overflow.
pub(super) const ZERO_EXPONENT: i64 = i64::MIN / 8;

/// `mantissa × 2^exponent`, where the mantissa's magnitude is in [1, 2) or is zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FloatExp {
    pub mantissa: f64,
    pub exponent: i64,
}

/// `2^exponent`, flushed to zero below f64's normal range and held at its top.
#[inline(always)]
pub fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent.clamp(-1023, 1023) + 1023) as u64) << 52)
}

/// `⌊log₂|value|⌋` of a normal number; −1023 for zero and subnormals.
#[inline(always)]
pub(super) fn exponent_of(value: f64) -> i64 {
    ((value.to_bits() >> 52) & 0x7ff) as i64 - 1023
}

impl FloatExp {
    pub const ZERO: Self = Self { mantissa: 0.0, exponent: ZERO_EXPONENT };
    pub const ONE: Self = Self { mantissa: 1.0, exponent: 0 };

    /// `value × 2^exponent`. A subnormal `value` counts as zero.
    #[inline(always)]
    pub fn new(value: f64, exponent: i64) -> Self {
        let shift = exponent_of(value);
        if shift == -1023 {
            return Self::ZERO;
        }
        Self { mantissa: value * power_of_two(-shift), exponent: exponent + shift }
    }

    pub fn from_log2(log2: f64) -> Self {
        Self::new((log2 - log2.floor()).exp2(), log2.floor() as i64)
    }

    pub fn from_float(value: &Float) -> Self {
        let (mantissa, exponent) = value.to_f64_exp();
        Self::new(mantissa, exponent.into())
    }

    /// The conversion is exact within MPFR's range of exponents.
    pub fn to_float(self) -> Float {
        Float::with_val(53, self.mantissa) << self.exponent.clamp(-(1 << 30), 1 << 30) as i32
    }

    /// The result is zero if the value is too small for an f64, and near its maximum if too large.
    #[inline(always)]
    pub fn to_f64(self) -> f64 {
        self.in_units_of(0)
    }

    /// The value divided by `2^exponent`.
    #[inline(always)]
    pub fn in_units_of(self, exponent: i64) -> f64 {
        self.mantissa * power_of_two(self.exponent - exponent)
    }

    /// log₂ of the magnitude, which is −∞ for zero.
    pub fn log2(self) -> f64 {
        self.mantissa.abs().log2() + self.exponent as f64
    }

    pub fn log10(self) -> f64 {
        self.log2() * std::f64::consts::LOG10_2
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    pub fn sqrt(self) -> Self {
        Self::new((self.mantissa * power_of_two(self.exponent & 1)).sqrt(), self.exponent >> 1)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

impl From<f64> for FloatExp {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl PartialOrd for FloatExp {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (*self - *other).mantissa.partial_cmp(&0.0)
    }
}

impl Add for FloatExp {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let top = self.exponent.max(other.exponent);
        Self::new(self.in_units_of(top) + other.in_units_of(top), top)
    }
}

impl Neg for FloatExp {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

impl Sub for FloatExp {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for FloatExp {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Mul<f64> for FloatExp {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.mantissa * factor, self.exponent)
    }
}

impl Div for FloatExp {
    type Output = Self;
    /// The divisor must not be zero.
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}
