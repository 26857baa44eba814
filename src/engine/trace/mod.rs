//! Signals that need more of a point's orbit than its end.
//!
//! Once an engine has sampled a point, it is followed again by perturbation. Its count is known by
//! then, so BLA steps can stop short of the last iterations. Where the signals need only those, the
//! perturbation engine leaves a checkpoint shortly before them, and the tracer starts from there.

mod cycle;
mod escaping;
mod follow;
mod gpu;
mod request;
mod window;

pub use follow::modulus_at;
pub use gpu::{kernel, on_gpu};
pub use request::{Escape, Smoothing, Tracing, TrapShape, Window};

use super::{Checkpoint, CpuEngine, Status, Tile};
use crate::control::Control;
use crate::error::Result;
use crate::orbit::Orbit;
use crate::view::Points;
use bytemuck::Zeroable;
use follow::TracedLattice;
use rayon::prelude::*;
use std::sync::Arc;

/// The most points that a core takes at once, since their costs differ widely.
const RUN: usize = 64;

/// An engine on the CPU whose tiles have details, with their traces filled in.
pub struct Traced {
    pub engine: Box<dyn CpuEngine>,
    pub orbit: Arc<Orbit>,
    pub tracing: Tracing,
    pub limit: u64,
}

impl CpuEngine for Traced {
    fn capacity(&self) -> usize {
        self.engine.capacity()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        let mut tile = self.engine.sample(points, control)?;
        let traced_lattice =
            TracedLattice::new(&self.orbit, points.lattice, f64::MANTISSA_DIGITS.into());
        let checkpoints = std::mem::take(&mut tile.checkpoints);
        // All the points of a Julia set have one c, and so one cycle.
        let has_one_cycle = self.tracing.cycle && self.orbit.julia.is_some();
        let one_cycle = || cycle::trace(&traced_lattice.of([0; 2]), self.limit, control);
        let one_cycle = has_one_cycle.then(one_cycle).transpose()?;
        let pairs = tile.details.par_iter_mut().zip(&tile.samples).with_max_len(RUN);
        pairs.enumerate().try_for_each(|(index, (detail, &sample))| -> Result<()> {
            let traced = || traced_lattice.of(points.site(index));
            if sample.is(Status::Escaped) && self.tracing.follows_escapes() {
                let from = checkpoints.get(index).copied().unwrap_or(Checkpoint::zeroed());
                let (traced, start) = traced().resumed(from, sample.count);
                detail.trace = escaping::trace(&traced, start, sample, self.tracing, control)?;
            } else if !sample.is(Status::Escaped) && self.tracing.cycle {
                let own = || cycle::trace(&traced(), self.limit, control);
                detail.trace = one_cycle.map_or_else(own, Ok)?;
            }
            Ok(())
        })?;
        Ok(tile)
    }
}
