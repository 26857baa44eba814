//! What is decided for a still before its first band is sampled.

use super::file_kind::Channels;
use super::request::{Still, request_for};
use crate::colour::{Painter, Scale};
use crate::control::Control;
use crate::error::Result;
use crate::export::adaptive::Allocation;
use crate::export::header::Header;
use crate::export::shard::Shard;
use crate::formats::{Location, Samples};
use crate::render::{Job, Plan, Renderer};
use crate::view::Rect;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const JITTER_SEED: u32 = 0x6861_6461;
/// Bounds the memory in flight, which is about 100 bytes for each pixel of a band.
const MAX_BAND_PIXELS: usize = 1 << 22;
const MIN_BAND_PIXELS: usize = 1 << 14;
/// Keeps the folder of checkpoints small, unless memory forbids.
const MAX_BANDS: u32 = 2048;
/// Each shard gets this many bands from all over the picture, which evens out the load.
const BANDS_FOR_EACH_SHARD: u32 = 8;

#[derive(Serialize, Deserialize)]
pub struct StillPlan {
    pub sampling: Plan,
    /// `None` if no colour is wanted.
    pub scale: Option<Scale>,
    pub samples: Samples,
    /// Where automatic samples go.
    pub allocation: Option<Allocation>,
    pub jitter_seed: u32,
    pub band_rows: u32,
}

impl StillPlan {
    /// Takes up the `stored` plan, or else makes one, and gets its renderer ready.
    pub fn prepare(
        still: &Still,
        channels: Channels,
        stored: Option<Self>,
        job: &Arc<Job>,
        control: &Control,
    ) -> Result<(Self, Renderer)> {
        if let Some(plan) = stored {
            let renderer = Renderer::from_plan(plan.sampling.clone(), job, control)?;
            return Ok((plan, renderer));
        }
        let samples = if channels.colour { still.samples } else { Samples::ONE };
        let mut request = request_for(&still.location, still.size, still.choices);
        request.detail = channels.distances || channels.colour && request.detail;
        if !channels.colour {
            request.tracing = Default::default();
        }
        // The workload is the whole frame's, so that a crop or a shard gets the same plan.
        request.workload *= u64::from(samples.usual_count());
        let renderer = Renderer::in_job(job, &request, None, control)?;
        let probe = channels.colour.then(|| renderer.probe(&request.frame, control)).transpose()?;
        let scale = probe.map(|probe| Scale::of_samples(&probe, still.size));
        let measure = |scale| {
            let painter = Painter::for_frame(&still.colouring(), scale, &request.frame);
            Allocation::measure(&renderer, &request.frame, &painter, control)
        };
        let allocation =
            scale.as_ref().filter(|_| samples == Samples::Auto).map(measure).transpose()?;
        let plan = Self {
            sampling: renderer.plan().clone(),
            scale,
            samples,
            allocation,
            jitter_seed: JITTER_SEED,
            band_rows: rows_in_band(still.area(), renderer.capacity(), still.shard),
        };
        Ok((plan, renderer))
    }

    pub fn band_count(&self, still: &Still) -> u32 {
        still.area().height.div_ceil(self.band_rows)
    }

    /// The pixels of the frame that make up a band.
    pub fn band(&self, still: &Still, number: u32) -> Rect {
        let area = still.area();
        let top = number * self.band_rows;
        Rect { y: area.y + top, height: self.band_rows.min(area.height - top), ..area }
    }

    /// The location that the picture carries. It has the limit that was used, even an automatic
    /// one, so that it opens to the same pixels.
    pub fn location(&self, still: &Still) -> Location {
        Location { iterations: Some(self.sampling.task.iterations), ..still.location.clone() }
    }

    pub fn header(&self, still: &Still) -> Header {
        let Still { bit_depth, dpi, .. } = *still;
        Header { area: still.area(), bit_depth, dpi, location: self.location(still) }
    }
}

/// How many rows make a band that fills a device of this `capacity`.
fn rows_in_band(area: Rect, capacity: usize, shard: Option<Shard>) -> u32 {
    let rows_holding = |pixels: usize| (pixels / area.width as usize).max(1) as u32;
    let rows = match shard {
        // Shards may be planned on unlike machines, so their bands ignore the device.
        Some(shard) => (area.height / (shard.count() * BANDS_FOR_EACH_SHARD)).max(1),
        None => rows_holding(capacity.clamp(MIN_BAND_PIXELS, MAX_BAND_PIXELS))
            .max(area.height.div_ceil(MAX_BANDS)),
    };
    rows.min(rows_holding(MAX_BAND_PIXELS))
}
