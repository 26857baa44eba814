//! Perturbation in f64 vector lanes, on rayon.

mod kernels;
mod lanes;
mod pack;
mod sweep;
mod walker;

use super::ScaledLattice;
use crate::control::Control;
use crate::engine::{Engine, Task, Tile};
use crate::error::Result;
use crate::orbit::Orbit;
use crate::view::{Layout, Points};
use fearless_simd::Level;
use kernels::Kernels;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use sweep::Sweeper;

/// Enough points to refill the lanes from, and few enough to stay in the nearest caches.
const BATCH_POINTS: usize = 512;
const BATCH_ROWS: usize = 16;

/// Lane-steps and lane-jumps: a measure of cost that is the same on every run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub steps: u64,
    pub jumps: u64,
}

pub struct CpuPerturbation {
    orbit: Arc<Orbit>,
    iterations: u64,
    detail: bool,
    level: Level,
}

impl CpuPerturbation {
    pub fn new(task: &Task, orbit: Arc<Orbit>) -> Self {
        Self { orbit, iterations: task.iterations, detail: task.detail, level: Level::new() }
    }

    pub fn sample_and_count(&self, points: &Points, control: &Control) -> Result<(Tile, Work)> {
        let lattice = ScaledLattice::new(&points.lattice, &self.orbit, f64::MANTISSA_DIGITS.into());
        let blocks = Blocks::new(points);
        let mut tile = Tile {
            samples: bytemuck::zeroed_vec(points.len()),
            details: bytemuck::zeroed_vec(if self.detail { points.len() } else { 0 }),
            ..Tile::default()
        };
        let (samples, details) = (blocks.bands(&mut tile.samples), blocks.bands(&mut tile.details));
        let work = Mutex::new(Work::default());

        // Each thread draws blocks until none is left, since their costs differ widely.
        let queue = Mutex::new(0..blocks.count());
        let draw = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let threads = rayon::current_num_threads().min(blocks.count());
        (0..threads).into_par_iter().try_for_each(|_| {
            let kernels = Kernels {
                lattice: &lattice,
                iterations: self.iterations as f64,
                detail: self.detail,
            };
            let mut sweeper = Sweeper::new(self.level, &self.orbit, kernels, control);
            while let Some(number) = draw() {
                let block = blocks.get(number);
                let found = sweeper.sample(&block.sites(points))?;
                block.scatter(&found.samples, &samples);
                block.scatter(&found.details, &details);
            }
            let mut work = work.lock().unwrap_or_else(PoisonError::into_inner);
            work.steps += sweeper.work.steps;
            work.jumps += sweeper.work.jumps;
            Ok(())
        })?;
        drop((samples, details));
        Ok((tile, work.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl Engine for CpuPerturbation {
    fn capacity(&self) -> usize {
        256 * BATCH_POINTS * rayon::current_num_threads()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        Ok(self.sample_and_count(points, control)?.0)
    }
}

/// Cuts points into compact blocks. A list counts as one row.
struct Blocks {
    columns: usize,
    rows: usize,
    width: usize,
    height: usize,
}

struct Block {
    band: usize,
    columns: Range<usize>,
    rows: Range<usize>,
    stride: usize,
}

impl Blocks {
    fn new(points: &Points) -> Self {
        let (columns, rows) = match &points.layout {
            Layout::Grid(grid) => (grid.columns as usize, grid.rows as usize),
            Layout::List(sites) => (sites.len(), 1),
        };
        // Small tiles get small blocks, so that every thread has a few.
        let share = points.len() / (4 * rayon::current_num_threads());
        let area = share.clamp(4 * BATCH_ROWS, BATCH_POINTS);
        let height = rows.clamp(1, BATCH_ROWS);
        Self { columns, rows, width: area / height, height }
    }

    fn count(&self) -> usize {
        self.columns.div_ceil(self.width) * self.rows.div_ceil(self.height)
    }

    /// Runs down the picture first, so that threads seldom write to the same band at once.
    fn get(&self, number: usize) -> Block {
        let bands = self.rows.div_ceil(self.height);
        let (band, left) = (number % bands, number / bands * self.width);
        Block {
            band,
            columns: left..self.columns.min(left + self.width),
            rows: band * self.height..self.rows.min((band + 1) * self.height),
            stride: self.columns,
        }
    }

    fn bands<'a, T>(&self, values: &'a mut [T]) -> Vec<Mutex<&'a mut [T]>> {
        values.chunks_mut((self.columns * self.height).max(1)).map(Mutex::new).collect()
    }
}

impl Block {
    fn sites(&self, points: &Points) -> Vec<[i32; 2]> {
        match &points.layout {
            Layout::Grid(grid) => {
                let mut sites = Vec::with_capacity(self.columns.len() * self.rows.len());
                for row in self.rows.clone() {
                    sites.extend(self.columns.clone().map(|at| grid.site(at as u32, row as u32)));
                }
                sites
            }
            Layout::List(sites) => sites[self.columns.clone()].to_vec(),
        }
    }

    fn scatter<T: Copy>(&self, values: &[T], bands: &[Mutex<&mut [T]>]) {
        let Some(band) = bands.get(self.band) else { return };
        let mut band = band.lock().unwrap_or_else(PoisonError::into_inner);
        for (row, values) in band.chunks_mut(self.stride).zip(values.chunks(self.columns.len())) {
            row[self.columns.clone()].copy_from_slice(values);
        }
    }
}
