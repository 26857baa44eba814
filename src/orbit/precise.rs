//! Follows an orbit at full precision, and skips by a [`Polynomial`] the prefixes that it often
//! repeats.

use super::exact::{self, ExactOrbit, FixedComplex, OrbitGpu};
use super::polynomial::Polynomial;
use super::precision::bits_for;
use super::reference::Prefix;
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
/// An orbit usually ends near zero when the logarithm of its footprint has grown this much of the
/// way.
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
    #[serde(rename = "slope_exponent")]
    pub dz_dc_exponent: i64,
}

pub struct PreciseOrbit {
    iterator: PreciseIterator,
    centre: Centre,
    prefixes: Vec<Shortcuts>,
    /// The work, counted as the iterator counts it, at which the next pause is due.
    next_pause: u64,
}

impl PreciseOrbit {
    pub fn new(centre: &Centre, pitch_exponent: i64, gpu: Option<&OrbitGpu>) -> Self {
        let stepper = exact::start(centre, bits_for(pitch_exponent), Level::new(), gpu);
        let iterator = PreciseIterator::new(stepper, pitch_exponent);
        Self { iterator, centre: centre.clone(), prefixes: Vec::new(), next_pause: 0 }
    }

    pub fn centre(&self) -> &Centre {
        &self.centre
    }

    pub fn iteration(&self) -> u64 {
        self.iterator.iteration
    }

    /// Shows z to at least 112 significant bits.
    pub fn with_leading_bits<T>(&self, read: impl FnOnce(&FixedComplex) -> T) -> T {
        let PreciseIterator { exact, is_in_exact, stepper, .. } = &self.iterator;
        if *is_in_exact { read(exact) } else { read(&stepper.leading().to_fixed()) }
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        let iteration = self.iterator.iteration;
        let dz_dc_exponent = self.iterator.dz_dc.exponent / 2;
        Checkpoint { iteration, dz_dc_exponent, z: self.iterator.exact().clone() }
    }

    pub fn resume(&mut self, checkpoint: Checkpoint) {
        self.iterator.resume(checkpoint);
    }

    /// Corrects the estimate of dZ/dc, on which the precision depends.
    pub fn set_dz_dc(&mut self, dz_dc: ComplexExp) {
        self.iterator.dz_dc = norm_squared(dz_dc).max(FloatExp::ONE);
    }

    /// Goes on to `iteration`. Every few milliseconds it pauses, perhaps short of that, and returns
    /// `true`. `progress` is how far the footprint has grown, from 0 to 1.
    pub fn advance(
        &mut self,
        iteration: u64,
        progress: f64,
        prefixes: &[Prefix],
        control: &Control,
    ) -> Result<bool> {
        let pitch_exponent = self.iterator.pitch_exponent;
        let new = prefixes[self.prefixes.len()..].iter();
        self.prefixes.extend(new.map(|&prefix| Shortcuts::new(prefix, pitch_exponent)));
        let rest = (USUAL_PROGRESS / progress - 1.0).clamp(MIN_REST, MAX_REST);
        let outlook = Outlook::Orbit { rest, lead: self.iterator.stepper.lead() };
        let max_work = self.next_pause;
        let conditions = Conditions { centre: &self.centre, outlook, max_work, control };
        self.iterator.advance(iteration, &self.prefixes, conditions)?;
        let has_paused = self.iterator.work >= max_work;
        if has_paused {
            let steps = BITS_BETWEEN_PAUSES.div_ceil(bits_for(pitch_exponent).into());
            self.next_pause = self.iterator.work + steps;
        }
        Ok(has_paused)
    }
}

/// What one call of [`PreciseIterator::advance`] works under.
#[derive(Clone, Copy)]
struct Conditions<'a> {
    centre: &'a Centre,
    outlook: Outlook,
    max_work: u64,
    control: &'a Control,
}

/// A repeat that is being iterated.
struct OpenRepeat {
    prefix: usize,
    end: u64,
    work_before: u64,
}

/// The orbit from one z: the reference orbit itself, or one sample of a prefix.
struct PreciseIterator {
    pitch_exponent: i64,
    /// All the bits of z are in one of these two, or in both.
    stepper: Box<dyn ExactOrbit>,
    exact: FixedComplex,
    is_in_stepper: bool,
    is_in_exact: bool,
    z: ComplexExp,
    /// An estimate of |dZ/dc|², of at least 1.
    dz_dc: FloatExp,
    iteration: u64,
    /// The work done so far, counted in steps.
    work: u64,
    /// The repeats that are being iterated, the outermost first.
    inside: Vec<OpenRepeat>,
}

impl PreciseIterator {
    fn new(stepper: Box<dyn ExactOrbit>, pitch_exponent: i64) -> Self {
        Self {
            pitch_exponent,
            stepper,
            exact: FixedComplex::default(),
            is_in_stepper: true,
            is_in_exact: true,
            z: ComplexExp::ZERO,
            dz_dc: FloatExp::ONE,
            iteration: 0,
            work: 0,
            inside: Vec::new(),
        }
    }

    fn resume(&mut self, Checkpoint { iteration, z, dz_dc_exponent }: Checkpoint) {
        self.iteration = iteration;
        self.dz_dc = FloatExp::new(1.0, 2 * dz_dc_exponent.max(0));
        self.z = z.to_complex_exp();
        self.exact = z;
        self.is_in_exact = true;
        self.is_in_stepper = false;
        self.inside.clear();
    }

    fn exact(&mut self) -> &FixedComplex {
        if !self.is_in_exact {
            self.exact = self.stepper.z();
            self.is_in_exact = true;
        }
        &self.exact
    }

    #[inline]
    fn bits(&self, dz_dc: FloatExp) -> u32 {
        bits_for(self.pitch_exponent + (dz_dc.exponent >> 1))
    }

