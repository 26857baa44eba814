//! Fits a signal's transfer to a frame.

use super::mapping::{Mapping, input, shape};
use super::scale::{MIN_SPREAD, SHARES};
use super::{
    Colouring, Curve, Differences, FixedTransfer, Lock, LogMap, LogMapCurve, Scale, Signal,
    Transfer,
};
use crate::view::Size;
use bytemuck::Zeroable;
use std::f64::consts::{LN_2, SQRT_2};

/// What a fixed curve must gain for one turn of the palette, at density 1.
const FIXED_TURN: f64 = 1024.0;
/// The doublings of distance in one turn of a logarithmic transfer.
const LOG2_DISTANCE_SPAN: f64 = 16.0;
/// log₂ of the greatest distances, in frame heights, that `auto` takes to 0 and to 1.
const LOG2_AUTO_DISTANCES: [f64; 2] = [-13.0, -1.5];
/// The periods in one turn of a linear transfer.
const PERIODS: f64 = 256.0;

/// A frame, as far as colours depend on it.
pub struct Fit {
    pub scale: Scale,
    /// The frame's width and height, in pixels.
    pub width: f64,
    pub height: f64,
    pub differences: Differences,
}

/// A mapping whose gain and phase are kept apart in f64, until they are final.
pub struct Fitted {
    mapping: Mapping,
    /// The place on the palette where the curve is zero, in turns.
    pub start: f64,
    /// The turns for each unit of the curve.
    pub gain: f64,
}

impl Fitted {
    /// Multiplies its places by `density`, and then adds `offset`.
    pub fn turned(self, density: f64, offset: f64) -> Self {
        Self { start: self.start * density + offset, gain: self.gain * density, ..self }
    }

    /// The mapping in f32. On a ring, whole turns are dropped first, while that is still exact.
    pub fn mapping(&self, is_ring: bool) -> Mapping {
        let phase = if is_ring { self.start.rem_euclid(1.0) } else { self.start };
        let held = |value: f64| value.clamp(-1e18, 1e18) as f32;
        Mapping { gain: held(self.gain), phase: held(phase), ..self.mapping }
    }
}

impl Fit {
    pub fn new(colouring: &Colouring, lock: Option<&Lock>, scale: &Scale, size: Size) -> Self {
        let height = f64::from(size.height);
        let (scale, width) = match lock {
            Some(lock) => (&lock.scale.completed_by(scale), lock.aspect * height),
            None => (scale, size.width.into()),
        };
        let lift = colouring.escape.map_or(0.0, |escape| escape.count_shift());
        Self { scale: scale.lifted(lift), width, height, differences: colouring.differences }
    }

    pub fn of(&self, signal: Signal, transfer: Transfer) -> Fitted {
        let input = match signal {
            Signal::Count | Signal::Waves => input::COUNT,
            Signal::WholeCount => input::WHOLE_COUNT,
            Signal::Distance => input::DISTANCE,
            Signal::Slope => input::SLOPE,
            Signal::Angle => input::ANGLE,
            Signal::FieldLines => input::FIELD_LINES,
            Signal::Stripes => input::STRIPES,
            Signal::Trap => input::TRAP,
            Signal::Atom | Signal::Period if transfer == Transfer::Auto => input::SCATTERED_PERIOD,
            Signal::Atom | Signal::Period => input::PERIOD,
            Signal::Multiplier => input::MULTIPLIER,
            Signal::MultiplierAngle => input::MULTIPLIER_ANGLE,
        };
        let blank = Mapping { input, least: f32::MIN, ..Mapping::zeroed() };
        let (mapping, start, gain) = match transfer {
            _ if signal == Signal::Distance => self.distance(blank, transfer),
            _ if !signal.is_count() => self.share(blank, transfer),
            Transfer::Fixed(fixed) if fixed.curve.is_by_distance() => self.steepness(fixed.curve),
            Transfer::Fixed(fixed) => self.fixed_count(blank, fixed),
            Transfer::Logmap(logmap) => bands(blank, logmap),
            fitted => self.fitted_count(blank, fitted),
        };
        Fitted { mapping, start, gain }
    }

