//! Finds places in a reference orbit by going down its BLA table.

use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::bla_table::BlaStep;
use crate::orbit::steps::Steps;

/// A value counts as a new low if its square is below this share of the last one's. An orbit that
/// is attracted sets a slightly lower one in every period.
pub const NEW_LOW: f64 = 0.9;

#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub steps: &'a Steps,
    pub bla_table: &'a [BlaStep],
}

/// A stored value.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// The longest BLA step from here, or else the leaf of which some steps are `taken`.
    pub entry: usize,
    pub taken: u32,
}

/// The orbit from Z₀ to some value, to first order: `z ← Z + a·z² + b·δc`.
#[derive(Clone, Copy)]
pub struct Return {
    pub period: u64,
    pub z: ComplexExp,
    pub a: ComplexExp,
    pub b: ComplexExp,
    /// The bound N_u of `orbit/bla/map.rs`, over |a|². It bounds the term w⁴.
    pub distortion: f64,
    /// The relative error of a and b.
    pub error: f64,
}

impl Places<'_> {
    pub fn iteration(&self, place: Place) -> u64 {
        self.bla_table[place.entry].iteration + u64::from(place.taken)
    }

    pub fn z(&self, place: Place) -> ComplexExp {
        self.steps.get((self.bla_table[place.entry].first_step + place.taken) as usize)
    }

    /// `None` if the iteration is inside a repeat, or beyond the orbit's end.
    pub fn at(&self, iteration: u64) -> Option<Place> {
        let mut entry = 0;
        loop {
            let bla = &self.bla_table[entry];
            let next = bla.next as usize;
            if bla.iteration == iteration {
                return Some(Place { entry, taken: 0 });
            } else if entry + 1 == self.bla_table.len() {
                return None;
            } else if self.bla_table[next].iteration <= iteration {
                entry = next;
            } else if next == entry + 1 {
                let taken = (iteration - bla.iteration) as u32;
                return (bla.steps > 0).then_some(Place { entry, taken });
            } else {
                entry += 1;
            }
        }
    }

    /// The returns at which |Z| is lower than ever before, after the first step.
    pub fn record_lows(&self) -> Vec<Return> {
        let mut lowest = self.steps.get(1).norm();
        let mut bound = self.steps.values[1].norm_squared();
        let mut lows = Vec::new();
        for (index, value) in self.steps.values.iter().enumerate().skip(2) {
            if value.norm_squared() <= bound {
                let norm = self.steps.get(index).norm();
                if norm * norm < lowest * lowest * NEW_LOW {
                    lowest = norm;
                    bound = value.norm_squared();
                    lows.push(self.return_to(index as u32));
                }
            }
        }
        lows
    }

    /// Composes the longest steps that lead to a stored value, as `BlaMap::then` does.
    fn return_to(&self, index: u32) -> Return {
        let zero = ComplexExp::ZERO;
        let mut sum = Return { period: 0, z: zero, a: zero, b: zero, distortion: 0.0, error: 0.0 };
        let mut total = FloatExp::ZERO;
        let mut place = Place::default();
        while self.bla_table[place.entry].first_step + place.taken < index {
            let bla = &self.bla_table[place.entry];
            let next = bla.next as usize;
            let [mut a, mut b] = [ComplexExp::ONE; 2];
            let mut nonlinearity = FloatExp::ZERO;
            if self.bla_table[next].first_step <= index {
                [a, b] = bla.coefficients();
                nonlinearity = FloatExp::from_log2(bla.log2_nonlinearity_u.into());
                place.entry = next;
            } else if next == place.entry + 1 {
                place.taken += 1;
            } else {
                place.entry += 1;
                continue;
            }
            if sum.period > 0 {
                let twice = sum.z * Complex::new(2.0, 0.0);
                let per_delta = FloatExp::ONE / twice.norm() + twice.norm() * nonlinearity;
                nonlinearity = total + sum.a.norm() * per_delta;
                b = a * twice * sum.b + b;
                a = a * twice * sum.a;
            }
            sum = Return { period: self.iteration(place), z: self.z(place), a, b, ..sum };
            total = nonlinearity;
        }
        // Each stored value adds an independent rounding, as often as it is repeated.
        let roundings = sum.period as f64 / f64::from(index).sqrt();
        let error = f64::EPSILON * (2.0 * roundings).max(16.0);
        Return { distortion: (total / (sum.a * sum.a).norm()).to_f64(), error, ..sum }
    }
}
