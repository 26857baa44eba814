//! Finds the nearly neutral cycles at which orbits about the centre may linger.

use crate::numeric::{Complex, FloatExp};
use crate::orbit::tower::level::{JULIA_RADIUS, Level, StepMap};
use std::f64::consts::TAU;

/// The longest cycle, in products of its level's steps.
const MAX_PRODUCTS: usize = 1024;
/// With more petals, too few terms of the normal form could be afforded.
const MAX_PETALS: usize = 128;
const NEWTON_STEPS: usize = 48;
/// Newton's method is on its way to no neutral cycle if a period has a greater derivative.
const MAX_MULTIPLIER: f64 = 8.0;
/// A cycle is nearly neutral if the logarithm of its multiplier has a real part below this.
const MAX_DRIFT: f64 = 1.0 / 128.0;
/// It is nearly parabolic if τ, which is q² times the logarithm's distance from that of a qth root
/// of unity, is below this. No passage serves a greater one.
const MAX_TAU: f64 = 1.0 / 32.0;
/// With coarser pixels, too few points linger for long.
const MAX_PIXEL: f64 = 1.0 / (1 << 18) as f64;
/// A typical point of a frame is so many pixels from any curve through its centre.
const TYPICAL_PIXELS: f64 = 64.0;

/// A cycle of the centre.
#[derive(Clone, Copy)]
pub struct NeutralCycle {
    pub level: usize,
    /// In steps of the level.
    pub period: usize,
    pub point: Complex,
    pub log_multiplier: Complex,
    /// By how much the logarithm of a typical point's distance from the cycle changes in a period.
    pub drift: f64,
}

/// A point of a cycle, at the offset where its multiplier is exactly `e^(2πi·turn/petals)`.
#[derive(Clone, Copy)]
pub struct ParabolicCycle {
    pub petals: usize,
    pub turn: usize,
    pub point: Complex,
    pub offset: Complex,
}

/// The value after one period from w, and its derivatives by w and by the offset.
#[derive(Clone, Copy)]
pub struct Jet {
    pub value: Complex,
    pub by_w: Complex,
    pub by_ww: Complex,
    pub by_c: Complex,
    pub by_wc: Complex,
}

impl Jet {
    pub fn new(map: &StepMap, w: Complex, period: usize) -> Self {
        let zero = Complex::ZERO;
        let start = Self { value: w, by_w: Complex::ONE, by_ww: zero, by_c: zero, by_wc: zero };
        (0..period).fold(start, |jet, _| {
            let [value, first, second] = map.step(jet.value);
            let [by_offset, by_both] = map.slope(jet.value);
            Self {
                value,
                by_w: first * jet.by_w,
                by_ww: first * jet.by_ww + second * jet.by_w * jet.by_w,
                by_c: first * jet.by_c + by_offset,
                by_wc: first * jet.by_wc + (second * jet.by_c + by_both) * jet.by_w,
            }
        })
    }

    /// The changes of w and the offset that close a cycle which misses its start by `miss`, and its
    /// wanted multiplier by `excess`.
    pub fn correction(&self, miss: Complex, excess: Complex) -> (Complex, Complex) {
        let by_w_less_one = self.by_w - Complex::ONE;
        let determinant = by_w_less_one * self.by_wc - self.by_c * self.by_ww;
        (
            (self.by_c * excess - miss * self.by_wc) / determinant,
            (miss * self.by_ww - by_w_less_one * excess) / determinant,
        )
    }

    /// At a periodic point, the derivatives by the offset of the point and of the multiplier's
    /// logarithm.
    pub fn speeds(&self) -> [Complex; 2] {
        let speed = self.by_c / (Complex::ONE - self.by_w);
        [speed, (self.by_wc + self.by_ww * speed) / self.by_w]
    }
}

/// The point of this period near `w` and its multiplier, by Newton's method within a `radius`.
pub fn periodic_point(
    map: &StepMap,
    mut w: Complex,
    period: usize,
    radius: f64,
) -> Option<[Complex; 2]> {
    for _ in 0..NEWTON_STEPS {
        let [change, multiplier] = map.newton_step(w, period, radius)?;
        // The miss is what rounding bounds. Near a cusp, the change is far greater.
        if (change * (Complex::ONE - multiplier)).norm() < 64.0 * f64::EPSILON {
            let w = if change.norm() < 1e-9 { w + change } else { w };
            return Some([w, map.newton_step(w, period, radius)?[1]]);
        }
        (multiplier.norm() < MAX_MULTIPLIER).then_some(())?;
        w = w + change;
    }
    None
}

