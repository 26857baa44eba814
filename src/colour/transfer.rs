//! From a sample to a place on the palette. Twin: `shaders/colour.wesl`.
//!
//! Shaders have only f32, and counts run to 10¹⁵. So every curve is rewritten as its value at an
//! origin among the frame's counts, found in f64, plus a function of the small rise from there.

use super::scale::{LEAST_SPREAD, SHARES};
use super::{Colouring, Curve, FixedTransfer, Scale, Transfer};
use crate::engine::Sample;
use crate::gpu::{Layout, layout};
use crate::view::Size;
use bytemuck::{Pod, Zeroable};
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

/// With x = rise / knee: ((1 + x)^power − 1) / power, which is ln(1 + x) at power 0.
const POWER: u32 = 0;
/// The same, continued below the origin by symmetry.
const MIRRORED_POWER: u32 = 1;
const HISTOGRAM: u32 = 2;
const LOG_LOG: u32 = 3;
const ARCTANGENT: u32 = 4;
/// With g = knee / distance: g^power, or ln(1 + g) at power 0.
const DISTANCE: u32 = 5;

/// What a fixed curve must gain for one turn of the palette, at density 1.
const FIXED_TURN: f64 = 1024.0;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mapping {
    origin: u64,
    /// Added to the rise from `origin`.
    shift: f32,
    whole: u32,
    shape: u32,
    power: f32,
    knee: f32,
    /// The lowest rise at which the curve is defined.
    least: f32,
    gain: f32,
    phase: f32,
    padding: [u32; 2],
    /// The rise at each of the scale's quantiles.
    knots: [f32; SHARES + 1],
}

impl Mapping {
    pub const LAYOUT: Layout = layout!(Mapping: origin, shift, whole, shape, power, knee, least,
        gain, phase, padding, knots);

    pub fn new(colouring: &Colouring, scale: &Scale, size: Size) -> Self {
        let (mut mapping, start, gain) = match colouring.transfer {
            Transfer::Fixed(fixed) => Self::fixed(fixed, scale, size),
            fitted => Self::fitted(fitted, scale),
        };
        mapping.gain = (gain * colouring.density) as f32;
        mapping.phase = (start * colouring.density + colouring.offset).rem_euclid(1.0) as f32;
        mapping
    }

    /// Also gives the turns at the origin, and the turns for each unit of the curve.
    fn fitted(transfer: Transfer, scale: &Scale) -> (Self, f64, f64) {
        let low = scale.low_count();
        let [middle, high] = [0.25..=0.75, 0.84..=0.99].map(|shares| scale.typical_rise(shares));
        let (shape, power, knee, turns) = match transfer {
            Transfer::Linear => (MIRRORED_POWER, 1.0, high, 1.0),
            Transfer::Root => (MIRRORED_POWER, 0.5, middle / 16.0, 1.0),
            Transfer::Log => (MIRRORED_POWER, 0.0, middle / 8.0, 1.0),
            Transfer::Histogram => (HISTOGRAM, 0.0, 1.0, 0.92),
            Transfer::Auto | Transfer::Fixed(_) => (MIRRORED_POWER, 0.0, middle, 0.76),
        };
        let origin = low.max(0.0) as u64;
        let mapping = Self {
            origin,
            shift: (origin as f64 - low) as f32,
            shape,
            power,
            knee: knee as f32,
            least: f32::MIN,
            knots: std::array::from_fn(|k| (scale.quantile(k as f64 / SHARES as f64) - low) as f32),
            ..Self::zeroed()
        };
        let gain = if shape == HISTOGRAM { 1.0 } else { turns / mapping.curve(high as f32, 0.0) };
        (mapping, 0.0, gain.into())
    }

