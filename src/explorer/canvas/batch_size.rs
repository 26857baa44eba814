//! Sizes batches from the speed of the last ones.

use super::blocks::AREA;
use crate::engine::Device;
use crate::render::Renderer;
use std::time::Duration;

/// Seconds for a draft that is also coloured in time for the display's next frame.
const FLUID_SECONDS: f64 = 0.014;
/// Seconds for a draft where a fluid one would be too coarse to steer by.
const LEGIBLE_SECONDS: f64 = 0.07;
/// Seconds for a batch at rest, when a change of view cancels it anyway.
const STEADY_SECONDS: f64 = 0.12;
/// A draft with this share of the screen's pixels is good enough to steer by.
const LEGIBLE_SHARE: f64 = 1.0 / 7.0;
/// One quick batch may raise the estimated rate by at most this factor.
const MAX_GROWTH: f64 = 4.0;

pub struct BatchSize {
    /// Samples a second, each batch's fixed costs included.
    rate: f64,
    min_samples: usize,
}

impl BatchSize {
    /// Starts low, because nothing is known about a new place.
    pub fn new(renderer: &Renderer) -> Self {
        let share = if renderer.plan().device == Device::Gpu { 4 } else { 256 };
        let min_samples = (renderer.capacity() / share).max(2 * AREA);
        Self { rate: min_samples as f64 / FLUID_SECONDS, min_samples }
    }

    /// A smaller batch would leave most of the device idle, and take as long.
    pub fn min_samples(&self) -> usize {
        self.min_samples
    }

    /// How many samples the next batch should have, for a screen of so many `pixels`.
    pub fn batch(&self, pixels: u64, is_moving: bool) -> usize {
        let legible = (pixels as f64 * LEGIBLE_SHARE).min(self.rate * LEGIBLE_SECONDS);
        let samples = if is_moving {
            legible.max(self.rate * FLUID_SECONDS)
        } else {
            self.rate * STEADY_SECONDS
        };
        (samples as usize).max(self.min_samples)
    }

    pub fn record(&mut self, samples: usize, took: Duration) {
        let rate = samples as f64 / took.as_secs_f64().max(1e-6);
        // A small, quick batch is mostly fixed costs, and says little about a large one.
        if rate > self.rate || took.as_secs_f64() > FLUID_SECONDS {
            self.rate = rate.min(self.rate * MAX_GROWTH);
        }
    }

    /// A batch that was cancelled would have taken longer than it did.
    pub fn record_unfinished(&mut self, samples: usize, took: Duration) {
        self.rate = self.rate.min(samples as f64 / took.as_secs_f64().max(1e-6) / 2.0);
    }
}
