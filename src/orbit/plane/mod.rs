//! Renormalisation: the planes in which a point can be iterated with no reference.
//!
//! One is the whole set's. Each minibrot near the centre has another, by Douady and Hubbard's
//! renormalisation: a period takes z to `a·z² + b·δc + Z`, which is `w ← w² + c′` for `w = a·z`
//! and `c′ = a·(b·δc + Z)`. A large minibrot is slightly distorted, and so its step has a short
//! series.

mod passage;

pub use passage::{PASSAGE_ORDERS, ParabolicPassage, PassageRow};

use super::bla::{BlaMap, SERIES_TERMS};
use super::bla_table::BlaStep;
use super::reference::Reference;
use super::{ESCAPE_RADIUS, LEAF_STEPS};
use crate::numeric::{Complex, ComplexExp, FloatExp};

/// A point has left a minibrot once |w| exceeds this.
const MINIBROT_RADIUS: f64 = 2.5;
/// A plane does not pay if its period is shorter, or its series' first term at that radius is
/// greater.
const MIN_PERIOD: u64 = 8;
const MAX_DISTORTION: f64 = 1.0 / 64.0;
/// No view that has the minibrot in sight has its centre further off than this, in c′.
const MAX_DISTANCE: f64 = 4096.0;
/// The relative error in the coefficients of the longest BLA steps.
const COEFFICIENT_ERROR: f64 = 64.0 * f64::EPSILON;
/// A centre that stays for so many periods is within about one over this of the minibrot.
const STAYING_PERIODS: u32 = 4096;
/// A minibrot is in sight if it is at least so many pixels large, and at most so many from the
/// centre.
const MIN_PIXELS: f64 = 8.0;
const MAX_PIXELS_AWAY: f64 = (1 << 14) as f64;
/// The shift, in pixels, that the rounding of one step may cause.
const MAX_ROUNDING_SHIFT: f64 = 1.0 / (1 << 12) as f64;
/// The shift, in pixels, that may come from the errors which all steps share.
pub const MAX_SYSTEMATIC_SHIFT: f64 = 1.0 / (1 << 10) as f64;
/// The shift, in pixels, that may come from rounding a point's gap and the passage's length, which
/// is about two roundings of the gap. With three systematic errors it stays below 0.007 pixel.
const MAX_GAP_ROUNDING_SHIFT: f64 = 1.0 / (1 << 8) as f64;

/// A parabolic passage stands in for the orbit if it resolves the points within so many pixels.
pub const PASSAGE_PIXELS: f64 = (1 << 16) as f64;

/// The rounding error of a step, in an arithmetic of so many bits.
pub fn rounding_of(bits: i64) -> f64 {
    FloatExp::new(1.0, -bits).to_f64()
}

/// The coordinates w and c′ in which one period of a minibrot is nearly `w² + c′`.
#[derive(Clone)]
pub struct RenormalisedPlane {
    /// The iterations that one step stands for.
    pub period: u32,
    /// `c′ = centre + factor·δc`
    pub centre: Complex,
    pub factor: ComplexExp,
    /// `w = scale·z`
    pub scale: ComplexExp,
    /// `w ← c′ + v·(1 + terms[0]·v + terms[1]·v² + …)`, where v is w².
    pub terms: Vec<Complex>,
    /// A point leaves once |w| exceeds this.
    pub radius: f64,
    /// A step's error, by its order in the distance d of c′ from the centre. The whole error is
    /// `constant_error + linear_error·d + quadratic_error·d²`.
    pub constant_error: f64,
    pub linear_error: f64,
    pub quadratic_error: f64,
    pub passage: Option<ParabolicPassage>,
}

impl RenormalisedPlane {
    /// Finds an orbit's planes, the deepest first and the whole set's last. `from_zero` has the
    /// maps of the first entries of the `bla_table`.
    pub(super) fn all(
        reference: &Reference,
        bla_table: &[BlaStep],
        from_zero: &[BlaMap],
    ) -> Vec<Self> {
        let whole = Self {
            period: 1,
            centre: reference.steps.values[1],
            factor: ComplexExp::ONE,
            scale: ComplexExp::ONE,
            terms: Vec::new(),
            radius: ESCAPE_RADIUS,
            constant_error: 0.0,
            linear_error: 0.0,
            quadratic_error: 0.0,
            passage: None,
        };
        let landings = bla_table.iter().map(|bla| &bla_table[bla.next as usize]);
        let long = from_zero.iter().zip(landings);
        let long =
            long.map(|(&map, landing)| (map, landing.first_step as usize, landing.iteration));
        // The first leaf may span several short periods.
        let values = &reference.steps.values;
        let is_minimum = |&at: &usize| values[1..at].iter().all(|z| z.norm() > values[at].norm());
        let minima = (1..bla_table[0].steps as usize).rev().filter(is_minimum);
        let short = minima.map(|at| (BlaMap::of_steps(&values[1..at]), at, at as u64));
        let minibrot = |(map, start, period)| Self::of_minibrot(reference, &map, start, period);
        long.chain(short).filter_map(minibrot).chain([whole]).collect()
    }

