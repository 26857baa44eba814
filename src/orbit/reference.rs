//! The structure of a reference orbit: which of its stretches repeat its beginning.
//!
//! An orbit that comes near zero starts again, nearly as it did from Z₀. A *prefix* is a beginning
//! of the orbit, and a *repeat* is a later stretch that stays so close to a prefix that a series in
//! Z² describes it. A repeat's steps are not stored. Prefixes hold repeats of shorter ones, and so
//! they nest.
//!
//! Everything here follows from the stored values alone, and not from the view. So a cache need
//! hold only those values, and they mean the same to every view that shares them.

use super::bla::{BlaMap, leaf_end};
use super::steps::Steps;
use crate::numeric::{ComplexExp, FloatExp};
use std::ops::Range;

/// A repeat takes as much memory as about ten single steps, and more time.
const MIN_PERIOD: u64 = 32;
/// A repeat of a prefix starts only from a Z at which N_u·|Z²| is below two to this power.
///
/// The prefix's series then errs by under (2⁻¹¹)⁵, so it gives the repeat's map to all of an f64's
/// bits. A point that cannot take that map is rebased, which adds Z to its δ. That loses nothing if
/// |δ| is at least about |Z|, which holds for any point that is allowed an error of 2⁻³³ or more.
/// One that is allowed less may lose up to 12 bits of δ.
pub const LOG2_REPEAT_BOUND: i64 = -11;
/// A repeat takes over its prefix's dependence on c, which errs by `|a|·|Z²|·N_c`. That must be
/// below two to this power of dZ/dc, which is the rounding of the least precise arithmetic.
const LOG2_DZ_DC_ERROR: i64 = -46;
/// A prefix ends at each new minimum of |Z|, and whenever the orbit has grown by one part in this
/// many.
const PREFIX_GROWTH: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Prefix {
    pub period: u64,
    /// The index of the stored value at which it ends.
    end: usize,
    /// The bound N_u of its [`BlaMap`], and the magnitudes of that map's `a` and `b`.
    pub nonlinearity: FloatExp,
    pub dz_dz1: FloatExp,
    pub dz_dc: FloatExp,
    /// The prefix cannot be repeated from a Z with a higher exponent than this.
    pub highest_start: i64,
}

impl Prefix {
    /// Whether the orbit stays close to this prefix from a Z with this squared magnitude.
    #[inline]
    pub fn repeats_from(&self, norm_squared: FloatExp) -> bool {
        (self.nonlinearity * norm_squared).exponent < LOG2_REPEAT_BOUND
    }
}

#[derive(Clone, Copy)]
struct Repeat {
    /// The index of the stored value from which it starts.
    start: u32,
    prefix: u32,
}

/// The way to the next stored value: a single step, or a repeat.
#[derive(Clone, Copy)]
pub struct Transition {
    pub prefix: Option<usize>,
    /// The iteration at its end, and dZ/dc there.
    pub iteration: u64,
    pub dz_dc: ComplexExp,
    /// |a| and N_u of its [`BlaMap`].
    pub dz_dz1: FloatExp,
    nonlinearity: FloatExp,
}

/// A run of single steps, or one repeat, between two indices of the stored values.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub start: u32,
    pub end: u32,
    pub prefix: Option<u32>,
}

/// The orbit at one of its values.
#[derive(Clone, Copy)]
pub struct OrbitPosition {
    pub iteration: u64,
    pub z: ComplexExp,
    norm: FloatExp,
    pub dz_dc: ComplexExp,
    /// |dZ/dZ₁|, and the bound N_u of the whole orbit up to here.
    dz_dz1: FloatExp,
    nonlinearity: FloatExp,
}

impl OrbitPosition {
    /// |dZ/dZ₁| after one more step.
    #[inline]
    pub fn next_dz_dz1(&self) -> FloatExp {
        self.dz_dz1 * doubled(self.norm)
    }

