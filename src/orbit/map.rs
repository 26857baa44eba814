//! What a stretch of the reference orbit does to a point that follows it closely.
//!
//! The stretch's first step is exact, `u = δ(2Z + δ)`, and the rest is a short series in u:
//! `δ ← a·u·(1 + c₁v + c₂v² + …) + b·δc`, where v is u times the strain.
//!
//! The *strain* sums `|δₖ / 2Zₖ|` over the steps inside the stretch, per unit of u or of δc. The
//! series is bounded by the geometric one in strain × |u|, so the first term left out bounds its
//! error.

use super::series::Series;
use crate::numeric::{Complex, ComplexExp, FloatExp};

#[derive(Clone, Copy)]
pub struct Map {
    pub a: ComplexExp,
    pub b: ComplexExp,
    /// In `strain_u × u`, so that no coefficient exceeds 1.
    pub series: Series,
    pub strain_u: FloatExp,
    pub strain_c: FloatExp,
}

impl Map {
    /// The first step, then one from each of `inside`.
    pub fn of_steps(inside: &[Complex]) -> Self {
        let (mut a, mut b, mut strain_u, mut strain_c) = (Complex::ONE, Complex::ONE, 0.0, 0.0);
        let mut series = Series::IDENTITY;
        for &z in inside {
            let factor = z * 2.0;
            let nearness = factor.norm_squared().recip();
            series = series.bent(a * factor.conjugate() * nearness);
            strain_u += (a.norm_squared() * nearness).sqrt();
            strain_c += (b.norm_squared() * nearness).sqrt();
            (a, b) = (factor * a, factor * b + Complex::ONE);
        }
        let (strain_u, strain_c) = (strain_u.into(), strain_c.into());
        let series = series.stretched(ratio(ComplexExp::ONE, strain_u));
        Self { a: a.into(), b: b.into(), series, strain_u, strain_c }
    }

    /// This stretch, then `second`, which starts from `z`.
    pub fn then(&self, z: ComplexExp, second: &Self) -> Self {
        let factor = z * 2.0;
        let strain = FloatExp::ONE / factor.norm() + factor.norm() * second.strain_u;
        let strain_u = self.strain_u + self.a.norm() * strain;
        let first = self.series.stretched(ratio(ComplexExp::ONE * self.strain_u, strain_u));
        let last = second.series.stretched(ratio(factor * self.a * second.strain_u, strain_u));
        let onward = second.a * factor;
        Self {
            a: onward * self.a,
            b: onward * self.b + second.b,
            series: first.bent(ratio(self.a / factor, strain_u)).then(last),
            strain_u,
            strain_c: self.strain_c + self.b.norm() * strain + second.strain_c,
        }
    }

    /// For a stretch that starts from zero: the same stretch, started from a `z` near zero.
    pub fn started_from(&self, z: ComplexExp) -> Self {
        let (slope, series) = self.series.around((z * z * self.strain_u).to_complex());
        Self { a: self.a * slope, series, ..*self }
    }
}

/// `part / strain`; zero for a stretch of one step, which has no strain and no series.
pub fn ratio(part: ComplexExp, strain: FloatExp) -> Complex {
    if strain.is_zero() { Complex::ZERO } else { (part * (FloatExp::ONE / strain)).to_complex() }
}
