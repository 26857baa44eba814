//! Makes a picture: freezes the job, renders the bands that are not stored, and writes the file.

use super::file_kind::{EncodedBands, Encoder};
use super::{BitDepth, FileKind, Report, Shard, Still, Store, bands};
use super::{exr::Exr, npy::Npy, png::Png};
use crate::colour::{Colouring, Scale};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::formats::{Format, Location};
use crate::render::{Choices, Hardware, Plan, Renderer, Request};
use crate::view::{Frame, Rect};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// Less work than this is cheaper to repeat than to save.
const CHECKPOINT_AFTER: Duration = Duration::from_secs(1);
/// A longer job waits for its file to reach the disk before it drops its checkpoints.
const SYNC_AFTER: Duration = Duration::from_secs(10);
const JITTER_SEED: u32 = 0x6861_6461;

/// Everything asked for that bears on the file's contents.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub kind: FileKind,
    pub frame: Frame,
    pub area: Rect,
    pub iterations: Option<u64>,
    pub colouring: Colouring,
    pub samples: u32,
    pub bit_depth: BitDepth,
    pub choices: Choices,
}

/// Everything decided that bears on them.
#[derive(Serialize, Deserialize)]
pub struct Frozen {
    pub plan: Plan,
    /// `None` if the file has no colour.
    pub scale: Option<Scale>,
    pub jitter_seed: u32,
    pub band_rows: u32,
}

impl Frozen {
    pub fn band(&self, area: Rect, part: u32) -> Rect {
        let top = part * self.band_rows;
        Rect { y: area.y + top, height: self.band_rows.min(area.height - top), ..area }
    }
}

pub fn run(still: &Still, order: &Order, hardware: &Hardware, control: &Control) -> Result<Report> {
    let began = Instant::now();
    let mut store = Store::open(&still.output, still.shard)?;
    let (frozen, renderer) = prepare(order, still.shard, &mut store, hardware, control)?;
    let wanted = store.wanted(control)?;
    let (parts, parts_rendered) = (store.parts(), wanted.len() as u32);
    if still.shard.is_none() && parts_rendered < parts {
        control.notify(format!("resuming: {} of {parts} bands are done", parts - parts_rendered));
    }
    let job = Job { order, frozen: &frozen, renderer: &renderer, store: &store, wanted, began };
    let outcome = match still.shard {
        Some(_) => job.render(control, &mut |part, encoded| store.save(part, &encoded)),
        None => job.render_to_file(still, control),
    };
    if outcome.is_err() && store.is_saved() {
        control.notify("the finished bands are kept; the same command resumes".into());
    }
    let output = outcome?;
    if still.shard.is_none() {
        store.clear();
    }
    Ok(Report { plan: frozen.plan, timings: renderer.timings(), output, parts, parts_rendered })
}

/// Joins the shards in `store`, which [`Store::open_shards`] has checked, and removes them.
pub fn assemble_still(
    mut store: Store,
    output: &Path,
    overwrite: bool,
    control: &Control,
) -> Result<()> {
    let encoder = encoder(&store.order()?, &store.frozen()?);
    let mut draft = store.draft(overwrite)?;
    encoder.write(draft.file(), output, &mut Stored { store: &store, next: 0, control })?;
    draft.sync()?;
    draft.publish()?;
    store.clear();
    Ok(())
}

fn prepare(
    order: &Order,
    shard: Option<Shard>,
    store: &mut Store,
    hardware: &Hardware,
    control: &Control,
) -> Result<(Frozen, Renderer)> {
    let resume = |frozen: Frozen| {
        let renderer = Renderer::from_plan(frozen.plan.clone(), hardware, control)?;
        Ok((frozen, renderer))
    };
    if let Some(frozen) = store.recall(order, control)? {
        return resume(frozen);
    }
    let Order { kind, frame, .. } = order;
    let request = Request {
        frame: frame.clone(),
        iterations: order.iterations,
        detail: *kind == FileKind::Exr || kind.has_colour() && order.colouring.needs_detail(),
        choices: order.choices,
        // The whole frame's, so that a crop or a shard gets the same plan.
        workload: frame.size.pixels() * u64::from(order.samples),
    };
    let renderer = Renderer::new(&request, hardware, control)?;
    let scale = kind.has_colour().then(|| Scale::measure(&renderer, frame, control)).transpose()?;
    let band_rows = bands::rows_in_band(order.area, renderer.capacity(), shard.map(Shard::count));
    let frozen =
        Frozen { plan: renderer.plan().clone(), scale, jitter_seed: JITTER_SEED, band_rows };
    let frozen = store.freeze(order, frozen, order.area.height.div_ceil(band_rows), control)?;
    if frozen.plan == *renderer.plan() { Ok((frozen, renderer)) } else { resume(frozen) }
}

