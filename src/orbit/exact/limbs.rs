//! Fixed point on GMP's limbs, for the deepest views.

use super::fixed::{FixedComplex, rounded};
use super::{ExactOrbit, PARALLEL_BITS};
use crate::numeric::WideComplex;
use crate::view::Centre;
use rug::{Assign, Float, Integer};

/// Left free in the top limb for the whole part, so that it seldom needs a limb of its own.
const WHOLE_BITS: u32 = 3;

/// One of z's two parts, in units of 2^−bits, with the part of c that goes with it.
#[derive(Default)]
struct Part {
    z: Integer,
    product: Integer,
    c: Integer,
    full_c: Integer,
}

pub struct LimbOrbit {
    re: Part,
    im: Part,
    sum: Integer,
    difference: Integer,
    bits: u32,
    full_bits: u32,
}

impl LimbOrbit {
    pub fn new(c: &Centre, most_bits: u32) -> Self {
        let full_bits = fill_limbs(most_bits);
        let part = |c: Float| {
            let full_c = (c << full_bits).to_integer().unwrap_or_default();
            Part { c: full_c.clone(), full_c, ..Part::default() }
        };
        let (re, im) = c.to_floats(full_bits + 64);
        let (sum, difference) = Default::default();
        Self { re: part(re), im: part(im), sum, difference, bits: full_bits, full_bits }
    }
}

impl ExactOrbit for LimbOrbit {
    fn step(&mut self, bits: u32) -> WideComplex {
        let Self { re, im, sum, difference, .. } = self;
        let mut real_product = || {
            sum.assign(&re.z + &im.z);
            difference.assign(&re.z - &im.z);
            re.product.assign(&*sum * &*difference);
        };
        let mut imaginary_product = || im.product.assign(&re.z * &im.z);
        if self.bits >= PARALLEL_BITS {
            rayon::join(real_product, imaginary_product);
        } else {
            real_product();
            imaginary_product();
        }

        let bits = fill_limbs(bits).min(self.full_bits);
        let excess = 2 * self.bits as i32 - bits as i32;
        for (part, doubling) in [(&mut self.re, 0), (&mut self.im, 1)] {
            if bits != self.bits {
                part.c.assign(&part.full_c >> (self.full_bits - bits));
            }
            part.z.assign(&part.product >> (excess - doubling));
            part.z += &part.c;
        }
        self.bits = bits;
        WideComplex::from_parts(rounded(&self.re.z, bits), rounded(&self.im.z, bits))
    }

    fn z(&self) -> FixedComplex {
        FixedComplex { re: self.re.z.clone(), im: self.im.z.clone(), bits: self.bits }
    }

    fn set_z(&mut self, z: &FixedComplex) {
        let FixedComplex { re, im, bits } = z.with_bits(self.full_bits);
        for (part, z) in [(&mut self.re, re), (&mut self.im, im)] {
            part.z = z;
            part.c.assign(&part.full_c);
        }
        self.bits = bits;
    }
}

fn fill_limbs(bits: u32) -> u32 {
    (bits + WHOLE_BITS).next_multiple_of(64) - WHOLE_BITS
}