    /// The position after `transition`, which ends at `z`. The present Z must not be zero, unless
    /// it is Z₀. The bound grows as in [`BlaMap::then`].
    #[inline]
    pub fn after(&self, transition: Transition, z: ComplexExp) -> Self {
        let mut dz_dz1 = self.dz_dz1;
        let mut nonlinearity = self.nonlinearity;
        if self.iteration > 0 {
            nonlinearity = nonlinearity + dz_dz1 / doubled(self.norm);
            dz_dz1 = self.next_dz_dz1();
        }
        if transition.prefix.is_some() {
            nonlinearity = nonlinearity + dz_dz1 * transition.nonlinearity;
            dz_dz1 = dz_dz1 * transition.dz_dz1;
        }
        Self {
            iteration: transition.iteration,
            z,
            norm: z.norm(),
            dz_dc: transition.dz_dc,
            dz_dz1,
            nonlinearity,
        }
    }
}

/// The stored values of an orbit, with the prefixes and repeats that follow from them.
pub struct Reference {
    pub steps: Steps,
    /// Each is longer and more nonlinear than the one before.
    pub prefixes: Vec<Prefix>,
    /// The maps of the first prefixes, as far as they have been needed.
    maps: Vec<BlaMap>,
    repeats: Vec<Repeat>,
    pub last: OrbitPosition,
    /// The exponent of the lowest |Z| so far.
    lowest: i64,
    next_period: u64,
}

impl Default for Reference {
    fn default() -> Self {
        Self {
            steps: Steps::default(),
            prefixes: Vec::new(),
            maps: Vec::new(),
            repeats: Vec::new(),
            last: OrbitPosition {
                iteration: 0,
                z: ComplexExp::ZERO,
                norm: FloatExp::ZERO,
                dz_dc: ComplexExp::ZERO,
                dz_dz1: FloatExp::ONE,
                nonlinearity: FloatExp::ZERO,
            },
            lowest: 0,
            next_period: MIN_PERIOD,
        }
    }
}

impl Reference {
    /// The prefixes with their maps, and no values. An orbit that [starts](Self::starting_at) from
    /// that repeats them, and has none of its own.
    pub fn prefixes_alone(&mut self) -> Self {
        self.complete_maps(self.prefixes.len());
        Self {
            prefixes: self.prefixes.clone(),
            maps: self.maps.clone(),
            lowest: i64::MIN,
            next_period: u64::MAX,
            ..Self::default()
        }
    }

    /// An orbit that has no steps yet, with `z` in place of Z₀ = 0.
    pub fn starting_at(mut self, z: ComplexExp) -> Self {
        self.steps.values.clear();
        self.steps.push(z);
        self.last = OrbitPosition { z, norm: z.norm(), ..self.last };
        self
    }

    pub fn repeat_count(&self) -> usize {
        self.repeats.len()
    }

    /// The way on from `at`: the longest repeat that fits, or else a single step.
    #[inline]
    pub fn transition_from(&mut self, at: &OrbitPosition) -> Transition {
        let carried = ComplexExp { exponent: at.z.exponent + 1, ..at.z } * at.dz_dc;
        // Engines tell a rebase by its iteration, so no repeat may start at zero.
        if self.prefixes.first().is_some_and(|prefix| at.z.exponent <= prefix.highest_start)
            && at.iteration > 0
            && let Some(transition) = self.longest_repeat(at, carried)
        {
            return transition;
        }
        let iteration = at.iteration + 1;
        let dz_dc = carried + ComplexExp::ONE;
        Transition {
            prefix: None,
            iteration,
            dz_dc,
            dz_dz1: FloatExp::ONE,
            nonlinearity: FloatExp::ZERO,
        }
    }

    /// `carried` is d(Z²)/dc.
    fn longest_repeat(&mut self, at: &OrbitPosition, carried: ComplexExp) -> Option<Transition> {
        let square = at.norm * at.norm;
        let close = self.prefixes.partition_point(|prefix| prefix.repeats_from(square));
        self.complete_maps(close);
        let prefix = self.maps[..close].iter().rposition(|map| {
            let error = map.a.norm() * square * map.nonlinearity_c;
            error.exponent - (map.a * carried + map.b).exponent < LOG2_DZ_DC_ERROR
        })?;
        let BlaMap { a, b, .. } = self.maps[prefix].started_from(at.z);
        let iteration = at.iteration + self.prefixes[prefix].period;
        let nonlinearity = self.prefixes[prefix].nonlinearity;
        Some(Transition {
            prefix: Some(prefix),
            iteration,
            dz_dc: a * carried + b,
            dz_dz1: a.norm(),
            nonlinearity,
        })
    }

