//! Refines a nucleus by inverse interpolation.
//!
//! Each round follows a few points around the estimate for one period, side by side, and fits c as
//! a polynomial in z through them. With n points the known digits multiply by n, and no derivative
//! is needed. A round keeps only the bits that its result can use.

use super::newton::Root;
use crate::control::Control;
use crate::error::{OrbitError, Result};
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::exact::{self, ExactOrbit, FixedComplex};
use crate::view::Centre;
use fearless_simd::Level;
use rayon::prelude::*;

const STAGE: &str = "refining the nucleus";
const MAX_POINTS: usize = 16;
/// Each point multiplies the error by its distance in linear ranges, and by up to two to this
/// power.
const MARGIN_BITS: i64 = 4;
/// From an estimate with fewer bits, a round would gain none.
const MIN_KNOWN_BITS: i64 = 3 * MARGIN_BITS + 1;
/// Kept beyond a round's result, for the errors of all the steps and of the fit.
const GUARD_BITS: i64 = 48;
/// The work between two reports, in steps times bits. It takes some milliseconds.
const WORK: u64 = 1 << 25;

/// Distances here are given by how many bits they are below the root's linear range.
pub struct Refinement {
    root: Root,
    estimate: FixedComplex,
    /// How far the estimate is from the nucleus, at most.
    known: i64,
}

#[derive(Clone, Copy)]
struct Round {
    points: usize,
    /// How far the points are from the estimate.
    spacing: i64,
    /// How far the result will be from the nucleus.
    goal: i64,
}

/// The orbit of one of a round's points.
struct TrialOrbit {
    orbit: Box<dyn ExactOrbit>,
    z: ComplexExp,
    dz_dc: ComplexExp,
}

impl Refinement {
    pub fn new(centre: &Centre, root: Root) -> Self {
        let bits = (GUARD_BITS - root.error.min(0)) as u32;
        let estimate = &FixedComplex::from_centre(centre, bits)
            + &FixedComplex::from_complex_exp(root.offset, bits);
        Self { root, estimate, known: root.range - root.error }
    }

    /// Returns the nucleus, to within two to the power `log2_error`.
    pub fn finish(mut self, log2_error: i64, control: &Control) -> Result<FixedComplex> {
        let goal = self.root.range - log2_error;
        if self.known < goal.min(MIN_KNOWN_BITS) {
            return Err(OrbitError::NucleusDiverged.into());
        }
        let total = self.cost(&self.plan(goal));
        while let Some((&next, later)) = self.plan(goal).split_last() {
            let later_cost = self.cost(later);
            let own_cost = self.cost(&[next]);
            let progress =
                |done: f64| (1.0 - (later_cost + own_cost * (1.0 - done)) / total).max(0.0);
            self.run(next, progress, control)?;
        }
        Ok(self.estimate)
    }

    /// The rounds that are left, the last first. The late ones cost the most, so they get the most
    /// points.
    fn plan(&self, mut goal: i64) -> Vec<Round> {
        let max_points = rayon::current_num_threads().clamp(2, MAX_POINTS) as u64;
        let mut rounds = Vec::new();
        while goal > self.known {
            let count = (goal as u64).div_ceil((self.known - MARGIN_BITS) as u64).min(max_points);
            let spacing = ((goal as u64).div_ceil(count) as i64 + MARGIN_BITS).max(self.known);
            rounds.push(Round { points: count as usize, spacing, goal });
            goal = spacing;
        }
        rounds
    }

    fn bits(&self, round: &Round) -> u32 {
        (round.goal - self.root.range + GUARD_BITS) as u32
    }

    /// A measure of the rounds' time. On average, tapering drops a quarter of the size's bits.
    fn cost(&self, rounds: &[Round]) -> f64 {
        let tapered =
            |round| (f64::from(self.bits(round)) + self.root.size.exponent as f64 / 4.0).max(1.0);
        rounds.iter().map(tapered).sum()
    }

    fn run(
        &mut self,
        round: Round,
        progress: impl Fn(f64) -> f64,
        control: &Control,
    ) -> Result<()> {
        let bits = self.bits(&round);
        let period = self.root.period;
        let count = round.points;
        let unit = (round.spacing - self.root.range) as u32;
        let directions: Vec<_> = (0..count)
            .map(|point| Complex::from_degrees(360.0 * point as f64 / count as f64))
            .map(|direction| FixedComplex::from_complex_exp(direction.into(), 16))
            .collect();
        let start = |direction: &FixedComplex| {
            let c = &self.estimate + &direction.clone().halved(unit);
            let orbit = exact::start_on_one_core(&c, bits, Level::new());
            TrialOrbit { orbit, z: ComplexExp::ZERO, dz_dc: ComplexExp::ZERO }
        };
        let mut trials: Vec<_> = directions.iter().map(start).collect();

        let mut taken = 0;
        while taken < period {
            let steps = WORK.div_ceil(bits.into()).min(period - taken);
            trials
                .par_iter_mut()
                .with_max_len(1)
                .try_for_each(|trial| trial.advance(steps, bits))?;
            taken += steps;
            control.report(STAGE, progress(taken as f64 / period as f64));
            control.check()?;
        }

        let ends: Vec<_> = trials.iter_mut().map(|trial| trial.orbit.z()).collect();
        let fit_bits = (round.goal - round.spacing + 2 * GUARD_BITS) as u32;
        let change =
            interpolate(&ends, &directions, fit_bits).ok_or(OrbitError::NucleusDiverged)?;
        // Beyond the points the fit cannot be trusted, but it tells how far to spread them.
        let excess = change.to_complex_exp().exponent;
        if excess >= 0 {
            self.known = round.spacing - excess - 2;
            let can_go_on = self.known >= MIN_KNOWN_BITS;
            return if can_go_on { Ok(()) } else { Err(OrbitError::NucleusDiverged.into()) };
        }
        self.estimate = (&self.estimate + &change.halved(unit)).with_bits(bits);
        self.known = round.goal;
        Ok(())
    }
}

impl TrialOrbit {
    fn advance(&mut self, steps: u64, bits: u32) -> Result<()> {
        for _ in 0..steps {
            self.dz_dc = self.dz_dc * self.z * 2.0 + ComplexExp::ONE;
            self.z = self.orbit.step(bits.saturating_sub(self.dz_dc.exponent.max(0) as u32));
            if self.z.exponent > 2 {
                return Err(OrbitError::NucleusDiverged.into());
            }
        }
        Ok(())
    }
}

/// Lagrange's polynomial through `values` at `places`, at zero. `None` if two places are the same.
fn interpolate(
    places: &[FixedComplex],
    values: &[FixedComplex],
    bits: u32,
) -> Option<FixedComplex> {
    // Their scale does not matter, so they are brought to about 1.
    let length =
        places.iter().map(|place| place.to_complex_exp().exponent).max()?.max(i32::MIN.into());
    let scaled = |place: &FixedComplex| FixedComplex {
        bits,
        ..place.with_bits((i64::from(bits) - length).max(0) as u32)
    };
    let places: Vec<_> = places.iter().map(scaled).collect();
    let term = |(own, value): (usize, &FixedComplex)| {
        let mut above = value.clone();
        let mut below = FixedComplex::from_complex_exp(ComplexExp::ONE, 0);
        for (_, other) in places.iter().enumerate().filter(|&(other, _)| other != own) {
            above = above.times(other, bits);
            below = below.times(&(other - &places[own]), bits);
        }
        above.over(&below, bits)
    };
    values.par_iter().enumerate().map(term).try_reduce(FixedComplex::default, |a, b| Some(&a + &b))
}
