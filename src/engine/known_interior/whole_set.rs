//! The main cardioid, the period-2 bulb, and the real axis from −2 to ¼.

use super::{ROUNDING, SiteBox, bulb, cardioid};
use crate::engine::Task;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::view::{Centre, Lattice};

/// More bits would only serve within 2⁻⁴⁰⁰⁰ of an end of the real segment.
const MAX_BITS: u32 = 4096;

/// Where a task's reference point lies.
#[derive(Clone, Copy)]
pub struct WholeSet {
    from_cusp: ComplexExp,
    /// The offsets from it that stay on the real segment, if it is real.
    segment: Option<[FloatExp; 2]>,
}

/// The test for the sites of one lattice.
pub struct WholeSetTest {
    /// Site zero's offset from the cusp, and the sum of the sizes that went into that.
    from_cusp: (Complex, f64),
    /// The lattice's origin and unit over `scale`, so that they stay in range at any depth.
    origin: Complex,
    unit: Complex,
    scale: f64,
    segment: Option<[f64; 2]>,
}

impl WholeSet {
    pub fn new(task: &Task) -> Self {
        let bits = Centre::precision_for(task.pitch).min(MAX_BITS);
        let (re, im) = task.reference.to_floats(bits);
        let from_cusp = ComplexExp::from_floats(&(re.clone() - 0.25), &im);
        let error = FloatExp::new(1.0, 4 - i64::from(bits));
        let end = |at: f64, inward: f64| {
            let offset = FloatExp::from_float(&(at - re.clone()));
            offset + (offset.abs() * ROUNDING + error) * inward
        };
        Self { from_cusp, segment: im.is_zero().then(|| [end(-2.0, 1.0), end(0.25, -1.0)]) }
    }

    /// `None` if no site within the `bounds` can pass.
    pub fn test_for(&self, lattice: &Lattice, bounds: SiteBox) -> Option<WholeSetTest> {
        let exponent = lattice.unit.exponent;
        let reference = self.from_cusp.to_complex();
        let origin = lattice.origin.to_complex();
        let test = WholeSetTest {
            from_cusp: (reference + origin, reference.norm() + origin.norm()),
            origin: lattice.origin.in_units_of(exponent),
            unit: lattice.unit.mantissa,
            scale: FloatExp::new(1.0, exponent).to_f64(),
            segment: self.segment.map(|ends| ends.map(|end| end.in_units_of(exponent))),
        };
        test.may_pass_within(bounds).then_some(test)
    }
}

impl WholeSetTest {
    #[inline]
    pub fn passes(&self, site: Complex) -> bool {
        let step = self.unit * site;
        let offset = self.origin + step;
        if offset.im == 0.0
            && self.segment.is_some_and(|[left, right]| (left..=right).contains(&offset.re))
        {
            return true;
        }
        let c = self.from_cusp.0 + step * self.scale;
        // The size is no less than |c|, and c errs by a few roundings of it. That error, times a
        // bound on the formula's gradient, also covers the formula's own rounding. `ROUNDING` is
        // large enough to stand for the gradient's factors of 4 and 3.
        let size = self.from_cusp.1 + (step.re.abs() + step.im.abs()) * self.scale;
        let max_gradient = size * size * (size + 1.0) + c.im.abs() + ROUNDING * size;
        cardioid(c) < -(ROUNDING * size * max_gradient + f64::MIN_POSITIVE)
            || bulb(c) < -ROUNDING * (size + 1.0)
    }

    fn may_pass_within(&self, SiteBox { middle, half }: SiteBox) -> bool {
        let middle = self.unit * middle;
        let height = self.unit.re.abs() * (half.im + 1.0) + self.unit.im.abs() * (half.re + 1.0);
        let c = self.from_cusp.0 + middle * self.scale;
        let radius = (self.unit * half).norm() * self.scale;
        // Neither function's gradient exceeds this in the disc.
        let max_gradient = 8.0 * (c.norm() + radius + 1.0).powi(3);
        self.segment.is_some() && (self.origin + middle).im.abs() <= height
            || cardioid(c).min(bulb(c)) < max_gradient * (radius + ROUNDING)
    }
}