    fn fitted_count(&self, blank: Mapping, transfer: Transfer) -> (Mapping, f64, f64) {
        let scale = &self.scale;
        let low = self.scale.low_count();
        let [middle, high] = [0.25..=0.75, 0.84..=0.99].map(|shares| scale.typical_rise(shares));
        let (shape, power, knee, turns) = match transfer {
            Transfer::Linear => (shape::STRAIGHT, 1.0, 1.0, 1.0),
            Transfer::Root => (shape::MIRRORED_POWER, 0.5, middle / 16.0, 1.0),
            Transfer::Log => (shape::MIRRORED_POWER, 0.0, middle / 8.0, 1.0),
            Transfer::Histogram => (shape::HISTOGRAM, 0.0, 1.0, 1.0),
            _ => (shape::MIRRORED_POWER, 0.0, middle, 0.76),
        };
        let origin = low.max(0.0) as u64;
        let mapping = Mapping {
            origin,
            shift: (origin as f64 - low) as f32,
            shape,
            power,
            knee: knee as f32,
            knots: knots(&scale.quantiles, low),
            ..blank
        };
        let top = if shape == shape::HISTOGRAM { 1.0 } else { mapping.curve(&[high as f32])[0] };
        (mapping, 0.0, (turns / top).into())
    }

    fn fixed_count(&self, blank: Mapping, fixed: FixedTransfer) -> (Mapping, f64, f64) {
        let shifted = |share: f64| {
            let count = self.scale.quantile(share) + fixed.shift;
            if fixed.whole { count.floor() } else { count }
        };
        let n = shifted(0.0).floor().max(1.0);
        let root = |power: f64| (shape::POWER, power, n, n.powf(power), power * n.powf(power));
        let (shape, power, knee, start, gain) = match fixed.curve {
            Curve::SquareRoot => root(1.0 / 2.0),
            Curve::CubeRoot => root(1.0 / 3.0),
            Curve::FourthRoot => root(1.0 / 4.0),
            Curve::Log => (shape::POWER, 0.0, n, n.ln(), 1.0),
            Curve::LogLog => (shape::LOG_LOG, 0.0, n + 1.0, n.ln_1p().ln_1p(), 1.0),
            Curve::Arctangent => (shape::ARCTANGENT, 0.0, n, n.atan(), 1.0),
            Curve::Stretched => {
                let gain = FIXED_TURN / (shifted(1.0) - shifted(0.0)).max(MIN_SPREAD);
                (shape::STRAIGHT, 1.0, 1.0, (n - shifted(0.0)) * gain, gain)
            }
            _ => (shape::STRAIGHT, 1.0, 1.0, n, 1.0),
        };
        let origin = (n - fixed.shift.floor()).max(0.0);
        let mapping = Mapping {
            origin: origin as u64,
            shift: (origin - n + fixed.shift) as f32,
            whole: fixed.whole.into(),
            shape,
            power: power as f32,
            knee: knee as f32,
            least: (fixed.least.max((fixed.curve == Curve::Log).into()) - n) as f32,
            ..blank
        };
        (mapping, start / FIXED_TURN, gain / FIXED_TURN)
    }

    /// Kalles Fraktaler's curves of steepness. The count's gradient is 1 / (ln 2 × distance).
    fn steepness(&self, curve: Curve) -> (Mapping, f64, f64) {
        /// Kalles Fraktaler rounds √2 to this.
        const ROUGH_SQRT_2: f64 = 1.414;
        let (input, factor) = match self.differences {
            Differences::Analytic => (input::STEEPNESS, 1.0),
            Differences::Traditional => (input::STEEPNESS_BY_AXES, ROUGH_SQRT_2 / LN_2),
            _ => (input::STEEPNESS, 2.0 * SQRT_2 / LN_2),
        };
        let power = match curve {
            Curve::DistanceLog => 0.0,
            Curve::DistanceRoot => 0.5,
            _ => 1.0,
        };
        let shape = shape::CAPPED_POWER;
        let knee = (factor * self.width / 640.0) as f32;
        (Mapping { input, shape, power, knee, ..Mapping::zeroed() }, 0.0, FIXED_TURN.recip())
    }

