//! The orbit of one point of the disc, as its difference from the centre's.

use super::centre::{CentreOrbit, ESCAPE_EXPONENT};
use super::strides::Stride;
use crate::numeric::{ComplexExp, FloatExp};
use crate::orbit::INTERIOR_OCTAVES;
use serde::{Deserialize, Serialize};

/// For a lone point, a stride's error may be two to this power of the difference.
const STRIDE_OCTAVES: i64 = -48;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Point {
    /// From the disc's centre.
    pub offset: ComplexExp,
    /// z less the centre's value at `index`.
    difference: ComplexExp,
    pub index: usize,
    pub steps: u64,
    pub z: ComplexExp,
    /// dz/dc.
    pub slope: ComplexExp,
    /// dz/dz₁.
    pub multiplier: ComplexExp,
}

impl Point {
    /// At z₁ = c.
    pub fn new(offset: ComplexExp, centre: &CentreOrbit) -> Self {
        Self::after(ComplexExp::ZERO, offset, centre)
    }

    /// One step after `start`.
    pub fn after(start: ComplexExp, offset: ComplexExp, centre: &CentreOrbit) -> Self {
        let (difference, one) = (start * start + offset, ComplexExp::ONE);
        let z = centre.values[1] + difference;
        Self { offset, difference, index: 1, steps: 1, z, slope: one, multiplier: one }
    }

    /// Goes on to step `last`, which the centre's orbit must have reached unless it has ended. Also
    /// gives the sum of |dz/dc| / |2z| on the way, which bounds how z curves with c. `None` if the
    /// orbit escapes, or passes through zero.
    pub fn at(mut self, last: u64, centre: &CentreOrbit) -> Option<(Self, FloatExp)> {
        let mut strain = FloatExp::ZERO;
        while self.steps < last {
            let Self { z, slope, .. } = self;
            if z.is_zero() || z.exponent >= ESCAPE_EXPONENT {
                return None;
            }
            match self.stride(centre, last, FloatExp::ZERO, |size| size.exponent + STRIDE_OCTAVES) {
                Some((stride, _)) => {
                    strain = strain + (slope.norm() + stride.drive) * stride.strain
                }
                None => {
                    strain = strain + FloatExp::new(1.0, slope.exponent - z.exponent);
                    self.step(centre);
                }
            }
        }
        Some((self, strain))
    }

    #[inline(always)]
    pub fn step(&mut self, centre: &CentreOrbit) {
        let (twice, values) = (self.z * 2.0, &centre.values);
        self.slope = self.slope * twice + ComplexExp::ONE;
        self.multiplier = self.multiplier * twice;
        // Zhuoran's rebasing.
        if self.z.exponent < self.difference.exponent
            || values[self.index].exponent >= ESCAPE_EXPONENT
        {
            (self.difference, self.index) = (self.z, 0);
        }
        self.difference = (values[self.index] + self.z) * self.difference + self.offset;
        (self.index, self.steps) = (self.index + 1, self.steps + 1);
        self.z = values[self.index] + self.difference;
    }

    /// Takes the longest stride that ends by step `last`, if its error is within the allowance for
    /// every orbit that is within `spread` of this one. Returns it with that error, as at its start.
    #[inline(always)]
    pub fn stride<'a>(
        &mut self,
        centre: &'a CentreOrbit,
        last: u64,
        spread: FloatExp,
        allowance: impl Fn(FloatExp) -> i64,
    ) -> Option<(&'a Stride, FloatExp)> {
        let with_error = |stride: &'a Stride| {
            // The corners of the disc's square are within twice its radius.
            let size = self.difference.norm() + spread + stride.drive * centre.radius * 2.0;
            let error = size * size * stride.strain * 2.0;
            let fits = self.steps + stride.steps as u64 <= last && error.exponent < allowance(size);
            fits.then_some((stride, error))
        };
        let (stride, error) =
            centre.strides.starting_at(self.index).map_while(with_error).last()?;
        self.slope = stride.a * self.slope + stride.b;
        self.multiplier = stride.a * self.multiplier;
        self.difference = stride.a * self.difference + stride.b * self.offset;
        (self.index, self.steps) = (self.index + stride.steps, self.steps + stride.steps as u64);
        self.z = centre.values[self.index] + self.difference;
        Some((stride, error))
    }

    /// By the same test as a reference orbit.
    #[inline(always)]
    pub fn is_attracted(&self) -> bool {
        self.multiplier.exponent + 2 * i64::from(self.steps.ilog2()) < 3 * INTERIOR_OCTAVES as i64
    }
}
