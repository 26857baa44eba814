//! Follows an orbit at full precision, skipping by [`Polynomial`] the laps that it repeats often.

use super::exact::{self, ExactOrbit, FixedComplex};
use super::polynomial::{Polynomial, Scratch};
use super::precision::bits_for;
use super::reference::Lap;
use super::shortcuts::{Outlook, Shortcuts};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{ComplexExp, FloatExp};
use crate::view::Centre;
use fearless_simd::Level;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The bits of all the steps between two pauses.
const BITS_BETWEEN_PAUSES: u64 = 1 << 23;
/// An orbit usually ends at a dip when its footprint has grown this much of the way, in octaves.
const USUAL_PROGRESS: f64 = 0.6;
/// The rest of an orbit is taken to be between so many times as long as its past.
const MIN_REST: f64 = 0.25;
const MAX_REST: f64 = 32.0;

/// A state from which an orbit can go on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub iteration: u64,
    pub z: FixedComplex,
    /// The exponent of dZ/dc.
    pub slope_exponent: i64,
}

pub struct PreciseOrbit {
    walker: Walker,
    centre: Centre,
    laps: Vec<Shortcuts>,
    /// In the walker's work.
    next_pause: u64,
}

impl PreciseOrbit {
    pub fn new(centre: &Centre, pitch_exponent: i64) -> Self {
        let stepper = exact::start(centre, bits_for(pitch_exponent), Level::new());
        let walker = Walker::new(stepper, pitch_exponent);
        Self { walker, centre: centre.clone(), laps: Vec::new(), next_pause: 0 }
    }

    pub fn centre(&self) -> &Centre {
        &self.centre
    }

    pub fn iteration(&self) -> u64 {
        self.walker.iteration
    }

    /// Shows z to at least 112 significant bits.
    pub fn with_leading_bits<T>(&self, read: impl FnOnce(&FixedComplex) -> T) -> T {
        let Walker { exact, is_in_exact, stepper, .. } = &self.walker;
        if *is_in_exact { read(exact) } else { read(&stepper.leading().to_fixed()) }
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        let (iteration, slope_exponent) = (self.walker.iteration, self.walker.slope.exponent / 2);
        Checkpoint { iteration, slope_exponent, z: self.walker.exact().clone() }
    }

    pub fn resume(&mut self, checkpoint: Checkpoint) {
        self.walker.resume(checkpoint);
    }

    /// Corrects the estimate of dZ/dc, on which the precision depends.
    pub fn set_slope(&mut self, slope: ComplexExp) {
        self.walker.slope = norm_squared(slope).max(FloatExp::ONE);
    }

    /// Goes on to `iteration`. Every few milliseconds it pauses, perhaps short of that, and says
    /// so. `progress` is how far the footprint has grown, from 0 to 1.
    pub fn advance(
        &mut self,
        iteration: u64,
        progress: f64,
        laps: &[Lap],
        control: &Control,
    ) -> Result<bool> {
        let pitch_exponent = self.walker.pitch_exponent;
        let new = laps[self.laps.len()..].iter();
        self.laps.extend(new.map(|&lap| Shortcuts::new(lap, pitch_exponent)));
        let rest = (USUAL_PROGRESS / progress - 1.0).clamp(MIN_REST, MAX_REST);
        let (outlook, most_work) = (Outlook::Orbit { rest }, self.next_pause);
        let course = Course { centre: &self.centre, outlook, most_work, control };
        self.walker.advance(iteration, &self.laps, course)?;
        let has_paused = self.walker.work >= most_work;
        if has_paused {
            let steps = BITS_BETWEEN_PAUSES.div_ceil(bits_for(pitch_exponent).into());
            self.next_pause = self.walker.work + steps;
        }
        Ok(has_paused)
    }
}

#[derive(Clone, Copy)]
struct Course<'a> {
    centre: &'a Centre,
    outlook: Outlook,
    most_work: u64,
    control: &'a Control,
}

/// A repeat that is being iterated.
struct OpenRepeat {
    lap: usize,
    end: u64,
    work_before: u64,
}

/// The orbit from one z: that of the reference, or of a sample of a lap.
struct Walker {
    pitch_exponent: i64,
    /// All of z is in one of these two, or in both.
    stepper: Box<dyn ExactOrbit>,
    exact: FixedComplex,
    is_in_stepper: bool,
    is_in_exact: bool,
    z: ComplexExp,
    /// An estimate of |dZ/dc|², of at least 1.
    slope: FloatExp,
    iteration: u64,
    /// Counted in steps.
    work: u64,
    /// The outermost first.
    inside: Vec<OpenRepeat>,
    scratch: Scratch,
}

