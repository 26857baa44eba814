//! Fixed point as signed digits in f64 lanes.
//!
//! The digits are so short that a whole column of their products adds up without rounding, so
//! every processor gets the same bits. A step is three squares, of x, y and x + y, and only the
//! half of each that is kept gets computed.

use super::fixed::{FixedComplex, from_digits, to_digits};
use super::{ExactOrbit, PARALLEL_BITS, THREADS};
use crate::numeric::{Wide, WideComplex, power_of_two};
use crate::view::Centre;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rug::Float;

/// Beyond this GMP's subquadratic products are faster.
pub const MOST_BITS: u32 = 38_000;
/// The columns left out disturb the last digit kept, and this many bits of the one before.
const NOISY_BITS: u32 = 10;
/// Lengths are whole vectors of the widest kind.
const MOST_LANES: usize = 8;
/// A tile sums this many vectors of columns, held in registers. The first may be half as wide.
const TILE_VECTORS: usize = 8;
/// Tiles overhang both ends of a number.
const MARGIN: usize = TILE_VECTORS * MOST_LANES;
/// Enough digits to fill an f64.
const LEADING_DIGITS: usize = 4;

/// What a product of two digits counts for in half a square, by how far the first is ahead.
const WEIGHTS: [f64; 4 * MOST_LANES] = {
    let mut weights = [1.0; 4 * MOST_LANES];
    let mut at = 0;
    while at <= 2 * MOST_LANES {
        weights[at] = if at < 2 * MOST_LANES { 0.0 } else { 0.5 };
        at += 1;
    }
    weights
};

/// Each array has a margin of zeros, the whole part, the digits after the point, and more zeros.
pub struct DigitOrbit {
    level: Level,
    is_shared: bool,
    digit_bits: u32,
    length: usize,
    c: [Vec<f64>; 2],
    /// x, y and x + y.
    z: [Vec<f64>; 3],
    /// Of each, half the square, not yet carried.
    squares: [Vec<f64>; 3],
}

impl DigitOrbit {
    pub fn new(c: &Centre, most_bits: u32, level: Level) -> Self {
        // A digit of x + y may exceed the radix a little.
        let sums_exactly = |&digit_bits: &u32| {
            let terms = length_for(most_bits, digit_bits) as f64;
            1.02 * terms < power_of_two(i64::from(f64::MANTISSA_DIGITS - 2 * digit_bits))
        };
        let digit_bits = (1..=24).rfind(sums_exactly).expect("the shortest digits sum exactly");
        let length = length_for(most_bits, digit_bits);
        let (re, im) = c.to_floats(length as u32 * digit_bits + 64);
        let zeros = || vec![0.0; length + 2 * MARGIN];
        let digits_of = |mut rest: Float| {
            let mut digits = zeros();
            for digit in &mut digits[MARGIN..][..length] {
                *digit = rest.to_f64().round();
                rest -= *digit;
                rest <<= digit_bits;
            }
            digits
        };
        Self {
            level,
            is_shared: most_bits >= PARALLEL_BITS && rayon::current_num_threads() >= THREADS,
            digit_bits,
            length,
            c: [re, im].map(digits_of),
            z: std::array::from_fn(|_| zeros()),
            squares: std::array::from_fn(|_| zeros()),
        }
    }

    fn square(&mut self) {
        let (level, length, [x, y, sum]) = (self.level, self.length, &self.z);
        let square = |digits: &[f64], columns: &mut [f64]| {
            dispatch!(level, simd => half_square(simd, digits, length, columns));
        };
        let [xx, yy, ss] = &mut self.squares;
        let bits = length as u32 * self.digit_bits;
        if self.is_shared && bits >= PARALLEL_BITS {
            rayon::join(|| rayon::join(|| square(x, xx), || square(y, yy)), || square(sum, ss));
        } else {
            square(x, xx);
            square(y, yy);
            square(sum, ss);
        }
    }

    /// Adds c to the squares, and carries.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S) {
        let radix = power_of_two(self.digit_bits.into());
        let mut carries = [[S::f64s::splat(simd, 0.0); 2]; 2];
        for vector in (0..self.length / S::f64s::LEN).rev() {
            let at = MARGIN + vector * S::f64s::LEN;
            let [xx, yy, ss] = &self.squares;
            let (xx, yy, ss) = (load(simd, xx, at), load(simd, yy, at), load(simd, ss, at));
            let mut z = [(xx - yy) * 2.0, (ss - xx - yy) * 2.0];
            for (part, [first, second]) in carries.iter_mut().enumerate() {
                let sum = carry::<S>(z[part], first, radix) + load(simd, &self.c[part], at);
                z[part] = carry::<S>(sum, second, radix);
            }
            for (digits, vector) in self.z.iter_mut().zip([z[0], z[1], z[0] + z[1]]) {
                vector.store_slice(&mut digits[at..][..S::f64s::LEN]);
            }
        }
    }

    fn rounded(&self, digits: &[f64]) -> Wide {
        let digits = &digits[MARGIN..];
        let first = digits[..self.length].iter().position(|&digit| digit != 0.0).unwrap_or(0);
        let shift = -i64::from(self.digit_bits);
        let leading = digits[first..][..LEADING_DIGITS].iter();
        let value = leading.rfold(0.0, |rest, digit| rest * power_of_two(shift) + digit);
        Wide::new(value, first as i64 * shift)
    }
}

impl ExactOrbit for DigitOrbit {
    fn step(&mut self, bits: u32) -> WideComplex {
        let length = length_for(bits, self.digit_bits).min(self.c[0].len() - 2 * MARGIN);
        if length < self.length {
            for digits in &mut self.z {
                digits[MARGIN..][length..self.length].fill(0.0);
            }
        }
        self.length = length;
        self.square();
        dispatch!(self.level, simd => self.gather(simd));
        WideComplex::from_parts(self.rounded(&self.z[0]), self.rounded(&self.z[1]))
    }

