//! The structure of a reference orbit: which of its stretches repeat its beginning.
//!
//! An orbit that comes near zero starts again, nearly as it did from Z₀. A *lap* is a beginning of
//! the orbit, and a *repeat* is a later stretch that stays so close to a lap that a series in Z²
//! describes it. A repeat's steps are not stored. Laps hold repeats of shorter laps, and so nest.
//!
//! Everything here follows from the stored values alone, and not from the view. So a cache need
//! hold only those values, and they mean the same to every view that shares them.

use super::leaves::leaf_end;
use super::map::Map;
use super::steps::Steps;
use crate::numeric::{ComplexExp, FloatExp};
use std::ops::Range;

/// A repeat takes as much memory as about ten single steps, and more time.
const MIN_PERIOD: u64 = 32;
/// A repeat's strain × |Z²| is below two to this power. Then the lap's five terms give its map in
/// full, and a point that cannot take that map is further from Z than Z is from zero.
pub const REPEAT_OCTAVES: i64 = -11;
/// A repeat keeps its lap's dependence on c. The error in dZ/dc that this causes is below two to
/// this power, so a point whose δc is too large for the map is also far from Z.
const SLOPE_ERROR_OCTAVES: i64 = -46;
/// Between dips, a lap ends each time that the orbit has grown by one part in this many.
const LAP_GROWTH: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Lap {
    pub period: u64,
    /// The index of the stored value at which it ends.
    end: usize,
    /// The magnitudes of its map's `strain_u`, `a` and `b`.
    pub strain: FloatExp,
    pub gain: FloatExp,
    pub slope: FloatExp,
    /// It cannot be repeated from a z with a higher exponent.
    pub highest_start: i64,
}

impl Lap {
    /// Whether the orbit stays close to this lap from a z with this squared magnitude.
    #[inline]
    pub fn repeats_from(&self, norm_squared: FloatExp) -> bool {
        (self.strain * norm_squared).exponent < REPEAT_OCTAVES
    }
}

#[derive(Clone, Copy)]
struct Repeat {
    /// The index of the stored value from which it starts.
    start: u32,
    lap: u32,
}

/// The way to the next stored value: a single step, or a repeat.
#[derive(Clone, Copy)]
pub struct Leg {
    pub lap: Option<usize>,
    /// The iteration at its end, and dZ/dc there.
    pub iteration: u64,
    pub slope: ComplexExp,
    /// The magnitudes of its map's `a` and `strain_u`.
    pub gain: FloatExp,
    strain: FloatExp,
}

/// A run of single steps, or one repeat, between two indices of the stored values.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub start: u32,
    pub end: u32,
    pub lap: Option<u32>,
}

/// The orbit at one of its values.
#[derive(Clone, Copy)]
pub struct Position {
    pub iteration: u64,
    pub z: ComplexExp,
    /// |Z|.
    height: FloatExp,
    /// dZ/dc.
    pub slope: ComplexExp,
    /// |dZ/dZ₁|, and the strain of the whole orbit.
    gain: FloatExp,
    strain: FloatExp,
}

impl Position {
    /// |dZ/dZ₁| after one more step.
    #[inline]
    pub fn next_gain(&self) -> FloatExp {
        self.gain * doubled(self.height)
    }

    /// At the end of `leg`, which is `z`. This z must not be zero, unless it is Z₀.
    #[inline]
    pub fn after(&self, leg: Leg, z: ComplexExp) -> Self {
        let (mut gain, mut strain) = (self.gain, self.strain);
        if self.iteration > 0 {
            (gain, strain) = (self.next_gain(), strain + gain / doubled(self.height));
        }
        if leg.lap.is_some() {
            (gain, strain) = (gain * leg.gain, strain + gain * leg.strain);
        }
        Self { iteration: leg.iteration, z, height: z.norm(), slope: leg.slope, gain, strain }
    }
}

pub struct Reference {
    pub steps: Steps,
    /// Each is longer and more strained than the one before.
    pub laps: Vec<Lap>,
    /// Those of the first laps, as far as they have been needed.
    maps: Vec<Map>,
    repeats: Vec<Repeat>,
    pub last: Position,
    /// The exponent of the lowest |Z| so far.
    lowest: i64,
    next_period: u64,
}

impl Default for Reference {
    fn default() -> Self {
        let (z, zero) = (ComplexExp::ZERO, FloatExp::ZERO);
        Self {
            steps: Steps::default(),
            laps: Vec::new(),
            maps: Vec::new(),
            repeats: Vec::new(),
            last: Position {
                iteration: 0,
                z,
                height: zero,
                slope: z,
                gain: FloatExp::ONE,
                strain: zero,
            },
            lowest: 0,
            next_period: MIN_PERIOD,
        }
    }
}

impl Reference {
    pub fn repeat_count(&self) -> usize {
        self.repeats.len()
    }

    /// The longest repeat, or else a single step.
    #[inline]
    pub fn leg_from(&mut self, at: &Position) -> Leg {
        let carried = ComplexExp { exponent: at.z.exponent + 1, ..at.z } * at.slope;
        if self.laps.first().is_some_and(|lap| at.z.exponent <= lap.highest_start)
            && let Some(leg) = self.longest_repeat(at, carried)
        {
            return leg;
        }
        let (iteration, slope) = (at.iteration + 1, carried + ComplexExp::ONE);
        Leg { lap: None, iteration, slope, gain: FloatExp::ONE, strain: FloatExp::ZERO }
    }

