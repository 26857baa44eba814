//! The leading limbs of a fraction's square, by long multiplication.
//!
//! Limb k is the sum of the high halves of `limb[i] × limb[k − i]` and the low halves of
//! `limb[i − 1] × limb[k − i]`, so one unaligned load serves both.

use crate::orbit::exact::vectors::{is_in_triangle, rolled, unroll};
use fearless_simd::prelude::*;
use fearless_simd::{Avx512, i64x8, kernel};
use std::arch::x86_64::{_mm512_mask_madd52hi_epu64, _mm512_mask_madd52lo_epu64};

pub type Vector = i64x8<Avx512>;
pub const LANES: usize = 8;
/// Beyond this the sums leave no registers, and a transform is nearly as fast.
pub const MAX_VECTORS: usize = 16;

/// A vector of zeros, the limbs from the highest on, and more zeros.
#[derive(Clone)]
#[repr(align(64))]
pub struct Fraction(pub [i64; (MAX_VECTORS + 2) * LANES]);

impl Fraction {
    pub const ZERO: Self = Self([0; _]);

    /// `vector` counts from the first limb, and the load starts `back` limbs before it.
    #[inline(always)]
    pub fn load(&self, simd: Avx512, vector: usize, back: usize) -> Vector {
        Vector::from_slice(simd, &self.0[(vector + 1) * LANES - back..][..LANES])
    }

    #[inline(always)]
    pub fn store(&mut self, vector: usize, limbs: Vector) {
        limbs.store_slice(&mut self.0[(vector + 1) * LANES..][..LANES]);
    }

    #[inline(always)]
    pub fn limbs(&self) -> &[i64] {
        &self.0[LANES..]
    }

    pub fn limbs_mut(&mut self) -> &mut [i64] {
        &mut self.0[LANES..]
    }
}

/// The sums are not yet carried. Where the registers allow, several numbers hide each other's
/// latency.
#[inline(always)]
pub fn squares<const VECTORS: usize, const NUMBERS: usize>(
    simd: Avx512,
    numbers: &[Fraction; NUMBERS],
) -> [[Vector; VECTORS]; NUMBERS] {
    let mut sums = [[Vector::splat(simd, 0); VECTORS]; NUMBERS];
    add_products::<VECTORS, NUMBERS, 0>(simd, numbers, &mut sums);
    add_products::<VECTORS, NUMBERS, 1>(simd, numbers, &mut sums);
    // Those count twice, and each limb's own square once.
    for (number, sums) in numbers.iter().zip(&mut sums) {
        unroll!(VECTOR in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
            if const { VECTOR < VECTORS } {
                let sum = &mut sums[VECTOR % VECTORS];
                let limbs = number.load(simd, VECTOR / 2, 0);
                let own = [limbs.zip_low(limbs), limbs.zip_high(limbs)][VECTOR % 2];
                *sum = add_halves(simd, *sum + *sum, own, (own, 0x55), (own, 0xaa));
            }
        });
    }
    sums
}

/// Adds each limb's products with later ones, for the first or the second `HALF` of each vector.
#[inline(always)]
fn add_products<const VECTORS: usize, const NUMBERS: usize, const HALF: usize>(
    simd: Avx512,
    numbers: &[Fraction; NUMBERS],
    sums: &mut [[Vector; VECTORS]; NUMBERS],
) {
    for offset in 0..if VECTORS > 2 { rolled(LANES / 2) } else { LANES / 2 } {
        let lane = HALF * LANES / 2 + offset;
        unroll!(NUMBER in [0 1 2] {
            if const { NUMBER < NUMBERS } {
                let limbs = &numbers[NUMBER % NUMBERS];
                let sums = &mut sums[NUMBER % NUMBERS];
                add_lane::<VECTORS, HALF>(simd, limbs, lane, u8::MAX << (2 * offset), sums);
            }
        });
    }
}

/// `later` marks the lanes of a row's first vector whose partners are not before the row.
#[inline(always)]
fn add_lane<const VECTORS: usize, const HALF: usize>(
    simd: Avx512,
    limbs: &Fraction,
    lane: usize,
    later: u8,
    sums: &mut [Vector; VECTORS],
) {
    unroll!(PLACE in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
        if const { PLACE < VECTORS } {
            let partner = limbs.load(simd, PLACE, lane);
            unroll!(ROW in [0 1 2 3 4 5 6 7] {
                if const { is_in_triangle(PLACE, ROW, HALF, VECTORS) } {
                    let is_first = PLACE == ROW + HALF;
                    let masks = if is_first { [later << 1, later] } else { [u8::MAX; 2] };
                    let at = (ROW + 1) * LANES + lane;
                    let high = (Vector::splat(simd, limbs.0[at]), masks[0]);
                    let low = (Vector::splat(simd, limbs.0[at - 1]), masks[1]);
                    let sum = &mut sums[(PLACE + ROW) % VECTORS];
                    *sum = add_halves(simd, *sum, partner, high, low);
                }
            });
        }
    });
}

kernel!(
    /// Adds the high half of one product and the low half of another, each in the lanes marked.
    #[inline(always)]
    fn add_halves(
        simd: Avx512,
        sum: Vector,
        factor: Vector,
        high: (Vector, u8),
        low: (Vector, u8),
    ) -> Vector {
        let sum = _mm512_mask_madd52hi_epu64(sum.into(), high.1, factor.into(), high.0.into());
        _mm512_mask_madd52lo_epu64(sum, low.1, factor.into(), low.0.into()).simd_into(simd)
    }
);
