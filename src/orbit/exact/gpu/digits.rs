//! Numbers as the GPU holds them: signed digits, the highest first.

use crate::gpu::shader_struct;
use crate::numeric::Complex;
use crate::orbit::exact::fixed::{from_digits, to_digits};
use crate::orbit::exact::{FixedComplex, Leading};

pub const DIGIT_BITS: u32 = 16;
/// Three digits make a limb of a [`Leading`].
const LIMB_DIGITS: usize = 3;
pub const HEAD_DIGITS: usize = 4 * LIMB_DIGITS;

/// The real and the imaginary part of a digit.
pub type Digit = [i32; 2];

shader_struct! {
    /// The digits of z from the `first` that is not zero. Twin: `shaders/orbit/heads.wesl`.
    pub struct Head {
        digits: [Digit; HEAD_DIGITS],
        first: u32,
        padding: u32,
    }
}

impl Head {
    pub fn to_leading(self) -> Leading {
        let append = |limb: Complex, &[re, im]: &Digit| {
            limb * f64::from(1 << DIGIT_BITS) + Complex::new(re.into(), im.into())
        };
        let limb = |at: usize| {
            self.digits[at * LIMB_DIGITS..][..LIMB_DIGITS].iter().fold(Complex::ZERO, append)
        };
        let last_of_limb = self.first.wrapping_add(LIMB_DIGITS as u32 - 1);
        Leading {
            limbs: std::array::from_fn(limb),
            limb_bits: LIMB_DIGITS as u32 * DIGIT_BITS,
            place: last_of_limb.wrapping_mul(DIGIT_BITS),
        }
    }
}

/// The whole part of a number and its first digits after the point, `count` in all.
pub fn split(value: &FixedComplex, count: usize) -> Vec<Digit> {
    let FixedComplex { re, im, .. } = value.with_bits((count as u32 - 1) * DIGIT_BITS);
    let [re, im] = [re, im].map(|part| to_digits(&part, DIGIT_BITS, count));
    re.into_iter().zip(im).rev().map(|(re, im)| [re as i32, im as i32]).collect()
}

/// The inverse of [`split`].
pub fn joined(digits: &[Digit]) -> FixedComplex {
    let [re, im] = [0, 1]
        .map(|part| from_digits(digits.iter().rev().map(|digit| digit[part].into()), DIGIT_BITS));
    FixedComplex { re, im, bits: (digits.len() as u32 - 1) * DIGIT_BITS }
}
