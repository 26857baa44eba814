//! The Fatou coordinate about a nearly parabolic cycle, for one value of c.
//!
//! A change of coordinate y = φ(x) removes the terms of the period's map that are not resonant
//! (Poincaré and Dulac). What is left acts on v = y^q, where q counts the petals. Abel's equation
//! for that map then gives the time t, which q periods raise by one:
//!
//! `t = (1/τ − b)·log(1 + τs) + b·log s + H(v)`, with `s = pole / v`.
//!
//! The two logarithms belong to the two cycles that meet at the parabolic point.

use super::cycle::ParabolicCycle;
use super::power_series::*;
use crate::numeric::Complex;
use crate::orbit::RenormalisedPlane;

/// The series diverge, and more terms than these gain nothing at the passage's edge.
const MAX_TIME_TERMS: usize = 15;
const MAX_DEGREE: usize = 49;

#[derive(Clone)]
pub struct NormalForm {
    /// Minus q² times the logarithm of the multiplier over its root of unity.
    pub tau: Complex,
    /// The point of the cycle.
    pub point: Complex,
    pub pole: Complex,
    pub b: Complex,
    /// H, φ and the inverse of φ. Their constant terms are zero.
    pub time: Vec<Complex>,
    pub inward: Vec<Complex>,
    pub outward: Vec<Complex>,
}

impl NormalForm {
    /// About the periodic `point`, with `x = (w − point) / size`.
    pub fn new(
        plane: &RenormalisedPlane,
        cycle: &ParabolicCycle,
        point: Complex,
        c: Complex,
        size: f64,
    ) -> Self {
        let petals = cycle.petals;
        let len = (MAX_TIME_TERMS * petals + 1).min(MAX_DEGREE) + 1;
        let mut return_map = constant(point, len);
        return_map[1] = Complex::ONE * size;
        for _ in 0..cycle.period {
            return_map = stepped(plane, &return_map, c);
        }
        return_map[0] = Complex::ZERO;
        return_map.iter_mut().for_each(|term| *term = *term * size.recip());

        let (inward, outward, resonant) = normalised(&return_map, petals);
        let over_y: Vec<Complex> = resonant[1..].iter().step_by(petals).copied().collect();
        let growth = (1..petals).fold(over_y.clone(), |power, _| product(&power, &over_y));
        let share = (petals as f64).recip();
        let tau = growth[0].ln() * -(petals as f64);

        // v ← v·growth(v) has a second fixed point where the growth is 1.
        let mut root = Complex::ZERO;
        let slope = derivative(&growth);
        for _ in 0..8 {
            root = root - (value(&growth, root) - Complex::ONE) / value(&slope, root);
        }
        let about_root = deflated(&[&[Complex::ZERO], &growth[..]].concat(), root);
        let weight = value(&about_root, root).ln().recip() * share;
        let logarithms = logarithm(&growth).into_iter().zip(logarithm(&about_root));
        let rest: Vec<Complex> =
            logarithms.map(|(own, other)| own / tau - other * weight).collect();
        let time =
            solve_abel(&growth, &quotient(&deflated(&rest[1..], root), &deflated(&growth, root)));
        Self { tau, point, pole: root / tau * -1.0, b: tau.recip() - weight, time, inward, outward }
    }

    /// By how much the time at `after` exceeds that at `before`, which is near it.
    pub fn time_between(&self, before: Complex, after: Complex, petals: usize) -> Complex {
        let [before, after] = [before, after].map(|y| y.powi(petals));
        let rise =
            self.tau * self.pole * (before - after) / (after * (before + self.tau * self.pole));
        // Kahan's way to log(1 + x).
        let sum = Complex::ONE + rise;
        let logarithm =
            if sum == Complex::ONE { rise } else { sum.ln() * rise / (sum - Complex::ONE) };
        (self.tau.recip() - self.b) * logarithm
            + self.b * (before / after).ln()
            + (value(&self.time, after) - value(&self.time, before))
    }

    /// The same for x and y in units of these sizes.
    pub fn rescaled(mut self, x_unit: f64, y_unit: f64, petals: usize) -> Self {
        let rescale = |series: &mut [Complex], from: f64, to: f64| {
            for (power, term) in series.iter_mut().enumerate() {
                *term = *term * (from.powi(power as i32) / to);
            }
        };
        let v_unit = y_unit.powi(petals as i32);
        rescale(&mut self.time, v_unit, 1.0);
        rescale(&mut self.inward, x_unit, y_unit);
        rescale(&mut self.outward, y_unit, x_unit);
        Self { pole: self.pole * v_unit.recip(), ..self }
    }
}

/// One step of the plane, applied to a series.
fn stepped(plane: &RenormalisedPlane, w: &[Complex], c: Complex) -> Vec<Complex> {
    let v = product(w, w);
    let top = plane.terms.last().copied().unwrap_or(Complex::ONE);
    let mut sum: Vec<Complex> = v.iter().map(|&term| term * top).collect();
    for &term in plane.terms.iter().rev().chain(&[Complex::ONE]).skip(1) {
        sum[0] = sum[0] + term;
        sum = product(&sum, &v);
    }
    sum[0] = sum[0] + c;
    sum
}

/// Returns φ, its inverse, and the resonant map G for which φ∘F = G∘φ, where F is the `return_map`.
fn normalised(return_map: &[Complex], petals: usize) -> (Vec<Complex>, Vec<Complex>, Vec<Complex>) {
    let len = return_map.len();
    let multiplier = return_map[1];
    let mut map_powers = vec![constant(Complex::ONE, len)];
    for power in 1..len {
        map_powers.push(product(&map_powers[power - 1], return_map));
    }
    // The powers of φ, which are filled in a degree at a time.
    let mut powers = vec![vec![Complex::ZERO; len]; len];
    let [mut inverse, mut resonant] = [(); 2].map(|()| vec![Complex::ZERO; len]);
    powers[1][1] = Complex::ONE;
    inverse[1] = Complex::ONE;
    resonant[1] = multiplier;
    for degree in 2..len {
        for power in 2..=degree {
            powers[power][degree] = product_term(&powers[power - 1], &powers[1], degree);
        }
        let sum = |weights: &[Complex], series: &[Vec<Complex>]| {
            (1..degree).fold(Complex::ZERO, |sum, at| sum + weights[at] * series[at][degree])
        };
        let excess = sum(&powers[1], &map_powers) - sum(&resonant, &powers);
        if (degree - 1).is_multiple_of(petals) {
            resonant[degree] = excess;
        } else {
            powers[1][degree] = excess / (multiplier - map_powers[degree][degree]);
        }
        inverse[degree] = sum(&inverse, &powers) * -1.0;
    }
    (powers.swap_remove(1), inverse, resonant)
}

/// The H whose divided difference between v and v·growth(v) is `slope`.
fn solve_abel(growth: &[Complex], slope: &[Complex]) -> Vec<Complex> {
    let mut rest = slope.to_vec();
    let mut time = vec![Complex::ZERO];
    // The divided difference of vᵏ is vᵏ⁻¹ times this sum of k powers of the growth.
    let mut sum = constant(Complex::ONE, growth.len());
    for power in 0..rest.len() {
        let term = rest[power] / sum[0];
        rest[power..].iter_mut().zip(&sum).for_each(|(rest, &part)| *rest = *rest - term * part);
        time.push(term);
        sum = product(&sum, growth);
        sum[0] = sum[0] + Complex::ONE;
    }
    time
}
