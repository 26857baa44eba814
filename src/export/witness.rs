//! Keeps some of the very samples that a picture is made of, for a verdict on it.

use crate::control::{Control, lock};
use crate::engine::Sample;
use crate::error::Result;
use crate::render::Renderer;
use crate::render::verify::{Audit, Verdict};
use crate::view::{Frame, Points};
use std::sync::Mutex;
use std::time::Duration;

/// About this many samples are shown to the audit, which picks among them.
const SHOWN: u64 = 1 << 16;

pub struct Witness {
    audit: Mutex<Audit>,
    /// One sample in this many is shown.
    stride: usize,
    budget: Duration,
}

impl Witness {
    /// For a picture of this many `points`.
    pub fn new(frame: &Frame, points: u64, budget: Duration) -> Self {
        let stride = (points / SHOWN).max(1) as usize;
        Self { audit: Mutex::new(Audit::new(frame)), stride, budget }
    }

    pub fn observe(&self, points: &Points, samples: &[Sample]) {
        let samples: Vec<_> = self.picks(points).map(|index| samples[index]).collect();
        lock(&self.audit).observe(&self.thinned(points), &samples);
    }

    /// For points that an earlier run sampled. Checkpoints hold only colours, but the same plan
    /// gives the same samples again.
    pub fn recall(&self, points: &Points, renderer: &Renderer, control: &Control) -> Result<()> {
        let points = self.thinned(points);
        let tile = renderer.sample(&points, control)?;
        lock(&self.audit).observe(&points, &tile.samples);
        Ok(())
    }

    pub fn conclude(&self, renderer: &Renderer, control: &Control) -> Result<Verdict> {
        lock(&self.audit).conclude(renderer, self.budget, control)
    }

    fn thinned(&self, points: &Points) -> Points {
        Points::list(points.lattice, self.picks(points).map(|index| points.site(index)).collect())
    }

    /// One index from each stride, at places that vary so as not to line up in columns.
    fn picks(&self, points: &Points) -> impl Iterator<Item = usize> {
        let (stride, length) = (self.stride, points.len());
        (0..length).step_by(stride).zip(1u32..).map(move |(start, number)| {
            let place = (number.wrapping_mul(0x9e37_79b9) >> 8) as usize;
            start + place % stride.min(length - start)
        })
    }
}
