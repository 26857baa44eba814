//! Arithmetic on series in v and d that have an exponent, for composing a level.
//!
//! For most of a period such a series is nearly linear. So each result drops the terms that cannot
//! show beside its leading ones, and a product costs only as much as the terms that are left.

use super::bivariate::{Bivariate, Domain, ORDERS, ROWS, Row};
use crate::numeric::{Complex, ComplexExp, ComplexVector, FloatExp, power_of_two};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

/// Terms below two to this power of the leading ones are dropped.
const LOG2_NEGLIGIBLE: i64 = -58;
/// A product with no more terms than this is not worth putting into vectors.
const MAX_SCALAR_TERMS: usize = 16;

/// `series × 2^exponent`
#[derive(Clone)]
pub struct Expansion {
    pub series: Bivariate,
    exponent: i64,
}

impl Expansion {
    pub fn linear(constant: ComplexExp, by_v: ComplexExp, by_d: ComplexExp) -> Self {
        let exponent = constant.exponent.max(by_v.exponent).max(by_d.exponent);
        let [constant, by_v, by_d] = [constant, by_v, by_d].map(|part| part.in_units_of(exponent));
        Self { series: Bivariate::linear(constant, by_v, by_d), exponent }
    }

    /// A polynomial in `ratio·d`.
    fn of_row(row: &[Complex], first_order: usize, ratio: Complex) -> Self {
        let mut terms = [Row::default(); ROWS];
        let mut power = Complex::ONE;
        for (term, &coefficient) in terms[0][first_order..].iter_mut().zip(row) {
            *term = coefficient * power;
            power = power * ratio;
        }
        Self { series: Bivariate { terms, rows: 1, orders: first_order + row.len() }, exponent: 0 }
    }

    /// A bound on its magnitude over a domain.
    pub fn bound(&self, domain: Domain) -> FloatExp {
        FloatExp::new(self.series.bound(0..ROWS, 0..ORDERS, domain), self.exponent)
    }

    /// The products that squaring it takes, roughly.
    pub fn cost(&self) -> usize {
        (self.series.rows * self.series.orders).pow(2) / 3
    }

    pub fn scaled(mut self, factor: ComplexExp) -> Self {
        self.each_term(|term| term * factor.mantissa);
        self.exponent += factor.exponent;
        self
    }

    pub fn plus(mut self, other: &Self, domain: Domain) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let own_scale = power_of_two(self.exponent - exponent);
        let other_scale = power_of_two(other.exponent - exponent);
        let Bivariate { terms, rows, orders } = &mut self.series;
        *rows = other.series.rows.max(*rows);
        *orders = other.series.orders.max(*orders);
        for (own, other) in terms[..*rows].iter_mut().zip(&other.series.terms) {
            for (own, &other) in own[..*orders].iter_mut().zip(other) {
                *own = *own * own_scale + other * other_scale;
            }
        }
        self.exponent = exponent;
        self.trimmed(domain)
    }

    pub fn times(&self, other: &Self) -> Self {
        let rows = ROWS.min(self.series.rows + other.series.rows - 1);
        let orders = ORDERS.min(self.series.orders + other.series.orders - 1);
        let terms = if rows * orders > MAX_SCALAR_TERMS {
            dispatch!(Level::new(), simd => vector_product(simd, &self.series, &other.series))
        } else {
            scalar_product(&self.series, &other.series)
        };
        Self { series: Bivariate { terms, rows, orders }, exponent: self.exponent + other.exponent }
    }

    /// Puts this for x in `Σ rows[j](ratio·d)·xʲ`, and leaves out the constant. Horner's rule starts
    /// from the highest power that can show.
    pub fn put_into(&self, rows: &[Row], ratio: ComplexExp, domain: Domain) -> Self {
        let fall = -self.bound(domain).log2();
        let powers = if fall > 1.0 { (-LOG2_NEGLIGIBLE as f64 / fall) as usize + 2 } else { ROWS };
        let row = |row: &Row| Self::of_row(row, 0, ratio.to_complex());
        let (top, middle) =
            rows[1..rows.len().min(powers + 1)].split_last().expect("a linear term");
        let next = |sum: Self, lower: &Row| sum.times(self).plus(&row(lower), domain);
        let sum = middle.iter().rfold(row(top).trimmed(domain), next);
        let by_offset = Self::of_row(&rows[0][1..], 1, ratio.to_complex()).scaled(ratio);
        sum.times(self).plus(&by_offset, domain)
    }

    fn trimmed(mut self, domain: Domain) -> Self {
        let leading = self.series.bound(0..2, 0..2, domain);
        let negligible = leading * power_of_two(LOG2_NEGLIGIBLE);
        let series = &mut self.series;
        while series.rows > 1
            && series.bound(series.rows - 1..ROWS, 0..ORDERS, domain) <= negligible
        {
            series.rows -= 1;
            series.terms[series.rows] = Row::default();
        }
        while series.orders > 1
            && series.bound(0..ROWS, series.orders - 1..ORDERS, domain) <= negligible
        {
            series.orders -= 1;
            for row in &mut series.terms[..series.rows] {
                row[series.orders] = Complex::ZERO;
            }
        }
        if leading > 0.0 {
            let shift = FloatExp::from(leading).exponent;
            self.each_term(|term| term * power_of_two(-shift));
            self.exponent += shift;
        }
        self
    }

    fn each_term(&mut self, change: impl Fn(Complex) -> Complex) {
        let Bivariate { terms, rows, orders } = &mut self.series;
        for term in terms[..*rows].iter_mut().flat_map(|row| &mut row[..*orders]) {
            *term = change(*term);
        }
    }
}

fn scalar_product(a: &Bivariate, b: &Bivariate) -> [Row; ROWS] {
    let mut product = [Row::default(); ROWS];
    for (row, terms) in a.terms[..a.rows].iter().enumerate() {
        for (order, &term) in terms[..a.orders].iter().enumerate() {
            for (sums, others) in product[row..].iter_mut().zip(&b.terms[..b.rows]) {
                for (sum, &other) in sums[order..].iter_mut().zip(&others[..b.orders]) {
                    *sum = *sum + term * other;
                }
            }
        }
    }
    product
}

/// The same with each row in one vector.
#[inline(always)]
fn vector_product<S: Simd>(simd: S, a: &Bivariate, b: &Bivariate) -> [Row; ROWS] {
    let mut sums = [ComplexVector::<f64x8<S>>::splat(simd, Complex::ZERO); ROWS];
    for (row, others) in b.terms[..b.rows].iter().enumerate() {
        // Reading these from an earlier place multiplies the row by a power of d.
        let [mut re, mut im] = [[0.0; 2 * ORDERS]; 2];
        for (order, other) in others.iter().enumerate() {
            re[ORDERS + order] = other.re;
            im[ORDERS + order] = other.im;
        }
        for order in 0..a.orders {
            let raised = ComplexVector {
                re: f64x8::from_slice(simd, &re[ORDERS - order..][..ORDERS]),
                im: f64x8::from_slice(simd, &im[ORDERS - order..][..ORDERS]),
            };
            for (sum, terms) in sums[row..].iter_mut().zip(&a.terms[..a.rows]) {
                *sum = raised.times_plus(ComplexVector::splat(simd, terms[order]), *sum);
            }
        }
    }
    let mut product = [Row::default(); ROWS];
    for (row, sum) in product.iter_mut().zip(sums) {
        let [re, im] = [sum.re.to_array(), sum.im.to_array()];
        *row = std::array::from_fn(|order| Complex::new(re[order], im[order]));
    }
    product
}
