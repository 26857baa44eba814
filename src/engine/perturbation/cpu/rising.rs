//! Samples under a limit that rises, with no point starting again.

use super::CpuPerturbation;
use super::batch::{PointBatch, Stragglers};
use crate::control::Control;
use crate::engine::{Sample, Tile, Work};
use crate::error::Result;
use crate::view::Points;
use rayon::prelude::*;

/// The points in one batch. That does not depend on the number of threads, so neither does the work
/// that is counted.
const PART_POINTS: usize = 128;

pub struct Rising<'a> {
    parts: Vec<Part<'a>>,
    len: usize,
}

struct Part<'a> {
    batch: PointBatch<'a>,
    /// Which of the points the tile holds.
    indices: &'a [usize],
    tile: Tile,
}

impl CpuPerturbation {
    /// Samples `points` up to this engine's limit, and lets `raise` take them further.
    pub fn rising<T>(
        &self,
        points: &Points,
        control: &Control,
        raise: impl FnOnce(&mut Rising<'_>) -> Result<T>,
    ) -> Result<T> {
        let lattice = self.lattice(points);
        let len = points.len();
        let known = self.known_interior.as_ref().and_then(|known| known.test_for(points));
        let is_open =
            |&at: &usize| known.as_ref().is_none_or(|known| !known.passes(points.site(at)));
        let open: Vec<usize> = (0..len).filter(is_open).collect();
        let parts = open.par_chunks(PART_POINTS).map(|indices| {
            let mut batch = self.batch(&lattice, Stragglers::Keep, control);
            let tile = batch.sample(&Vec::from_iter(indices.iter().map(|&at| points.site(at))))?;
            Ok(Part { batch, indices, tile })
        });
        raise(&mut Rising { parts: parts.collect::<Result<_>>()?, len })
    }
}

impl Rising<'_> {
    /// Continues the undecided points that are `wanted`. The others stay undecided for good.
    pub fn raise(&mut self, limit: u64, wanted: impl Fn(usize) -> bool + Sync) -> Result<()> {
        self.parts.par_iter_mut().try_for_each(|Part { batch, indices, tile }| {
            batch.resume(limit, |at| wanted(indices[at]), tile)
        })
    }

    pub fn samples(&self) -> Vec<Sample> {
        let mut samples = vec![Sample::INTERIOR; self.len];
        for part in &self.parts {
            part.indices
                .iter()
                .zip(&part.tile.samples)
                .for_each(|(&at, &sample)| samples[at] = sample);
        }
        samples
    }

    /// All that has been done so far.
    pub fn work(&self) -> Work {
        let mut sum = Work::default();
        for part in &self.parts {
            sum += part.batch.sweeper.work;
        }
        sum
    }
}