fn encoder(order: &Order, frozen: &Frozen) -> Box<dyn Encoder> {
    let (area, view, iterations) = (order.area, &order.frame.view, frozen.plan.task.iterations);
    let texts = || {
        let colouring = Some(order.colouring.clone());
        let location = Location { view: view.clone(), iterations: Some(iterations), colouring };
        (location.to_toml(), Format::KallesFraktaler.write(&location).text)
    };
    match order.kind {
        FileKind::Npy => Box::new(Npy { area }),
        FileKind::Png => {
            let (location, kfr) = texts();
            Box::new(Png { area, bit_depth: order.bit_depth, location, kfr })
        }
        FileKind::Exr => {
            let (location, kfr) = texts();
            Box::new(Exr::new(area, view.flip, iterations, &location, &kfr))
        }
    }
}

struct Job<'a> {
    order: &'a Order,
    frozen: &'a Frozen,
    renderer: &'a Renderer,
    store: &'a Store,
    wanted: Vec<u32>,
    began: Instant,
}

impl Job<'_> {
    /// Encodes the wanted bands for `sink`, and gives the time spent on anything but sampling.
    fn render(
        &self,
        control: &Control,
        sink: &mut dyn FnMut(u32, Vec<u8>) -> Result<()>,
    ) -> Result<Duration> {
        let Self { order, frozen, renderer, .. } = *self;
        let encoder = encoder(order, frozen);
        bands::render(order, frozen, renderer, &self.wanted, control, &mut |part, band| {
            sink(part, encoder.encode(&band)?)
        })
    }

    /// Sampling, encoding and writing each have a thread.
    fn render_to_file(&self, still: &Still, control: &Control) -> Result<Duration> {
        let mut draft = self.store.draft(still.overwrite)?;
        let (encoding, encoded_at) = std::thread::scope(|scope| {
            let (sender, fresh) = mpsc::sync_channel(1);
            let worker = scope.spawn(move || {
                let mut send = |_, band| sender.send(band).map_err(|_| Error::Cancelled);
                self.render(control, &mut send).map(|busy| (busy, Instant::now()))
            });
            let mut bands = Arriving { job: self, fresh, next: 0 };
            let written =
                encoder(self.order, self.frozen).write(draft.file(), &still.output, &mut bands);
            drop(bands);
            let rendered = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // Whichever side fails, the other sees a cancellation.
            match written {
                Ok(()) | Err(Error::Cancelled) => rendered,
                Err(error) => Err(error),
            }
        })?;
        if self.began.elapsed() > SYNC_AFTER {
            draft.sync()?;
        }
        draft.publish()?;
        Ok(encoding + encoded_at.elapsed())
    }
}

/// Stored bands and fresh ones, merged. Fresh ones are checkpointed as they pass.
struct Arriving<'a> {
    job: &'a Job<'a>,
    fresh: Receiver<Vec<u8>>,
    next: u32,
}

impl EncodedBands for Arriving<'_> {
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let (Job { store, wanted, began, .. }, part) = (self.job, self.next);
        self.next += 1;
        if part >= store.parts() {
            return Ok(None);
        } else if wanted.binary_search(&part).is_err() {
            return store.load(part).map(Some);
        }
        let band = self.fresh.recv().map_err(|_| Error::Cancelled)?;
        if began.elapsed() > CHECKPOINT_AFTER && wanted.last() != Some(&part) {
            store.save(part, &band)?;
        }
        Ok(Some(band))
    }
}

struct Stored<'a> {
    store: &'a Store,
    next: u32,
    control: &'a Control,
}

impl EncodedBands for Stored<'_> {
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let (part, parts) = (self.next, self.store.parts());
        self.next += 1;
        self.control.check()?;
        self.control.report("joining", f64::from(part) / f64::from(parts));
        (part < parts).then(|| self.store.load(part)).transpose()
    }
}
