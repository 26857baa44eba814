//! A few hundred points, sampled on the CPU before a job, to set its limit and foresee its cost.

use crate::control::Control;
use crate::engine::perturbation::{CpuPerturbation, Work};
use crate::engine::{MAX_ITERATIONS, Sample, Status, Task};
use crate::error::Result;
use crate::orbit::Orbit;
use crate::view::{Frame, Points};
use std::sync::Arc;

const POINTS: u64 = 1200;
const LEAST_ITERATIONS: u64 = 1024;
/// A limit is high enough when it leaves at most one point in this many undecided.
const STRAGGLERS: usize = 300;
/// The limit is this far above the counts seen, for the slower pixels between the probe's points.
const HEADROOM: u64 = 8;
/// The limit stops rising when a point costs this many steps on average.
const MOST_STEPS: u64 = 200_000;

pub struct Probe<'a> {
    orbit: &'a Arc<Orbit>,
    points: Points,
}

impl<'a> Probe<'a> {
    pub fn new(frame: &Frame, orbit: &'a Arc<Orbit>) -> Self {
        let stride = (frame.size.pixels() / POINTS).isqrt().max(1) as u32;
        let mut rect = frame.size.rect();
        (rect.x, rect.y) = ((rect.width - 1) % stride / 2, (rect.height - 1) % stride / 2);
        (rect.width, rect.height) = (rect.width - rect.x, rect.height - rect.y);
        let grid = frame.sparse_grid(rect, stride);
        Self { orbit, points: Points::grid(frame.lattice(&orbit.centre), grid) }
    }

    /// A power of two, so that it holds still while the view changes a little.
    pub fn automatic_iterations(&self, control: &Control) -> Result<u64> {
        let ceiling = self.orbit.reach().min(MAX_ITERATIONS);
        let allowed = self.points.len() / STRAGGLERS;
        let mut limit = LEAST_ITERATIONS * HEADROOM;
        loop {
            limit = limit.min(ceiling);
            let (samples, work) = self.sample(limit, control)?;
            let undecided = samples.iter().filter(|sample| sample.is(Status::LimitReached)).count();
            let costly = work.steps + 8 * work.jumps > MOST_STEPS * samples.len() as u64;
            if undecided <= allowed {
                let mut counts: Vec<u64> = samples.iter().map(|sample| sample.count).collect();
                counts.sort_unstable_by(|a, b| b.cmp(a));
                let highest = counts[allowed - undecided];
                // With nothing escaping, the interior must still have time to prove itself.
                let wanted = if highest == 0 { limit } else { highest * HEADROOM };
                return Ok(wanted.max(LEAST_ITERATIONS).next_power_of_two().min(ceiling));
            }
            if costly || limit == ceiling {
                return Ok(limit);
            }
            limit *= HEADROOM;
        }
    }

    /// The lane-steps and lane-jumps of an average point.
    pub fn work_per_point(&self, iterations: u64, control: &Control) -> Result<[f64; 2]> {
        let (samples, work) = self.sample(iterations, control)?;
        Ok([work.steps, work.jumps].map(|total| total as f64 / samples.len() as f64))
    }

    fn sample(&self, iterations: u64, control: &Control) -> Result<(Vec<Sample>, Work)> {
        let Orbit { centre, pitch, .. } = &**self.orbit;
        let task = Task { reference: centre.clone(), pitch: *pitch, iterations, detail: false };
        let engine = CpuPerturbation::new(&task, self.orbit.clone());
        let (tile, work) = engine.sample_and_count(&self.points, control)?;
        Ok((tile.samples, work))
    }
}
