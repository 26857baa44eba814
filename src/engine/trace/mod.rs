//! Signals that need more of a point's orbit than its end.
//!
//! Once an engine has sampled a point, it is followed again by perturbation, whichever engine that
//! was. Its count is known by then, so jumps can stop short of the last iterations. The engines'
//! kernels know nothing of this, and so cost the same whatever the colours.

mod course;
mod cycle;
mod escaping;
mod gpu;
mod request;

pub use gpu::{kernel, on_gpu};
pub use request::{Escape, Smoothing, Tracing, TrapShape, Window};

use super::{CpuEngine, Status, Tile};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{ComplexExp, FloatExp};
use crate::orbit::{ESCAPE_RADIUS, Orbit};
use crate::view::{Lattice, Points};
use course::{Bounds, Courses, Place};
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
        let courses = Courses::new(&self.orbit, points.lattice, f64::MANTISSA_DIGITS.into());
        let pairs = tile.details.par_iter_mut().zip(&tile.samples).with_max_len(RUN);
        pairs.enumerate().try_for_each(|(index, (detail, &sample))| -> Result<()> {
            let course = || courses.of(points.site(index));
            if sample.is(Status::Escaped) && self.tracing.follows_escapes() {
                detail.trace = escaping::trace(&course(), sample, self.tracing, control)?;
            } else if !sample.is(Status::Escaped) && self.tracing.cycle {
                detail.trace = cycle::trace(&course(), self.limit, control)?;
            }
            Ok(())
        })?;
        Ok(tile)
    }
}

/// |z| of the point at `site` after so many iterations, or where it escaped if that came first.
pub fn modulus_at(orbit: &Orbit, lattice: Lattice, site: [i32; 2], iteration: u64) -> FloatExp {
    let courses = Courses::new(orbit, lattice, f64::MANTISSA_DIGITS.into());
    let course = courses.of(site);
    let bounds = Bounds {
        last_landing: iteration,
        last_step: iteration,
        floor: FloatExp::ZERO,
        ceiling: ESCAPE_RADIUS,
    };
    let mut at = Place::new(ComplexExp::ZERO);
    while at.iteration < iteration && !at.has_escaped() {
        course.advance::<false>(&mut at, &bounds);
    }
    at.z.norm()
}
