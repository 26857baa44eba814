//! Finds the nearly parabolic cycle at which a plane's centre lingers.

use crate::numeric::Complex;
use crate::orbit::RenormalisedPlane;
use std::f64::consts::TAU;
use std::ops::Range;

const MAX_PERIOD: usize = 1024;
/// With more petals, the series converge only where a passage takes millions of steps anyway.
const MAX_PETALS: usize = 5;
/// The orbit is examined after these many steps, for returns within a small part of that.
const TRIAL_STEPS: [usize; 4] = [1 << 9, 1 << 12, 1 << 15, 1 << 18];
const RETURN_PARTS: usize = 32;
/// With |dw/dw₁|² outside this range, the orbit is plainly attracted, or chaotic, or has escaped.
const LINGERING_RANGE: Range<f64> = 1e-60..1e40;
const NEWTON_STEPS: usize = 48;

/// A point of a cycle, at the c where the cycle's multiplier is exactly `e^(2πi·turn/petals)`.
#[derive(Clone, Copy)]
pub struct ParabolicCycle {
    pub period: usize,
    pub petals: usize,
    pub turn: usize,
    pub point: Complex,
    pub c: Complex,
}

/// The value after one period from w, and its derivatives by w and by c.
#[derive(Clone, Copy)]
pub struct Jet {
    pub value: Complex,
    pub by_w: Complex,
    pub by_ww: Complex,
    pub by_c: Complex,
    pub by_wc: Complex,
}

impl Jet {
    pub fn new(plane: &RenormalisedPlane, w: Complex, c: Complex, period: usize) -> Self {
        let zero = Complex::ZERO;
        let start = Self { value: w, by_w: Complex::ONE, by_ww: zero, by_c: zero, by_wc: zero };
        (0..period).fold(start, |jet, _| {
            let [value, first, second] = plane.step(jet.value, c);
            Self {
                value,
                by_w: first * jet.by_w,
                by_ww: first * jet.by_ww + second * jet.by_w * jet.by_w,
                by_c: first * jet.by_c + Complex::ONE,
                by_wc: first * jet.by_wc + second * jet.by_w * jet.by_c,
            }
        })
    }

    /// The changes of w and c that close a cycle which misses its start by `miss`, and its wanted
    /// multiplier by `excess`.
    pub fn correction(&self, miss: Complex, excess: Complex) -> (Complex, Complex) {
        let by_w_less_one = self.by_w - Complex::ONE;
        let determinant = by_w_less_one * self.by_wc - self.by_c * self.by_ww;
        (
            (self.by_c * excess - miss * self.by_wc) / determinant,
            (miss * self.by_ww - by_w_less_one * excess) / determinant,
        )
    }
}

/// The point of this period near `w`, by Newton's method.
pub fn periodic_point(
    plane: &RenormalisedPlane,
    mut w: Complex,
    c: Complex,
    period: usize,
) -> Complex {
    for _ in 0..NEWTON_STEPS {
        let (change, _) = plane.newton_step(w, c, period);
        w = w + change;
        if change.norm() < 256.0 * f64::EPSILON || !change.norm().is_finite() {
            break;
        }
    }
    w
}

impl ParabolicCycle {
    /// The cycles at which the centre may linger, the likeliest first. A parabolic cycle attracts
    /// the orbit of zero, so one that is nearly parabolic holds it for long.
    pub fn candidates(plane: &RenormalisedPlane) -> impl Iterator<Item = Self> {
        let mut w = plane.centre;
        let mut dz_dz1_squared = 1.0;
        let mut taken = 1;
        let places = TRIAL_STEPS.into_iter().map_while(move |steps| {
            while taken < steps && LINGERING_RANGE.contains(&dz_dz1_squared) {
                let [next, slope, _] = plane.step(w, plane.centre);
                w = next;
                dz_dz1_squared *= slope.norm_squared();
                taken += 1;
            }
            (taken == steps).then_some((w, steps / RETURN_PARTS))
        });
        places.filter_map(|(w, most)| Some((w, return_time(plane, w, most)?))).flat_map(
            move |(w, steps)| {
                // The cycle that the petals form has a multiplier near 1 too, so it comes last.
                let petals = (1..=MAX_PETALS).rev().filter(move |petals| steps % petals == 0);
                petals.filter_map(move |petals| Self::near(plane, w, steps / petals, petals))
            },
        )
    }

    fn near(plane: &RenormalisedPlane, w: Complex, period: usize, petals: usize) -> Option<Self> {
        if period > MAX_PERIOD {
            return None;
        }
        let mut cycle = Self { period, petals, turn: 0, point: w, c: plane.centre };
        if petals > 1 {
            cycle.point = periodic_point(plane, w, cycle.c, period);
            let turns = Jet::new(plane, cycle.point, cycle.c, period).by_w.ln().im / TAU;
            cycle.turn = (turns * petals as f64).round().rem_euclid(petals as f64) as usize;
            if (1..petals).any(|steps| (steps * cycle.turn).is_multiple_of(petals)) {
                return None;
            }
        }
        let mut miss = f64::NAN;
        for _ in 0..NEWTON_STEPS / 4 {
            let jet = Jet::new(plane, cycle.point, cycle.c, period);
            let excess = jet.by_w - cycle.multiplier();
            let (shift, move_c) = jet.correction(jet.value - cycle.point, excess);
            cycle.point = cycle.point + shift;
            cycle.c = cycle.c + move_c;
            miss = excess.norm();
        }
        (miss < 1e-9).then_some(cycle)
    }

    pub fn multiplier(&self) -> Complex {
        Complex::from_degrees(360.0 * self.turn as f64 / self.petals as f64)
    }
}

/// After how many steps the orbit of `w` is nearest to it, if it then also has a derivative near 1.
fn return_time(plane: &RenormalisedPlane, w: Complex, most: usize) -> Option<usize> {
    let mut now = w;
    let mut derivative = Complex::ONE;
    let mut nearest = f64::MAX;
    let mut found = None;
    for steps in 1..=most {
        let [next, slope, _] = plane.step(now, plane.centre);
        now = next;
        derivative = derivative * slope;
        // Halfway through a passage, some later return may be very slightly nearer.
        if (now - w).norm_squared() < nearest / 2.0 {
            nearest = (now - w).norm_squared();
            found = ((derivative - Complex::ONE).norm() < 0.25).then_some(steps);
        }
    }
    found
}
