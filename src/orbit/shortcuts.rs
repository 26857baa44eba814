//! Decides which polynomial serves a repeat of a prefix, and when one is worth making.

use super::polynomial::Polynomial;
use super::precision::bits_for;
use super::reference::{LOG2_REPEAT_BOUND, Prefix};
use crate::error::Result;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The lengths that a prefix's polynomial may have.
const TERMS: [usize; 16] = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384];
/// Costs, in products: of applying a polynomial besides its terms, and of making a coefficient.
const APPLY_PRODUCTS: u64 = 2;
const COEFFICIENT_PRODUCTS: u64 = 20;
/// The cost, in steps, of starting to make a polynomial.
const START_COST: u64 = 500;

/// A complex product in GMP, in steps. It is fitted to 5 at 4,600 bits and 13 at 300,000.
fn product_cost(bits: u32) -> u64 {
    (0.58 * f64::from(bits).sqrt().sqrt()).round().max(3.0) as u64
}

/// How often a repeat like the present one is expected to come again.
#[derive(Clone, Copy)]
pub enum Outlook {
    /// The rest of the orbit is about so many times as long as its past, and its own steps have
    /// this [lead](super::exact::ExactOrbit::lead) over those of a sample.
    Orbit {
        rest: f64,
        lead: f64,
    },
    /// It comes in each of so many samples of a longer prefix.
    Samples {
        count: u64,
    },
    Unknown,
}

/// What one repeat asks of a polynomial.
#[derive(Clone, Copy)]
pub struct Need {
    /// The place in [`TERMS`] of the shortest polynomial that serves.
    size: usize,
    /// The cost of applying it, in steps.
    pub cost: u64,
}

/// A prefix's polynomials, and the tally that decides when to make another. Threads share it.
pub struct Shortcuts {
    pub prefix: Prefix,
    /// The precision of the prefix's end when it starts from zero, which is the most that it needs.
    pub bits: u32,
    /// The prefix is `a·z²·(1 + c₁v + …)` plus a constant, where v = N_u·z² and no |cₖ| exceeds 1.
    /// So term k is at most `(|a| / N_u)·|v|ᵏ`. These are log₂ of |a| / N_u, and of N_u.
    log2_scale: f64,
    log2_nonlinearity: f64,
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
    pub fn new(prefix: Prefix, pitch_exponent: i64) -> Self {
        Self {
            prefix,
            bits: bits_for(pitch_exponent + prefix.dz_dc.exponent.max(0)),
            log2_scale: (prefix.dz_dz1 / prefix.nonlinearity).log2(),
            log2_nonlinearity: prefix.nonlinearity.log2(),
            polynomials: Default::default(),
            missed: Default::default(),
            sampled: Default::default(),
            cost: AtomicU64::new(0),
            is_being_sampled: AtomicBool::new(false),
        }
    }

    /// log₂|z²| on the widest circle where so many terms give all the bits, rounded to be even.
    fn radius(&self, terms: usize) -> i64 {
        let fall = (self.log2_scale + f64::from(self.bits)) / terms as f64;
        let radius = -fall.max(-LOG2_REPEAT_BOUND as f64 - 2.0) - self.log2_nonlinearity;
        2 * (radius / 2.0).floor() as i64
    }

    /// What a repeat needs in order to end with so many `bits`, if it starts at this log₂|z²|.
    /// Outside its circle, a polynomial's error grows as the first power that it leaves out.
    pub fn need(&self, log2_square: f64, bits: u32) -> Option<Need> {
        let size = TERMS.iter().position(|&terms| {
            let outside = (log2_square - self.radius(terms) as f64).max(0.0);
            f64::from(bits) + terms as f64 * outside <= f64::from(self.bits)
        })?;
        let terms = (self.log2_scale + f64::from(bits)) / -(self.log2_nonlinearity + log2_square);
        Some(Need { size, cost: (APPLY_PRODUCTS + terms as u64) * product_cost(bits) })
    }

    /// Returns a polynomial that serves `need`. If a new one is due, `make` is given its length and
    /// its radius.
    pub fn polynomial(
        &self,
        need: Need,
        outlook: Outlook,
        make: impl FnOnce(usize, i64) -> Result<Polynomial>,
    ) -> Result<Option<&Polynomial>> {
        // The orbit may have become quicker than a polynomial that was made earlier.
        if let Outlook::Orbit { lead, .. } = outlook
            && lead > 1.0
            && self.saving(need, lead) == 0.0
        {
            return Ok(None);
        }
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

    /// What a polynomial saves on one repeat, in steps of one core.
    fn saving(&self, need: Need, lead: f64) -> f64 {
        (self.cost.load(Relaxed) as f64 / lead - need.cost as f64).max(0.0)
    }

    /// Counts a missed repeat, and says whether its polynomial is likely to pay for itself.
    fn is_due(&self, need: Need, outlook: Outlook) -> bool {
        let tally = |counts: &[AtomicU64], count: u64| {
            counts[need.size].fetch_add(count, Relaxed);
            counts[..=need.size].iter().map(|count| count.load(Relaxed)).sum::<u64>() as f64
        };
        let (to_come, lead) = match outlook {
            // A single repeat is no sign of more.
            Outlook::Orbit { rest, lead } => ((tally(&self.missed, 1) - 1.0) * rest, lead),
            Outlook::Samples { count } => (tally(&self.sampled, count), 1.0),
            Outlook::Unknown => return false,
        };
        let cost = self.cost.load(Relaxed);
        let rounds = TERMS[need.size].div_ceil(rayon::current_num_threads()) as u64;
        let each_round = cost + COEFFICIENT_PRODUCTS * product_cost(self.bits);
        to_come * self.saving(need, lead) >= (START_COST + rounds * each_round) as f64
    }
}