    /// `map` is the map of one period, from Z₀ to the stored value at `start`.
    fn of_minibrot(reference: &Reference, map: &BlaMap, start: usize, period: u64) -> Option<Self> {
        let z = reference.steps.get(start);
        let factor = map.a * map.b;
        let is_countable = (MIN_PERIOD..=u64::from(u32::MAX) / LEAF_STEPS as u64).contains(&period);
        if !is_countable || factor.is_zero() || (map.a * z).norm() > FloatExp::from(MAX_DISTANCE) {
            return None;
        }
        let stretch = (ComplexExp::ONE * map.nonlinearity_u / (map.a * map.a)).to_complex();
        let square = MINIBROT_RADIUS * MINIBROT_RADIUS;
        let distortion = stretch.norm() * square;
        if distortion > MAX_DISTORTION {
            return None;
        }
        // Only points that are leaving get beyond |w| = 2.
        let left_out = |terms: usize| 4.0 * (4.0 * stretch.norm()).powi(terms as i32 + 1);
        let count = (0..SERIES_TERMS).find(|&count| left_out(count) < f64::EPSILON);
        let count = count.unwrap_or(SERIES_TERMS);
        let centre = (map.a * z).to_complex();
        let quadratic_error = (map.nonlinearity_c / factor.norm()).to_f64();
        let mut plane = Self {
            period: period as u32,
            centre,
            factor,
            scale: map.a,
            terms: map.series.stretched(stretch).corrections()[..count].into(),
            radius: MINIBROT_RADIUS,
            constant_error: centre.norm() * COEFFICIENT_ERROR,
            linear_error: quadratic_error * centre.norm(),
            quadratic_error,
            passage: None,
        };
        if (0.125..MINIBROT_RADIUS).contains(&centre.norm())
            && let Some((second, end)) = reference.stretch(start, period)
        {
            plane.calibrate([z, end], [map.b, second.a * z * map.b * 2.0 + second.b]);
        }
        plane.constant_error += left_out(count) + f64::EPSILON;
        plane.linear_error +=
            COEFFICIENT_ERROR + quadratic_error * (2.0 * distortion + plane.distance());
        Some(plane)
    }

    /// Refines the plane from Z and dZ/dc after one period and after two. The ratio of the two Z is
    /// exact to its last bit, and its derivative includes the change of `scale` with c.
    fn calibrate(&mut self, [first, second]: [ComplexExp; 2], dz_dc: [ComplexExp; 2]) {
        let ratio = second / first;
        let rise = ratio.to_complex() - Complex::ONE;
        let rise_at = |c: Complex| {
            let [value, derivative, _] = self.step(c, Complex::ZERO);
            (value / c, (derivative - value / c) / c)
        };
        let mut centre = self.centre;
        for _ in 0..2 {
            let (value, derivative) = rise_at(centre);
            centre = centre - (value - rise) / derivative;
        }
        self.factor = (dz_dc[1] - ratio * dz_dc[0]) / (first * rise_at(centre).1);
        self.centre = centre;
        self.scale = ComplexExp::from(centre) / first;
        self.constant_error = f64::EPSILON;
        self.linear_error = 0.0;
    }

    /// Roughly how far the centre is from the minibrot.
    fn distance(&self) -> f64 {
        let mut w = self.centre;
        let mut dz_dc = Complex::ONE;
        for _ in 0..STAYING_PERIODS {
            if w.norm() > self.radius || dz_dc.norm() > f64::from(STAYING_PERIODS) {
                return self.radius / dz_dc.norm();
            }
            let [next, derivative, _] = self.step(w, self.centre);
            w = next;
            dz_dc = derivative * dz_dc + Complex::ONE;
        }
        f64::from(STAYING_PERIODS).recip()
    }

