//! Fixed point as signed digits in f64 lanes.
//!
//! A step sums the leading columns of z², and carries. The digits are so short that the columns
//! come out exact, so every kind of vector gets the same bits.

use super::fixed::{FixedComplex, from_digits, to_digits};
use super::schoolbook::{self, Schoolbook};
use super::transform::{Squared, Transform, TransformShape};
use super::vectors::{Lanes, MAX_LANES, ROUNDER, vectorized};
use super::{ExactOrbit, Leading};
use crate::numeric::{Complex, ComplexExp, ComplexVector, F64Vector, power_of_two};
use fearless_simd::prelude::*;

/// The widest digits, and the most of them whose columns long multiplication sums exactly. A digit
/// of x + y is at most about 2²³, so a column of n products is at most n·2⁴⁶, and must stay below
/// 2⁵³.
const WIDEST: (u32, usize) = (23, 120);
/// The width of the widest digits that are transformed, and the most of them.
///
/// Digits of b bits that are as good as random have a variance of 2²ᵇ/12. So a column of n products
/// has a standard deviation of about `2²ᵇ·√n / 6`, and the transform errs by about
/// `2⁻⁵³·√(log₂ 2n)` of that. Here this is 0.03 of a unit. Each bit fewer divides it by 4, which
/// would allow 16 times as many digits but for the logarithm, and so allows 12 times.
const TRANSFORMED: (u32, usize) = (22, 1024);
/// A step is not trusted if any column is this far from a whole number, which is 12 deviations. To
/// pass for the wrong number, a column would have to be off by 0.625, or 20 deviations, while no
/// other was off by 12.
const MAX_ROUND_OFF: f64 = 0.375;
/// Nor is it trusted if any column, even a dropped one, is this large. An f64 of this size has only
/// two bits after the point, so its round-off would hardly show.
const MAX_COLUMN: f64 = (3u64 << 49) as f64;
/// The columns left out disturb the last digit kept, and this many bits of the one before.
const NOISY_BITS: u32 = 10;

pub struct DigitOrbit<S: Simd> {
    simd: S,
    digit_bits: u32,
    radix: f64,
    /// The precision that the last step was asked for.
    bits: u32,
    /// The digits in use, and the most that may be.
    length: usize,
    capacity: usize,
    /// The whole part, the digits after the point, and then zeros.
    c: Vec<Lanes<S>>,
    z: Vec<Lanes<S>>,
    columns: Vec<Lanes<S>>,
    schoolbook: Schoolbook<S>,
    transform: Transform<S>,
}

impl<S: Simd> DigitOrbit<S> {
    pub fn new(simd: S, c: &FixedComplex, max_bits: u32) -> Self {
        let digit_bits = digit_bits_for(max_bits);
        let capacity = length_for(max_bits, digit_bits);
        let padded = TransformShape::holding(capacity).digits() + MAX_LANES;
        let zeros = vec![Lanes::<S>::splat(simd, Complex::ZERO); padded / S::f64s::LEN];
        let mut orbit = Self {
            simd,
            digit_bits,
            radix: power_of_two(digit_bits.into()),
            bits: u32::MAX,
            length: capacity,
            capacity,
            c: zeros.clone(),
            z: zeros.clone(),
            columns: zeros,
            schoolbook: Schoolbook::new(simd),
            transform: Transform::new(simd),
        };
        split(c, digit_bits, capacity, &mut orbit.c);
        orbit
    }

    #[inline(always)]
    fn step_by_schoolbook(&mut self) {
        let vectors = self.length / S::f64s::LEN;
        self.schoolbook.square(&self.z[..vectors]);
        let mut carries = Carries::new(self.simd, self.radix);
        for (vector, (z, &c)) in self.z[..vectors].iter_mut().zip(&self.c).enumerate().rev() {
            *z = carries.add(self.schoolbook.columns(vector), c);
        }
    }

