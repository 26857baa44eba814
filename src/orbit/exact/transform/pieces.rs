//! The first stage and the last, between digits and remainders.
//!
//! The pieces are few, so they are evaluated directly. That serves any number of them, and wastes
//! no work on the zeros that pad a number or on the half of its square that is dropped.

use crate::numeric::Complex;
use crate::orbit::exact::vectors::{Lanes, rows, unroll};
use fearless_simd::prelude::*;

#[inline(always)]
pub fn evaluate<S: Simd, const PIECES: usize, const ROOTS: usize>(
    simd: S,
    digits: &mut [Lanes<S>],
    powers: &[Complex],
    remainders: &mut [Lanes<S>],
) {
    let vectors = remainders.len() / ROOTS;
    let digits = rows::<_, PIECES>(digits, vectors);
    let remainders = rows::<_, ROOTS>(remainders, vectors);
    let powers = &powers[..PIECES.div_ceil(2) * PIECES];
    let zero = Lanes::<S>::splat(simd, Complex::ZERO);
    for vector in 0..vectors {
        let mut x = [zero; PIECES];
        for (piece, x) in x.iter_mut().enumerate() {
            *x = digits[piece][vector];
        }
        unroll!(ROOT in [0 1 2 3] {
            if const { 2 * ROOT < PIECES } {
                let powers = &powers[ROOT * PIECES..];
                // Each of these has a sum of the even pieces, and one of the odd.
                let mut cosines = [x[0], x[1] * powers[1].re];
                let mut sines = [x[2] * powers[2].im, x[1] * powers[1].im];
                cosines[0] = x[2].scale_add(powers[2].re, cosines[0]);
                for piece in 3..PIECES {
                    cosines[piece % 2] = x[piece].scale_add(powers[piece].re, cosines[piece % 2]);
                    sines[piece % 2] = x[piece].scale_add(powers[piece].im, sines[piece % 2]);
                }
                let cosines = cosines[0].butterfly(cosines[1]);
                let sines = sines[0].butterfly(sines[1]);
                unroll!(SIDE in [0 1] {
                    if const { 2 * ROOT + SIDE < PIECES } {
                        let at = (4 * ROOT + 2 * SIDE) % ROOTS;
                        [remainders[at][vector], remainders[at + 1][vector]] =
                            cosines[SIDE].turned_butterfly(sines[SIDE]);
                    }
                });
            }
        });
    }
}

/// Gives the first half of the coefficients, times the number of roots. Returns the largest sum of
/// the remainders' squared magnitudes at any one place.
#[inline(always)]
pub fn interpolate<S: Simd, const PIECES: usize, const ROOTS: usize>(
    simd: S,
    remainders: &mut [Lanes<S>],
    powers: &[Complex],
    columns: &mut [Lanes<S>],
) -> f64 {
    let vectors = remainders.len() / ROOTS;
    let columns = rows::<_, PIECES>(columns, vectors);
    let remainders = rows::<_, ROOTS>(remainders, vectors);
    let powers = &powers[..PIECES.div_ceil(2) * PIECES];
    // The compiler knows that adding −0 changes nothing.
    let zero = Lanes::<S>::splat(simd, Complex::new(-0.0, -0.0));
    let mut largest = zero.re;
    for vector in 0..vectors {
        let mut energy = zero;
        for remainder in &remainders {
            let Lanes::<S> { re, im } = remainder[vector];
            energy = Lanes::<S> { re: re.mul_add(re, energy.re), im: im.mul_add(im, energy.im) };
        }
        largest = largest.max(energy.re + energy.im);
        let mut x = [zero; PIECES];
        unroll!(ROOT in [0 1 2 3] {
            if const { 2 * ROOT < PIECES } {
                let powers = &powers[ROOT * PIECES..];
                let at = 4 * ROOT % ROOTS;
                let value = remainders[at][vector];
                let conjugate = remainders[at + 1][vector];
                let [sum, difference] = value.butterfly(conjugate);
                let mut sums = [sum; 2];
                let mut differences = [difference; 2];
                if const { 2 * ROOT + 1 < PIECES } {
                    let at = (at + 2) % ROOTS;
                    let opposite = remainders[at][vector].butterfly(remainders[at + 1][vector]);
                    sums = sum.butterfly(opposite[0]);
                    differences = difference.butterfly(opposite[1]);
                }
                x[0] = x[0] + sums[0];
                for piece in 1..PIECES {
                    let difference = differences[piece % 2];
                    let turned = Lanes::<S> { re: difference.im, im: -difference.re };
                    x[piece] = sums[piece % 2].scale_add(powers[piece].re, x[piece]);
                    x[piece] = turned.scale_add(powers[piece].im, x[piece]);
                }
            }
        });
        for (piece, x) in x.into_iter().enumerate() {
            columns[piece][vector] = x;
        }
    }
    largest.as_slice().iter().copied().fold(0.0, f64::max)
}