    /// Where a repeat of `prefix` from `z` ends, as far as f64 can tell.
    pub fn rough_end(&self, prefix: usize, z: ComplexExp) -> ComplexExp {
        let map = &self.maps[prefix];
        let u = z * z;
        let series = map.series.over_x((u * map.nonlinearity_u).to_complex());
        self.steps.get(self.prefixes[prefix].end) + map.a * u * series
    }

    fn complete_maps(&mut self, count: usize) {
        for at in self.maps.len()..count {
            let start = at.checked_sub(1).map_or(0, |before| self.prefixes[before].end);
            let joined = |map: Option<BlaMap>, leaf: Leaf| {
                let z = self.steps.get(leaf.start as usize);
                let next = self.map_of(leaf);
                Some(map.map_or(next, |map| map.then(z, &next)))
            };
            let map =
                self.leaves(start..self.prefixes[at].end).fold(self.maps.last().copied(), joined);
            self.maps.push(map.expect("a prefix has steps"));
        }
    }

    /// Takes `transition`, which ends at `z`.
    #[inline]
    pub fn push(&mut self, transition: Transition, z: ComplexExp) {
        if let Some(prefix) = transition.prefix {
            self.repeats
                .push(Repeat { start: self.steps.last_index() as u32, prefix: prefix as u32 });
        }
        self.steps.push(z);
        self.last = self.last.after(transition, z);
        let is_minimum = self.last.norm.exponent < self.lowest;
        self.lowest = self.lowest.min(self.last.norm.exponent);
        if transition.iteration >= self.next_period
            || (is_minimum && transition.iteration >= MIN_PERIOD)
        {
            self.end_prefix();
        }
    }

    fn end_prefix(&mut self) {
        let OrbitPosition { iteration: period, nonlinearity, dz_dz1, dz_dc, .. } = self.last;
        let end = self.steps.last_index();
        let highest_start = (LOG2_REPEAT_BOUND - nonlinearity.exponent) >> 1;
        self.prefixes.push(Prefix {
            period,
            end,
            nonlinearity,
            dz_dz1,
            dz_dc: dz_dc.norm(),
            highest_start,
        });
        self.next_period = period + period / PREFIX_GROWTH;
    }

    /// The leaves between two indices of the stored values, in order.
    pub fn leaves(&self, range: Range<usize>) -> impl Iterator<Item = Leaf> {
        let mut start = range.start;
        let end = range.end;
        let first = self.repeats.partition_point(|repeat| (repeat.start as usize) < start);
        let mut repeats = self.repeats[first..].iter().peekable();
        std::iter::from_fn(move || {
            if start == end {
                return None;
            }
            let prefix =
                repeats.next_if(|next| next.start as usize == start).map(|next| next.prefix);
            let last = match prefix {
                Some(_) => start + 1,
                None => repeats.peek().map_or(end, |next| end.min(next.start as usize)),
            };
            let end = leaf_end(&self.steps.values[..=last], start);
            Some(Leaf { start: std::mem::replace(&mut start, end) as u32, end: end as u32, prefix })
        })
    }

    pub fn map_of(&self, leaf: Leaf) -> BlaMap {
        let start = leaf.start as usize;
        let end = leaf.end as usize;
        match leaf.prefix {
            Some(prefix) => self.maps[prefix as usize].started_from(self.steps.get(start)),
            None => BlaMap::of_steps(&self.steps.values[start + 1..end]),
        }
    }

    pub fn iterations_in(&self, leaf: Leaf) -> u64 {
        leaf.prefix
            .map_or((leaf.end - leaf.start).into(), |prefix| self.prefixes[prefix as usize].period)
    }
}

#[inline]
fn doubled(value: FloatExp) -> FloatExp {
    FloatExp { exponent: value.exponent + 1, ..value }
}