    /// The fitted curves put the frame's median distance at about a half.
    fn distance(&self, blank: Mapping, transfer: Transfer) -> (Mapping, f64, f64) {
        let middle = if transfer.is_fitted() { self.scale.clearance } else { 0.0 };
        let (shape, power, start, gain) = match transfer {
            Transfer::Linear => (shape::EXPONENTIAL, 1.0, 0.0, 0.5),
            Transfer::Root => (shape::EXPONENTIAL, 0.5, 0.0, 0.5),
            Transfer::Log => (shape::STRAIGHT, 0.0, 0.5, LOG2_DISTANCE_SPAN.recip()),
            Transfer::Auto | Transfer::Histogram => (shape::HISTOGRAM, 0.0, 0.0, 1.0),
            _ => (shape::STRAIGHT, 0.0, 1.0, LOG2_DISTANCE_SPAN.recip()),
        };
        let shift = -middle - self.height.log2();
        let mut knots = knots(&self.scale.distances, middle);
        // In an open frame, equal areas would spread the set's edge into a wide blur.
        for (share, knot) in knots.iter_mut().enumerate().filter(|_| transfer == Transfer::Auto) {
            let [lowest, highest] = LOG2_AUTO_DISTANCES;
            let log2_max = lowest + (highest - lowest) * share as f64 / SHARES as f64;
            *knot = knot.min((log2_max - middle) as f32);
        }
        (Mapping { shape, power, shift: shift as f32, knots, ..blank }, start, gain)
    }

    /// The mapping of a signal that runs from 0 to 1, or of a period.
    fn share(&self, blank: Mapping, transfer: Transfer) -> (Mapping, f64, f64) {
        let unit = if blank.input == input::PERIOD { PERIODS.recip() } else { 1.0 };
        let quantiles: &[f64] = match blank.input {
            input::STRIPES => &self.scale.stripes,
            input::TRAP => &self.scale.traps,
            _ => &[],
        };
        let capped = |blank, power, knee: f64| Mapping {
            shape: shape::CAPPED_POWER,
            power,
            knee: knee as f32,
            ..blank
        };
        match (transfer, quantiles) {
            (Transfer::Root, _) => (capped(blank, 0.5, unit), 0.0, 1.0),
            (Transfer::Log, _) => (capped(blank, 0.0, 15.0 * unit), 0.0, 16f64.ln().recip()),
            (Transfer::Histogram, [_, ..]) => (
                Mapping { shape: shape::HISTOGRAM, knots: knots(quantiles, 0.0), ..blank },
                0.0,
                1.0,
            ),
            (Transfer::Auto, [_, low, .., high, _]) => {
                let gain = (high - low).max(0.01).recip();
                (blank, -low * gain, gain)
            }
            _ => (blank, 0.0, unit),
        }
    }
}

/// The mapping of Fractint's `logmap`. Each band's number falls on the middle of its colour.
fn bands(blank: Mapping, logmap: LogMap) -> (Mapping, f64, f64) {
    let mapping = Mapping {
        // Fractint does not count the first step.
        origin: logmap.start + 1,
        whole: 1,
        shape: match logmap.curve {
            LogMapCurve::Log => shape::LOG_BANDS,
            LogMapCurve::Old => shape::OLD_LOG_BANDS,
            LogMapCurve::Root => shape::ROOT_BANDS,
        },
        power: logmap.early.into(),
        knee: logmap.gain() as f32,
        ..blank
    };
    (mapping, -0.5 / LogMap::BANDS, LogMap::BANDS.recip())
}

fn knots(quantiles: &[f64], origin: f64) -> [f32; SHARES + 1] {
    std::array::from_fn(|k| quantiles.get(k).map_or(0.0, |quantile| (quantile - origin) as f32))
}
