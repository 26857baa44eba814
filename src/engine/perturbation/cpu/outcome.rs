//! The samples of a pack's escaped points, eight at a time. Scalar twin: `engine/sample.rs`.

use super::lanes::*;
use super::pack::{State, each_lane};
use crate::engine::{Detail, Sample, Status, Tile};
use crate::numeric::Complex;
use fearless_simd::prelude::*;
use std::f64::consts::{LN_2, SQRT_2, TAU};

#[inline(always)]
pub fn record_escapes<S: Simd>(simd: S, state: &State, lanes: LaneSet, tile: &mut Tile) {
    let z = state.delta.load(simd).bare();
    let octaves = precise_log2(z.norm_squared());
    let fractions = (-precise_log2(octaves) + 2.0).to_array();
    for lane in each_lane(lanes) {
        tile.samples[state.index[lane] as usize] = Sample {
            count: state.count[lane] as i64 as u64,
            fraction: fractions[lane] as f32,
            status: Status::Escaped as u32,
        };
    }
    if tile.details.is_empty() {
        return;
    }
    let distance = distance(z.scaled(octaves * (LN_2 / 2.0)), state.slope.load(simd));
    let (re, im, angles) = (distance.re.to_array(), distance.im.to_array(), turns(z).to_array());
    for lane in each_lane(lanes) {
        tile.details[state.index[lane] as usize] = Detail {
            distance: [re[lane] as f32, im[lane] as f32],
            angle: angles[lane] as f32,
            ..Detail::default()
        };
    }
}

/// `reach / slope`, held within the range of a [`Detail`].
#[inline(always)]
fn distance<S: Simd>(reach: Pair<S>, slope: WidePair<S>) -> Pair<S> {
    let simd = reach.re.simd;
    let slope = slope.normalised();
    let flat = WidePair::splat(simd, Complex::ONE, -999.0);
    let slope = flat.or(slope.mantissa.norm_squared().simd_eq(0.0), slope);
    let inverse = Pair { im: -slope.mantissa.im, ..slope.mantissa };
    let mantissa = reach.times(inverse).scaled(inverse.norm_squared().recip());
    let quotient = WidePair { mantissa, exponent: -slope.exponent }.normalised();
    let most = Detail::DISTANCE_OCTAVES as f64;
    WidePair { exponent: quotient.exponent.clamp(-most, most), ..quotient }.bare()
}

/// To f32's precision.
#[inline(always)]
fn precise_log2<S: Simd>(x: Real<S>) -> Real<S> {
    let whole = log2(x * SQRT_2).floor();
    let near_one = x * exp2(-whole);
    odd_series((near_one - 1.0) / (near_one + 1.0), 1.0).mul_add(2.0 / LN_2, whole)
}

/// The argument, from 0 to 1.
#[inline(always)]
fn turns<S: Simd>(z: Pair<S>) -> Real<S> {
    let (re, im) = (z.re.abs(), z.im.abs());
    // The tangent of half the angle from the diagonal, then of a quarter of it.
    let half = (im - re) / ((z.norm_squared() * 2.0).sqrt() + im + re);
    let quarter = half / (half.mul_add(half, 1.0).sqrt() + 1.0);
    let first = odd_series(quarter, -1.0).mul_add(4.0 / TAU, 0.125);
    let upper = z.re.simd_lt(0.0).select(-first + 0.5, first);
    z.im.simd_lt(0.0).select(-upper + 1.0, upper).max(0.0)
}

/// `t + sign·t³/3 + t⁵/5 + …`, for |t| up to 0.2: atanh, or with a negative sign atan.
#[inline(always)]
fn odd_series<S: Simd>(t: Real<S>, sign: f64) -> Real<S> {
    let square = t * t * sign;
    let tail = square.mul_add(1.0 / 9.0, 1.0 / 7.0).mul_add(square, 1.0 / 5.0);
    tail.mul_add(square, 1.0 / 3.0).mul_add(square, 1.0) * t
}
