//! Jumps over the many steps that an orbit spends near a neutral cycle.
//!
//! About the cycle, a change of coordinate `x = ψ(y)` puts the return map in a [normal
//! form](normal_form) whose iterates are known in closed form. A point that comes near is taken to
//! y by Newton's method, moved to where it would leave, and brought back by ψ. At a parabolic
//! cycle that is a [`Passage`]. Otherwise the form is linear, as in a [Siegel disc](siegel).
//!
//! The form's coefficients are polynomials in a *parameter*, so that one set of them serves every
//! pixel. A point's *gap* is its offset d, less the offset at which the parameter is zero.

mod calibration;
mod cycle;
mod fit;
mod normal_form;
mod passage;
mod power_series;
mod siegel;

use super::bivariate::{Domain, Row};
use super::level::Level;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, FloatExp};
use crate::orbit::ending::Purpose;
use crate::view::Centre;
use cycle::{NeutralCycle, ParabolicCycle};
use power_series::value;
use std::ops::Range;

/// The relative error of the multiplier's logarithm, which covers the rounding of its fit.
const RATE_ERROR: f64 = 1.0 / (1u64 << 38) as f64;

/// No smaller gap can be measured, so no proof may rest on one.
const MIN_GAP: f64 = 1e-54;

/// A tower has at most so many jumps.
pub const MAX_JUMPS: usize = 4;

/// The first rows of [`Jump::rows`]. The terms of H follow them, and then those of ψ.
#[derive(Clone, Copy)]
pub enum JumpRow {
    /// In a passage, τ over the parameter. Otherwise the logarithm of the multiplier.
    Rate,
    Point,
    Pole,
    B,
    Series,
}

#[derive(Clone)]
pub struct Jump {
    /// The index of the level in whose coordinates it is.
    pub level: usize,
    /// The cycle's period, in steps of that level.
    period: usize,
    /// The centre's gap, and a bound on its error.
    pub gap: Complex,
    gap_error: f64,
    /// The relative error in how the gap changes with c.
    pub linear_error: f64,
    /// A gap is this times the parameter, or at a cusp times its square.
    pub unit: Complex,
    /// The greatest parameter that the polynomials serve.
    range: f64,
    /// Each row is a coefficient of the normal form, as a polynomial in the parameter.
    pub rows: Vec<Row>,
    /// How many rows H has, from its linear term on.
    time_terms: usize,
    /// Points enter within this distance of the cycle, which is also the unit of x. They leave
    /// where |y| is about 1.
    pub size: f64,
    /// The greatest |w| that orbits pass through on their way in and out.
    pub(super) extent: f64,
    /// Newton's method starts from this times x.
    pub guess: Complex,
    /// The error of ψ, unless it is only that of rounding.
    pub error: Option<f64>,
    pub passage: Option<Passage>,
}

/// The narrows near a parabolic cycle. In a Fatou coordinate (Douady and Lavaurs) each return adds
/// one, so a point can cross all at once.
#[derive(Clone, Copy)]
pub struct Passage {
    cycle: ParabolicCycle,
    /// Points leave at about `s = −edge`.
    pub edge: f64,
    /// The error in the time of a crossing, and what an error in each step near it adds to that.
    error: f64,
    sensitivity: f64,
}

