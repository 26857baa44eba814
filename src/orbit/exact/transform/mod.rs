//! The leading columns of a complex square, by fast Fourier transform.
//!
//! The digits of both parts are the complex coefficients of one polynomial, so one transform and
//! its inverse give both parts of the square. This is the Cooley–Tukey method as remaindering (see
//! Bernstein, "Multidigit multiplication for mathematicians"): nothing is ever reordered, and each
//! block is split, squared and joined again while it is in the cache. General transforms can do
//! neither, and rustfft's take about twice as long.

mod butterflies;
mod pieces;
mod plan;

pub use plan::TransformShape;

use super::vectors::{Lanes, MAX_LANES, load, rows, unroll};
use crate::numeric::{Complex, ComplexVector, F64Vector};
use butterflies::{forward, inverse};
use fearless_simd::prelude::*;
use plan::{LEAF_TERMS, Stage};
use std::ops::Range;

/// This many terms are finished at a time, which fits the nearest cache.
const CACHED_TERMS: usize = 1024;

pub struct Squared {
    /// What the columns must be multiplied by.
    pub scale: f64,
    /// Bounds every column of the whole square, once scaled.
    pub largest: f64,
}

pub struct Transform<S: Simd> {
    simd: S,
    remainders: Vec<Lanes<S>>,
}

impl<S: Simd> Transform<S> {
    pub fn new(simd: S) -> Self {
        Self { simd, remainders: Vec::new() }
    }

    /// Fills as many columns as the shape has digits. They are inexact.
    #[inline(always)]
    pub fn square(
        &mut self,
        shape: TransformShape,
        digits: &mut [Lanes<S>],
        columns: &mut [Lanes<S>],
    ) -> Squared {
        let simd = self.simd;
        let plan = shape.plan();
        let terms = 2 * shape.digits();
        let vectors = terms / S::f64s::LEN;
        if self.remainders.len() < vectors {
            self.remainders.resize(vectors, Lanes::<S>::splat(simd, Complex::ZERO));
        }
        let remainders = &mut self.remainders[..vectors];
        let powers = &plan.piece_powers;
        match shape.pieces {
            4 => pieces::evaluate::<S, 4, 8>(simd, digits, powers, remainders),
            5 => pieces::evaluate::<S, 5, 10>(simd, digits, powers, remainders),
            6 => pieces::evaluate::<S, 6, 12>(simd, digits, powers, remainders),
            _ => pieces::evaluate::<S, 7, 14>(simd, digits, powers, remainders),
        }
        for start in (0..terms).step_by(CACHED_TERMS) {
            let end = terms.min(start + CACHED_TERMS);
            for stage in &plan.stages {
                let begun = |term: usize| term.div_ceil(1 << stage.log2_block_terms);
                run::<S, false>(simd, stage, begun(start)..begun(end), remainders);
            }
            let leaves = &mut remainders[start / S::f64s::LEN..end / S::f64s::LEN];
            square_leaves(simd, leaves, &plan.leaf_powers[start / LEAF_TERMS * 6..]);
            for stage in plan.stages.iter().rev() {
                let ended = start >> stage.log2_block_terms..end >> stage.log2_block_terms;
                run::<S, true>(simd, stage, ended, remainders);
            }
        }
        let energy = match shape.pieces {
            4 => pieces::interpolate::<S, 4, 8>(simd, remainders, powers, columns),
            5 => pieces::interpolate::<S, 5, 10>(simd, remainders, powers, columns),
            6 => pieces::interpolate::<S, 6, 12>(simd, remainders, powers, columns),
            _ => pieces::interpolate::<S, 7, 14>(simd, remainders, powers, columns),
        };
        // The leaves stop one halving short, so the scale is twice the usual one.
        let scale = 2.0 / terms as f64;
        // By Parseval's theorem, the energy of the remainders bounds every column.
        Squared { scale, largest: scale * (energy * (2 * shape.pieces) as f64).sqrt() }
    }
}

#[inline(always)]
fn run<S: Simd, const INVERSE: bool>(
    simd: S,
    stage: &Stage,
    blocks: Range<usize>,
    remainders: &mut [Lanes<S>],
) {
    // The last stage has so little to do in each block that it must know their length.
    match (stage.radix, 1 << stage.log2_block_terms) {
        (8, 64) => run_radix::<S, 8, INVERSE>(simd, &stage.powers, 64, blocks, remainders),
        (4, 32) => run_radix::<S, 4, INVERSE>(simd, &stage.powers, 32, blocks, remainders),
        (8, terms) => run_radix::<S, 8, INVERSE>(simd, &stage.powers, terms, blocks, remainders),
        (_, terms) => run_radix::<S, 4, INVERSE>(simd, &stage.powers, terms, blocks, remainders),
    }
}

