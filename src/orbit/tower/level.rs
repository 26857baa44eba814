//! One level of the tower.

use super::bivariate::{Bivariate, Domain, ROWS};
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::ESCAPE_RADIUS;

/// The Julia sets of a minibrot lie within this |w|.
pub const JULIA_RADIUS: f64 = 2.0;

/// A return map, in the coordinates w and d in which it is `w ← c′ + d + w² + …`.
#[derive(Clone)]
pub struct Level {
    /// The iterations that one step stands for.
    pub period: u64,
    /// `w = scale·z`
    pub scale: ComplexExp,
    /// `d = factor·δc`
    pub factor: ComplexExp,
    /// The step, as a series in v = w² and d. Its constant is c′.
    pub series: Bivariate,
    /// The widest domain in which the series may be used.
    pub domain: Domain,
    /// A step's error besides its truncation is `constant_error + linear_error·|d| +
    /// quadratic_error·|d|²`.
    pub constant_error: f64,
    pub linear_error: f64,
    pub quadratic_error: f64,
    /// The relative error of the series' higher terms, which a level made from this one inherits.
    pub(super) shape_error: f64,
}

/// A level's step for one offset d, as a polynomial in w², with its derivative by d.
#[derive(Clone, Copy)]
pub struct StepMap {
    values: [Complex; ROWS],
    slopes: [Complex; ROWS],
    rows: usize,
}

impl Level {
    /// z² + c itself.
    pub(super) fn base(c: Complex) -> Self {
        Self {
            period: 1,
            scale: ComplexExp::ONE,
            factor: ComplexExp::ONE,
            series: Bivariate::linear(c, Complex::ONE, Complex::ONE),
            domain: Domain { radius: ESCAPE_RADIUS, reach: f64::MAX.sqrt() },
            constant_error: 0.0,
            linear_error: 0.0,
            quadratic_error: 0.0,
            shape_error: 0.0,
        }
    }

    /// The reference's c′.
    pub fn centre(&self) -> Complex {
        self.series.terms[0][0]
    }

    /// A distance in c, as one in d.
    pub fn measure(&self, distance: FloatExp) -> FloatExp {
        distance * self.factor.norm()
    }

    /// The distance in c that is 1 in d, which is about the size of its minibrot.
    pub fn size(&self) -> FloatExp {
        FloatExp::ONE / self.factor.norm()
    }

    /// The change of c that would account for the error of a step.
    pub fn shift(&self) -> FloatExp {
        self.size() * (self.constant_error + f64::EPSILON)
    }

    /// The greatest |d| at which the errors that grow with it stay below `error`.
    pub fn reach_within(&self, error: f64, linear_error: f64) -> f64 {
        // Zero over zero is no bound.
        (error / linear_error).min((error / self.quadratic_error).sqrt()).min(self.domain.reach)
    }

    /// The series without its term w².
    pub fn without_square(&self) -> Bivariate {
        let mut rest = self.series.clone();
        rest.terms[1][0] = Complex::ZERO;
        rest
    }

    /// One step from v = w², and its derivative by v.
    pub fn step_by_square(&self, v: Complex, offset: Complex) -> [Complex; 2] {
        let Bivariate { terms, rows, orders } = &self.series;
        terms[..*rows].iter().rfold([Complex::ZERO; 2], |[value, by_v], row| {
            let term = row[..*orders].iter().rfold(Complex::ZERO, |sum, &term| sum * offset + term);
            [value * v + term, by_v * v + value]
        })
    }

    pub fn at(&self, offset: Complex) -> StepMap {
        let Bivariate { terms, rows, orders } = &self.series;
        let zeros = [Complex::ZERO; ROWS];
        let mut map = StepMap { values: zeros, slopes: zeros, rows: *rows };
        for (row, terms) in terms[..*rows].iter().enumerate() {
            for &term in terms[..*orders].iter().rev() {
                map.slopes[row] = map.slopes[row] * offset + map.values[row];
                map.values[row] = map.values[row] * offset + term;
            }
        }
        map
    }
}

impl StepMap {
    /// The coefficients of the powers of w², the constant first.
    pub fn coefficients(&self) -> &[Complex] {
        &self.values[..self.rows]
    }

    /// One step from `w`, with its first and second derivatives.
    #[inline(always)]
    pub fn step(&self, w: Complex) -> [Complex; 3] {
        with_derivatives(self.coefficients(), w)
    }

    /// The step's derivative by d, and the derivative of that by w.
    pub fn slope(&self, w: Complex) -> [Complex; 2] {
        let [by_offset, by_both, _] = with_derivatives(&self.slopes[..self.rows], w);
        [by_offset, by_both]
    }

    /// One step of Newton's method for a cycle of this `period`, from `w`. Returns the change to
    /// add to `w`, and the multiplier at `w`. It is `None` if the orbit goes beyond the `radius`.
    #[inline]
    pub fn newton_step(&self, w: Complex, period: usize, radius: f64) -> Option<[Complex; 2]> {
        let mut end = w;
        let mut multiplier = Complex::ONE;
        for _ in 0..period {
            (end.norm_squared() <= radius * radius).then_some(())?;
            let [next, derivative, _] = self.step(end);
            end = next;
            multiplier = multiplier * derivative;
        }
        Some([(end - w) / (Complex::ONE - multiplier), multiplier])
    }
}

/// A polynomial in w², and its first two derivatives by w.
#[inline(always)]
fn with_derivatives(terms: &[Complex], w: Complex) -> [Complex; 3] {
    let v = w * w;
    let [mut value, mut first, mut second] = [Complex::ZERO; 3];
    for &term in terms.iter().rev() {
        [value, first, second] = [value * v + term, first * v + value, second * v + first];
    }
    [value, first * w * 2.0, first * 2.0 + second * v * 8.0]
}