    fn z(&self) -> FixedComplex {
        let [re, im] = [&self.z[0], &self.z[1]].map(|digits| {
            from_digits(digits[MARGIN..][..self.length].iter().rev().copied(), self.digit_bits)
        });
        FixedComplex { re, im, bits: (self.length as u32 - 1) * self.digit_bits }
    }

    fn set_z(&mut self, z: &FixedComplex) {
        self.length = self.c[0].len() - 2 * MARGIN;
        let z = z.with_bits((self.length as u32 - 1) * self.digit_bits);
        let [re, im] = [z.re, z.im].map(|part| to_digits(&part, self.digit_bits, self.length));
        for (place, (re, im)) in re.into_iter().zip(im).rev().enumerate() {
            for (digits, digit) in self.z.iter_mut().zip([re, im, re + im]) {
                digits[MARGIN + place] = digit;
            }
        }
    }
}

fn length_for(bits: u32, digit_bits: u32) -> usize {
    (2 + (bits + NOISY_BITS).div_ceil(digit_bits) as usize).next_multiple_of(MOST_LANES)
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f64], at: usize) -> S::f64s {
    S::f64s::from_slice(simd, &values[at..at + S::f64s::LEN])
}

/// Moves each lane's excess one place up. `lower` holds the excesses of the vector after this one,
/// and then of this one.
#[inline(always)]
fn carry<S: Simd>(digits: S::f64s, lower: &mut S::f64s, radix: f64) -> S::f64s {
    let excess = (digits * radix.recip()).round_ties_even();
    excess.mul_add(-radix, digits) + excess.slide::<1>(std::mem::replace(lower, excess))
}

/// Fills the first `length` columns. Column k sums `digits[i] × digits[k − i]` for i up to k/2.
#[inline(always)]
fn half_square<S: Simd>(simd: S, digits: &[f64], length: usize, columns: &mut [f64]) {
    const NARROW: usize = TILE_VECTORS / 2;
    // Tiles are laid from the far end, so that the one which overhangs is the cheapest.
    for left in (1..=length).rev().step_by(TILE_VECTORS * S::f64s::LEN) {
        if left > NARROW * S::f64s::LEN {
            fill_tile::<S, TILE_VECTORS>(simd, digits, MARGIN + left, columns);
        } else {
            fill_tile::<S, NARROW>(simd, digits, MARGIN + left, columns);
        }
    }
}

#[inline(always)]
fn fill_tile<S: Simd, const VECTORS: usize>(
    simd: S,
    digits: &[f64],
    end: usize,
    columns: &mut [f64],
) {
    let width = VECTORS * S::f64s::LEN;
    let column = end - width;
    let mut sums = [S::f64s::splat(simd, 0.0); VECTORS];
    let mut row = (MARGIN + column) / 2;
    add_rows::<S, VECTORS, true>(simd, digits, column, row, &mut sums);
    while row > MARGIN {
        row -= width / 2;
        add_rows::<S, VECTORS, false>(simd, digits, column, row, &mut sums);
    }
    for (sum, columns) in sums.iter().zip(columns[column..end].chunks_exact_mut(S::f64s::LEN)) {
        sum.store_slice(columns);
    }
}

/// Adds the products of half a tile's width of digits, from `row` on, to the columns from `column`
/// on. Digits a whole vector apart need the same unaligned loads, and so are taken together.
#[inline(always)]
fn add_rows<S: Simd, const VECTORS: usize, const ON_DIAGONAL: bool>(
    simd: S,
    digits: &[f64],
    column: usize,
    row: usize,
    sums: &mut [S::f64s; VECTORS],
) {
    let lanes = S::f64s::LEN;
    let (width, height) = (VECTORS * lanes, VECTORS / 2 * lanes);
    let rows = &digits[row..][..height];
    let partners = &digits[column + MARGIN - row - height..][..width + height];
    for lane in 0..lanes {
        let mut factors = *sums;
        for (digit, factor) in factors[..VECTORS / 2].iter_mut().enumerate() {
            *factor = S::f64s::splat(simd, rows[digit * lanes + lane]);
        }
        // Written out, since the sums stay in registers only while every index is a constant.
        macro_rules! multiply {
            ($($place:literal)*) => {$(if $place < VECTORS + VECTORS / 2 {
                let partner = load(simd, partners, $place * lanes - lane);
                add_products::<S, VECTORS, ON_DIAGONAL, $place>(simd, partner, &factors, lane, sums);
            })*};
        }
        multiply!(1 2 3 4 5 6 7 8 9 10 11);
    }
}

#[inline(always)]
fn add_products<S: Simd, const VECTORS: usize, const ON_DIAGONAL: bool, const PLACE: usize>(
    simd: S,
    partner: S::f64s,
    factors: &[S::f64s; VECTORS],
    lane: usize,
    sums: &mut [S::f64s; VECTORS],
) {
    for (digit, &factor) in factors[..VECTORS / 2].iter().enumerate() {
        let vector = (PLACE + digit).wrapping_sub(VECTORS / 2);
        let Some(sum) = sums.get_mut(vector) else { continue };
        if !ON_DIAGONAL || vector >= 2 * digit + 2 {
            *sum = partner.mul_add(factor, *sum);
        } else if vector >= 2 * digit {
            let lead = 2 * MOST_LANES + (vector - 2 * digit) * S::f64s::LEN - 2 * lane;
            *sum = (partner * load(simd, &WEIGHTS, lead)).mul_add(factor, *sum);
        }
    }
}