    fn fixed(fixed: FixedTransfer, scale: &Scale, size: Size) -> (Self, f64, f64) {
        let shifted = |share: f64| {
            let count = scale.quantile(share) + fixed.shift;
            if fixed.whole { count.floor() } else { count }
        };
        let n = shifted(0.0).floor().max(1.0);
        let root = |power: f64| (POWER, power, n, n.powf(power), power * n.powf(power));
        let by_distance = |power: f64| (DISTANCE, power, f64::from(size.width) / 640.0, 0.0, 1.0);
        let (shape, power, knee, start, gain) = match fixed.curve {
            Curve::Linear => (MIRRORED_POWER, 1.0, 1.0, n, 1.0),
            Curve::SquareRoot => root(1.0 / 2.0),
            Curve::CubeRoot => root(1.0 / 3.0),
            Curve::FourthRoot => root(1.0 / 4.0),
            Curve::Log => (POWER, 0.0, n, n.ln(), 1.0),
            Curve::LogLog => (LOG_LOG, 0.0, n + 1.0, n.ln_1p().ln_1p(), 1.0),
            Curve::Arctangent => (ARCTANGENT, 0.0, n, n.atan(), 1.0),
            Curve::Stretched => {
                let gain = FIXED_TURN / (shifted(1.0) - shifted(0.0)).max(LEAST_SPREAD);
                (MIRRORED_POWER, 1.0, 1.0, (n - shifted(0.0)) * gain, gain)
            }
            Curve::Distance => by_distance(1.0),
            Curve::DistanceLog => by_distance(0.0),
            Curve::DistanceRoot => by_distance(0.5),
        };
        let origin = (n - fixed.shift.floor()).max(0.0);
        let mapping = Self {
            origin: origin as u64,
            shift: (origin - n + fixed.shift) as f32,
            whole: fixed.whole.into(),
            shape,
            power: power as f32,
            knee: knee as f32,
            least: (if fixed.curve == Curve::Log { 1.0 - n } else { -n }) as f32,
            ..Self::zeroed()
        };
        (mapping, start / FIXED_TURN, gain / FIXED_TURN)
    }

    /// How far an escaped sample's count lies above the origin.
    #[inline(always)]
    pub fn rise(&self, sample: Sample) -> f32 {
        // In halves, which more processors convert in vectors. The low one is signed, so that a
        // small fall below the origin stays exact.
        let steps = sample.count.wrapping_sub(self.origin);
        let (low, high) = (steps as i32, (steps.wrapping_add(1 << 31) >> 32) as i32);
        let part = sample.fraction + self.shift;
        let part = if self.whole == 0 { part } else { part.floor() };
        (high as f32 * 4_294_967_296.0 + low as f32 + part).max(self.least)
    }

    /// Turns each rise into turns of the palette, for samples at `distances` pixels from the set.
    #[inline(always)]
    pub fn place(&self, rises: &mut [f32], distances: &[f32]) {
        if self.shape == MIRRORED_POWER && self.power == 0.0 {
            // The default has a loop of its own, which has no branches and so runs in vectors.
            for rise in rises {
                *rise = self.phase + self.gain * log_1p((*rise / self.knee).abs()).copysign(*rise);
            }
        } else {
            for (rise, distance) in rises.iter_mut().zip(distances) {
                *rise = self.phase + self.gain * self.curve(*rise, distance.max(1e-20));
            }
        }
    }

    /// The place of a smooth count, on a curve that does not depend on distance.
    pub fn turns_at(&self, count: f64) -> f64 {
        let rise = (count - self.origin as f64) as f32 + self.shift;
        (self.phase + self.gain * self.curve(rise.max(self.least), 1.0)).into()
    }

    #[inline(always)]
    fn curve(&self, rise: f32, distance: f32) -> f32 {
        let x = rise / self.knee;
        match self.shape {
            POWER => self.power_curve(x),
            MIRRORED_POWER => self.power_curve(x.abs()).copysign(x),
            HISTOGRAM => self.rank(rise),
            LOG_LOG => log_1p(log_1p(x) / (1.0 + self.knee.ln())),
            ARCTANGENT => (rise / (1.0 + self.knee * (self.knee + rise))).atan(),
            _ => {
                let g = self.knee / distance;
                if self.power == 0.0 { log_1p(g) } else { g.powf(self.power).min(1024.0) }
            }
        }
    }

    #[inline(always)]
    fn power_curve(&self, x: f32) -> f32 {
        match self.power {
            1.0 => x,
            0.0 => log_1p(x),
            power => (power * log_1p(x)).exp_m1() / power,
        }
    }

    /// The share of the frame that lies below `rise`.
    fn rank(&self, rise: f32) -> f32 {
        let share = self.knots[1..SHARES].partition_point(|knot| *knot <= rise);
        let (below, above) = (self.knots[share], self.knots[share + 1]);
        let along = ((rise - below) / (above - below).max(1e-6)).clamp(0.0, 1.0);
        (share as f32 + along) / SHARES as f32
    }
}

/// Finite at −1, where the roots' curves begin. Written out, so that it runs in vectors.
#[inline(always)]
fn log_1p(x: f32) -> f32 {
    // 1 + x = 2^octaves × m with m within √2 of 1, and ln m = 2 artanh((m − 1) / (m + 1)).
    let bits = (1.0 + x).max(1e-30).to_bits() as i32;
    let octaves = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let excess =
        if octaves == 0 { x } else { f32::from_bits((bits - (octaves << 23)) as u32) - 1.0 };
    let ratio = excess / (2.0 + excess);
    let square = ratio * ratio;
    let series = 1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0)));
    2.0 * ratio * series + octaves as f32 * LN_2
}
