//! How the signals of a frame are spread.

use crate::engine::{Status, Tile, Trace};
use crate::error::{ColourError, Result};
use crate::view::Size;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// The scale cuts the escaped samples into this many equal shares.
pub(super) const SHARES: usize = 63;
/// Keeps the curves finite in a frame of one count.
pub(super) const MIN_SPREAD: f64 = 1e-3;
/// Slopes that are narrower than this, in frame heights, cannot be made out one by one.
const LOG2_DENSE_DISTANCE: f64 = -10.0;
/// How many halvings below that the samples of a thin filament lie.
const USUAL_DEPTH: f64 = 3.0;

/// The quantiles of a frame's signals. One scale serves a whole picture, so that its parts meet
/// without seams.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    /// The smooth counts between the shares, from the lowest to the highest.
    pub(super) quantiles: Vec<f64>,
    /// log₂ of a typical distance to the set, in frame heights.
    pub(super) clearance: f64,
    /// The quantiles of that logarithm, and of two more signals. Empty if they were not sampled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) distances: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) stripes: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) traps: Vec<f64>,
}

/// The scale of a frame in which nothing escapes.
impl Default for Scale {
    fn default() -> Self {
        Self {
            quantiles: (0..=SHARES).map(|share| share as f64).collect(),
            clearance: 0.0,
            distances: Vec::new(),
            stripes: Vec::new(),
            traps: Vec::new(),
        }
    }
}

impl Scale {
    /// As [`Self::fit`], with the default where none of the samples escaped.
    pub fn of_samples(tile: &Tile, size: Size) -> Self {
        Self::fit(tile, size).unwrap_or_default()
    }

    /// The scale of samples that are spread evenly over a frame of `size`. `None` if none escaped.
    pub fn fit(tile: &Tile, size: Size) -> Option<Self> {
        let escaped = tile.samples.iter().filter(|sample| sample.is(Status::Escaped));
        let quantiles = quantiles_of(&sorted(escaped.map(|sample| sample.smooth_count())));
        let details = || tile.details.iter().filter(|detail| detail.distance != [0.0; 2]);
        let length = |[x, y]: [f32; 2]| f64::from((x.hypot(y) / size.height as f32).log2());
        let distances = sorted(details().map(|detail| length(detail.distance)));
        let traced = |signal: fn(Trace) -> f32| {
            let values = details().map(|detail| f64::from(signal(detail.trace)));
            quantiles_of(&sorted(values.filter(|value| *value > 0.0)))
        };
        (!quantiles.is_empty()).then(|| Self {
            quantiles,
            clearance: distances.get(distances.len() / 2).copied().unwrap_or_default(),
            distances: quantiles_of(&distances),
            stripes: traced(Trace::stripes),
            traps: traced(Trace::trap),
        })
    }

    /// The scale that lies a `share` of the way to `other`, for easing between those of a zoom.
    pub fn towards(&self, other: &Self, share: f64) -> Self {
        let between = |from: f64, to: f64| from * (1.0 - share) + to * share;
        let each = |from: &[f64], to: &[f64]| {
            let quantile =
                |(k, &to): (usize, &f64)| from.get(k).map_or(to, |&from| between(from, to));
            to.iter().enumerate().map(quantile).collect()
        };
        Self {
            quantiles: each(&self.quantiles, &other.quantiles),
            clearance: between(self.clearance, other.clearance),
            distances: each(&self.distances, &other.distances),
            stripes: each(&self.stripes, &other.stripes),
            traps: each(&self.traps, &other.traps),
        }
    }

    /// The scale of counts that are all higher by `lift`.
    pub(super) fn lifted(&self, lift: f64) -> Self {
        Self {
            quantiles: self.quantiles.iter().map(|count| count + lift).collect(),
            ..self.clone()
        }
    }

    /// Takes from `other` the signals that were not sampled for this.
    pub(super) fn completed_by(&self, other: &Self) -> Self {
        let either = |own: &Vec<f64>, other| if own.is_empty() { other } else { own }.clone();
        Self {
            quantiles: self.quantiles.clone(),
            clearance: if self.distances.is_empty() { other.clearance } else { self.clearance },
            distances: either(&self.distances, &other.distances),
            stripes: either(&self.stripes, &other.stripes),
            traps: either(&self.traps, &other.traps),
        }
    }

    pub fn check(&self) -> Result<()> {
        let lists = [&self.quantiles, &self.distances, &self.stripes, &self.traps];
        let is_sound = |list: &&Vec<f64>| {
            [0, SHARES + 1].contains(&list.len()) && list.iter().all(|value| value.abs() <= 2e15)
        };
        if self.quantiles.is_empty() || !lists.iter().all(is_sound) {
            return Err(ColourError::MalformedScale { length: SHARES + 1 }.into());
        }
        super::ranges::check(&[("clearance", self.clearance, -100.0..=100.0)])
    }

    /// The count below which `share` of the escaped samples lie.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        self.quantiles.get(nearest_share(share)).copied().unwrap_or_default()
    }

    /// The count at which fitted curves begin.
    pub(super) fn low_count(&self) -> f64 {
        mean(self.quantiles_in(0.01..=0.08))
    }

    /// The geometric mean of the counts in these shares, less the [low count](Self::low_count).
    pub(super) fn typical_rise(&self, shares: RangeInclusive<f64>) -> f64 {
        let low = self.low_count();
        mean(self.quantiles_in(shares).map(|count| (count - low).max(MIN_SPREAD).ln())).exp()
    }

    fn quantiles_in(&self, shares: RangeInclusive<f64>) -> impl ExactSizeIterator<Item = f64> {
        let indices = nearest_share(*shares.start())..nearest_share(*shares.end()) + 1;
        indices.map(|index| self.quantile(index as f64 / SHARES as f64))
    }

    /// The median distance to the set, in frame heights.
    pub(super) fn typical_distance(&self) -> f64 {
        self.clearance.exp2()
    }

    /// A distance that is typical of the frame's open spaces, in frame heights.
    pub(super) fn open_distance(&self) -> f64 {
        let log2_distance = self.distances.get(nearest_share(0.8)).copied().unwrap_or_default();
        log2_distance.clamp(-11.0, -4.0).exp2()
    }

    /// log₂ of the distance below which a sample lies in a dense area, in frame heights, and how
    /// many halvings below that those samples lie on average.
    pub(super) fn dense_distances(&self) -> (f64, f64) {
        let widest = self.distances.get(nearest_share(0.9)).copied().unwrap_or_default();
        let top = widest.min(LOG2_DENSE_DISTANCE);
        // One more quantile, at the usual depth, keeps the mean steady as the others come and go.
        let depths = self.distances.iter().skip(1).map(|distance| top - distance);
        let depths = Vec::from_iter(depths.filter(|depth| *depth > 0.0).chain([USUAL_DEPTH]));
        (top, mean(depths.into_iter()))
    }
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Deep frames have terraces of nearly equal counts. In a zoom a plain quantile would leap from one
/// to the next, where the mean of the values around it slides.
fn quantiles_of(sorted: &[f64]) -> Vec<f64> {
    let Some(last) = sorted.len().checked_sub(1) else {
        return Vec::new();
    };
    let quantile = |share: usize| {
        let rank = last * share / SHARES;
        let reach = (last / SHARES).min(rank).min(last - rank);
        let around = sorted[rank - reach..=rank + reach].iter();
        sorted[rank] + mean(around.map(|value| value - sorted[rank]))
    };
    (0..=SHARES).map(quantile).collect()
}

fn nearest_share(share: f64) -> usize {
    (share * SHARES as f64).round() as usize
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
