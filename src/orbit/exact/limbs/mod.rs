//! Fixed point as limbs of 52 bits, for processors that multiply those in vectors (AVX-512 IFMA).
//! Up to a few thousand bits this takes half the time of digits in f64 lanes.

mod square;

use super::fixed::{FixedComplex, from_digits, to_digits};
use super::vectors::{unroll, vectorized};
use super::{ExactOrbit, Leading};
use crate::numeric::{Complex, ComplexExp};
use fearless_simd::Avx512;
use fearless_simd::prelude::*;
use square::{Fraction, LANES, MAX_VECTORS, Vector, squares};

const LIMB_BITS: u32 = 52;
const MASK: i64 = (1 << LIMB_BITS) - 1;
const VECTOR_BITS: u32 = LIMB_BITS * LANES as u32;
/// The products left out, and the limbs cut from z, disturb this many bits of the last limb.
const NOISY_BITS: u32 = 11;
pub const MAX_BITS: u32 = MAX_VECTORS as u32 * VECTOR_BITS - NOISY_BITS;

/// x, y and x + y. Each is a whole part of either sign, plus a fraction that is never negative.
struct LimbNumber {
    wholes: [i64; 3],
    fractions: [Fraction; 3],
}

pub struct LimbOrbit {
    simd: Avx512,
    /// The vectors in use, and the most that may be.
    vectors: usize,
    capacity: usize,
    c: LimbNumber,
    z: LimbNumber,
}

impl LimbOrbit {
    pub fn new(simd: Avx512, c: &FixedComplex, max_bits: u32) -> Self {
        let capacity = vectors_for(max_bits);
        Self {
            simd,
            vectors: capacity,
            capacity,
            c: LimbNumber::new(c, capacity),
            z: LimbNumber::ZERO,
        }
    }

    #[inline(always)]
    fn step_with<const VECTORS: usize>(&mut self) {
        let Self { simd, c, z, .. } = self;
        let simd = *simd;
        let mut fractions = [[Vector::splat(simd, 0); VECTORS]; 3];
        if const { 3 * VECTORS <= 24 } {
            fractions = squares(simd, &z.fractions);
        } else {
            for (square, part) in fractions.iter_mut().zip(&z.fractions) {
                [*square] = squares(simd, std::array::from_ref(part));
            }
        }

        let twice = z.wholes.map(|whole| 2 * whole);
        let mut excesses = [Vector::splat(simd, 0); 3];
        let mut strays = excesses[0];
        unroll!(VECTOR in [15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0] {
            if const { VECTOR < VECTORS } {
                let mut parts = excesses;
                for (part, square) in parts.iter_mut().enumerate() {
                    let fraction = z.fractions[part].load(simd, VECTOR, 0);
                    *square = fractions[part][VECTOR % VECTORS] + fraction * twice[part];
                }
                let [xx, yy, ss] = parts;
                let re = xx - yy + c.fractions[0].load(simd, VECTOR, 0);
                let im = ss - xx - yy + c.fractions[1].load(simd, VECTOR, 0);
                let x = carry(re, &mut excesses[0]);
                let y = carry(im, &mut excesses[1]);
                let sum = carry(x + y, &mut excesses[2]);
                strays = strays | x | y | sum;
                for (fraction, limbs) in z.fractions.iter_mut().zip([x, y, sum]) {
                    fraction.store(VECTOR, limbs);
                }
            }
        });
        let [xx, yy, ss] = z.wholes.map(|whole| whole * whole);
        let x = xx - yy + c.wholes[0] + excesses[0][0];
        let y = ss - xx - yy + c.wholes[1] + excesses[1][0];
        z.wholes = [x, y, x + y + excesses[2][0]];
        // One round of carrying is enough but once in 2⁴⁰ limbs, or where z nearly cancels.
        if !(strays & !MASK).simd_eq(0).all_true() {
            z.carry(VECTORS);
        }
    }
}

/// Moves each lane's excess one place up. `lower` holds the excesses of the vector after this one,
/// and then of this one.
#[inline(always)]
fn carry(limbs: Vector, lower: &mut Vector) -> Vector {
    let excess = limbs >> LIMB_BITS;
    (limbs & MASK) + excess.slide::<1>(std::mem::replace(lower, excess))
}

