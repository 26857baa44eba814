//! Arithmetic on eight points at once. Everything is inlined into the kernels, which are compiled
//! once for each instruction set.

use crate::numeric::{Complex, ComplexVector};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

pub const LANES: usize = 8;

/// One value of each point, in memory.
pub type Column = [f64; LANES];
/// One bit for each lane.
pub type LaneSet = u8;
pub type Real<S> = f64x8<S>;
pub type ComplexLanes<S> = ComplexVector<Real<S>>;
pub type LaneMask<S> = mask64x8<S>;

/// Adding this leaves a number's biased exponent and fraction in the low bits of the mantissa.
const LOG_BIAS: f64 = (1 << 20) as f64 + 1023.0;
const LOG_SHIFT: u32 = 20;

#[inline(always)]
pub fn load<S: Simd>(simd: S, column: &Column) -> Real<S> {
    Real::load_array_ref(simd, column)
}

#[inline(always)]
pub fn lanes_of<S: Simd>(mask: LaneMask<S>) -> LaneSet {
    mask.to_bitmask() as LaneSet
}

#[inline(always)]
pub fn mask_of<S: Simd>(simd: S, lanes: LaneSet) -> LaneMask<S> {
    LaneMask::from_bitmask(simd, lanes.into())
}

/// Stores `value` in the lanes of `mask`.
#[inline(always)]
pub fn set<S: Simd>(column: &mut Column, mask: LaneMask<S>, value: Real<S>) {
    mask.select(value, load(value.simd, column)).store_array(column);
}

/// 2^x for x below 1024: exact for whole x, linear between, and zero from −1023 down.
#[inline(always)]
pub fn exp2<S: Simd>(x: Real<S>) -> Real<S> {
    Real::from_bits((x.max(-1023.0) + LOG_BIAS).to_bits() << LOG_SHIFT)
}

/// The inverse of [`exp2`], within 0.09 of log₂.
#[inline(always)]
pub fn log2<S: Simd>(x: Real<S>) -> Real<S> {
    Real::from_bits((x.to_bits() >> LOG_SHIFT) | f64::from(1 << 20).to_bits()) - LOG_BIAS
}

/// A complex floatexp in each lane. The mantissa is not kept normalised, and may be a few hundred
/// powers of two from 1.
#[derive(Clone, Copy)]
pub struct ComplexExpLanes<S: Simd> {
    pub mantissa: ComplexLanes<S>,
    pub exponent: Real<S>,
}

impl<S: Simd> ComplexExpLanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, mantissa: Complex, exponent: f64) -> Self {
        Self {
            mantissa: ComplexLanes::splat(simd, mantissa),
            exponent: Real::splat(simd, exponent),
        }
    }

    /// The value divided by `2^exponent`.
    #[inline(always)]
    pub fn in_units_of(self, exponent: Real<S>) -> ComplexLanes<S> {
        self.mantissa.scaled(exp2(self.exponent - exponent))
    }

    #[inline(always)]
    pub fn bare(self) -> ComplexLanes<S> {
        self.mantissa.scaled(exp2(self.exponent))
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        Self { mantissa: self.in_units_of(exponent) + other.in_units_of(exponent), exponent }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { mantissa: self.mantissa * other.mantissa, exponent: self.exponent + other.exponent }
    }

    /// `self` in the lanes of `mask`, and `other` elsewhere.
    #[inline(always)]
    pub fn or(self, mask: LaneMask<S>, other: Self) -> Self {
        let exponent = mask.select(self.exponent, other.exponent);
        Self { mantissa: self.mantissa.or(mask, other.mantissa), exponent }
    }

    #[inline(always)]
    pub fn doubled(self) -> Self {
        Self { exponent: self.exponent + 1.0, ..self }
    }

    #[inline(always)]
    pub fn normalised(self) -> Self {
        let shift = log2(self.mantissa.extent()).floor();
        Self { mantissa: self.mantissa.scaled(exp2(-shift)), exponent: self.exponent + shift }
    }

    /// log₂ of the magnitude, to within 0.05.
    #[inline(always)]
    pub fn log2_norm(self) -> Real<S> {
        log2(self.mantissa.norm_squared()).mul_add(0.5, self.exponent)
    }
}

/// A [`ComplexExpLanes`] in memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ComplexExpColumns {
    pub re: Column,
    pub im: Column,
    pub exponent: Column,
}

impl ComplexExpColumns {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> ComplexExpLanes<S> {
        let mantissa = ComplexLanes { re: load(simd, &self.re), im: load(simd, &self.im) };
        ComplexExpLanes { mantissa, exponent: load(simd, &self.exponent) }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: ComplexExpLanes<S>) {
        value.mantissa.re.store_array(&mut self.re);
        value.mantissa.im.store_array(&mut self.im);
        value.exponent.store_array(&mut self.exponent);
    }
}
