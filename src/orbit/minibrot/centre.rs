//! The precise orbit of the disc's centre, which is extended as the search goes.

use super::linear_bla::LinearBlaTable;
use crate::error::{OrbitError, Result};
use crate::numeric::{ComplexExp, FloatExp};
use crate::orbit::exact::{self, ExactOrbit};
use crate::view::Centre;
use fearless_simd::Level;

/// From this exponent on, the centre has escaped and its orbit ends.
pub const ESCAPE_EXPONENT: i64 = 2;
/// Each step keeps this many bits below the size of the disc's image.
const GUARD_BITS: i64 = 96;
/// The work between two reports, in steps times bits. It takes some milliseconds.
const WORK: u32 = 1 << 24;
/// So many steps take about 10 GB.
const MAX_STEPS: usize = 1 << 28;

pub struct CentreOrbit {
    pub radius: FloatExp,
    /// The orbit from z₀ = 0, as far as it has been needed or until it escapes.
    pub values: Vec<ComplexExp>,
    pub bla_table: LinearBlaTable,
}

/// Extends a [`CentreOrbit`].
pub struct CentreIterator {
    exact: Box<dyn ExactOrbit>,
    dz_dc: ComplexExp,
    /// log₂ of the distance to the nearest nucleus so far, to first order.
    pub nearest: i64,
}

impl CentreIterator {
    pub fn start(centre: &Centre, radius: FloatExp) -> (Self, CentreOrbit) {
        let dz_dc = ComplexExp::ONE;
        let bits = bits_for(radius, ComplexExp::ONE);
        let mut exact = exact::start(centre, bits, Level::new(), None);
        let values = vec![ComplexExp::ZERO, exact.step(bits)];
        (
            Self { exact, dz_dc, nearest: 0 },
            CentreOrbit { radius, values, bla_table: LinearBlaTable::default() },
        )
    }

    /// Goes some way towards step `last`, and says whether that is reached or the orbit has ended.
    pub fn extend(&mut self, orbit: &mut CentreOrbit, last: u64) -> Result<bool> {
        let mut z = orbit.values[orbit.values.len() - 1];
        let mut work = 0;
        while orbit.values.len() as u64 <= last && z.exponent < ESCAPE_EXPONENT {
            if work > WORK {
                return Ok(false);
            }
            if orbit.values.len() > MAX_STEPS || orbit.values.try_reserve(1).is_err() {
                let period = orbit.values.len() as u64 - 1;
                return Err(OrbitError::SearchTooLong { period }.into());
            }
            self.dz_dc = self.dz_dc * z * 2.0 + ComplexExp::ONE;
            let bits = bits_for(orbit.radius, self.dz_dc);
            z = self.exact.step(bits);
            orbit.values.push(z);
            self.nearest = self.nearest.min(z.exponent - self.dz_dc.exponent);
            work += bits;
        }
        orbit.bla_table.extend(&orbit.values);
        Ok(true)
    }
}

fn bits_for(radius: FloatExp, dz_dc: ComplexExp) -> u32 {
    (GUARD_BITS - (radius.exponent + dz_dc.exponent.max(0)).min(0)) as u32
}
