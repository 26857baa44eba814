//! The planes in which a point can be iterated with no reference.
//!
//! One is the whole set's. Each minibrot near the centre has another, by Douady and Hubbard's
//! renormalisation: a period takes z to `a·z² + b·δc + Z`, which is `w ← w² + c′` for `w = a·z`
//! and `c′ = a·(b·δc + Z)`. A large minibrot is slightly bent, and so its step has a short series.

use super::gate::Gate;
use super::map::Map;
use super::reference::Reference;
use super::series::SERIES_TERMS;
use super::skips::Jump;
use super::{ESCAPE_RADIUS, LEAF_STEPS};
use crate::numeric::{Complex, ComplexExp, FloatExp};

/// A point has left a minibrot once |w| exceeds this.
const MINIBROT_RADIUS: f64 = 2.5;
/// With a shorter period, or a greater first term at that radius, a plane does not pay.
const MIN_PERIOD: u64 = 8;
const MAX_BEND: f64 = 1.0 / 64.0;
/// No view that has the minibrot in sight has its centre further off than this, in c′.
const FURTHEST: f64 = 4096.0;
/// The relative error in the coefficients of the longest jumps.
const COEFFICIENT_ERROR: f64 = 64.0 * f64::EPSILON;
/// A centre that stays for so many laps is within about one over this of the minibrot.
const STAYING_LAPS: u32 = 4096;
/// A minibrot is worth it if it is this many pixels large, and no further from the centre.
const MIN_PIXELS: f64 = 8.0;
const FURTHEST_PIXELS: f64 = (1 << 14) as f64;
/// In pixels: the rounding that one step may have, and the shift from errors that all steps share.
const STEP_SHIFT: f64 = 1.0 / (1 << 12) as f64;
pub const WHOLE_SHIFT: f64 = 1.0 / (1 << 10) as f64;

/// A gate stands in for the orbit if it resolves the points within so many pixels of the centre.
pub const GATE_PIXELS: f64 = (1 << 16) as f64;

/// The error of a step in an arithmetic of so many bits.
pub fn rounding_of(bits: i64) -> f64 {
    FloatExp::new(1.0, -bits).to_f64()
}

#[derive(Clone)]
pub struct Plane {
    /// Iterations in a step.
    pub period: u32,
    /// `c′ = centre + factor·δc`
    pub centre: Complex,
    pub factor: ComplexExp,
    /// `w = scale·z`
    pub scale: ComplexExp,
    /// `w ← c′ + v·(1 + terms[0]·v + terms[1]·v² + …)`, where v is w².
    pub terms: Vec<Complex>,
    pub radius: f64,
    /// At a distance d from the centre, a step errs by `error + tilt·d + pull·d²`.
    pub error: f64,
    pub tilt: f64,
    pub pull: f64,
    pub gate: Option<Gate>,
}

impl Plane {
    /// The deepest first, and the whole set's last. `from_zero` has the maps of the first `jumps`.
    pub(super) fn all(reference: &Reference, jumps: &[Jump], from_zero: &[Map]) -> Vec<Self> {
        let whole = Self {
            period: 1,
            centre: reference.steps.values[1],
            factor: ComplexExp::ONE,
            scale: ComplexExp::ONE,
            terms: Vec::new(),
            radius: ESCAPE_RADIUS,
            error: 0.0,
            tilt: 0.0,
            pull: 0.0,
            gate: None,
        };
        let landings = jumps.iter().map(|jump| &jumps[jump.next as usize]);
        let laps = from_zero.iter().zip(landings);
        let laps =
            laps.map(|(&map, landing)| (map, landing.first_step as usize, landing.iteration));
        // The first leaf may span several short periods.
        let values = &reference.steps.values;
        let is_dip = |&at: &usize| values[1..at].iter().all(|z| z.norm() > values[at].norm());
        let dips = (1..jumps[0].steps as usize).rev().filter(is_dip);
        let laps = laps.chain(dips.map(|at| (Map::of_steps(&values[1..at]), at, at as u64)));
        let minibrot = |(map, start, period)| Self::of_minibrot(reference, &map, start, period);
        laps.filter_map(minibrot).chain([whole]).collect()
    }

