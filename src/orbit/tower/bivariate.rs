//! Truncated power series in v = w² and in the offset d, and the domain where they can be trusted.

use crate::numeric::Complex;
use std::ops::Range;

/// The powers of v that are kept. A return map is entire, so its terms fall faster than
/// geometrically, and these are enough for the whole Julia set of a strongly distorted minibrot.
pub const ROWS: usize = 16;
/// The powers of d that are kept.
pub const ORDERS: usize = 8;
/// Terms that cancel lose precision, so their magnitudes may add up to no more than this.
const MAX_GROWTH: f64 = 64.0;
/// A domain shrinks by this factor until it fits.
const SHRINKING: f64 = 0.95;

/// The coefficient of one power of v, as a polynomial in d.
pub type Row = [Complex; ORDERS];

/// The points with `|w| ≤ radius` and `|d| ≤ reach`.
#[derive(Clone, Copy, Debug)]
pub struct Domain {
    pub radius: f64,
    pub reach: f64,
}

/// `Σ terms[j][k]·vʲ·dᵏ`
#[derive(Clone)]
pub struct Bivariate {
    pub terms: [Row; ROWS],
    /// All terms beyond so many rows, or so many orders, are zero.
    pub rows: usize,
    pub orders: usize,
}

impl Bivariate {
    /// `constant + by_v·v + by_d·d`
    pub fn linear(constant: Complex, by_v: Complex, by_d: Complex) -> Self {
        let mut terms = [Row::default(); ROWS];
        terms[0][0] = constant;
        terms[1][0] = by_v;
        terms[0][1] = by_d;
        Self { terms, rows: 2, orders: 2 }
    }

    /// A bound on the sum of some terms over a domain.
    pub fn bound(&self, rows: Range<usize>, orders: Range<usize>, domain: Domain) -> f64 {
        let square = domain.radius * domain.radius;
        let rows = rows.start..rows.end.min(self.rows);
        let orders = orders.start..orders.end.min(self.orders);
        if rows.is_empty() || orders.is_empty() {
            return 0.0;
        }
        let lowest = square.powi(rows.start as i32) * domain.reach.powi(orders.start as i32);
        let row_bound = |row: &Row| {
            let sizes = row[orders.clone()].iter().map(|term| term.re.abs() + term.im.abs());
            sizes.rfold(0.0, |sum, size| sum * domain.reach + size)
        };
        lowest * self.terms[rows].iter().rfold(0.0, |sum, row| sum * square + row_bound(row))
    }

    /// Estimates the powers of v that were left out by the last that was kept. A part of the one
    /// before is added, in case the last is small by chance.
    pub fn row_truncation(&self, domain: Domain) -> f64 {
        self.bound(ROWS - 1..ROWS, 0..ORDERS, domain)
            + self.bound(ROWS - 2..ROWS - 1, 0..ORDERS, domain) / 16.0
    }

    /// The same for the powers of both variables.
    pub fn truncation(&self, domain: Domain) -> f64 {
        self.row_truncation(domain)
            + self.bound(0..ROWS, ORDERS - 1..ORDERS, domain)
            + self.bound(0..ROWS, ORDERS - 2..ORDERS - 1, domain) / 256.0
    }

    /// Shrinks a domain until the truncation is within a `tolerance`, which is relative to the
    /// coefficient of v. The radius comes first, and may use an eighth of it.
    pub fn fit(&self, tolerance: f64, Domain { mut radius, mut reach }: Domain) -> Domain {
        let unit = self.terms[1][0].norm();
        let is_too_wide = |radius: f64| {
            let domain = Domain { radius, reach: 0.0 };
            self.row_truncation(domain) > unit * tolerance / 8.0
                || self.bound(2..ROWS, 0..1, domain) > unit * MAX_GROWTH
        };
        while is_too_wide(radius) {
            radius *= SHRINKING;
        }
        while self.truncation(Domain { radius, reach }) > unit * tolerance {
            reach *= SHRINKING.powi(4);
        }
        Domain { radius, reach }
    }

    /// How many rows it takes to leave out less than `error` over a domain.
    pub fn rows_above(&self, error: f64, domain: Domain) -> usize {
        let is_enough = |&rows: &usize| self.bound(rows..ROWS, 0..ORDERS, domain) <= error;
        (1..self.rows).find(is_enough).unwrap_or(self.rows)
    }

    /// The same for the orders of some rows.
    pub fn orders_above(&self, error: f64, rows: Range<usize>, domain: Domain) -> usize {
        let is_enough = |&orders: &usize| self.bound(rows.clone(), orders..ORDERS, domain) <= error;
        (1..self.orders).find(is_enough).unwrap_or(self.orders)
    }
}