    /// |d(Z²)/dc|².
    #[inline]
    fn carried_dz_dc(&self) -> FloatExp {
        let mantissa = self.dz_dc.mantissa * self.z.mantissa.norm_squared();
        FloatExp::new(mantissa, self.dz_dc.exponent + 2 * self.z.exponent + 2)
    }

    fn advance(
        &mut self,
        end: u64,
        prefixes: &[Shortcuts],
        conditions: Conditions<'_>,
    ) -> Result<()> {
        loop {
            while let Some(done) = self.inside.pop_if(|repeat| repeat.end == self.iteration) {
                prefixes[done.prefix].iterated(self.work - done.work_before);
            }
            if self.iteration == end || self.work >= conditions.max_work {
                return Ok(());
            }
            let (end, prefixes) = self
                .inside
                .last()
                .map_or((end, prefixes), |repeat| (repeat.end, &prefixes[..repeat.prefix]));
            if !self.starts_repeat(end, prefixes, conditions)? {
                let end = end.min(self.iteration.saturating_add(conditions.max_work - self.work));
                let highest_start =
                    prefixes.first().map_or(i64::MIN, |first| first.prefix.highest_start);
                self.step_until(end, highest_start, conditions.control)?;
            }
        }
    }

    /// Takes a step, and more until `end`, or until the exponent of z is down to `low_exponent`.
    fn step_until(&mut self, end: u64, low_exponent: i64, control: &Control) -> Result<()> {
        if !self.is_in_stepper {
            self.stepper.set_z(&self.exact);
            self.is_in_stepper = true;
        }
        loop {
            control.check()?;
            let dz_dc = self.carried_dz_dc();
            self.dz_dc = if dz_dc.exponent < 0 { FloatExp::ONE } else { dz_dc };
            self.z = self.stepper.step(self.bits(self.dz_dc));
            self.is_in_exact = false;
            self.iteration += 1;
            self.work += 1;
            if self.iteration == end || self.z.exponent <= low_exponent {
                return Ok(());
            }
        }
    }

    /// Skips or enters the longest repeat from here that stops by `end`, if there is one.
    fn starts_repeat(
        &mut self,
        end: u64,
        prefixes: &[Shortcuts],
        conditions: Conditions<'_>,
    ) -> Result<bool> {
        let square = norm_squared(self.z);
        let left = end - self.iteration;
        let fit = prefixes.partition_point(|shortcuts| {
            shortcuts.prefix.period <= left && shortcuts.prefix.repeats_from(square)
        });
        let Some((longest, shorter)) = prefixes[..fit].split_last() else { return Ok(false) };
        if !self.skips(longest, shorter, conditions)? {
            let end = self.iteration + longest.prefix.period;
            self.inside.push(OpenRepeat { prefix: shorter.len(), end, work_before: self.work });
        }
        Ok(true)
    }

    /// Skips one repeat by a polynomial, if there is one or it is time to make one.
    fn skips(
        &mut self,
        of: &Shortcuts,
        shorter: &[Shortcuts],
        conditions: Conditions<'_>,
    ) -> Result<bool> {
        let Prefix { period, dz_dz1, dz_dc, .. } = of.prefix;
        let dz_dc = (self.carried_dz_dc() * dz_dz1 * dz_dz1).max(dz_dc * dz_dc).max(FloatExp::ONE);
        let bits = self.bits(dz_dc).min(of.bits);
        let log2_square = norm_squared(self.z).log2().max(f64::from(i32::MIN));
        let Some(need) = of.need(log2_square, bits) else { return Ok(false) };
        // A prefix that starts where a sampled one does would cost as much to sample itself.
        let outlook = if self.iteration == 0 { Outlook::Unknown } else { conditions.outlook };
        let pitch_exponent = self.pitch_exponent;
        let make = |terms, radius| {
            let sample = |starts| Self::sample(starts, period, pitch_exponent, shorter, conditions);
            Polynomial::interpolate(terms, radius, [bits_for(pitch_exponent), of.bits], sample)
        };
        let Some(polynomial) = of.polynomial(need, outlook, make)? else { return Ok(false) };
        self.exact = polynomial.apply(self.exact(), log2_square, bits);
        self.z = self.exact.to_complex_exp();
        self.dz_dc = dz_dc;
        self.is_in_stepper = false;
        self.iteration += period;
        self.work += need.cost;
        Ok(true)
    }

    /// Takes each of `starts` through `period` iterations, side by side.
    fn sample(
        starts: Vec<FixedComplex>,
        period: u64,
        pitch_exponent: i64,
        prefixes: &[Shortcuts],
        conditions: Conditions<'_>,
    ) -> Result<Vec<FixedComplex>> {
        let bits = bits_for(pitch_exponent);
        let count = starts.len();
        let c = FixedComplex::from_centre(conditions.centre, bits);
        let iterator =
            || Self::new(exact::start_on_one_core(&c, bits, Level::new()), pitch_exponent);
        let end = |iterator: &mut Self, (number, z)| {
            // The samples are all alike, so the first counts for them all.
            let all = Outlook::Samples { count: count as u64 };
            let outlook = if number == 0 { all } else { Outlook::Unknown };
            iterator.resume(Checkpoint { z, ..Checkpoint::default() });
            iterator.advance(
                period,
                prefixes,
                Conditions { outlook, max_work: u64::MAX, ..conditions },
            )?;
            Ok(iterator.exact().clone())
        };
        starts.into_par_iter().enumerate().map_init(iterator, end).collect()
    }
}

#[inline]
fn norm_squared(z: ComplexExp) -> FloatExp {
    FloatExp::new(z.mantissa.norm_squared(), 2 * z.exponent)
}
