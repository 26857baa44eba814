//! A picture's share of an export's life: its parts are bands of rows.

use super::bands::Bands;
use super::settings::{StillPlan, StillSettings};
use crate::colour::Scale;
use crate::control::Control;
use crate::error::Result;
use crate::export::file_kind::{FileKind, Parts};
use crate::export::job::Output;
use crate::export::overlap::Sink;
use crate::export::part_folder::PartFolder;
use crate::export::shard::Shard;
use crate::files::Draft;
use crate::render::verify::Verdict;
use crate::render::{Attempt, Renderer, Request, Scheduler};
use crate::view::Rect;
use std::sync::Arc;
use std::time::Duration;

const JITTER_SEED: u32 = 0x6861_6461;
/// Bounds the memory in flight, which is about 100 bytes for each pixel of a band.
const MAX_PIXELS: usize = 1 << 22;
const MIN_PIXELS: usize = 1 << 14;
/// Keeps the folder of checkpoints small, unless memory forbids.
const MAX_BANDS: u32 = 2048;
/// Enough to even out the load.
const BANDS_FOR_EACH_SHARD: u32 = 8;

impl Output for StillSettings {
    type Plan = StillPlan;
    type Source = Renderer;
    const PARTS: &str = "bands";
    const CHECKPOINT_AFTER: Duration = Duration::from_secs(1);

    fn prepare(
        &self,
        stored: Option<StillPlan>,
        folder: &PartFolder,
        scheduler: &Arc<Scheduler>,
        control: &Control,
    ) -> Result<(StillPlan, Renderer)> {
        if let Some(plan) = stored {
            return Renderer::from_plan(plan.sampling.clone(), scheduler, control)
                .map(|it| (plan, it));
        }
        let Self { kind, frame, .. } = self;
        let request = Request {
            frame: frame.clone(),
            iterations: self.iterations,
            detail: *kind == FileKind::Exr || kind.has_colour() && self.colouring.needs_detail(),
            tracing: if kind.has_colour() { self.colouring.tracing() } else { Default::default() },
            choices: self.choices,
            // The whole frame's, so that a crop or a shard gets the same plan.
            workload: frame.size.pixels() * u64::from(self.samples),
        };
        let renderer = Renderer::in_job(scheduler, &request, None, control)?;
        let scale =
            kind.has_colour().then(|| Scale::measure(&renderer, frame, control)).transpose()?;
        let band_rows =
            rows_in_band(self.area, renderer.capacity(), folder.shard.map(Shard::count));
        let sampling = renderer.plan().clone();
        Ok((StillPlan { sampling, scale, jitter_seed: JITTER_SEED, band_rows }, renderer))
    }

    fn parts(&self, plan: &StillPlan) -> u32 {
        self.area.height.div_ceil(plan.band_rows)
    }

    fn render(
        &self,
        (plan, renderer): &(StillPlan, Renderer),
        wanted: &[u32],
        folder: &PartFolder,
        attempt: Attempt<'_>,
        sink: &mut Sink<'_, Vec<u8>>,
    ) -> Result<Option<Verdict>> {
        let mut stored = folder.share(self.parts(plan), Shard::of_part);
        stored.retain(|part| wanted.binary_search(part).is_err());
        Bands { settings: self, plan, renderer, attempt }.render(wanted, &stored, sink)
    }

    fn join(
        &self,
        plan: &StillPlan,
        parts: &mut dyn Parts,
        folder: &PartFolder,
        _: &Control,
    ) -> Result<Option<Draft>> {
        let mut draft = folder.draft(&folder.output, folder.overwrite)?;
        self.encoder(plan).write(draft.file(), &folder.output, parts).map(|()| Some(draft))
    }
}

/// How many rows make a band that fills a device of this `capacity`.
fn rows_in_band(area: Rect, capacity: usize, shards: Option<u32>) -> u32 {
    let rows_holding = |pixels: usize| (pixels / area.width as usize).max(1) as u32;
    let rows = match shards {
        // Shards may be planned on unlike machines, so their bands ignore the device.
        Some(count) => (area.height / (count * BANDS_FOR_EACH_SHARD)).max(1),
        None => rows_holding(capacity.clamp(MIN_PIXELS, MAX_PIXELS))
            .max(area.height.div_ceil(MAX_BANDS)),
    };
    rows.min(rows_holding(MAX_PIXELS))
}