    /// Leaves z as it was, and gives `false`, if the round-off is not well within bounds.
    #[inline(always)]
    fn step_by_transform(&mut self) -> bool {
        let simd = self.simd;
        let vectors = self.length / S::f64s::LEN;
        let shape = TransformShape::holding(self.length);
        let Squared { scale, largest } =
            self.transform.square(shape, &mut self.z, &mut self.columns);
        let (used, padding) = self.columns[..shape.digits() / S::f64s::LEN].split_at_mut(vectors);
        let rounder = Lanes::<S>::splat(simd, Complex::new(ROUNDER, ROUNDER));
        let mut carries = Carries::new(simd, self.radix);
        let mut round_off = S::f64s::splat(simd, 0.0);
        for (columns, &c) in used.iter_mut().zip(&self.c).rev() {
            let whole = columns.scale_add(scale, rounder) - rounder;
            round_off = round_off.max(columns.scale_add(-scale, whole).extent());
            *columns = carries.add(whole, c);
        }
        padding.fill(Lanes::<S>::splat(simd, Complex::ZERO));
        if round_off.simd_ge(MAX_ROUND_OFF).any_true() || largest >= MAX_COLUMN {
            return false;
        }
        std::mem::swap(&mut self.z, &mut self.columns);
        true
    }

    /// This serves digits that repeat, as those of a short decimal do. Their products add up
    /// instead of cancelling, and the columns are too large to transform.
    #[cold]
    fn step_by_gmp(&mut self) {
        let z = self.z();
        let next = &z.times(&z, z.bits) + &self.joined(&self.c);
        split(&next, self.digit_bits, self.length, &mut self.z);
    }

    fn joined(&self, digits: &[Lanes<S>]) -> FixedComplex {
        let digits = || (0..self.length).rev().map(|at| digit(digits, at));
        FixedComplex {
            re: from_digits(digits().map(|digit| digit.re), self.digit_bits),
            im: from_digits(digits().map(|digit| digit.im), self.digit_bits),
            bits: (self.length as u32 - 1) * self.digit_bits,
        }
    }

    /// Reads the digits from `first` on, in pairs.
    #[inline(always)]
    fn leading_from(&self, first: usize) -> Leading {
        let digit_bits = self.digit_bits;
        let mut limbs = [Complex::ZERO; 4];
        for (pair, limb) in limbs.iter_mut().enumerate() {
            let at = first + 2 * pair;
            *limb = digit(&self.z, at) * self.radix + digit(&self.z, at + 1);
        }
        Leading { limbs, limb_bits: 2 * digit_bits, place: (first as u32 + 1) * digit_bits }
    }

    fn shorten(&mut self, length: usize) {
        let dropped = length / S::f64s::LEN..self.length / S::f64s::LEN;
        for digits in [&mut self.z, &mut self.columns] {
            digits[dropped.clone()].fill(Lanes::<S>::splat(self.simd, Complex::ZERO));
        }
    }
}

impl<S: Simd> ExactOrbit for DigitOrbit<S> {
    fn step(&mut self, bits: u32) -> ComplexExp {
        if bits != self.bits {
            let length = length_for(bits, self.digit_bits).min(self.capacity);
            if length < self.length {
                self.shorten(length);
            }
            self.bits = bits;
            self.length = length;
        }
        let simd = self.simd;
        let length = self.length;
        if length <= schoolbook::MAX_DIGITS {
            vectorized!(simd, self.step_by_schoolbook());
        } else if !vectorized!(simd, self.step_by_transform()) {
            self.step_by_gmp();
        }
        self.leading().to_complex_exp()
    }

    #[inline(always)]
    fn leading(&self) -> Leading {
        let leading = self.leading_from(0);
        if leading.limbs[0].extent() > 0.0 {
            return leading;
        }
        let first = (0..self.length).find(|&at| digit(&self.z, at) != Complex::ZERO);
        self.leading_from(first.unwrap_or(0))
    }

    fn z(&mut self) -> FixedComplex {
        self.joined(&self.z)
    }

    fn set_z(&mut self, z: &FixedComplex) {
        self.bits = u32::MAX;
        self.length = self.capacity;
        split(z, self.digit_bits, self.length, &mut self.z);
    }
}