#[inline(always)]
fn run_radix<S: Simd, const RADIX: usize, const INVERSE: bool>(
    simd: S,
    powers: &[Complex],
    block_terms: usize,
    blocks: Range<usize>,
    remainders: &mut [Lanes<S>],
) {
    let stride = block_terms / S::f64s::LEN / RADIX;
    let zeros = [Lanes::<S>::splat(simd, Complex::ZERO); RADIX];
    let mut rest = &mut remainders[blocks.start * RADIX * stride..];
    for values in
        powers[blocks.start * (RADIX - 1)..blocks.end * (RADIX - 1)].chunks_exact(RADIX - 1)
    {
        let mut powers = zeros;
        for (power, &value) in powers.iter_mut().zip(values) {
            *power = Lanes::<S>::splat(simd, value);
        }
        let block;
        (block, rest) = rest.split_at_mut(RADIX * stride);
        let mut rows = rows::<_, RADIX>(block, stride);
        for vector in 0..stride {
            let mut x = zeros;
            for (x, row) in x.iter_mut().zip(&rows) {
                *x = row[vector];
            }
            if INVERSE {
                inverse(&mut x, &powers);
            } else {
                forward(&mut x, &powers);
            }
            for (x, row) in x.iter().zip(&mut rows) {
                row[vector] = *x;
            }
        }
    }
}

/// Squares each leaf modulo `x⁸ − w⁴`, by way of four remainders of two terms.
#[inline(always)]
fn square_leaves<S: Simd>(simd: S, leaves: &mut [Lanes<S>], powers: &[f64]) {
    for (group, x) in leaves.as_chunks_mut::<LEAF_TERMS>().0.iter_mut().enumerate() {
        let first = group * S::f64s::LEN;
        let at = first / MAX_LANES * 6 * MAX_LANES + first % MAX_LANES;
        let parts = &powers[at..][..5 * MAX_LANES + S::f64s::LEN];
        let mut powers = [x[0]; 3];
        for (row, power) in powers.iter_mut().enumerate() {
            power.re = load(simd, parts, 2 * row * MAX_LANES);
            power.im = load(simd, parts, (2 * row + 1) * MAX_LANES);
        }
        let terms = unzipped(unzipped(unzipped(*x)));
        let mut low = [terms[0], terms[2], terms[4], terms[6]];
        let mut high = [terms[1], terms[3], terms[5], terms[7]];
        forward(&mut low, &powers);
        forward(&mut high, &powers);
        let mut root = powers[0];
        for (low, high) in low.iter_mut().zip(&mut high) {
            (*low, *high) = square_pair(*low, *high, root);
            root = Lanes::<S> { re: -root.im, im: root.re };
        }
        inverse(&mut low, &powers);
        inverse(&mut high, &powers);
        let terms = [low[0], high[0], low[1], high[1], low[2], high[2], low[3], high[3]];
        *x = zipped(zipped(zipped(terms)));
    }
}

/// `(low + high·x)²` modulo `x² − root`.
#[inline(always)]
fn square_pair<V: F64Vector>(
    low: ComplexVector<V>,
    high: ComplexVector<V>,
    root: ComplexVector<V>,
) -> (ComplexVector<V>, ComplexVector<V>) {
    let twice = low + low;
    let low_squared =
        ComplexVector { re: low.re.mul_sub(low.re, low.im * low.im), im: twice.re * low.im };
    let high_squared = ComplexVector {
        re: high.re.mul_sub(high.re, high.im * high.im),
        im: (high.re + high.re) * high.im,
    };
    (high_squared.times_plus(root, low_squared), twice * high)
}

/// The even terms, then the odd. Three of these give each leaf a lane.
#[inline(always)]
fn unzipped<V: F64Vector>(x: [ComplexVector<V>; LEAF_TERMS]) -> [ComplexVector<V>; LEAF_TERMS] {
    let mut y = x;
    unroll!(PAIR in [0 1 2 3] {
        (y[PAIR].re, y[PAIR + 4].re) = x[2 * PAIR].re.deinterleave(x[2 * PAIR + 1].re);
        (y[PAIR].im, y[PAIR + 4].im) = x[2 * PAIR].im.deinterleave(x[2 * PAIR + 1].im);
    });
    y
}

#[inline(always)]
fn zipped<V: F64Vector>(y: [ComplexVector<V>; LEAF_TERMS]) -> [ComplexVector<V>; LEAF_TERMS] {
    let mut x = y;
    unroll!(PAIR in [0 1 2 3] {
        (x[2 * PAIR].re, x[2 * PAIR + 1].re) = y[PAIR].re.interleave(y[PAIR + 4].re);
        (x[2 * PAIR].im, x[2 * PAIR + 1].im) = y[PAIR].im.interleave(y[PAIR + 4].im);
    });
    x
}