impl LimbNumber {
    const ZERO: Self = Self { wholes: [0; 3], fractions: [Fraction::ZERO; 3] };

    fn new(value: &FixedComplex, vectors: usize) -> Self {
        let value = value.with_bits(vectors as u32 * VECTOR_BITS);
        let length = vectors * LANES;
        let mut number = Self::ZERO;
        for (part, value) in [value.re, value.im].iter().enumerate() {
            let halves = to_digits(value, LIMB_BITS / 2, 2 * length + 1);
            for into in [part, 2] {
                number.wholes[into] += halves[2 * length] as i64;
                for (limb, pair) in
                    number.fractions[into].limbs_mut().iter_mut().zip(halves.chunks_exact(2).rev())
                {
                    *limb += pair[0] as i64 + ((pair[1] as i64) << (LIMB_BITS / 2));
                }
            }
        }
        number.carry(vectors);
        number
    }

    #[cold]
    fn shorten(&mut self, vectors: usize) {
        let [x, y, sum] = self.fractions.each_mut().map(Fraction::limbs_mut);
        x[vectors * LANES..].fill(0);
        y[vectors * LANES..].fill(0);
        for (sum, (x, y)) in sum.iter_mut().zip(x.iter().zip(y)) {
            *sum = x + *y;
        }
        self.wholes[2] = self.wholes[0] + self.wholes[1];
        self.carry(vectors);
    }

    #[cold]
    fn carry(&mut self, vectors: usize) {
        for (whole, fraction) in self.wholes.iter_mut().zip(&mut self.fractions) {
            *whole +=
                fraction.limbs_mut()[..vectors * LANES].iter_mut().rfold(0, |excess, limb| {
                    let sum = *limb + excess;
                    *limb = sum & MASK;
                    sum >> LIMB_BITS
                });
        }
    }
}

impl ExactOrbit for LimbOrbit {
    fn step(&mut self, bits: u32) -> ComplexExp {
        let simd = self.simd;
        let vectors = vectors_for(bits).min(self.capacity);
        if vectors < self.vectors {
            self.z.shorten(vectors);
        }
        self.vectors = vectors;
        macro_rules! step {
            ($($count:literal)*) => {
                match vectors {
                    $($count => vectorized!(simd, self.step_with::<$count>()),)*
                    _ => unreachable!(),
                }
            };
        }
        step!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
        self.leading().to_complex_exp()
    }

    #[inline(always)]
    fn leading(&self) -> Leading {
        let [x, y, _] = &self.z.fractions;
        let [mut re, mut im, _] = self.z.wholes;
        let x = x.limbs();
        let y = y.limbs();
        let mut first = 0;
        // While an f64 can hold them, limbs join the whole part. That takes up leading zeros, and
        // the leading ones of a number just below zero.
        while ((re + 2) | (im + 2)) >> 2 == 0 && first < self.vectors * LANES {
            re = (re << LIMB_BITS) + x[first];
            im = (im << LIMB_BITS) + y[first];
            first += 1;
        }
        let x = &x[first..][..3];
        let y = &y[first..][..3];
        let limbs = [(re, im), (x[0], y[0]), (x[1], y[1]), (x[2], y[2])];
        let limbs = limbs.map(|(re, im)| Complex::new(re as f64, im as f64));
        Leading { limbs, limb_bits: LIMB_BITS, place: first as u32 * LIMB_BITS }
    }

    fn z(&mut self) -> FixedComplex {
        let [re, im] = [0, 1].map(|part| {
            let limbs = self.z.fractions[part].limbs()[..self.vectors * LANES].iter().rev();
            from_digits(limbs.chain([&self.z.wholes[part]]).map(|&limb| limb as f64), LIMB_BITS)
        });
        FixedComplex { re, im, bits: self.vectors as u32 * VECTOR_BITS }
    }

    fn set_z(&mut self, z: &FixedComplex) {
        self.z = LimbNumber::new(z, self.capacity);
        self.vectors = self.capacity;
    }
}

#[inline(always)]
fn vectors_for(bits: u32) -> usize {
    bits.saturating_add(NOISY_BITS).div_ceil(VECTOR_BITS) as usize
}