impl Jump {
    /// The jumps at the cycles where orbits linger longest, of which each level may have one. Of
    /// two jumps at one cycle, the second reaches further and is less accurate.
    pub(super) fn all(
        levels: &mut [Level],
        centre: &Centre,
        pitch: FloatExp,
        purpose: Purpose,
        control: &Control,
    ) -> Result<Vec<Self>> {
        let mut jumps: Vec<Self> = Vec::new();
        for cycle in NeutralCycle::all(levels, pitch) {
            control.check()?;
            let iterations = |level: usize, steps: usize| levels[level].period * steps as u64;
            let own = iterations(cycle.level, cycle.period);
            // A passage also serves the cycle that its petals form.
            let is_served = |jump: &Self| {
                let served = [jump.period, jump.steps()].map(|steps| iterations(jump.level, steps));
                jump.level == cycle.level || served.contains(&own)
            };
            if jumps.len() + 2 > MAX_JUMPS || jumps.iter().any(is_served) {
                continue;
            }
            let level = &mut levels[cycle.level];
            let pixel = level.measure(pitch).to_f64();
            let found = match passage::at(level, &cycle) {
                // A Julia set's points all have one c, so they can follow the reference through.
                Some(_) if purpose == Purpose::Julia => Vec::new(),
                Some(jump) => vec![jump],
                None => siegel::at(level, &cycle, pixel),
            };
            for mut jump in found {
                let passed = Domain { radius: jump.extent, reach: 0.0 };
                if jump.extent < level.domain.radius {
                    level.constant_error += level.series.row_truncation(passed);
                    jump.gap_error += 2.0 * level.constant_error;
                    calibration::calibrate(&mut jump, level, centre, pitch, control)?;
                    jumps.extend(jump.gap_error.is_finite().then_some(jump));
                }
            }
        }
        Ok(jumps)
    }

    pub fn row(&self, row: JumpRow) -> &Row {
        &self.rows[row as usize]
    }

    /// The rows of H, and those of ψ.
    pub fn series(&self) -> [Range<usize>; 2] {
        let first = JumpRow::Series as usize;
        [first..first + self.time_terms, first + self.time_terms..self.rows.len()]
    }

    /// It is zero if the form is linear.
    pub fn petals(&self) -> usize {
        self.passage.map_or(0, |passage| passage.cycle.petals)
    }

    /// The level's steps in one unit of time.
    pub fn steps(&self) -> usize {
        self.period * self.petals().max(1)
    }

    /// The power of the parameter to which the gap is proportional.
    pub fn power(&self) -> usize {
        if self.petals() == 1 { 2 } else { 1 }
    }

    #[inline]
    pub fn parameter(&self, gap: Complex) -> Complex {
        if self.power() == 2 { (gap / self.unit).sqrt() } else { gap / self.unit }
    }

    fn gap_at(&self, parameter: Complex) -> Complex {
        self.unit * parameter.powi(self.power())
    }

    /// The greatest gap at which it can be used at all.
    pub fn widest_gap(&self) -> f64 {
        self.gap_at(Complex::ONE * self.range).norm()
    }

    /// Whether the point at this offset d has an attracting cycle, by more than all errors.
    #[inline]
    pub fn attracts(&self, level: &Level, offset: Complex) -> bool {
        let gap = self.gap + offset;
        let width = gap.norm();
        let distance = offset.norm();
        if width > self.widest_gap() || distance > level.domain.reach {
            return false;
        }
        let error =
            self.gap_error + (self.linear_error + level.quadratic_error * distance) * distance;
        let margin = RATE_ERROR + 64.0 * level.constant_error;
        self.attraction(gap) > error.max(MIN_GAP) + width * margin
    }

    /// Whether any point within a `radius` of this offset may have an attracting cycle.
    pub fn may_attract(&self, offset: Complex, radius: f64) -> bool {
        let gap = self.gap + offset;
        let width = gap.norm();
        let is_smooth =
            width < self.widest_gap() && (self.passage.is_none() || radius < width / 8.0);
        width < self.widest_gap() + radius && !(is_smooth && self.attraction(gap) < -2.0 * radius)
    }

    /// How far a gap is inside the components where a cycle attracts, to within a factor of two.
    #[inline]
    fn attraction(&self, gap: Complex) -> f64 {
        let parameter = self.parameter(gap);
        let rates = self.row(JumpRow::Rate);
        let rate = value(rates, parameter);
        if self.passage.is_none() {
            return -rate.re * (self.unit / rates[1]).norm() / 1.5;
        }
        // The two cycles of a passage attract where the real part of 1/τ, or of b − 1/τ, is
        // positive.
        let inverse = (rate * parameter).recip();
        let other = value(self.row(JumpRow::B), parameter).re - inverse.re;
        inverse.re.max(other) * (gap.norm_squared() / inverse.norm_squared()).sqrt()
    }
}
