//! Refines a nucleus by inverse interpolation.
//!
//! Each round follows a few points around the estimate for one period, side by side, and fits c as
//! a polynomial in z through them. With n points the known digits multiply by n, and no derivative
//! is needed. A round keeps only the bits that its result can use.

use super::newton::Root;
use super::watch::Watch;
use crate::error::{Error, Result};
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::exact::{self, ExactOrbit, FixedComplex};
use crate::view::Centre;
use fearless_simd::Level;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub const STAGE: &str = "refining the nucleus";
const MAX_POINTS: usize = 16;
/// Each point multiplies the error by its distance in linear ranges, and by up to two to this power.
const MARGIN_BITS: i64 = 4;
/// Kept beyond a round's result, for the errors of all the steps and of the fit.
const GUARD_BITS: i64 = 48;
/// Some milliseconds of work between reports, in steps times bits.
const WORK: u64 = 1 << 25;

/// Distances here are given by how many bits they are below the root's linear range.
#[derive(Serialize, Deserialize)]
pub struct Refinement {
    pub root: Root,
    estimate: FixedComplex,
    known: i64,
    /// The round that is under way.
    round: Option<Round>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Round {
    /// How far the points are from the estimate, and the result from the nucleus.
    spacing: i64,
    goal: i64,
    steps: u64,
    /// The z of each point, and its dz/dc.
    points: Vec<(FixedComplex, ComplexExp)>,
}

struct Pass {
    orbit: Box<dyn ExactOrbit>,
    z: ComplexExp,
    slope: ComplexExp,
}

impl Refinement {
    pub fn new(centre: &Centre, root: Root) -> Self {
        let bits = (GUARD_BITS - root.error.min(0)) as u32;
        let estimate =
            &FixedComplex::from_centre(centre, bits) + &FixedComplex::from_wide(root.offset, bits);
        Self { root, estimate, known: root.range - root.error, round: None }
    }

    /// The nucleus, to within two to the power `error`.
    pub fn finish(mut self, error: i64, watch: &mut Watch<'_>) -> Result<FixedComplex> {
        let goal = self.root.range - error;
        let total = self.cost(&self.plan(goal));
        while let Some((next, later)) = self.plan(goal).split_last() {
            let (later, this) = (self.cost(later), self.cost(std::slice::from_ref(next)));
            let round = self.round.take().unwrap_or_else(|| next.clone());
            self.run(round, |done| (1.0 - (later + this * (1.0 - done)) / total).max(0.0), watch)?;
        }
        Ok(self.estimate)
    }

    /// The rounds that are left, the last first. Those are the dearest, so they gain the most.
    fn plan(&self, mut goal: i64) -> Vec<Round> {
        let most_points = rayon::current_num_threads().clamp(2, MAX_POINTS) as u64;
        let mut rounds = Vec::new();
        while goal > self.known {
            let count = (goal as u64).div_ceil((self.known - MARGIN_BITS) as u64).min(most_points);
            let spacing = ((goal as u64).div_ceil(count) as i64 + MARGIN_BITS).max(self.known);
            let points = vec![(FixedComplex::default(), ComplexExp::ZERO); count as usize];
            rounds.push(Round { spacing, goal, steps: 0, points });
            goal = spacing;
        }
        rounds
    }

    fn bits(&self, round: &Round) -> u32 {
        (round.goal - self.root.range + GUARD_BITS) as u32
    }

    /// In proportion to the time. On average, tapering drops a quarter of the size's bits.
    fn cost(&self, rounds: &[Round]) -> f64 {
        let tapered =
            |round| (f64::from(self.bits(round)) + self.root.size.exponent as f64 / 4.0).max(1.0);
        rounds.iter().map(tapered).sum()
    }

    fn run(
        &mut self,
        mut round: Round,
        fraction: impl Fn(f64) -> f64,
        watch: &mut Watch<'_>,
    ) -> Result<()> {
        let (bits, period, count) = (self.bits(&round), self.root.period, round.points.len());
        let unit = (round.spacing - self.root.range) as u32;
        let directions: Vec<_> = (0..count)
            .map(|point| Complex::from_degrees(360.0 * point as f64 / count as f64))
            .map(|direction| FixedComplex::from_wide(direction.into(), 16))
            .collect();
        let start = |(direction, (z, slope)): (&FixedComplex, &(FixedComplex, ComplexExp))| {
            let c = &self.estimate + &direction.clone().halved(unit);
            let mut orbit = exact::start_on_one_core(&c, bits, Level::new());
            orbit.set_z(z);
            Pass { orbit, z: z.to_wide(), slope: *slope }
        };
        let mut passes: Vec<_> = directions.iter().zip(&round.points).map(start).collect();

        while round.steps < period {
            let steps = WORK.div_ceil(bits.into()).min(period - round.steps);
            passes.par_iter_mut().with_max_len(1).try_for_each(|pass| pass.advance(steps, bits))?;
            round.steps += steps;
            watch.attend(STAGE, fraction(round.steps as f64 / period as f64), &[], || {
                let points = passes.iter_mut().map(|pass| (pass.orbit.z(), pass.slope)).collect();
                let round = Some(Round { points, ..round });
                Self { estimate: self.estimate.clone(), round, ..*self }
            })?;
        }

        let ends: Vec<_> = passes.iter_mut().map(|pass| pass.orbit.z()).collect();
        let fit_bits = (round.goal - round.spacing + 2 * GUARD_BITS) as u32;
        let change = interpolate(&ends, &directions, fit_bits).ok_or_else(diverged)?;
        // Beyond the points the fit cannot be trusted, but it tells how far to spread them.
        let excess = change.to_wide().exponent;
        if excess >= 0 {
            self.known = round.spacing - excess - 2;
            return if self.known > 3 * MARGIN_BITS { Ok(()) } else { Err(diverged()) };
        }
        self.estimate = (&self.estimate + &change.halved(unit)).with_bits(bits);
        self.known = round.goal;
        Ok(())
    }
}

impl Pass {
    fn advance(&mut self, steps: u64, bits: u32) -> Result<()> {
        for _ in 0..steps {
            self.slope = self.slope * self.z * 2.0 + ComplexExp::ONE;
            self.z = self.orbit.step(bits.saturating_sub(self.slope.exponent.max(0) as u32));
            if self.z.exponent > 2 {
                return Err(diverged());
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
    let length = places.iter().map(|it| it.to_wide().exponent).max()?.max(i32::MIN.into());
    let scaled = |place: &FixedComplex| FixedComplex {
        bits,
        ..place.with_bits((i64::from(bits) - length).max(0) as u32)
    };
    let places: Vec<_> = places.iter().map(scaled).collect();
    let term = |(own, value): (usize, &FixedComplex)| {
        let (mut above, mut below) = (value.clone(), FixedComplex::from_wide(ComplexExp::ONE, 0));
        for (_, other) in places.iter().enumerate().filter(|&(other, _)| other != own) {
            (above, below) = (above.times(other, bits), below.times(&(other - &places[own]), bits));
        }
        above.over(&below, bits)
    };
    values.par_iter().enumerate().map(term).try_reduce(FixedComplex::default, |a, b| Some(&a + &b))
}

fn diverged() -> Error {
    Error::Failed("the minibrot's nucleus could not be refined; try from a little deeper".into())
}
