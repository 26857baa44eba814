//! What a stretch of the reference orbit does to a point that follows it closely, and how far that
//! can be trusted.
//!
//! The stretch's first step is exact, `u = (2Z + δ)·δ`. The rest is a short series in u:
//!
//! `δ ← a·u·(1 + c₁v + c₂v² + c₃v³ + c₄v⁴) + b·δc`, where `v = N_u·u`.
//!
//! Without the series and the exact step, this is Zhuoran's bilinear approximation.
//!
//! # The error
//!
//! Let aₖ and bₖ be the derivatives of δₖ by u and by δc, at the kth value Zₖ inside the stretch.
//! The *nonlinearity bounds* are `N_u = Σ|aₖ / 2Zₖ|` and `N_c = Σ|bₖ / 2Zₖ|`.
//!
//! First let δc be zero, and write y for δₖ / aₖ. Step k is then `y ← y + wₖ·y²`, with
//! `wₖ = aₖ / 2Zₖ`. Term by term, that is no larger than `y / (1 − |wₖ|·y)`, and such maps compose
//! by adding their |wₖ|. So the stretch is bounded term by term by `u / (1 − N_u·u)`. Hence no |cₖ|
//! exceeds 1, and the terms left out make a relative error of at most `|v|⁵ / (1 − |v|)`.
//!
//! The offset adds bₖ·δc to δₖ, and the map leaves that out of δₖ². Relative to the step's result
//! 2Zₖ·δₖ, this is an error of one to two times `|bₖ·δc / 2Zₖ|`, and so of about `N_c·|δc|` in all.
//!
//! `engine/perturbation/budget.rs` says how large an error each point can afford.

use super::series::Series;
use crate::numeric::{Complex, ComplexExp, FloatExp};

#[derive(Clone, Copy)]
pub struct BlaMap {
    pub a: ComplexExp,
    pub b: ComplexExp,
    /// The series in v.
    pub series: Series,
    pub nonlinearity_u: FloatExp,
    pub nonlinearity_c: FloatExp,
}

impl BlaMap {
    /// The map of the exact first step, followed by one step from each value of Z in `inside`.
    pub fn of_steps(inside: &[Complex]) -> Self {
        let mut a = Complex::ONE;
        let mut b = Complex::ONE;
        let mut nonlinearity_u = 0.0;
        let mut nonlinearity_c = 0.0;
        let mut series = Series::IDENTITY;
        for &z in inside {
            let factor = z * 2.0;
            let nearness = factor.norm_squared().recip();
            series = series.plus_square(a * factor.conjugate() * nearness);
            nonlinearity_u += (a.norm_squared() * nearness).sqrt();
            nonlinearity_c += (b.norm_squared() * nearness).sqrt();
            a = factor * a;
            b = factor * b + Complex::ONE;
        }
        let nonlinearity_u = nonlinearity_u.into();
        let nonlinearity_c = nonlinearity_c.into();
        let series = series.stretched(ratio(ComplexExp::ONE, nonlinearity_u));
        Self { a: a.into(), b: b.into(), series, nonlinearity_u, nonlinearity_c }
    }

    /// Merges this stretch with the `second`, which starts from `z`.
    ///
    /// Inside the merged stretch lie this one's values, then `z`, then the second's. A δ at `z`
    /// adds `1 / |2z|` of itself to the sums there. It reaches the second stretch as u = 2z·δ, and
    /// so adds `|2z|·N_u` of itself in that. The δ is |a| for each unit of u, and |b| for each unit
    /// of δc, and the second stretch's own δc adds its N_c.
    ///
    /// The first five terms of a composition depend only on the first five of its parts. So the
    /// merged series is that of the whole stretch, and truncation errors do not pile up in the
    /// tree.
    pub fn then(&self, z: ComplexExp, second: &Self) -> Self {
        let factor = z * 2.0;
        let per_delta = FloatExp::ONE / factor.norm() + factor.norm() * second.nonlinearity_u;
        let nonlinearity_u = self.nonlinearity_u + self.a.norm() * per_delta;
        let first =
            self.series.stretched(ratio(ComplexExp::ONE * self.nonlinearity_u, nonlinearity_u));
        let last =
            second.series.stretched(ratio(factor * self.a * second.nonlinearity_u, nonlinearity_u));
        let onward = second.a * factor;
        Self {
            a: onward * self.a,
            b: onward * self.b + second.b,
            series: first.plus_square(ratio(self.a / factor, nonlinearity_u)).then(last),
            nonlinearity_u,
            nonlinearity_c: self.nonlinearity_c + self.b.norm() * per_delta + second.nonlinearity_c,
        }
    }

    /// Given a stretch that starts from zero, returns the same stretch started from a `z` near
    /// zero. Its u is greater by z², so the series is expanded about that.
    pub fn started_from(&self, z: ComplexExp) -> Self {
        let (derivative, series) = self.series.around((z * z * self.nonlinearity_u).to_complex());
        Self { a: self.a * derivative, series, ..*self }
    }
}

/// `part / nonlinearity`, or zero for a stretch of one step, which has no nonlinearity and no
/// series.
pub fn ratio(part: ComplexExp, nonlinearity: FloatExp) -> Complex {
    if nonlinearity.is_zero() {
        Complex::ZERO
    } else {
        (part * (FloatExp::ONE / nonlinearity)).to_complex()
    }
}
