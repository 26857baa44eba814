//! A part of the disc, with a bound on where its orbits can be.
//!
//! Over a cell, z is a short polynomial in the offset from its middle, plus a remainder whose size
//! is bounded: a Taylor model (Berz and Makino). While that excludes zero, the cell has no nucleus
//! whose period is the step.

use super::centre::CentreOrbit;
use super::point::Point;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use serde::{Deserialize, Serialize};
use std::f64::consts::SQRT_2;

/// Cells are measured in radii of the disc. They are grown by this, which covers all rounding.
const SLACK: f64 = 1.0 / (1u64 << 38) as f64;
/// Only cells on the rim get this small, around a nucleus that is just outside.
const SMALLEST: f64 = 1.0 / (1u64 << 32) as f64;
/// The kth stride may add two to this power of the cell's image, over k, to the remainder.
const STRIDE_OCTAVES: i64 = -8;
/// The polynomial's terms beyond the linear one. Where orbits circle for long, these cancel in a
/// way that a remainder cannot.
const BENDS: usize = 3;
/// No orbit of the set goes beyond 2.
const ESCAPED: f64 = 2.01;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum State {
    /// No step so far is a period.
    Clear,
    /// The present step may be.
    Doubtful,
    /// All of it has escaped, or has been attracted.
    Empty,
}

/// A square.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cell {
    middle: Complex,
    half_side: f64,
    /// Of the circle around it.
    pub radius: FloatExp,
    pub point: Point,
    /// The coefficients of the offset's square and higher powers, for an offset in radii.
    bends: [ComplexExp; BENDS],
    remainder: FloatExp,
    strides: u64,
    pub state: State,
}

impl Cell {
    pub fn whole(centre: &CentreOrbit) -> Self {
        Self { radius: centre.radius * (1.0 + SLACK), ..Self::new(Complex::ZERO, 1.0, centre) }
    }

    fn new(middle: Complex, half_side: f64, centre: &CentreOrbit) -> Self {
        let point = Point::new(ComplexExp::from(middle) * centre.radius, centre);
        let radius = centre.radius * (half_side * SQRT_2 + SLACK);
        let (bends, remainder) = ([ComplexExp::ZERO; BENDS], FloatExp::ZERO);
        Self { middle, half_side, radius, point, bends, remainder, strides: 0, state: State::Clear }
    }

    /// Those that touch the disc.
    pub fn quarters(&self, centre: &CentreOrbit) -> Vec<Self> {
        let half = self.half_side / 2.0;
        let corners = [(half, half), (-half, half), (half, -half), (-half, -half)];
        let gap = |part: f64| (part.abs() - half).max(0.0);
        (corners.into_iter().map(|(re, im)| self.middle + Complex::new(re, im)))
            .filter(|middle| {
                half >= SMALLEST && Complex::new(gap(middle.re), gap(middle.im)).norm() <= 1.0
            })
            .map(|middle| Self::new(middle, half, centre))
            .collect()
    }

    /// Goes on until it is no longer clear, or has passed step `last`, or has made so many moves.
    pub fn advance(&mut self, last: u64, most_moves: usize, centre: &CentreOrbit) {
        for _ in 0..most_moves {
            if self.state != State::Clear || self.point.steps > last {
                return;
            }
            let spread = self.point.slope.norm() * self.radius + self.nonlinearity();
            let nearest = self.point.z.norm() - spread;
            let share = STRIDE_OCTAVES - i64::from((self.strides + 1).ilog2());
            let allowance = |_| spread.exponent + share;
            if nearest.mantissa <= 0.0 {
                self.state = State::Doubtful;
            } else if nearest.to_f64() > ESCAPED || self.point.is_attracted() {
                self.state = State::Empty;
            } else if let Some((stride, error)) =
                self.point.stride(centre, last + 1, spread, allowance)
            {
                self.remainder = (self.remainder + error) * stride.gain;
                self.bends = self.bends.map(|bend| bend * stride.a);
                self.strides += 1;
            } else {
                self.square(spread);
                self.point.step(centre);
            }
        }
    }

    /// Bounds how far z is from linear.
    fn nonlinearity(&self) -> FloatExp {
        self.bends.iter().fold(self.remainder, |sum, bend| sum + bend.norm())
    }

    /// Takes a step of all but the constant and the linear term, which are the point's.
    fn square(&mut self, spread: FloatExp) {
        if spread.is_zero() {
            return;
        }
        // In units of about the spread, no term is large.
        let (unit, twice) = (spread.exponent, self.point.z * 2.0);
        let mut terms = [(self.point.slope * self.radius).in_units_of(unit); BENDS + 1];
        terms[1..].copy_from_slice(&self.bends.map(|bend| bend.in_units_of(unit)));
        let sizes = terms.map(Complex::norm);
        let (mut products, mut dropped) = ([Complex::ZERO; BENDS], 0.0);
        for first in 0..=BENDS {
            for second in 0..=BENDS {
                match products.get_mut(first + second) {
                    Some(product) => *product = *product + terms[first] * terms[second],
                    None => dropped += sizes[first] * sizes[second],
                }
            }
        }
        for (bend, product) in self.bends.iter_mut().zip(products) {
            *bend = *bend * twice + ComplexExp::new(product, 2 * unit);
        }
        self.remainder =
            self.remainder * (twice.norm() + spread * 2.0) + FloatExp::new(dropped, 2 * unit);
    }

    /// Where z may be zero, if it is nearly linear and that may be in the disc.
    pub fn likely_root(&self, disc_radius: FloatExp) -> Option<Complex> {
        let (slope, nonlinearity) = (self.point.slope, self.nonlinearity());
        (nonlinearity * 2.0 < slope.norm() * self.radius).then_some(())?;
        let root = self.middle - (self.point.z / (slope * disc_radius)).to_complex();
        let doubt = (nonlinearity / (slope.norm() * disc_radius)).to_f64();
        (root.norm() <= 1.0 + doubt + SLACK).then_some(root)
    }
}
