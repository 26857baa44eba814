//! A vector of complex numbers.

use crate::numeric::Complex;
use fearless_simd::prelude::*;
use std::ops::{Add, Mul, Sub};

/// A complex number in each lane.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd> {
    pub re: S::f64s,
    pub im: S::f64s,
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Complex) -> Self {
        Self { re: S::f64s::splat(simd, value.re), im: S::f64s::splat(simd, value.im) }
    }

    /// The larger part's magnitude.
    #[inline(always)]
    pub fn extent(self) -> S::f64s {
        self.re.abs().max(self.im.abs())
    }

    /// Exchanging the parts before and after a transform makes it the inverse one.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self { re: self.im, im: self.re }
    }

    /// `self × factor + addend`, for a real factor.
    #[inline(always)]
    pub fn scale_add(self, factor: f64, addend: Self) -> Self {
        Self { re: self.re.mul_add(factor, addend.re), im: self.im.mul_add(factor, addend.im) }
    }

    #[inline(always)]
    pub fn scaled(self, factor: f64) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    /// `self × factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self {
            re: (-self.im).mul_add(factor.im, self.re.mul_add(factor.re, addend.re)),
            im: self.im.mul_add(factor.re, self.re.mul_add(factor.im, addend.im)),
        }
    }

    /// `self ± other`.
    #[inline(always)]
    pub fn butterfly(self, other: Self) -> [Self; 2] {
        [self + other, self - other]
    }

    /// `self ± i·other`.
    #[inline(always)]
    pub fn turned_butterfly(self, other: Self) -> [Self; 2] {
        [
            Self { re: self.re - other.im, im: self.im + other.re },
            Self { re: self.re + other.im, im: self.im - other.re },
        ]
    }

    /// `self ± other × factor`, in six fused operations.
    #[inline(always)]
    pub fn weighted_butterfly(self, other: Self, factor: Self) -> [Self; 2] {
        let sum = other.mul_add(factor, self);
        [sum, Self { re: self.re.mul_sub(2.0, sum.re), im: self.im.mul_sub(2.0, sum.im) }]
    }
}

impl<S: Simd> Add for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<S: Simd> Sub for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<S: Simd> Mul for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re.mul_sub(other.re, self.im * other.im),
            im: self.re.mul_add(other.im, self.im * other.re),
        }
    }
}
