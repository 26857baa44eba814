//! The leading columns of a square, by long multiplication.

use super::vectors::{Aligned, Lanes, MAX_LANES, is_in_triangle, load, rolled, store, unroll};
use fearless_simd::prelude::*;

/// With more digits, a transform is faster.
pub const MAX_DIGITS: usize = 144;
/// Zeros before a number's first digit, which the first loads overhang.
const MARGIN: usize = MAX_LANES;
/// A tile sums this many vectors of columns, held in registers. The last may be narrower.
const TILE_VECTORS: usize = 8;
/// Digits a whole vector apart need the same unaligned loads, so this many are taken together.
const ROWS: usize = TILE_VECTORS / 2;

/// What a product of two digits counts for in half a square, by how far the first is ahead.
const WEIGHTS: [f64; 2 * MAX_LANES] =
    [0., 0., 0., 0., 0., 0., 0., 0., 0.5, 1., 1., 1., 1., 1., 1., 1.];

/// Squares a complex number by way of three real squares: of x, y and x + y.
pub struct Schoolbook<S: Simd> {
    simd: S,
    digits: Aligned,
    halves: Aligned,
}

impl<S: Simd> Schoolbook<S> {
    const STRIDE: usize = MARGIN + MAX_DIGITS;

    pub fn new(simd: S) -> Self {
        let zeros = || Aligned::zeros(3 * Self::STRIDE);
        Self { simd, digits: zeros(), halves: zeros() }
    }

    #[inline(always)]
    pub fn square(&mut self, z: &[Lanes<S>]) {
        let z = &z[..z.len().min(MAX_DIGITS / S::f64s::LEN)];
        let digits = &mut self.digits[..3 * Self::STRIDE];
        let halves = &mut self.halves[..3 * Self::STRIDE];
        for (vector, z) in z.iter().enumerate() {
            for (part, value) in [z.re, z.im, z.re + z.im].into_iter().enumerate() {
                store::<S>(value, digits, part * Self::STRIDE + MARGIN + vector * S::f64s::LEN);
            }
        }
        for (digits, half) in
            digits.chunks_exact(Self::STRIDE).zip(halves.chunks_exact_mut(Self::STRIDE))
        {
            half_square(self.simd, digits, &mut half[..z.len() * S::f64s::LEN]);
        }
    }

    /// One vector of the last square.
    #[inline(always)]
    pub fn columns(&self, vector: usize) -> Lanes<S> {
        let halves = &self.halves[vector * S::f64s::LEN..][..2 * Self::STRIDE + S::f64s::LEN];
        let xx = load(self.simd, halves, 0);
        let yy = load(self.simd, halves, Self::STRIDE);
        Lanes::<S> { re: xx - yy, im: load(self.simd, halves, 2 * Self::STRIDE) - xx - yy } * 2.0
    }
}

/// Column k becomes half the sum of `digit[i] × digit[k − i]`. `digits` starts with the margin.
#[inline(always)]
fn half_square<S: Simd>(simd: S, digits: &[f64], columns: &mut [f64]) {
    let width = TILE_VECTORS * S::f64s::LEN;
    for (tile, columns) in columns.chunks_mut(width).enumerate() {
        let first = tile * width;
        match columns.len() / S::f64s::LEN {
            1 => fill_tile::<S, 1>(simd, digits, first, columns),
            2 => fill_tile::<S, 2>(simd, digits, first, columns),
            3 => fill_tile::<S, 3>(simd, digits, first, columns),
            4 => fill_tile::<S, 4>(simd, digits, first, columns),
            5 => fill_tile::<S, 5>(simd, digits, first, columns),
            6 => fill_tile::<S, 6>(simd, digits, first, columns),
            7 => fill_tile::<S, 7>(simd, digits, first, columns),
            _ => fill_tile::<S, TILE_VECTORS>(simd, digits, first, columns),
        }
    }
}

/// Fills the columns from `first` on.
#[inline(always)]
fn fill_tile<S: Simd, const VECTORS: usize>(
    simd: S,
    digits: &[f64],
    first: usize,
    columns: &mut [f64],
) {
    let lanes = S::f64s::LEN;
    let height = ROWS * lanes;
    let columns = &mut columns[..VECTORS * lanes];
    let mut sums = [S::f64s::splat(simd, 0.0); VECTORS];
    for block in 0..first / 2 / height {
        let row = block * height;
        let rows = &digits[MARGIN + row..][..height];
        let partners = &digits[MARGIN + first - row - height..][..height + VECTORS * lanes];
        add_rows(simd, rows, partners, &mut sums);
    }
    let corner = &digits[MARGIN + first / 2 - lanes..][..(VECTORS + 1) * lanes];
    add_corner::<S, VECTORS, 0>(simd, corner, &mut sums);
    add_corner::<S, VECTORS, 1>(simd, corner, &mut sums);
    for (vector, sum) in sums.into_iter().enumerate() {
        store::<S>(sum, columns, vector * lanes);
    }
}

/// Adds the products of digits that are all before their partners.
#[inline(always)]
fn add_rows<S: Simd, const VECTORS: usize>(
    simd: S,
    rows: &[f64],
    partners: &[f64],
    sums: &mut [S::f64s; VECTORS],
) {
    let lanes = S::f64s::LEN;
    for lane in 0..rolled(lanes) {
        unroll!(PLACE in [1 2 3 4 5 6 7 8 9 10 11] {
            if const { PLACE < VECTORS + ROWS } {
                let partner = load(simd, partners, PLACE * lanes - lane);
                unroll!(ROW in [0 1 2 3] {
                    if let Some(sum) = sums.get_mut((PLACE + ROW).wrapping_sub(ROWS)) {
                        *sum = partner.mul_add(rows[ROW * lanes + lane], *sum);
                    }
                });
            }
        });
    }
}

/// Adds the products of the digits that meet themselves in this tile, from the first or the second
/// `HALF` of each vector. `digits` starts a vector before them.
#[inline(always)]
fn add_corner<S: Simd, const VECTORS: usize, const HALF: usize>(
    simd: S,
    digits: &[f64],
    sums: &mut [S::f64s; VECTORS],
) {
    let lanes = S::f64s::LEN;
    for offset in 0..rolled(lanes / 2) {
        let lane = HALF * lanes / 2 + offset;
        let weights = load(simd, &WEIGHTS, MAX_LANES - 2 * offset);
        unroll!(PLACE in [0 1 2 3 4 5 6 7] {
            if const { PLACE < VECTORS } {
                let partner = load(simd, digits, (PLACE + 1) * lanes - lane);
                unroll!(ROW in [0 1 2 3] {
                    if const { is_in_triangle(PLACE, ROW, HALF, VECTORS) } {
                        let is_first = PLACE == ROW + HALF;
                        let partner = if is_first { partner * weights } else { partner };
                        let sum = &mut sums[(PLACE + ROW) % VECTORS];
                        *sum = partner.mul_add(digits[(ROW + 1) * lanes + lane], *sum);
                    }
                });
            }
        });
    }
}
