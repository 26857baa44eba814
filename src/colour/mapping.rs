//! From a sample to a place on a palette. Twin: `shaders/colour/mapping.wesl`.
//!
//! Shaders have only f32, and counts run to 10¹⁵. So every curve is rewritten as its value at an
//! origin among the frame's counts, found in f64, plus a function of the small rise from there.

use super::scale::SHARES;
use super::signals::Signals;
use super::vector_math::{argument, each, exp2, log_1p, log2, mix, saturate, sine};
use crate::engine::Sample;
use crate::gpu::{Shader, shader_struct};
use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

/// Declares a module of numbers that the shader switches on, with a list of them by name.
macro_rules! codes {
    ($(#[$doc:meta])* $module:ident { $($(#[$own_doc:meta])* $name:ident = $code:literal,)* }) => {
        $(#[$doc])*
        pub mod $module {
            $($(#[$own_doc])* pub const $name: u32 = $code;)*
            pub(super) const ALL: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
        }
    };
}

codes! {
    /// What a mapping measures.
    input {
        COUNT = 0,
        WHOLE_COUNT = 1,
        /// One over the distance in pixels.
        STEEPNESS = 2,
        /// The sum of the steepness along the axes and the diagonals.
        STEEPNESS_BY_AXES = 3,
        /// log₂ of the distance in pixels.
        DISTANCE = 4,
        SLOPE = 5,
        ANGLE = 6,
        FIELD_LINES = 7,
        STRIPES = 8,
        TRAP = 9,
        PERIOD = 10,
        /// The period times the golden ratio, in turns, so that no two near ones look alike.
        SCATTERED_PERIOD = 11,
        MULTIPLIER = 12,
        MULTIPLIER_ANGLE = 13,
    }
}

codes! {
    /// The curve that a mapping applies to its input x.
    shape {
        STRAIGHT = 0,
        /// ((1 + x / knee)^power − 1) / power, which is ln(1 + x / knee) at power 0.
        POWER = 1,
        /// The power curve, continued below the origin by symmetry.
        MIRRORED_POWER = 2,
        HISTOGRAM = 3,
        LOG_LOG = 4,
        ARCTANGENT = 5,
        /// With g = knee × x: g^power up to 1024, or ln(1 + g) at power 0.
        CAPPED_POWER = 6,
        /// 2^(power × x).
        EXPONENTIAL = 7,
        /// Fractint's bands, with `knee` as their gain.
        LOG_BANDS = 8,
        OLD_LOG_BANDS = 9,
        ROOT_BANDS = 10,
    }
}

/// Field lines in each turn of the final angle.
const FIELD_LINES: f32 = 2.0;
/// 2³² over the golden ratio, as in Knuth's multiplicative hash.
const GOLDEN_TURN: u32 = 0x9e37_79b9;
/// Kalles Fraktaler caps its curves of distance here.
const MAX_CAPPED_POWER: f32 = 1024.0;

shader_struct! {
    /// Takes a signal to the place `phase + gain × curve(input)` on a palette. A
    /// [`Fit`](super::fit::Fit) makes one.
    #[derive(Debug)]
    pub struct Mapping {
        /// The count from which rises are measured.
        pub origin: u64,
        pub input: u32,
        /// Added to the input, which for a count is its rise from `origin`.
        pub shift: f32,
        /// 1 to round a count down.
        pub whole: u32,
        pub shape: u32,
        pub power: f32,
        /// The input about which the curve bends.
        pub knee: f32,
        /// The lowest rise at which the curve is defined.
        pub least: f32,
        pub gain: f32,
        pub phase: f32,
        pub padding: u32,
        /// The input at each of the scale's quantiles.
        pub knots: [f32; SHARES + 1],
    }
}

impl Mapping {
    /// Gives a shader the layout and the constants of its twin.
    pub fn declare(mut shader: Shader) -> Shader {
        for (prefix, codes) in [("INPUT", input::ALL), ("SHAPE", shape::ALL)] {
            for (name, code) in codes {
                shader = shader.constant(&format!("{prefix}_{name}"), code);
            }
        }
        shader
            .constant("FIELD_LINES", FIELD_LINES)
            .constant("GOLDEN_TURN", GOLDEN_TURN)
            .constant("MAX_CAPPED_POWER", MAX_CAPPED_POWER)
            .constant("SCALE_SHARES", SHARES)
            .layout(Self::LAYOUT)
    }

    #[inline(always)]
    pub fn curves<const N: usize>(&self, signals: &Signals<'_, N>) -> [f32; N] {
        self.curve(&self.inputs(signals))
    }

    /// The place of a smooth count, on a curve of the count.
    pub fn turns_at(&self, count: f64) -> f64 {
        let rise = (count - self.origin as f64) as f32 + self.shift;
        (self.phase + self.gain * self.curve(&[rise.max(self.least)])[0]).into()
    }

    #[inline(always)]
    fn inputs<const N: usize>(&self, signals: &Signals<'_, N>) -> [f32; N] {
        let gap = |k: usize| signals.gap[k].max(1e-20);
        match self.input {
            input::COUNT => self.rises(signals.samples, &signals.fraction),
            input::WHOLE_COUNT => self.rises(signals.samples, &signals.steps),
            input::STEEPNESS => each(|k| gap(k).recip()),
            input::STEEPNESS_BY_AXES => each(|k| {
                let x = (signals.right[k] / gap(k)).abs();
                let y = (signals.up[k] / gap(k)).abs();
                (x + y + (x + y + (x - y).abs()) * FRAC_1_SQRT_2) / gap(k)
            }),
            input::DISTANCE => each(|k| log2(gap(k)) + self.shift),
            input::SLOPE => each(|k| argument(signals.right[k], signals.up[k])),
            input::ANGLE => signals.angle,
            input::FIELD_LINES => {
                // The angle doubles from one count to the next, so a finer wave fades in.
                let angles: [f32; N] = signals.of_details(|detail| detail.angle * FIELD_LINES);
                let mut shares = [0.0; N];
                for (share, sample) in shares.iter_mut().zip(signals.samples) {
                    *share = saturate(sample.fraction + 3.0);
                }
                let cosine = |turns: f32| sine(turns + 0.25);
                each(|k| 0.5 + 0.5 * mix(cosine(angles[k]), cosine(2.0 * angles[k]), shares[k]))
            }
            input::STRIPES => signals.of_details(|detail| detail.trace.stripes()),
            input::TRAP => signals.of_details(|detail| detail.trace.trap()),
            input::PERIOD => signals.of_details(|detail| detail.trace.period as f32),
            input::SCATTERED_PERIOD => signals.of_details(|detail| {
                (detail.trace.period.wrapping_mul(GOLDEN_TURN) >> 8) as f32 / (1 << 24) as f32
            }),
            input::MULTIPLIER => signals.of_details(|detail| detail.trace.multiplier().0),
            _ => signals.of_details(|detail| detail.trace.multiplier().1),
        }
    }

    /// How far each escaped sample's count lies above the origin.
    #[inline(always)]
    fn rises<const N: usize>(&self, samples: &[Sample], fractions: &[f32; N]) -> [f32; N] {
        let mut rises = [0.0; N];
        for k in 0..samples.len().min(N) {
            // In halves, which more processors convert in vectors. The low one is signed, so that
            // a small fall below the origin stays exact.
            let steps = samples[k].count.wrapping_sub(self.origin);
            let low = steps as i32;
            let high = (steps.wrapping_add(1 << 31) >> 32) as i32;
            let part = fractions[k] + self.shift;
            let part = if self.whole == 0 { part } else { part.floor() };
            rises[k] = (high as f32 * 4_294_967_296.0 + low as f32 + part).max(self.least);
        }
        rises
    }

    /// Each shape has a loop of its own, which has no branches and so runs in vectors.
    #[inline(always)]
    pub fn curve<const N: usize>(&self, x: &[f32; N]) -> [f32; N] {
        let Self { knee, power, .. } = *self;
        let log_band = |rise: f32| (knee * log_1p(rise.max(1.0) - 1.0)).floor() + 1.0;
        match self.shape {
            shape::STRAIGHT => *x,
            shape::POWER => self.power_curve(&each(|k| x[k] / knee)),
            shape::MIRRORED_POWER => {
                let sizes: [f32; N] = self.power_curve(&each(|k| (x[k] / knee).abs()));
                each(|k| sizes[k].copysign(x[k]))
            }
            shape::HISTOGRAM => self.ranks(x),
            shape::LOG_LOG => {
                let level = 1.0 + knee.ln();
                each(|k| log_1p(log_1p(x[k] / knee) / level))
            }
            shape::ARCTANGENT => each(|k| (x[k] / (1.0 + knee * (knee + x[k]))).atan()),
            shape::CAPPED_POWER if power == 0.0 => each(|k| log_1p(knee * x[k])),
            shape::CAPPED_POWER if power == 1.0 => each(|k| (knee * x[k]).min(MAX_CAPPED_POWER)),
            shape::CAPPED_POWER => each(|k| (knee * x[k]).max(0.0).sqrt().min(MAX_CAPPED_POWER)),
            shape::EXPONENTIAL => each(|k| exp2(power * x[k])),
            shape::LOG_BANDS => each(|k| match x[k] {
                ..=1.0 => 1.0,
                rise if rise <= knee * log_1p(rise - 1.0) => rise + power,
                rise => log_band(rise),
            }),
            shape::OLD_LOG_BANDS => each(|k| log_band(x[k])),
            _ => each(|k| x[k].max(0.0).min((knee * x[k].max(0.0).sqrt()).floor()) + 1.0),
        }
    }

    #[inline(always)]
    fn power_curve<const N: usize>(&self, x: &[f32; N]) -> [f32; N] {
        let exp_m1 = |y: f32| {
            let tail = 1.0 / 6.0 + y * (1.0 / 24.0 + y * (1.0 / 120.0 + y * (1.0 / 720.0)));
            if y.abs() < 0.25 { y * (1.0 + y * (0.5 + y * tail)) } else { exp2(y * LOG2_E) - 1.0 }
        };
        match self.power {
            0.0 => each(|k| log_1p(x[k])),
            power => each(|k| exp_m1(power * log_1p(x[k])) / power),
        }
    }

    /// The share of the frame that lies below each input, by binary search.
    #[inline(always)]
    fn ranks<const N: usize>(&self, x: &[f32; N]) -> [f32; N] {
        let knot = |share: u32| self.knots[share as usize % (SHARES + 1)];
        let mut shares = [0; N];
        for stride in [32, 16, 8, 4, 2, 1] {
            for k in 0..N {
                let next = shares[k] + stride;
                shares[k] += stride * u32::from((next < SHARES as u32) & (knot(next) <= x[k]));
            }
        }
        each(|k| {
            let below = knot(shares[k]);
            let above = knot(shares[k] + 1);
            let along = saturate((x[k] - below) / (above - below).max(1e-6));
            (shares[k] as f32 + along) / SHARES as f32
        })
    }
}
