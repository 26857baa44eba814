//! Perturbation in f64 vector lanes, on rayon.

mod batch;
mod functions;
mod jump;
mod kernels;
mod lanes;
mod outcome;
mod pack;
mod patches;
mod rising;
mod sweep;
mod tower;
mod walker;

pub use rising::Rising;

use super::ScaledLattice;
use crate::control::{Control, lock};
use crate::engine::{CpuEngine, KnownInterior, Sample, SiteTest, Status, Task, Tile, Work};
use crate::error::Result;
use crate::orbit::Orbit;
use crate::view::Points;
use batch::{PointBatch, Stragglers};
use fearless_simd::Level;
use kernels::Kernels;
use patches::{BATCH_POINTS, Patches};
use rayon::prelude::*;
use std::sync::{Arc, Mutex};
use sweep::Sweeper;

const BITS: i64 = f64::MANTISSA_DIGITS as i64;

pub struct CpuPerturbation {
    orbit: Arc<Orbit>,
    iterations: u64,
    detail: bool,
    tail: u32,
    known_interior: Option<KnownInterior>,
    level: Level,
}

impl CpuPerturbation {
    pub fn new(task: &Task, orbit: Arc<Orbit>) -> Self {
        let &Task { iterations, detail, .. } = task;
        let known_interior = KnownInterior::of(task, &orbit.tower);
        Self { orbit, iterations, detail, tail: 0, known_interior, level: Level::new() }
    }

    /// The same engine, giving each escaped point a checkpoint at least `tail` iterations before
    /// its end. A tail of zero asks for none.
    pub fn with_tail(self, tail: u32) -> Self {
        Self { tail, ..self }
    }

    /// The same engine with narrower vectors than the processor's best.
    pub fn at_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    fn lattice(&self, points: &Points) -> ScaledLattice<'_> {
        ScaledLattice::new(&points.lattice, &self.orbit, BITS, self.tail)
    }

    fn batch<'a>(
        &'a self,
        lattice: &'a ScaledLattice,
        stragglers: Stragglers,
        control: &'a Control,
    ) -> PointBatch<'a> {
        let kernels = Kernels { lattice, iterations: self.iterations as f64, detail: self.detail };
        PointBatch::new(Sweeper::new(self.level, &self.orbit, kernels, control), stragglers)
    }

    fn pass(
        &self,
        points: &Points,
        stragglers: Stragglers,
        work: &Mutex<Work>,
        control: &Control,
    ) -> Result<Tile> {
        let lattice = self.lattice(points);
        let patches = Patches::new(points);
        let known = self.known_interior.as_ref().and_then(|known| known.test_for(points));
        let mut tile =
            Tile::not_computed(points.len(), self.detail).with_checkpoints(self.tail > 0);
        let samples = patches.bands(&mut tile.samples);
        let details = patches.bands(&mut tile.details);
        let checkpoints = patches.bands(&mut tile.checkpoints);

        // Each thread draws patches until none is left, since their costs differ widely.
        let queue = Mutex::new(0..patches.count());
        let draw = || lock(&queue).next();
        let threads = rayon::current_num_threads().min(patches.count());
        (0..threads).into_par_iter().try_for_each(|_| -> Result<()> {
            let mut batch = self.batch(&lattice, stragglers, control);
            while let Some(number) = draw() {
                let patch = patches.get(number);
                let mut sample = |sites: &[[i32; 2]]| batch.sample(sites);
                let found = match &known {
                    Some(known) => self.sample_unless(known, &patch.sites(points), sample),
                    None => sample(&patch.sites(points)),
                }?;
                patch.scatter(&found.samples, &samples);
                patch.scatter(&found.details, &details);
                patch.scatter(&found.checkpoints, &checkpoints);
            }
            *lock(work) += batch.sweeper.work;
            Ok(())
        })?;
        drop((samples, details, checkpoints));
        Ok(tile)
    }

    /// Leaves to `sample` only the sites that are not `known` to be interior.
    fn sample_unless(
        &self,
        known: &SiteTest,
        sites: &[[i32; 2]],
        sample: impl FnOnce(&[[i32; 2]]) -> Result<Tile>,
    ) -> Result<Tile> {
        let (indices, rest): (Vec<usize>, Vec<[i32; 2]>) =
            sites.iter().copied().enumerate().filter(|&(_, site)| !known.passes(site)).unzip();
        let mut tile = Tile::not_computed(sites.len(), self.detail).with_checkpoints(self.tail > 0);
        tile.samples.fill(Sample::INTERIOR);
        tile.scatter(&indices, sample(&rest)?);
        Ok(tile)
    }
}

impl CpuEngine for CpuPerturbation {
    fn capacity(&self) -> usize {
        256 * BATCH_POINTS * rayon::current_num_threads()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        let work = Mutex::default();
        let mut tile = self.pass(points, Stragglers::Leave, &work, control)?;
        let samples = tile.samples.par_iter().with_min_len(1 << 16);
        let left: Vec<usize> = samples.positions(|sample| sample.is(Status::NotComputed)).collect();
        let sites = left.iter().map(|&index| points.site(index)).collect();
        let rest =
            self.pass(&Points::list(points.lattice, sites), Stragglers::Finish, &work, control)?;
        tile.scatter(&left, rest);
        Ok(Tile { work: *lock(&work), ..tile }.seen_through(points.lattice.stretch))
    }
}
