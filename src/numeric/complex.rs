//! Complex numbers of f64 precision, plain and as floatexp.

use super::float_exp::{FloatExp, ZERO_EXPONENT, exponent_of, power_of_two};
use bytemuck::{Pod, Zeroable};
use rug::Float;
use serde::{Deserialize, Serialize};
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Complex {
    pub re: f64,
    pub im: f64,
}

impl Complex {
    pub const ZERO: Self = Self::new(0.0, 0.0);
    pub const ONE: Self = Self::new(1.0, 0.0);

    #[inline(always)]
    pub const fn new(re: f64, im: f64) -> Self {
        Self { re, im }
    }

    /// The point of the unit circle at this angle. It is exact at quarter turns.
    pub fn from_degrees(degrees: f64) -> Self {
        let quarters = (degrees / 90.0).round();
        let angle = Float::with_val(53, (degrees - 90.0 * quarters).to_radians());
        // MPFR rounds correctly, so every platform gets the same bits.
        let (sin, cos) = angle.sin_cos(Float::new(53));
        let rest = Self::new(cos.to_f64(), sin.to_f64());
        (0..quarters.rem_euclid(4.0) as u8).fold(rest, |z, _| Self::new(-z.im, z.re))
    }

    #[inline(always)]
    pub fn norm_squared(self) -> f64 {
        self.re * self.re + self.im * self.im
    }

    #[inline(always)]
    pub fn norm(self) -> f64 {
        self.norm_squared().sqrt()
    }

    /// The argument in turns, from 0 to 1.
    pub fn turns(self) -> f64 {
        (self.im.atan2(self.re) / std::f64::consts::TAU).rem_euclid(1.0)
    }

    /// The magnitude of the larger part. It is within √2 of the norm, and never underflows.
    #[inline(always)]
    pub fn extent(self) -> f64 {
        let re = self.re.abs();
        let im = self.im.abs();
        if re > im { re } else { im }
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self::new(self.re, -self.im)
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        self.conjugate() * self.norm_squared().recip()
    }

    /// The principal logarithm.
    pub fn ln(self) -> Self {
        Self::new(self.re.hypot(self.im).ln(), self.im.atan2(self.re))
    }

    pub fn exp(self) -> Self {
        Self::new(self.im.cos(), self.im.sin()) * self.re.exp()
    }

    /// The principal square root.
    pub fn sqrt(self) -> Self {
        let larger = ((self.re.hypot(self.im) + self.re.abs()) / 2.0).sqrt();
        let smaller = if larger == 0.0 { 0.0 } else { self.im.abs() / (2.0 * larger) };
        let (re, im) = if self.re < 0.0 { (smaller, larger) } else { (larger, smaller) };
        Self::new(re, im.copysign(self.im))
    }

    pub fn powi(self, exponent: usize) -> Self {
        (0..exponent).fold(Self::ONE, |power, _| power * self)
    }
}

impl Div for Complex {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Mul::mul(self, other.recip())
    }
}

impl Add for Complex {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl Sub for Complex {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl Mul for Complex {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }
}

impl Mul<f64> for Complex {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.re * factor, self.im * factor)
    }
}

/// A complex floatexp: `mantissa × 2^exponent`, with one exponent for both parts. The mantissa's
/// larger part has a magnitude in [1, 2), or both parts are zero.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct ComplexExp {
    pub mantissa: Complex,
    pub exponent: i64,
}

impl ComplexExp {
    pub const ZERO: Self = Self { mantissa: Complex::ZERO, exponent: ZERO_EXPONENT };
    pub const ONE: Self = Self { mantissa: Complex::ONE, exponent: 0 };

    /// `value × 2^exponent`. A subnormal `value` counts as zero.
    #[inline(always)]
    pub fn new(value: Complex, exponent: i64) -> Self {
        let shift = exponent_of(value.extent());
        if shift == -1023 {
            return Self::ZERO;
        }
        Self { mantissa: value * power_of_two(-shift), exponent: exponent + shift }
    }

    pub fn from_parts(re: FloatExp, im: FloatExp) -> Self {
        let top = re.exponent.max(im.exponent);
        Self::new(Complex::new(re.in_units_of(top), im.in_units_of(top)), top)
    }

    pub fn from_floats(re: &Float, im: &Float) -> Self {
        Self::from_parts(FloatExp::from_float(re), FloatExp::from_float(im))
    }

    pub fn re(self) -> FloatExp {
        FloatExp::new(self.mantissa.re, self.exponent)
    }

    pub fn im(self) -> FloatExp {
        FloatExp::new(self.mantissa.im, self.exponent)
    }

    #[inline(always)]
    pub fn norm(self) -> FloatExp {
        FloatExp::new(self.mantissa.norm(), self.exponent)
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.exponent == ZERO_EXPONENT
    }

    /// The result is zero if the value is too small for an f64, and near its maximum if too large.
    #[inline(always)]
    pub fn to_complex(self) -> Complex {
        self.in_units_of(0)
    }

    /// The value divided by `2^exponent`.
    #[inline(always)]
    pub fn in_units_of(self, exponent: i64) -> Complex {
        self.mantissa * power_of_two(self.exponent - exponent)
    }
}

impl From<Complex> for ComplexExp {
    #[inline(always)]
    fn from(value: Complex) -> Self {
        Self::new(value, 0)
    }
}

impl Add for ComplexExp {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let top = self.exponent.max(other.exponent);
        Self::new(self.in_units_of(top) + other.in_units_of(top), top)
    }
}

impl Neg for ComplexExp {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { mantissa: self.mantissa * -1.0, ..self }
    }
}

impl Sub for ComplexExp {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for ComplexExp {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Mul<Complex> for ComplexExp {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Complex) -> Self {
        Self::new(self.mantissa * factor, self.exponent)
    }
}

impl Mul<FloatExp> for ComplexExp {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: FloatExp) -> Self {
        Self::new(self.mantissa * factor.mantissa, self.exponent + factor.exponent)
    }
}

impl Mul<f64> for ComplexExp {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.mantissa * factor, self.exponent)
    }
}

impl Div for ComplexExp {
    type Output = Self;
    /// The divisor must not be zero.
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let inverse = other.mantissa.conjugate() * other.mantissa.norm_squared().recip();
        Self::new(self.mantissa * inverse, self.exponent - other.exponent)
    }
}