impl NeutralCycle {
    /// Those that hold an orbit for the most iterations come first.
    pub fn all(levels: &[Level], pitch: FloatExp) -> Vec<Self> {
        let in_level = |index: usize| Self::in_level(levels, index, pitch);
        let found: Vec<Self> = (0..levels.len()).flat_map(in_level).collect();
        let iterations = |cycle: &Self| cycle.period as u64 * levels[cycle.level].period;
        // A fixed point of a level may be a shorter cycle, taken several times over.
        let repeats = |cycle: &Self, shorter: &Self| {
            let times = iterations(cycle) / iterations(shorter);
            let ratio = (cycle.log_multiplier - shorter.log_multiplier * times as f64).exp();
            times > 1
                && times * iterations(shorter) == iterations(cycle)
                && (ratio - Complex::ONE).norm() < 1e-9
        };
        let is_primitive = |cycle: &&Self| !found.iter().any(|shorter| repeats(cycle, shorter));
        let mut all: Vec<Self> = found.iter().filter(is_primitive).copied().collect();
        // A cycle may show in several levels, of which the deepest serves it best.
        let lingering = |cycle: &Self| {
            iterations(cycle) as f64 / cycle.drift * (1.0 + cycle.level as f64 / 64.0)
        };
        all.sort_by(|a, b| lingering(b).total_cmp(&lingering(a)));
        all
    }

    /// A cycle's period is a step at which the orbit of zero reaches a new low (Munafo's atom
    /// domains), and Newton's method finds it from there.
    fn in_level(levels: &[Level], index: usize, pitch: FloatExp) -> Vec<Self> {
        let level = &levels[index];
        // A deeper level that holds its whole Julia set shows the longer cycles.
        let is_closed = |deeper: &&Level| {
            deeper.domain.radius >= JULIA_RADIUS && deeper.centre().norm() < JULIA_RADIUS
        };
        let longest =
            levels[index + 1..].iter().find(is_closed).map_or(u64::MAX, |deeper| deeper.period - 1);
        let longest =
            (longest / level.period).min((MAX_PRODUCTS / (level.series.rows - 1)) as u64) as usize;
        let pixel = level.measure(pitch).to_f64();
        let radius = level.domain.radius;
        let map = level.at(Complex::ZERO);
        let mut found = Vec::new();
        let mut w = Complex::ZERO;
        let mut lowest = f64::MAX;
        for period in (1..=longest).take_while(|_| pixel < MAX_PIXEL) {
            w = map.step(w)[0];
            if w.norm() > radius {
                break;
            } else if w.norm() >= lowest * 0.95 {
                continue;
            }
            lowest = w.norm();
            // A real start would never reach the two cycles just outside a cusp.
            let start = w * Complex::new(1.0, 1.0 / 64.0);
            let Some([point, multiplier]) = periodic_point(&map, start, period, radius) else {
                continue;
            };
            let is_known = |cycle: &Self| (cycle.point - point).norm() < 1e-9;
            let log_multiplier = multiplier.ln();
            if log_multiplier.re.abs() < MAX_DRIFT && !found.iter().any(is_known) {
                // At a cusp the multiplier moves as the square root of the offset.
                let spread = TYPICAL_PIXELS * pixel;
                let speed = Jet::new(&map, point, period).speeds()[1].norm();
                let drift = log_multiplier.re.abs() + (speed * spread).min(spread.sqrt());
                found.push(Self { level: index, period, point, log_multiplier, drift });
            }
        }
        found
    }

    /// The parabolic cycle with the fewest petals that is near this one.
    pub fn parabolic(&self, level: &Level) -> Option<ParabolicCycle> {
        let turns = self.log_multiplier.im / TAU;
        let (petals, turn) = (1..=MAX_PETALS).find_map(|petals| {
            let turn = (turns * petals as f64).round();
            let root = Complex::new(0.0, TAU * turn / petals as f64);
            let tau = (self.log_multiplier - root).norm() * (petals * petals) as f64;
            (tau < MAX_TAU).then(|| (petals, turn.rem_euclid(petals as f64) as usize))
        })?;
        let mut cycle = ParabolicCycle { petals, turn, point: self.point, offset: Complex::ZERO };
        let mut miss = f64::NAN;
        for _ in 0..NEWTON_STEPS / 4 {
            let jet = Jet::new(&level.at(cycle.offset), cycle.point, self.period);
            let excess = jet.by_w - cycle.multiplier();
            let (shift, move_c) = jet.correction(jet.value - cycle.point, excess);
            cycle.point = cycle.point + shift;
            cycle.offset = cycle.offset + move_c;
            miss = excess.norm();
        }
        (miss < 1e-9).then_some(cycle)
    }
}

impl ParabolicCycle {
    pub fn multiplier(&self) -> Complex {
        Complex::from_degrees(360.0 * self.turn as f64 / self.petals as f64)
    }
}
