//! The precise orbit of the disc's centre, which is extended as the search goes.

use super::strides::Strides;
use crate::error::{Error, Result};
use crate::numeric::{ComplexExp, FloatExp};
use crate::orbit::exact::{self, ExactOrbit, FixedComplex};
use crate::view::Centre;
use fearless_simd::Level;
use serde::{Deserialize, Serialize};

/// From this exponent on, the centre has escaped and its orbit ends.
pub const ESCAPE_EXPONENT: i64 = 2;
/// Each step keeps this many bits below the size of the disc's image.
const GUARD_BITS: i64 = 96;
/// Some milliseconds of work, in steps times bits.
const WORK: u32 = 1 << 24;
/// About 10 GB.
const MAX_STEPS: usize = 1 << 28;

pub struct CentreOrbit {
    pub radius: FloatExp,
    /// From z₀ = 0, as far as it has been needed or until it escapes.
    pub values: Vec<ComplexExp>,
    pub strides: Strides,
}

/// Extends a [`CentreOrbit`].
pub struct Follower {
    exact: Box<dyn ExactOrbit>,
    /// dz/dc.
    slope: ComplexExp,
    /// log₂ of the distance to the nearest nucleus so far, to first order.
    pub nearest: i64,
}

#[derive(Serialize, Deserialize)]
pub struct Saved(FixedComplex, ComplexExp, i64);

impl Follower {
    pub fn start(centre: &Centre, radius: FloatExp) -> (Self, CentreOrbit) {
        let (slope, bits) = (ComplexExp::ONE, bits_for(radius, ComplexExp::ONE));
        let mut exact = exact::start(centre, bits, Level::new());
        let values = vec![ComplexExp::ZERO, exact.step(bits)];
        (
            Self { exact, slope, nearest: 0 },
            CentreOrbit { radius, values, strides: Strides::default() },
        )
    }

    pub fn saved(&mut self) -> Saved {
        Saved(self.exact.z(), self.slope, self.nearest)
    }

    pub fn resume(&mut self, Saved(z, slope, nearest): Saved) {
        self.exact.set_z(&z);
        (self.slope, self.nearest) = (slope, nearest);
    }

    /// Goes some way towards step `last`, and says whether that is reached or the orbit has ended.
    pub fn extend(&mut self, orbit: &mut CentreOrbit, last: u64) -> Result<bool> {
        let (mut z, mut work) = (orbit.values[orbit.values.len() - 1], 0);
        while orbit.values.len() as u64 <= last && z.exponent < ESCAPE_EXPONENT {
            if work > WORK {
                return Ok(false);
            }
            if orbit.values.len() > MAX_STEPS || orbit.values.try_reserve(1).is_err() {
                return Err(Error::Failed(format!(
                    "a search beyond period {} does not fit in memory",
                    orbit.values.len() - 1
                )));
            }
            self.slope = self.slope * z * 2.0 + ComplexExp::ONE;
            let bits = bits_for(orbit.radius, self.slope);
            z = self.exact.step(bits);
            orbit.values.push(z);
            self.nearest = self.nearest.min(z.exponent - self.slope.exponent);
            work += bits;
        }
        orbit.strides.extend(&orbit.values);
        Ok(true)
    }
}

fn bits_for(radius: FloatExp, slope: ComplexExp) -> u32 {
    (GUARD_BITS - (radius.exponent + slope.exponent.max(0)).min(0)) as u32
}
