//! The normal form of the return map about a nearly neutral cycle, for one value of c.
//!
//! A change of coordinate x = ψ(y) removes the terms of the period's map that are not resonant
//! (Poincaré and Dulac). With no resonance, `y ← λ·y` is all that is left. With q petals, what is
//! left acts on v = y^q. Abel's equation for that map then gives the time t, which q periods raise
//! by one:
//!
//! `t = (1/τ − b)·log(1 + τs) + b·log s + H(v)`, with `s = pole / v`.
//!
//! The two logarithms belong to the two cycles that meet at the parabolic point.

use super::JumpRow;
use super::cycle::Jet;
use super::power_series::*;
use crate::numeric::Complex;
use crate::orbit::tower::level::StepMap;

/// ψ gets no more terms than take so many complex products, or about 5 ms.
const MAX_PRODUCTS: usize = 1 << 22;
/// A passage needs at least so many powers of v.
const MIN_POWERS: usize = 4;
/// The size of ψ's domain is judged by so many terms.
const TRIAL_TERMS: usize = 48;

#[derive(Clone)]
pub struct NormalForm {
    /// With petals this is τ, which is minus q² times the logarithm of the multiplier over its root
    /// of unity. With none it is the logarithm itself.
    pub rate: Complex,
    /// The point of the cycle.
    pub point: Complex,
    pub pole: Complex,
    pub b: Complex,
    /// H and ψ. Their constant terms are zero.
    pub time: Vec<Complex>,
    pub outward: Vec<Complex>,
}

/// What the normal forms about one cycle share.
#[derive(Clone, Copy)]
pub struct Conjugacy {
    period: usize,
    /// It is zero if no term is resonant.
    petals: usize,
    pub terms: usize,
    /// The unit of x and y, in which ψ's terms neither overflow nor underflow.
    pub size: f64,
}

/// A series that is `constant + factor·left·right`, where those two are earlier ones.
struct Product {
    left: usize,
    right: usize,
    factor: Complex,
    constant: Complex,
}

impl Conjugacy {
    /// It has the `wanted` terms, or as many as can be afforded. `None` if those are too few.
    pub fn new(
        map: &StepMap,
        point: Complex,
        period: usize,
        petals: usize,
        wanted: usize,
    ) -> Option<Self> {
        let products = period * (map.coefficients().len() - 1);
        let terms = wanted.min((2 * MAX_PRODUCTS / products).isqrt());
        let size = 2.0 / Jet::new(map, point, period).by_ww.norm();
        let trial = Self { period, petals, terms: terms.min(TRIAL_TERMS), size };
        // This is Cauchy's root test. At a cusp ψ is the identity, and any unit will do.
        let (outward, _) = trial.solve(map, point);
        let roots = outward.iter().enumerate().skip(outward.len() / 2);
        let roots = roots.map(|(power, term)| term.norm().powf((power as f64 - 1.0).recip()));
        let growth = if petals == 1 { 1.0 } else { roots.fold(0.0, f64::max) };
        (terms > MIN_POWERS * petals).then_some(Self { terms, size: size / growth, ..trial })
    }

    /// The form about the periodic `point`, with `x = (w − point) / size`.
    pub fn form(&self, map: &StepMap, point: Complex) -> NormalForm {
        let petals = self.petals;
        let zero = Complex::ZERO;
        let (outward, over_y) = self.solve(map, point);
        if petals == 0 {
            let rate = over_y[0].ln();
            return NormalForm { rate, point, pole: zero, b: zero, time: vec![zero], outward };
        }
        let growth = (1..petals).fold(over_y.clone(), |power, _| product(&power, &over_y));
        let tau = growth[0].ln() * -(petals as f64);

        // v ← v·growth(v) has a second fixed point where the growth is 1.
        let root = root_near(&growth, Complex::ONE, zero);
        let about_root = deflated(&[&[zero], &growth[..]].concat(), root);
        let weight = value(&about_root, root).ln().recip() * (petals as f64).recip();
        let logarithms = logarithm(&growth).into_iter().zip(logarithm(&about_root));
        let rest: Vec<Complex> =
            logarithms.map(|(own, other)| own / tau - other * weight).collect();
        let time =
            solve_abel(&growth, &quotient(&deflated(&rest[1..], root), &deflated(&growth, root)));
        let pole = root / tau * -1.0;
        NormalForm { rate: tau, point, pole, b: tau.recip() - weight, time, outward }
    }

