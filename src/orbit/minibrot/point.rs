//! The orbit of one point of the disc, as its difference from the centre's.

use super::centre::{CentreOrbit, ESCAPE_EXPONENT};
use super::linear_bla::LinearBla;
use crate::numeric::{ComplexExp, FloatExp};
use crate::orbit::LOG2_INTERIOR_BOUND;

/// For a lone point, a BLA step's error may be two to this power of the difference.
const LOG2_BLA_ERROR: i64 = -48;

#[derive(Clone, Copy)]
pub struct DiscPoint {
    /// The point's c less that of the disc's centre.
    pub offset: ComplexExp,
    /// z less the centre's value at `index`.
    difference: ComplexExp,
    pub index: usize,
    pub steps: u64,
    pub z: ComplexExp,
    pub dz_dc: ComplexExp,
    pub dz_dz1: ComplexExp,
}

impl DiscPoint {
    /// The point at z₁ = c.
    pub fn new(offset: ComplexExp, centre: &CentreOrbit) -> Self {
        Self::after(ComplexExp::ZERO, offset, centre)
    }

    /// The point one step after z = `start`.
    pub fn after(start: ComplexExp, offset: ComplexExp, centre: &CentreOrbit) -> Self {
        let difference = start * start + offset;
        let z = centre.values[1] + difference;
        let one = ComplexExp::ONE;
        Self { offset, difference, index: 1, steps: 1, z, dz_dc: one, dz_dz1: one }
    }

    /// Goes on to step `last`, which the centre's orbit must have reached unless it has ended. Also
    /// gives the sum of |dz/dc| / |2z| on the way, which bounds how z curves with c. `None` if the
    /// orbit escapes, or passes through zero.
    pub fn at(mut self, last: u64, centre: &CentreOrbit) -> Option<(Self, FloatExp)> {
        let mut nonlinearity = FloatExp::ZERO;
        while self.steps < last {
            let Self { z, dz_dc, .. } = self;
            if z.is_zero() || z.exponent >= ESCAPE_EXPONENT {
                return None;
            }
            let log2_max_error = |size: FloatExp| size.exponent + LOG2_BLA_ERROR;
            match self.take_bla_step(centre, last, FloatExp::ZERO, log2_max_error) {
                Some((bla, _)) => {
                    nonlinearity =
                        nonlinearity + (dz_dc.norm() + bla.offset_weight) * bla.nonlinearity
                }
                None => {
                    nonlinearity = nonlinearity + FloatExp::new(1.0, dz_dc.exponent - z.exponent);
                    self.step(centre);
                }
            }
        }
        Some((self, nonlinearity))
    }

    #[inline(always)]
    pub fn step(&mut self, centre: &CentreOrbit) {
        let twice = self.z * 2.0;
        let values = &centre.values;
        self.dz_dc = self.dz_dc * twice + ComplexExp::ONE;
        self.dz_dz1 = self.dz_dz1 * twice;
        // This is Zhuoran's rebasing.
        if self.z.exponent < self.difference.exponent
            || values[self.index].exponent >= ESCAPE_EXPONENT
        {
            self.difference = self.z;
            self.index = 0;
        }
        self.difference = (values[self.index] + self.z) * self.difference + self.offset;
        self.index += 1;
        self.steps += 1;
        self.z = values[self.index] + self.difference;
    }

    /// Takes the longest BLA step that ends by step `last`, if its error is within bounds for every
    /// orbit that is within `spread` of this one. Returns it with that error, as at its start.
    #[inline(always)]
    pub fn take_bla_step<'a>(
        &mut self,
        centre: &'a CentreOrbit,
        last: u64,
        spread: FloatExp,
        log2_max_error: impl Fn(FloatExp) -> i64,
    ) -> Option<(&'a LinearBla, FloatExp)> {
        let with_error = |bla: &'a LinearBla| {
            // The corners of the disc's square are within twice its radius.
            let size = self.difference.norm() + spread + bla.offset_weight * centre.radius * 2.0;
            let error = size * size * bla.nonlinearity * 2.0;
            let fits =
                self.steps + bla.steps as u64 <= last && error.exponent < log2_max_error(size);
            fits.then_some((bla, error))
        };
        let (bla, error) = centre.bla_table.starting_at(self.index).map_while(with_error).last()?;
        self.dz_dc = bla.a * self.dz_dc + bla.b;
        self.dz_dz1 = bla.a * self.dz_dz1;
        self.difference = bla.a * self.difference + bla.b * self.offset;
        self.index += bla.steps;
        self.steps += bla.steps as u64;
        self.z = centre.values[self.index] + self.difference;
        Some((bla, error))
    }

    /// Applies the same test as for a reference orbit.
    #[inline(always)]
    pub fn is_attracted(&self) -> bool {
        self.dz_dz1.exponent + 2 * i64::from(self.steps.ilog2()) < 3 * LOG2_INTERIOR_BOUND as i64
    }
}
