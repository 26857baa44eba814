//! Which polynomial serves a repeat of a lap, and when one is worth making.

use super::exact::lead_over_one_core;
use super::polynomial::Polynomial;
use super::precision::bits_for;
use super::reference::{Lap, REPEAT_OCTAVES};
use crate::error::Result;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The lengths that a lap's polynomial may have.
const TERMS: [usize; 16] = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384];
/// Costs, in steps: of applying a polynomial, and of each term that counts there; of starting to
/// make one, and of each of its coefficients.
const APPLY_COST: u64 = 6;
const TERM_COST: u64 = 3;
const START_COST: u64 = 500;
const COEFFICIENT_COST: u64 = 60;

/// How often a repeat like the present one is expected to come again.
#[derive(Clone, Copy)]
pub enum Outlook {
    /// The rest of the orbit is about so many times as long as its past.
    Orbit {
        rest: f64,
    },
    /// It comes in each of so many samples of a longer lap.
    Samples {
        count: u64,
    },
    Unknown,
}

/// What one repeat asks of a polynomial.
#[derive(Clone, Copy)]
pub struct Need {
    /// The place in [`TERMS`] of the shortest that serves.
    size: usize,
    /// Of applying it.
    pub cost: u64,
}

/// A lap's polynomials, and the tally that decides when to make another. Threads share it.
pub struct Shortcuts {
    pub lap: Lap,
    /// The precision of the lap's end when it starts from zero, which is the most that it needs.
    pub bits: u32,
    /// Term k is at most two to the power `scale + k·(strain + log₂|z²|)`.
    scale: f64,
    strain: f64,
    polynomials: [OnceLock<Polynomial>; TERMS.len()],
    /// The repeats that were iterated, by the shortest polynomial that would have served: those of
    /// the orbit itself, and those within samples.
    missed: [AtomicU64; TERMS.len()],
    sampled: [AtomicU64; TERMS.len()],
    /// What iterating the last of them cost.
    cost: AtomicU64,
    is_being_sampled: AtomicBool,
}

impl Shortcuts {
    pub fn new(lap: Lap, pitch_exponent: i64) -> Self {
        let (polynomials, missed, sampled, cost, is_being_sampled) = Default::default();
        let bits = bits_for(pitch_exponent + lap.slope.exponent.max(0));
        let (scale, strain) = ((lap.gain / lap.strain).log2(), lap.strain.log2());
        Self { lap, bits, scale, strain, polynomials, missed, sampled, cost, is_being_sampled }
    }

    /// log₂|z²| on the widest circle where so many terms give all the bits, rounded to be even.
    fn radius(&self, terms: usize) -> i64 {
        let fall = (self.scale + f64::from(self.bits)) / terms as f64;
        let radius = -fall.max(-REPEAT_OCTAVES as f64 - 2.0) - self.strain;
        2 * (radius / 2.0).floor() as i64
    }

    /// For `bits` at the lap's end, where log₂|z²| is `octaves` at its start. Outside its circle,
    /// a polynomial's error grows as the first power that it leaves out.
    pub fn need(&self, octaves: f64, bits: u32) -> Option<Need> {
        let size = TERMS.iter().position(|&terms| {
            let outside = (octaves - self.radius(terms) as f64).max(0.0);
            f64::from(bits) + terms as f64 * outside <= f64::from(self.bits)
        })?;
        let terms = (self.scale + f64::from(bits)) / -(self.strain + octaves);
        Some(Need { size, cost: APPLY_COST + TERM_COST * terms as u64 })
    }

    /// One that serves `need`. If one is due, `make` is given its length and its radius.
    pub fn polynomial(
        &self,
        need: Need,
        outlook: Outlook,
        make: impl FnOnce(usize, i64) -> Result<Polynomial>,
    ) -> Result<Option<&Polynomial>> {
        let made = || self.polynomials[need.size..].iter().find_map(OnceLock::get);
        if made().is_none()
            && self.is_due(need, outlook)
            && !self.is_being_sampled.swap(true, Relaxed)
        {
            let polynomial = make(TERMS[need.size], self.radius(TERMS[need.size]))?;
            self.polynomials[need.size].get_or_init(|| polynomial);
            self.is_being_sampled.store(false, Relaxed);
        }
        Ok(made())
    }

    /// Notes what a repeat cost without a polynomial.
    pub fn iterated(&self, cost: u64) {
        self.cost.store(cost, Relaxed);
    }

    /// Counts a missed repeat, and says whether its polynomial is likely to pay for itself.
    fn is_due(&self, need: Need, outlook: Outlook) -> bool {
        let tally = |counts: &[AtomicU64], count: u64| {
            counts[need.size].fetch_add(count, Relaxed);
            counts[..=need.size].iter().map(|count| count.load(Relaxed)).sum::<u64>() as f64
        };
        let to_come = match outlook {
            // One alone is no sign of more. The orbit's own steps are shared, and a sample's not.
            Outlook::Orbit { rest } => {
                (tally(&self.missed, 1) - 1.0) * rest / lead_over_one_core(self.bits) as f64
            }
            Outlook::Samples { count } => tally(&self.sampled, count),
            Outlook::Unknown => return false,
        };
        let cost = self.cost.load(Relaxed);
        let rounds = TERMS[need.size].div_ceil(rayon::current_num_threads()) as u64;
        to_come * cost.saturating_sub(need.cost) as f64
            >= (START_COST + rounds * (cost + COEFFICIENT_COST)) as f64
    }
}
