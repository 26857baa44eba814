//! A complex number in each lane of a SIMD vector.
//!
//! Everything is inlined into the kernels, which are compiled once for each instruction set.

use super::Complex;
use fearless_simd::ExtractToken;
use fearless_simd::prelude::*;
use std::ops::{Add, Div, Mul, Sub};

/// A vector of f64, of any width and for any instruction set.
pub trait F64Vector: SimdFloat<Self::InstructionSet, Element = f64> {
    type InstructionSet: Simd;
}

impl<S: Simd, V: ExtractToken<S = S> + SimdFloat<S, Element = f64>> F64Vector for V {
    type InstructionSet = S;
}

#[derive(Clone, Copy)]
pub struct ComplexVector<V> {
    pub re: V,
    pub im: V,
}

impl<V: F64Vector> ComplexVector<V> {
    #[inline(always)]
    pub fn splat(simd: V::InstructionSet, value: Complex) -> Self {
        Self { re: V::splat(simd, value.re), im: V::splat(simd, value.im) }
    }

    /// `self` in the lanes of `mask`, and `other` elsewhere.
    #[inline(always)]
    pub fn or(self, mask: V::Mask, other: Self) -> Self {
        Self { re: mask.select(self.re, other.re), im: mask.select(self.im, other.im) }
    }

    #[inline(always)]
    pub fn scaled(self, factor: V) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    /// `self × factor + addend`, for a real factor.
    #[inline(always)]
    pub fn scale_add(self, factor: f64, addend: Self) -> Self {
        Self { re: self.re.mul_add(factor, addend.re), im: self.im.mul_add(factor, addend.im) }
    }

    /// `self × factor + addend`, in four fused operations.
    #[inline(always)]
    pub fn times_plus(self, factor: Self, addend: Self) -> Self {
        Self {
            re: self.re.mul_sub(factor.re, self.im.mul_sub(factor.im, addend.re)),
            im: self.re.mul_add(factor.im, self.im.mul_add(factor.re, addend.im)),
        }
    }

    /// The magnitude of the larger part.
    #[inline(always)]
    pub fn extent(self) -> V {
        self.re.abs().max(self.im.abs())
    }

    #[inline(always)]
    pub fn norm_squared(self) -> V {
        self.re.mul_add(self.re, self.im * self.im)
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        Self { im: -self.im, ..self }.scaled(self.norm_squared().recip())
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $other:ty, |$a:ident, $b:ident| $result:expr) => {
        impl<V: F64Vector> $name<$other> for ComplexVector<V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: $other) -> Self {
                let $a = self;
                $result
            }
        }
    };
}

operator!(Add, add, Self, |a, b| Self { re: a.re + b.re, im: a.im + b.im });
operator!(Add, add, f64, |a, b| Self { re: a.re + b, im: a.im });
operator!(Sub, sub, Self, |a, b| Self { re: a.re - b.re, im: a.im - b.im });
operator!(Mul, mul, Self, |a, b| Self {
    re: a.re.mul_sub(b.re, a.im * b.im),
    im: a.re.mul_add(b.im, a.im * b.re)
});
operator!(Mul, mul, f64, |a, b| Self { re: a.re * b, im: a.im * b });
operator!(Div, div, Self, |a, b| Mul::mul(a, b.recip()));