    /// The steps after which all points in sight leave a minibrot, if they do so side by side.
    pub fn common_exit(&self, pitch: FloatExp) -> Option<u32> {
        if self.period == 1 || self.passage.is_some() {
            return None;
        }
        let reach = self.measure(pitch).to_f64() * MAX_PIXELS_AWAY;
        let mut w = self.centre;
        let mut dz_dc = Complex::ONE;
        for steps in 1..STAYING_PERIODS {
            let is_together = dz_dc.norm() * reach < 1.0;
            if !is_together || w.norm() > self.radius {
                return is_together.then_some(steps);
            }
            let [next, derivative, _] = self.step(w, self.centre);
            w = next;
            dz_dc = derivative * dz_dc + Complex::ONE;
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

    /// One step of Newton's method for a cycle of this `period`, from `w`. Returns the change to
    /// add to `w`, and the multiplier at `w`.
    #[inline]
    pub fn newton_step(&self, w: Complex, c: Complex, period: usize) -> (Complex, Complex) {
        let (end, multiplier) = (0..period).fold((w, Complex::ONE), |(w, product), _| {
            let [next, derivative, _] = self.step(w, c);
            (next, product * derivative)
        });
        ((end - w) / (Complex::ONE - multiplier), multiplier)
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
                && self.centre.norm() < self.radius + pixel * MAX_PIXELS_AWAY
    }

    /// Whether its steps, in so many `bits`, tell neighbouring pixels apart.
    pub fn resolves(&self, pitch: FloatExp, bits: i64) -> bool {
        let pixel = self.measure(pitch).to_f64();
        pixel * MAX_ROUNDING_SHIFT >= rounding_of(bits)
            && pixel * MAX_SYSTEMATIC_SHIFT >= self.constant_error
    }

    /// The greatest gap at which crossing the passage shifts no point visibly.
    pub fn exact_gap(&self, pitch: FloatExp, bits: i64) -> f64 {
        let pixel = self.measure(pitch).to_f64();
        let rounding = rounding_of(bits);
        let noise = rounding + self.constant_error + self.linear_error * pixel * PASSAGE_PIXELS;
        let by_rounding = pixel * MAX_GAP_ROUNDING_SHIFT / (2.0 * rounding);
        let by_time =
            |passage: &ParabolicPassage| passage.exact_gap(pixel * MAX_SYSTEMATIC_SHIFT, noise);
        self.passage.as_ref().map_or(0.0, by_time).min(by_rounding)
    }

    /// Points within so many pixels of the centre can be iterated here from their start.
    pub fn exact_reach(&self, pitch: FloatExp, bits: i64) -> f64 {
        let pixel = self.measure(pitch);
        let shift = pixel.to_f64() * MAX_SYSTEMATIC_SHIFT;
        let by_steps = if self.resolves(pitch, bits) {
            self.distance_within(shift, self.linear_error)
        } else {
            0.0
        };
        let by_passage = self.passage.as_ref().map_or(0.0, |passage| {
            (self.exact_gap(pitch, bits) - passage.gap.norm())
                .min(self.distance_within(shift, passage.linear_error))
        });
        in_pixels(by_steps.max(by_passage), pixel)
    }

    /// Whether that reach covers all of the minibrot that a view can show.
    pub fn is_exact_in_sight(&self, pitch: FloatExp, bits: i64) -> bool {
        let furthest = in_pixels(self.centre.norm() + self.radius, self.measure(pitch));
        self.exact_reach(pitch, bits) >= furthest.min(MAX_PIXELS_AWAY)
    }

    /// Within so many pixels, the errors that grow with the distance stay below `error`.
    pub fn reach_within(&self, pitch: FloatExp, error: f64) -> f64 {
        in_pixels(self.distance_within(error, self.linear_error), self.measure(pitch))
    }

    fn distance_within(&self, error: f64, linear_error: f64) -> f64 {
        // Zero over zero is no bound.
        (error / linear_error).min((error / self.quadratic_error).sqrt()).min(f64::INFINITY)
    }
}

/// A distance in the plane as a number of pixels. It is capped at more than any point is away.
fn in_pixels(distance: f64, pixel: FloatExp) -> f64 {
    (FloatExp::from(distance.clamp(0.0, 1e100)) / pixel).to_f64().min(1e12)
}
