//! Points that a formula proves never to escape: those in the main cardioid, in the period-2 bulb,
//! or on the real axis from −2 to ¼.
//!
//! Iteration is slow to prove the first two near their edges, and cannot prove the chaotic points
//! of the third. Each test leaves a margin for its own rounding.

use super::Task;
use crate::numeric::{Complex, Wide, WideComplex};
use crate::view::{Centre, Points};
use rayon::prelude::*;

/// Up to this limit, iterating costs less than testing.
const MOST_CHEAP_ITERATIONS: u64 = 8192;
/// Bounds the relative error of a few operations in f64.
const ROUNDING: f64 = 64.0 * f64::EPSILON;
/// More would only serve within 2⁻⁴⁰⁰⁰ of an end of the real segment.
const MOST_BITS: u32 = 4096;

/// Where a task's reference point lies.
#[derive(Clone, Copy)]
pub struct KnownInterior {
    from_cusp: WideComplex,
    /// The offsets from it that stay on the real segment, if it is real.
    segment: Option<[Wide; 2]>,
}

/// The test for the sites of one lattice.
pub struct SiteTest {
    /// Site zero's offset from the cusp, and the sum of the sizes that went into that.
    from_cusp: (Complex, f64),
    /// One over `scale` times the lattice's, so that they stay in range at any depth.
    origin: Complex,
    unit: Complex,
    scale: f64,
    segment: Option<[f64; 2]>,
}

impl KnownInterior {
    /// `None` if the test would not pay.
    pub fn of(task: &Task) -> Option<Self> {
        (task.iterations > MOST_CHEAP_ITERATIONS).then(|| {
            let bits = Centre::precision_for(task.pitch).min(MOST_BITS);
            let (re, im) = task.reference.to_floats(bits);
            let from_cusp = WideComplex::from_floats(&(re.clone() - 0.25), &im);
            let error = Wide::new(1.0, 4 - i64::from(bits));
            let end = |at: f64, inward: f64| {
                let offset = Wide::from_float(&(at - re.clone()));
                offset + (offset.abs() * ROUNDING + error) * inward
            };
            Self { from_cusp, segment: im.is_zero().then(|| [end(-2.0, 1.0), end(0.25, -1.0)]) }
        })
    }

    /// `None` if none of the `points` can pass.
    pub fn test_for(&self, points: &Points) -> Option<SiteTest> {
        let (lattice, [least, most]) = (points.lattice, points.bounds()?);
        let exponent = lattice.unit.exponent;
        let (reference, origin) = (self.from_cusp.to_complex(), lattice.origin.to_complex());
        let test = SiteTest {
            from_cusp: (reference + origin, reference.norm() + origin.norm()),
            origin: lattice.origin.in_units_of(exponent),
            unit: lattice.unit.mantissa,
            scale: Wide::new(1.0, exponent).to_f64(),
            segment: self.segment.map(|ends| ends.map(|end| end.in_units_of(exponent))),
        };
        test.may_pass_within(least, most).then_some(test)
    }
}

impl SiteTest {
    #[inline]
    pub fn passes(&self, [i, j]: [i32; 2]) -> bool {
        let step = self.unit * Complex::new(i.into(), j.into());
        let offset = self.origin + step;
        if offset.im == 0.0
            && self.segment.is_some_and(|[left, right]| (left..=right).contains(&offset.re))
        {
            return true;
        }
        let c = self.from_cusp.0 + step * self.scale;
        // No less than |c|, and the errors of c are in proportion to it.
        let size = self.from_cusp.1 + (step.re.abs() + step.im.abs()) * self.scale;
        let slope = size * size * (size + 1.0) + c.im.abs() + ROUNDING * size;
        cardioid(c) < -(ROUNDING * size * slope + f64::MIN_POSITIVE)
            || bulb(c) < -ROUNDING * (size + 1.0)
    }

    /// A bit for each point, the lowest first. `None` if none is set.
    pub fn mask(&self, points: &Points) -> Option<Vec<u32>> {
        let word = |number: usize| {
            let indices = (32 * number..points.len().min(32 * (number + 1))).rev();
            indices.fold(0, |word, at| word << 1 | u32::from(self.passes(points.site(at))))
        };
        let numbers = (0..points.len().div_ceil(32)).into_par_iter().with_min_len(256);
        Some(numbers.map(word).collect::<Vec<u32>>()).filter(|mask| mask.iter().any(|&it| it != 0))
    }

    /// False only if no site between these corners passes.
    fn may_pass_within(&self, least: [i32; 2], most: [i32; 2]) -> bool {
        let [first, last] = [least, most].map(|[i, j]| Complex::new(i.into(), j.into()));
        let (middle, half) = (self.unit * (first + last) * 0.5, (last - first) * 0.5);
        let height = self.unit.re.abs() * (half.im + 1.0) + self.unit.im.abs() * (half.re + 1.0);
        let c = self.from_cusp.0 + middle * self.scale;
        let radius = (self.unit * half).norm() * self.scale;
        // Neither function's gradient exceeds this in the disc.
        let slope = 8.0 * (c.norm() + radius + 1.0).powi(3);
        self.segment.is_some() && (self.origin + middle).im.abs() <= height
            || cardioid(c).min(bulb(c)) < slope * (radius + ROUNDING)
    }
}

/// Negative inside. `c` is measured from the cusp.
#[inline]
fn cardioid(c: Complex) -> f64 {
    let square = c.norm_squared();
    square * (square + c.re) - 0.25 * c.im * c.im
}

/// Negative inside. `c` is measured from the cusp.
#[inline]
fn bulb(c: Complex) -> f64 {
    Complex::new(c.re + 1.25, c.im).norm_squared() - 0.0625
}