    /// `lap` is the map of a period, from Z₀ to the stored value at `start`.
    fn of_minibrot(reference: &Reference, lap: &Map, start: usize, period: u64) -> Option<Self> {
        let (z, factor) = (reference.steps.wide(start), lap.a * lap.b);
        let is_countable = (MIN_PERIOD..=u64::from(u32::MAX) / LEAF_STEPS as u64).contains(&period);
        if !is_countable || factor.is_zero() || (lap.a * z).norm() > FloatExp::from(FURTHEST) {
            return None;
        }
        let stretch = (ComplexExp::ONE * lap.strain_u / (lap.a * lap.a)).to_complex();
        let square = MINIBROT_RADIUS * MINIBROT_RADIUS;
        let bend = stretch.norm() * square;
        if bend > MAX_BEND {
            return None;
        }
        // Only points that are leaving get beyond |w| = 2.
        let left_out = |terms: usize| 4.0 * (4.0 * stretch.norm()).powi(terms as i32 + 1);
        let count = (0..SERIES_TERMS).find(|&count| left_out(count) < f64::EPSILON);
        let count = count.unwrap_or(SERIES_TERMS);
        let (centre, pull) = ((lap.a * z).to_complex(), (lap.strain_c / factor.norm()).to_f64());
        let mut plane = Self {
            period: period as u32,
            centre,
            factor,
            scale: lap.a,
            terms: lap.series.stretched(stretch).corrections()[..count].into(),
            radius: MINIBROT_RADIUS,
            error: centre.norm() * COEFFICIENT_ERROR,
            tilt: pull * centre.norm(),
            pull,
            gate: None,
        };
        if (0.125..MINIBROT_RADIUS).contains(&centre.norm())
            && let Some((second, end)) = reference.stretch(start, period)
        {
            plane.calibrate([z, end], [lap.b, second.a * z * lap.b * 2.0 + second.b]);
        }
        plane.error += left_out(count) + f64::EPSILON;
        plane.tilt += COEFFICIENT_ERROR + pull * (2.0 * bend + plane.distance());
        Some(plane)
    }

    /// From Z and dZ/dc after one period and after two. The ratio of the two Z is exact to its
    /// last bit, and its slope includes the change of `scale` with c.
    fn calibrate(&mut self, [first, second]: [ComplexExp; 2], slopes: [ComplexExp; 2]) {
        let ratio = second / first;
        let rise = ratio.to_complex() - Complex::ONE;
        let rise_at = |c: Complex| {
            let [value, slope, _] = self.step(c, Complex::ZERO);
            (value / c, (slope - value / c) / c)
        };
        let mut centre = self.centre;
        for _ in 0..2 {
            let (value, slope) = rise_at(centre);
            centre = centre - (value - rise) / slope;
        }
        self.factor = (slopes[1] - ratio * slopes[0]) / (first * rise_at(centre).1);
        (self.centre, self.scale) = (centre, ComplexExp::from(centre) / first);
        (self.error, self.tilt) = (f64::EPSILON, 0.0);
    }

    /// Roughly how far the centre is from the minibrot.
    fn distance(&self) -> f64 {
        let (mut w, mut slope) = (self.centre, Complex::ONE);
        for _ in 0..STAYING_LAPS {
            if w.norm() > self.radius || slope.norm() > f64::from(STAYING_LAPS) {
                return self.radius / slope.norm();
            }
            let [next, derivative, _] = self.step(w, self.centre);
            (w, slope) = (next, derivative * slope + Complex::ONE);
        }
        f64::from(STAYING_LAPS).recip()
    }

    /// The steps after which all points in sight leave a minibrot, if they do so side by side.
    pub fn common_exit(&self, pitch: FloatExp) -> Option<u32> {
        if self.period == 1 || self.gate.is_some() {
            return None;
        }
        let reach = self.measure(pitch).to_f64() * FURTHEST_PIXELS;
        let (mut w, mut slope) = (self.centre, Complex::ONE);
        for steps in 1..STAYING_LAPS {
            let is_together = slope.norm() * reach < 1.0;
            if !is_together || w.norm() > self.radius {
                return is_together.then_some(steps);
            }
            let [next, derivative, _] = self.step(w, self.centre);
            (w, slope) = (next, derivative * slope + Complex::ONE);
        }
        None
    }

