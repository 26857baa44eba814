//! A part of the disc, with a bound on where its orbits can be.
//!
//! Over a cell, z is a short polynomial in the offset from its middle, plus a remainder whose size
//! is bounded: a Taylor model (Berz and Makino). While that excludes zero, the cell has no nucleus
//! whose period is the step.

use super::centre::CentreOrbit;
use super::point::DiscPoint;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use std::f64::consts::SQRT_2;

/// Cells are measured in radii of the disc. They are grown by this much, which covers all rounding.
const SLACK: f64 = 1.0 / (1u64 << 38) as f64;
/// Only cells on the rim get this small, around a nucleus that is just outside.
const MIN_HALF_SIDE: f64 = 1.0 / (1u64 << 32) as f64;
/// A cell's kth BLA step may add two to this power of the cell's image, over k, to the remainder.
/// The sum of those shares grows only as a logarithm.
const LOG2_BLA_ERROR: i64 = -8;
/// The polynomial's terms beyond the linear one. Where orbits circle for long, these cancel in a
/// way that a remainder cannot.
const HIGHER_TERMS: usize = 3;
/// No orbit of the set goes beyond 2, and this leaves a margin for rounding.
const ESCAPED: f64 = 2.01;

#[derive(Clone, Copy, PartialEq)]
pub enum CellState {
    /// No step so far is a period.
    Clear,
    /// The present step may be a period.
    Doubtful,
    /// All of it has escaped, or has been attracted.
    Empty,
}

/// A square of the c-plane.
#[derive(Clone)]
pub struct Cell {
    middle: Complex,
    half_side: f64,
    /// The radius of the circle around it.
    pub radius: FloatExp,
    pub point: DiscPoint,
    /// The coefficients of the offset's square and higher powers, for an offset in radii.
    higher_terms: [ComplexExp; HIGHER_TERMS],
    remainder: FloatExp,
    bla_steps: u64,
    pub state: CellState,
}

impl Cell {
    pub fn whole(centre: &CentreOrbit) -> Self {
        Self { radius: centre.radius * (1.0 + SLACK), ..Self::new(Complex::ZERO, 1.0, centre) }
    }

    fn new(middle: Complex, half_side: f64, centre: &CentreOrbit) -> Self {
        let point = DiscPoint::new(ComplexExp::from(middle) * centre.radius, centre);
        let radius = centre.radius * (half_side * SQRT_2 + SLACK);
        Self {
            middle,
            half_side,
            radius,
            point,
            higher_terms: [ComplexExp::ZERO; HIGHER_TERMS],
            remainder: FloatExp::ZERO,
            bla_steps: 0,
            state: CellState::Clear,
        }
    }

    /// The cell's quarters, as far as they touch the disc.
    pub fn quarters(&self, centre: &CentreOrbit) -> Vec<Self> {
        let half = self.half_side / 2.0;
        let corners = [(half, half), (-half, half), (half, -half), (-half, -half)];
        let gap = |part: f64| (part.abs() - half).max(0.0);
        (corners.into_iter().map(|(re, im)| self.middle + Complex::new(re, im)))
            .filter(|middle| {
                half >= MIN_HALF_SIDE && Complex::new(gap(middle.re), gap(middle.im)).norm() <= 1.0
            })
            .map(|middle| Self::new(middle, half, centre))
            .collect()
    }

    /// Goes on until it is no longer clear, or has passed step `last`, or has made so many moves.
    /// Returns how many it made.
    pub fn advance(&mut self, last: u64, max_moves: usize, centre: &CentreOrbit) -> usize {
        for moves in 0..max_moves {
            if self.state != CellState::Clear || self.point.steps > last {
                return moves;
            }
            let spread = self.point.dz_dc.norm() * self.radius + self.nonlinear_part();
            let nearest = self.point.z.norm() - spread;
            let share = LOG2_BLA_ERROR - i64::from((self.bla_steps + 1).ilog2());
            let log2_max_error = |_| spread.exponent + share;
            if nearest.mantissa <= 0.0 {
                self.state = CellState::Doubtful;
            } else if nearest.to_f64() > ESCAPED || self.point.is_attracted() {
                self.state = CellState::Empty;
            } else if let Some((bla, error)) =
                self.point.take_bla_step(centre, last + 1, spread, log2_max_error)
            {
                self.remainder = (self.remainder + error) * bla.a_norm;
                self.higher_terms = self.higher_terms.map(|term| term * bla.a);
                self.bla_steps += 1;
            } else {
                self.square(spread);
                self.point.step(centre);
            }
        }
        max_moves
    }

    /// Bounds how far z is from linear over the cell.
    fn nonlinear_part(&self) -> FloatExp {
        self.higher_terms.iter().fold(self.remainder, |sum, term| sum + term.norm())
    }

    /// Takes a step of all but the constant and the linear term, which are the point's.
    ///
    /// With z = z₀ + p + r, where p is the polynomial and r the remainder, z² has the polynomial
    /// `2z₀·p + p²`. Its powers that are too high join the remainder, and so does
    /// `r·(2z₀ + 2p + r)`, in which |p| + |r| is at most the `spread`.
    fn square(&mut self, spread: FloatExp) {
        if spread.is_zero() {
            return;
        }
        // In units of about the spread, no term is large.
        let unit = spread.exponent;
        let twice = self.point.z * 2.0;
        let mut terms = [(self.point.dz_dc * self.radius).in_units_of(unit); HIGHER_TERMS + 1];
        terms[1..].copy_from_slice(&self.higher_terms.map(|term| term.in_units_of(unit)));
        let sizes = terms.map(Complex::norm);
        let mut products = [Complex::ZERO; HIGHER_TERMS];
        let mut dropped = 0.0;
        for first in 0..=HIGHER_TERMS {
            for second in 0..=HIGHER_TERMS {
                match products.get_mut(first + second) {
                    Some(product) => *product = *product + terms[first] * terms[second],
                    None => dropped += sizes[first] * sizes[second],
                }
            }
        }
        for (term, product) in self.higher_terms.iter_mut().zip(products) {
            *term = *term * twice + ComplexExp::new(product, 2 * unit);
        }
        self.remainder =
            self.remainder * (twice.norm() + spread * 2.0) + FloatExp::new(dropped, 2 * unit);
    }

    /// Where z may be zero, if it is nearly linear and that may be in the disc.
    pub fn likely_root(&self, disc_radius: FloatExp) -> Option<Complex> {
        let dz_dc = self.point.dz_dc;
        let nonlinear_part = self.nonlinear_part();
        (nonlinear_part * 2.0 < dz_dc.norm() * self.radius).then_some(())?;
        let root = self.middle - (self.point.z / (dz_dc * disc_radius)).to_complex();
        let doubt = (nonlinear_part / (dz_dc.norm() * disc_radius)).to_f64();
        (root.norm() <= 1.0 + doubt + SLACK).then_some(root)
    }
}