impl Walker {
    fn new(stepper: Box<dyn ExactOrbit>, pitch_exponent: i64) -> Self {
        Self {
            pitch_exponent,
            stepper,
            exact: FixedComplex::default(),
            is_in_stepper: true,
            is_in_exact: true,
            z: ComplexExp::ZERO,
            slope: FloatExp::ONE,
            iteration: 0,
            work: 0,
            inside: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    fn resume(&mut self, Checkpoint { iteration, z, slope_exponent }: Checkpoint) {
        (self.iteration, self.slope) = (iteration, FloatExp::new(1.0, 2 * slope_exponent.max(0)));
        (self.z, self.exact, self.is_in_exact, self.is_in_stepper) = (z.to_wide(), z, true, false);
        self.inside.clear();
    }

    fn exact(&mut self) -> &FixedComplex {
        if !self.is_in_exact {
            (self.exact, self.is_in_exact) = (self.stepper.z(), true);
        }
        &self.exact
    }

    #[inline]
    fn bits(&self, slope: FloatExp) -> u32 {
        bits_for(self.pitch_exponent + (slope.exponent >> 1))
    }

    /// |d(Z²)/dc|².
    #[inline]
    fn carried_slope(&self) -> FloatExp {
        let mantissa = self.slope.mantissa * self.z.mantissa.norm_squared();
        FloatExp::new(mantissa, self.slope.exponent + 2 * self.z.exponent + 2)
    }

    fn advance(&mut self, end: u64, laps: &[Shortcuts], course: Course<'_>) -> Result<()> {
        loop {
            while let Some(done) = self.inside.pop_if(|repeat| repeat.end == self.iteration) {
                laps[done.lap].iterated(self.work - done.work_before);
            }
            if self.iteration == end || self.work >= course.most_work {
                return Ok(());
            }
            let (end, laps) =
                self.inside.last().map_or((end, laps), |it| (it.end, &laps[..it.lap]));
            if !self.starts_repeat(end, laps, course)? {
                let end = end.min(self.iteration.saturating_add(course.most_work - self.work));
                let highest_start = laps.first().map_or(i64::MIN, |it| it.lap.highest_start);
                self.step_to_dip(end, highest_start, course.control)?;
            }
        }
    }

    /// Takes a step, and more until `end`, or until the exponent of z is down to `dip`.
    fn step_to_dip(&mut self, end: u64, dip: i64, control: &Control) -> Result<()> {
        if !self.is_in_stepper {
            self.stepper.set_z(&self.exact);
            self.is_in_stepper = true;
        }
        loop {
            control.check()?;
            let slope = self.carried_slope();
            self.slope = if slope.exponent < 0 { FloatExp::ONE } else { slope };
            (self.z, self.is_in_exact) = (self.stepper.step(self.bits(self.slope)), false);
            self.iteration += 1;
            self.work += 1;
            if self.iteration == end || self.z.exponent <= dip {
                return Ok(());
            }
        }
    }

    /// Skips or enters the longest repeat from here that stops by `end`, if there is one.
    fn starts_repeat(&mut self, end: u64, laps: &[Shortcuts], course: Course<'_>) -> Result<bool> {
        let (square, left) = (norm_squared(self.z), end - self.iteration);
        let fit = laps.partition_point(|it| it.lap.period <= left && it.lap.repeats_from(square));
        let Some((longest, shorter)) = laps[..fit].split_last() else { return Ok(false) };
        if !self.skips(longest, shorter, course)? {
            let end = self.iteration + longest.lap.period;
            self.inside.push(OpenRepeat { lap: shorter.len(), end, work_before: self.work });
        }
        Ok(true)
    }

    fn skips(&mut self, of: &Shortcuts, shorter: &[Shortcuts], course: Course<'_>) -> Result<bool> {
        let Lap { period, gain, slope, .. } = of.lap;
        let slope = (self.carried_slope() * gain * gain).max(slope * slope).max(FloatExp::ONE);
        let bits = self.bits(slope).min(of.bits);
        let octaves = norm_squared(self.z).log2().max(f64::from(i32::MIN));
        let Some(need) = of.need(octaves, bits) else { return Ok(false) };
        // A lap that starts where a sampled one does would cost as much to sample itself.
        let outlook = if self.iteration == 0 { Outlook::Unknown } else { course.outlook };
        let pitch_exponent = self.pitch_exponent;
        let make = |terms, radius| {
            let sample = |starts| Self::sample(starts, period, pitch_exponent, shorter, course);
            Polynomial::interpolate(terms, radius, [bits_for(pitch_exponent), of.bits], sample)
        };
        let Some(polynomial) = of.polynomial(need, outlook, make)? else { return Ok(false) };
        self.exact();
        polynomial.apply(&mut self.exact, octaves, bits, &mut self.scratch);
        (self.z, self.slope, self.is_in_stepper) = (self.exact.to_wide(), slope, false);
        self.iteration += period;
        self.work += need.cost;
        Ok(true)
    }

    /// Takes each of `starts` through `period` iterations, side by side.
    fn sample(
        starts: Vec<FixedComplex>,
        period: u64,
        pitch_exponent: i64,
        laps: &[Shortcuts],
        course: Course<'_>,
    ) -> Result<Vec<FixedComplex>> {
        let (bits, count) = (bits_for(pitch_exponent), starts.len());
        let c = FixedComplex::from_centre(course.centre, bits);
        let walker = || Self::new(exact::start_on_one_core(&c, bits, Level::new()), pitch_exponent);
        let end = |walker: &mut Self, (number, z)| {
            // The samples are all alike, so the first counts for them all.
            let all = Outlook::Samples { count: count as u64 };
            let outlook = if number == 0 { all } else { Outlook::Unknown };
            walker.resume(Checkpoint { z, ..Checkpoint::default() });
            walker.advance(period, laps, Course { outlook, most_work: u64::MAX, ..course })?;
            Ok(walker.exact().clone())
        };
        starts.into_par_iter().enumerate().map_init(walker, end).collect()
    }
}

#[inline]
fn norm_squared(z: ComplexExp) -> FloatExp {
    FloatExp::new(z.mantissa.norm_squared(), 2 * z.exponent)
}
