//! The first digits of a long number.

use super::fixed::{FixedComplex, from_digits};
use crate::numeric::{Complex, ComplexExp, power_of_two};

/// A number to within 2⁻¹¹² of its size.
#[derive(Clone, Copy)]
pub struct Leading {
    /// Whole numbers, the highest first. The highest is zero only if all are.
    pub(super) limbs: [Complex; 4],
    pub(super) limb_bits: u32,
    /// The first limb counts in units of 2^−this.
    pub(super) place: u32,
}

impl Leading {
    #[inline(always)]
    pub fn to_complex_exp(self) -> ComplexExp {
        let [high, middle, low, _] = self.limbs;
        let shift = power_of_two(-i64::from(self.limb_bits));
        ComplexExp::new(high + (middle + low * shift) * shift, -i64::from(self.place))
    }

    pub fn to_fixed(self) -> FixedComplex {
        let limbs = || self.limbs.iter().rev();
        FixedComplex {
            re: from_digits(limbs().map(|limb| limb.re), self.limb_bits),
            im: from_digits(limbs().map(|limb| limb.im), self.limb_bits),
            bits: self.place + (self.limbs.len() as u32 - 1) * self.limb_bits,
        }
    }
}