    /// Returns ψ and g, for which the period takes ψ(y) to ψ(y·g(v)).
    ///
    /// It finds one degree at a time. The term of that degree in each product of the period is
    /// linear in ψ's own, with the same slope as for the first degree. So it is computed without
    /// ψ's, and corrected once that is known.
    fn solve(&self, map: &StepMap, point: Complex) -> (Vec<Complex>, Vec<Complex>) {
        let products = self.products(map);
        let mut series = vec![vec![Complex::ZERO; self.terms + 1]; products.len() + 1];
        series[0][0] = point;
        series[0][1] = Complex::ONE * self.size;
        let stride = if self.petals == 0 { self.terms } else { self.petals };
        // The powers of g, each as far as it has been needed.
        let mut powers: Vec<Vec<Complex>> = vec![Vec::new(); self.terms + 1];
        let mut outward = vec![Complex::ZERO, Complex::ONE];
        for degree in 0..=self.terms {
            for (at, &Product { left, right, factor, constant }) in products.iter().enumerate() {
                let term = factor * product_term(&series[left], &series[right], degree);
                series[at + 1][degree] = if degree == 0 { term + constant } else { term };
            }
            let mut excess = series[products.len()][degree] * self.size.recip();
            for (order, power) in (2..=degree).rev().step_by(stride).enumerate() {
                let term = product_term(&powers[1], &powers[power - 1], order);
                powers[power].push(term);
                excess = excess - outward.get(power).map_or(Complex::ZERO, |&own| own * term);
            }
            if degree > 0 && (degree - 1).is_multiple_of(stride) {
                powers[1].push(excess);
                outward.resize(degree + 1, Complex::ZERO);
            } else if degree > 0 {
                outward.push(excess / (powers[degree][0] - powers[1][0]));
                for series in &mut series {
                    series[degree] = series[degree] + series[1] * outward[degree];
                }
            }
        }
        (outward, powers.swap_remove(1))
    }

    /// One period by Horner's rule. Series 0 is the start, and the result of product n is n + 1.
    fn products(&self, map: &StepMap) -> Vec<Product> {
        let [lower @ .., constant, factor] = map.coefficients() else { unreachable!() };
        let mut products = Vec::new();
        for _ in 0..self.period {
            let w = products.len();
            if !lower.is_empty() {
                let factor = Complex::ONE;
                products.push(Product { left: w, right: w, factor, constant: Complex::ZERO });
            }
            products.push(Product { left: w, right: w, factor: *factor, constant: *constant });
            for &constant in lower.iter().rev() {
                let left = products.len();
                products.push(Product { left, right: w + 1, factor: Complex::ONE, constant });
            }
        }
        products
    }
}

impl NormalForm {
    /// The coefficients, in the order of [`JumpRow`].
    pub fn rows(&self) -> Vec<Complex> {
        [&[self.rate, self.point, self.pole, self.b], &self.time[1..], &self.outward[1..]].concat()
    }

    pub fn from_rows(rows: &[Complex], time_terms: usize) -> Self {
        let (time, outward) = rows[JumpRow::Series as usize..].split_at(time_terms);
        Self {
            rate: rows[JumpRow::Rate as usize],
            point: rows[JumpRow::Point as usize],
            pole: rows[JumpRow::Pole as usize],
            b: rows[JumpRow::B as usize],
            time: [&[Complex::ZERO], time].concat(),
            outward: [&[Complex::ZERO], outward].concat(),
        }
    }

    /// By how much the time at `after` exceeds that at `before`, which is near it.
    pub fn time_between(&self, before: Complex, after: Complex, petals: usize) -> Complex {
        let [before, after] = [before, after].map(|y| y.powi(petals));
        let rise =
            self.rate * self.pole * (before - after) / (after * (before + self.rate * self.pole));
        // Kahan's way to log(1 + x).
        let sum = Complex::ONE + rise;
        let logarithm =
            if sum == Complex::ONE { rise } else { sum.ln() * rise / (sum - Complex::ONE) };
        (self.rate.recip() - self.b) * logarithm
            + self.b * (before / after).ln()
            + (value(&self.time, after) - value(&self.time, before))
    }

    /// Puts x and y in units of these sizes.
    pub fn rescale(&mut self, x_unit: f64, y_unit: f64, petals: usize) {
        let rescale = |series: &mut [Complex], from: f64, to: f64| {
            for (power, term) in series.iter_mut().enumerate() {
                *term = *term * (from.powi(power as i32) / to);
            }
        };
        let v_unit = y_unit.powi(petals as i32);
        rescale(&mut self.time, v_unit, 1.0);
        rescale(&mut self.outward, y_unit, x_unit);
        self.pole = self.pole * v_unit.recip();
    }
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