    /// One step from `w`, with its first and second derivatives.
    #[inline(always)]
    pub fn step(&self, w: Complex, c: Complex) -> [Complex; 3] {
        let v = w * w;
        let [mut value, mut first, mut second] = [Complex::ZERO; 3];
        for &term in self.terms.iter().rev().chain(&[Complex::ONE, c]) {
            [value, first, second] = [value * v + term, first * v + value, second * v + first];
        }
        [value, first * w * 2.0, first * 2.0 + second * v * 8.0]
    }

    /// How many of the terms it takes to leave none that changes a step by this `share` of it.
    pub fn terms_above(&self, share: f64) -> usize {
        let shows = |&at: &usize| self.terms[at].norm() * 4_f64.powi(at as i32 + 1) > share;
        (0..self.terms.len()).rfind(shows).map_or(0, |at| at + 1)
    }

    /// A distance in c, measured in this plane.
    pub fn measure(&self, distance: FloatExp) -> FloatExp {
        distance * self.factor.norm()
    }

    pub fn is_in_sight(&self, pitch: FloatExp) -> bool {
        let pixel = self.measure(pitch).to_f64();
        self.period == 1
            || pixel * MIN_PIXELS < 1.0
                && self.centre.norm() < self.radius + pixel * FURTHEST_PIXELS
    }

    /// Whether its steps, in so many `bits`, tell neighbouring pixels apart.
    pub fn resolves(&self, pitch: FloatExp, bits: i64) -> bool {
        let pixel = self.measure(pitch).to_f64();
        pixel * STEP_SHIFT >= rounding_of(bits) && pixel * WHOLE_SHIFT >= self.error
    }

    /// The greatest gap at which crossing the gate shifts no point visibly.
    pub fn exact_gap(&self, pitch: FloatExp, bits: i64) -> f64 {
        let (pixel, rounding) = (self.measure(pitch).to_f64(), rounding_of(bits));
        let noise = rounding + self.error + self.tilt * pixel * GATE_PIXELS;
        self.gate.as_ref().map_or(0.0, |gate| gate.exact_gap(pixel * WHOLE_SHIFT, noise, rounding))
    }

    /// Within so many pixels of the centre, points can be iterated here from their start.
    pub fn exact_reach(&self, pitch: FloatExp, bits: i64) -> f64 {
        let pixel = self.measure(pitch);
        let shift = pixel.to_f64() * WHOLE_SHIFT;
        let by_steps =
            if self.resolves(pitch, bits) { self.distance_within(shift, self.tilt) } else { 0.0 };
        let by_gate = self.gate.as_ref().map_or(0.0, |gate| {
            (self.exact_gap(pitch, bits) - gate.gap.norm())
                .min(self.distance_within(shift, gate.tilt))
        });
        in_pixels(by_steps.max(by_gate), pixel)
    }

    /// Whether that reach covers all of the minibrot that a view can show.
    pub fn is_exact_in_sight(&self, pitch: FloatExp, bits: i64) -> bool {
        let furthest = in_pixels(self.centre.norm() + self.radius, self.measure(pitch));
        self.exact_reach(pitch, bits) >= furthest.min(FURTHEST_PIXELS)
    }

    /// Within so many pixels, the errors that grow with the distance stay below `error`.
    pub fn reach_within(&self, pitch: FloatExp, error: f64) -> f64 {
        in_pixels(self.distance_within(error, self.tilt), self.measure(pitch))
    }

    fn distance_within(&self, error: f64, tilt: f64) -> f64 {
        // Zero over zero is no bound.
        (error / tilt).min((error / self.pull).sqrt()).min(f64::INFINITY)
    }
}

/// No point is further off than the most that this gives.
fn in_pixels(distance: f64, pixel: FloatExp) -> f64 {
    (FloatExp::from(distance.clamp(0.0, 1e100)) / pixel).to_f64().min(1e12)
}
