//! Points that a formula proves never to escape, in the whole set and at a neutral cycle.
//!
//! Iteration is slow to prove a cardioid or a bulb near its edge, and cannot prove the chaotic
//! points of the real axis. Each test leaves a margin for its own errors.

mod neutral_cycle;
mod whole_set;

use super::Task;
use crate::numeric::Complex;
use crate::orbit::Tower;
use crate::view::{Matrix, Points};
use neutral_cycle::{NeutralCycle, NeutralCycleTest};
use rayon::prelude::*;
use whole_set::{WholeSet, WholeSetTest};

/// Up to this limit, iterating costs less than testing.
const MAX_CHEAP_ITERATIONS: u64 = 8192;
/// Bounds the relative error of a few operations in f64.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// What lies about a task's reference point.
pub struct KnownInterior {
    whole_set: WholeSet,
    cycles: Vec<NeutralCycle>,
}

/// The test for the sites of one lattice.
pub struct SiteTest {
    stretch: Matrix,
    whole_set: Option<WholeSetTest>,
    cycles: Vec<NeutralCycleTest>,
}

/// A box of stretched sites, given by its middle and the offset from there to a corner.
#[derive(Clone, Copy)]
struct SiteBox {
    middle: Complex,
    half: Complex,
}

impl KnownInterior {
    /// It is `None` if the tests would not pay, and in a Julia set, of which they say nothing.
    pub fn of(task: &Task, tower: &Tower) -> Option<Self> {
        let cycles = NeutralCycle::all(tower);
        let pays = task.iterations > MAX_CHEAP_ITERATIONS || !cycles.is_empty();
        (pays && task.julia.is_none()).then(|| Self { whole_set: WholeSet::new(task), cycles })
    }

    /// `None` if none of the `points` can pass.
    pub fn test_for(&self, points: &Points) -> Option<SiteTest> {
        let [first, last] = points.bounds()?.map(|[i, j]| Complex::new(i.into(), j.into()));
        let stretch = points.lattice.stretch;
        let widths = stretch.map(|axis| Complex::new(axis.re.abs(), axis.im.abs()));
        let middle = stretch.apply((first + last) * 0.5);
        let bounds = SiteBox { middle, half: widths.apply((last - first) * 0.5) };
        let whole_set = self.whole_set.test_for(&points.lattice, bounds);
        let test = |cycle: &NeutralCycle| cycle.test_for(&points.lattice, bounds);
        let cycles = Vec::from_iter(self.cycles.iter().filter_map(test));
        (whole_set.is_some() || !cycles.is_empty()).then_some(SiteTest {
            stretch,
            whole_set,
            cycles,
        })
    }
}

impl SiteTest {
    #[inline]
    pub fn passes(&self, site: [i32; 2]) -> bool {
        let site = self.stretch.at_site(site);
        self.whole_set.as_ref().is_some_and(|test| test.passes(site))
            || self.cycles.iter().any(|test| test.passes(site))
    }

    /// A bit for each point, the lowest first. `None` if none is set.
    pub fn mask(&self, points: &Points) -> Option<Vec<u32>> {
        let word = |number: usize| {
            let indices = (32 * number..points.len().min(32 * (number + 1))).rev();
            indices.fold(0, |word, at| word << 1 | u32::from(self.passes(points.site(at))))
        };
        let numbers = (0..points.len().div_ceil(32)).into_par_iter().with_min_len(256);
        Some(numbers.map(word).collect::<Vec<u32>>())
            .filter(|mask| mask.iter().any(|&word| word != 0))
    }
}

/// Is negative inside the cardioid. `c` is measured from the cusp.
#[inline]
fn cardioid(c: Complex) -> f64 {
    let square = c.norm_squared();
    square * (square + c.re) - 0.25 * c.im * c.im
}

/// Is negative inside the bulb of period 2. `c` is measured from the cusp.
#[inline]
fn bulb(c: Complex) -> f64 {
    Complex::new(c.re + 1.25, c.im).norm_squared() - 0.0625
}
