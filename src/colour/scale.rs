//! How the counts of a frame are spread.

use crate::control::Control;
use crate::engine::{Status, Tile};
use crate::error::Result;
use crate::render::Renderer;
use crate::view::{Frame, Size};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// The scale cuts the escaped samples into this many equal shares.
pub(super) const SHARES: usize = 63;
/// Keeps the curves finite in a frame of one count.
pub(super) const LEAST_SPREAD: f64 = 1e-3;

/// Frozen for a whole picture, so that its parts meet without seams.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The smooth counts between the shares, from the lowest to the highest.
    pub(super) quantiles: Vec<f64>,
    /// log₂ of a typical distance to the set, in frame heights.
    clearance: f64,
}

/// For a frame in which nothing escapes.
impl Default for Scale {
    fn default() -> Self {
        Self { quantiles: (0..=SHARES).map(|share| share as f64).collect(), clearance: 0.0 }
    }
}

impl Scale {
    /// The scale that exports use, from the frame's probe.
    pub fn measure(renderer: &Renderer, frame: &Frame, control: &Control) -> Result<Self> {
        Ok(Self::fit(&renderer.probe(frame, control)?, frame.size).unwrap_or_default())
    }

    /// From samples spread evenly over a frame of `size`; `None` if none of them escaped.
    pub fn fit(tile: &Tile, size: Size) -> Option<Self> {
        let escaped = tile.samples.iter().filter(|sample| sample.is(Status::Escaped));
        let mut counts: Vec<f64> = escaped.map(|sample| sample.smooth_count()).collect();
        counts.sort_unstable_by(f64::total_cmp);
        let last = counts.len().checked_sub(1)?;
        // Deep frames have terraces of nearly equal counts. In a zoom a plain quantile would leap
        // from one to the next, where the mean of the counts around it slides.
        let quantile = |share: usize| {
            let rank = last * share / SHARES;
            let reach = (last / SHARES).min(rank).min(last - rank);
            let around = counts[rank - reach..=rank + reach].iter();
            counts[rank] + mean(around.map(|count| count - counts[rank]))
        };
        let quantiles = (0..=SHARES).map(quantile).collect();

        let lengths =
            tile.details.iter().map(|detail| detail.distance[0].hypot(detail.distance[1]));
        let mut distances: Vec<f32> = lengths.filter(|length| *length > 0.0).collect();
        distances.sort_unstable_by(f32::total_cmp);
        let median = distances.get(distances.len() / 2);
        let clearance = median.map_or(0.0, |median| (median / size.height as f32).log2().into());
        Some(Self { quantiles, clearance })
    }

    /// Part of the way to `other`, from 0 to 1: for easing between the scales of a zoom.
    pub fn towards(&self, other: &Self, share: f64) -> Self {
        let between = |from: f64, to: f64| from * (1.0 - share) + to * share;
        let pairs = self.quantiles.iter().zip(&other.quantiles);
        Self {
            quantiles: pairs.map(|(&from, &to)| between(from, to)).collect(),
            clearance: between(self.clearance, other.clearance),
        }
    }

    /// The count below which `share` of the escaped samples lie.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        self.quantiles.get(nearest_share(share)).copied().unwrap_or_default()
    }

    /// Where fitted curves begin.
    pub(super) fn low_count(&self) -> f64 {
        mean(self.quantiles_in(0.01..=0.08))
    }

    /// The geometric mean of the counts in these shares, less the [low count](Self::low_count).
    pub(super) fn typical_rise(&self, shares: RangeInclusive<f64>) -> f64 {
        let low = self.low_count();
        mean(self.quantiles_in(shares).map(|count| (count - low).max(LEAST_SPREAD).ln())).exp()
    }

    fn quantiles_in(&self, shares: RangeInclusive<f64>) -> impl ExactSizeIterator<Item = f64> {
        let indices = nearest_share(*shares.start())..nearest_share(*shares.end()) + 1;
        indices.map(|index| self.quantile(index as f64 / SHARES as f64))
    }

    /// In frame heights.
    pub(super) fn typical_distance(&self) -> f64 {
        self.clearance.exp2()
    }
}

fn nearest_share(share: f64) -> usize {
    (share * SHARES as f64).round() as usize
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