/// Turns columns into digits, from the last vector to the first. Two rounds of carrying leave each
/// digit hardly beyond half the radix.
struct Carries<S: Simd> {
    radix: f64,
    /// The excesses of the vector before, in each round.
    excesses: [Lanes<S>; 2],
}

impl<S: Simd> Carries<S> {
    #[inline(always)]
    fn new(simd: S, radix: f64) -> Self {
        Self { radix, excesses: [Lanes::<S>::splat(simd, Complex::ZERO); 2] }
    }

    #[inline(always)]
    fn add(&mut self, columns: Lanes<S>, c: Lanes<S>) -> Lanes<S> {
        let sum = self.carry(0, columns) + c;
        self.carry(1, sum)
    }

    /// Moves each lane's excess one place up.
    #[inline(always)]
    fn carry(&mut self, round: usize, digits: Lanes<S>) -> Lanes<S> {
        let excess = Lanes::<S> {
            re: digits.re.mul_add(self.radix.recip(), ROUNDER) - ROUNDER,
            im: digits.im.mul_add(self.radix.recip(), ROUNDER) - ROUNDER,
        };
        let lower = std::mem::replace(&mut self.excesses[round], excess);
        let carried =
            Lanes::<S> { re: excess.re.slide::<1>(lower.re), im: excess.im.slide::<1>(lower.im) };
        excess.scale_add(-self.radix, digits) + carried
    }
}

#[inline(always)]
fn digit<V: F64Vector>(digits: &[ComplexVector<V>], at: usize) -> Complex {
    let vector = &digits[at / V::LEN];
    let lane = at % V::LEN;
    Complex::new(vector.re[lane], vector.im[lane])
}

fn split<V: F64Vector>(
    value: &FixedComplex,
    digit_bits: u32,
    length: usize,
    digits: &mut [ComplexVector<V>],
) {
    let value = value.with_bits((length as u32 - 1) * digit_bits);
    let [re, im] = [value.re, value.im].map(|part| to_digits(&part, digit_bits, length));
    for (at, (re, im)) in re.into_iter().zip(im).rev().enumerate() {
        let vector = &mut digits[at / V::LEN];
        let lane = at % V::LEN;
        vector.re[lane] = re;
        vector.im[lane] = im;
    }
}

fn digit_bits_for(bits: u32) -> u32 {
    let narrower = |&(width, most): &(u32, usize)| Some((width - 1, 12 * most));
    let mut widths =
        std::iter::once(WIDEST).chain(std::iter::successors(Some(TRANSFORMED), narrower));
    widths.find(|&(width, most)| length_for(bits, width) <= most).expect("the list has no end").0
}

#[inline(always)]
fn length_for(bits: u32, digit_bits: u32) -> usize {
    (2 + bits.saturating_add(NOISY_BITS).div_ceil(digit_bits) as usize).next_multiple_of(MAX_LANES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};
    use rug::Integer;

    fn is_transformed(c: &FixedComplex, bits: u32) -> bool {
        dispatch!(Level::new(), simd => {
            let mut orbit = DigitOrbit::new(simd, c, bits);
            orbit.set_z(c);
            (0..4).all(|_| orbit.step_by_transform())
        })
    }

    /// Results are right either way, so only this shows which way was taken.
    #[test]
    fn the_longest_numbers_of_each_digit_width_are_transformed_unless_they_repeat() {
        for (width, length) in [(22, 1024), (21, 12 * 1024), (20, 144 * 1024)] {
            let bits: u32 = (length - 2) * width - NOISY_BITS;
            assert_eq!([digit_bits_for(bits), digit_bits_for(bits + 1)], [width, width - 1]);
            let [re, im] = [2, 3].map(|square| (Integer::from(square) << (2 * bits - 4)).sqrt());
            assert!(is_transformed(&FixedComplex { re, im, bits }, bits));
            let ones: Integer = (Integer::from(1) << bits) / ((1 << width) - 1);
            let re: Integer = ones * ((1 << (width - 1)) - 1);
            let late = Integer::from(&re >> (bits / 2 / width * width));
            for re in [re, late] {
                assert!(!is_transformed(&FixedComplex { im: re.clone(), re, bits }, bits));
            }
        }
    }
}