    /// `carried` is d(Z²)/dc.
    fn longest_repeat(&mut self, at: &Position, carried: ComplexExp) -> Option<Leg> {
        let square = at.height * at.height;
        let close = self.laps.partition_point(|lap| lap.repeats_from(square));
        self.complete_maps(close);
        let lap = self.maps[..close].iter().rposition(|map| {
            let error = map.a.norm() * square * map.strain_c;
            error.exponent - (map.a * carried + map.b).exponent < SLOPE_ERROR_OCTAVES
        })?;
        let Map { a, b, .. } = self.maps[lap].started_from(at.z);
        let (iteration, strain) = (at.iteration + self.laps[lap].period, self.laps[lap].strain);
        Some(Leg { lap: Some(lap), iteration, slope: a * carried + b, gain: a.norm(), strain })
    }

    /// Where a repeat of `lap` from `z` ends, as far as f64 can tell.
    pub fn rough_end(&self, lap: usize, z: ComplexExp) -> ComplexExp {
        let (map, u) = (&self.maps[lap], z * z);
        let bend = map.series.over_x((u * map.strain_u).to_complex());
        self.steps.wide(self.laps[lap].end) + map.a * u * bend
    }

    fn complete_maps(&mut self, count: usize) {
        for at in self.maps.len()..count {
            let start = at.checked_sub(1).map_or(0, |before| self.laps[before].end);
            let joined = |map: Option<Map>, leaf: Leaf| {
                let (z, next) = (self.steps.wide(leaf.start as usize), self.map_of(leaf));
                Some(map.map_or(next, |map| map.then(z, &next)))
            };
            let map = self.leaves(start..self.laps[at].end).fold(self.maps.last().copied(), joined);
            self.maps.push(map.expect("a lap has steps"));
        }
    }

    /// Takes `leg`, which ends at `z`.
    #[inline]
    pub fn push(&mut self, leg: Leg, z: ComplexExp) {
        if let Some(lap) = leg.lap {
            self.repeats.push(Repeat { start: self.steps.last_index() as u32, lap: lap as u32 });
        }
        self.steps.push(z);
        self.last = self.last.after(leg, z);
        let is_dip = self.last.height.exponent < self.lowest;
        self.lowest = self.lowest.min(self.last.height.exponent);
        if leg.iteration >= self.next_period || (is_dip && leg.iteration >= MIN_PERIOD) {
            self.end_lap();
        }
    }

    fn end_lap(&mut self) {
        let Position { iteration: period, strain, gain, slope, .. } = self.last;
        let (end, highest_start) =
            (self.steps.last_index(), (REPEAT_OCTAVES - strain.exponent) >> 1);
        self.laps.push(Lap { period, end, strain, gain, slope: slope.norm(), highest_start });
        self.next_period = period + period / LAP_GROWTH;
    }

    /// The leaves between two indices of the stored values, in order.
    pub fn leaves(&self, range: Range<usize>) -> impl Iterator<Item = Leaf> {
        let (mut start, end) = (range.start, range.end);
        let first = self.repeats.partition_point(|repeat| (repeat.start as usize) < start);
        let mut repeats = self.repeats[first..].iter().peekable();
        std::iter::from_fn(move || {
            if start == end {
                return None;
            }
            let lap = repeats.next_if(|next| next.start as usize == start).map(|next| next.lap);
            let last = match lap {
                Some(_) => start + 1,
                None => repeats.peek().map_or(end, |next| end.min(next.start as usize)),
            };
            let end = leaf_end(&self.steps.values[..=last], start);
            Some(Leaf { start: std::mem::replace(&mut start, end) as u32, end: end as u32, lap })
        })
    }

    pub fn map_of(&self, leaf: Leaf) -> Map {
        let (start, end) = (leaf.start as usize, leaf.end as usize);
        match leaf.lap {
            Some(lap) => self.maps[lap as usize].started_from(self.steps.wide(start)),
            None => Map::of_steps(&self.steps.values[start + 1..end]),
        }
    }

    /// The map of so many `iterations` from a stored value, and Z after them, if that is stored.
    pub fn stretch(&self, start: usize, mut iterations: u64) -> Option<(Map, ComplexExp)> {
        let mut joined: Option<Map> = None;
        for mut leaf in self.leaves(start..self.steps.last_index()) {
            if leaf.lap.is_none() {
                leaf.end = leaf.start + self.iterations_in(leaf).min(iterations) as u32;
            }
            iterations = iterations.checked_sub(self.iterations_in(leaf))?;
            let (z, next) = (self.steps.wide(leaf.start as usize), self.map_of(leaf));
            joined = Some(joined.map_or(next, |map| map.then(z, &next)));
            if iterations == 0 {
                return joined.zip(Some(self.steps.wide(leaf.end as usize)));
            }
        }
        None
    }

    pub fn iterations_in(&self, leaf: Leaf) -> u64 {
        leaf.lap.map_or((leaf.end - leaf.start).into(), |lap| self.laps[lap as usize].period)
    }
}

#[inline]
fn doubled(value: FloatExp) -> FloatExp {
    FloatExp { exponent: value.exponent + 1, ..value }
}
