//! Makes a picture: freezes the job, renders the bands that are not stored, and writes the file.

use super::bands::{self, Bands};
use super::file_kind::{Band, EncodedBands, Encoder};
use super::order::{Frozen, Order};
use super::witness::Witness;
use super::{FileKind, Report, Shard, Still, Store};
use super::{exr::Exr, npy::Npy, png::Png};
use crate::colour::Scale;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::formats::{Format, Location};
use crate::render::verify::Verdict;
use crate::render::{Hardware, Renderer, Request};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// Less work than this is cheaper to repeat than to save.
const CHECKPOINT_AFTER: Duration = Duration::from_secs(1);
/// A longer job waits for its file to reach the disk before it drops its checkpoints.
const SYNC_AFTER: Duration = Duration::from_secs(10);
const JITTER_SEED: u32 = 0x6861_6461;

pub fn run(still: &Still, order: &Order, hardware: &Hardware, control: &Control) -> Result<Report> {
    let began = Instant::now();
    let mut store = Store::open(&still.output, still.shard)?;
    let (frozen, renderer) = prepare(order, still.shard, &mut store, hardware, control)?;
    let wanted = store.wanted(control)?;
    let (parts, parts_rendered) = (store.parts(), wanted.len() as u32);
    if still.shard.is_none() && parts_rendered < parts {
        control.notify(format!("resuming: {} of {parts} bands are done", parts - parts_rendered));
    }
    let points = u64::from(order.area.width) * u64::from(order.area.height * order.samples);
    let witness = still.verify.map(|budget| Witness::new(&order.frame, points, budget));
    let bands =
        Bands { order, frozen: &frozen, renderer: &renderer, hardware, witness: witness.as_ref() };
    let job = Job { still, bands, store: &store, control, wanted, began };
    let outcome = if still.shard.is_some() { job.render_to_store() } else { job.render_to_file() };
    if outcome.is_err() && store.is_saved() {
        control.notify("the finished bands are kept; the same command resumes".into());
    }
    let (output, verdict) = outcome?;
    if still.shard.is_none() {
        store.clear();
    }
    let (plan, timings) = (frozen.plan, renderer.timings());
    Ok(Report { plan, timings, output, parts, parts_rendered, verdict })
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
    still: &'a Still,
    bands: Bands<'a>,
    store: &'a Store,
    control: &'a Control,
    /// The parts that are not stored, in order.
    wanted: Vec<u32>,
    began: Instant,
}

/// The time spent on colour, encoding and writing, and the verdict if one was asked for.
type Outcome = Result<(Duration, Option<Verdict>)>;

impl Job<'_> {
    fn render_to_store(&self) -> Outcome {
        let busy = self.render(&mut |part, encoded| self.store.save(part, &encoded))?;
        Ok((busy, self.verdict()?))
    }

    /// Sampling, encoding and writing each have a thread.
    fn render_to_file(&self) -> Outcome {
        let mut draft = self.store.draft(self.still.overwrite)?;
        let encoder = encoder(self.bands.order, self.bands.frozen);
        let (busy, verdict, ended) = std::thread::scope(|scope| {
            let (sender, fresh) = mpsc::sync_channel(1);
            let worker = scope.spawn(move || {
                self.render(&mut |_, band| sender.send(band).map_err(|_| Error::Cancelled))
            });
            let mut bands =
                Arriving { job: self, fresh, next: 0, verdict: None, ended: Instant::now() };
            let written = encoder.write(draft.file(), &self.still.output, &mut bands);
            let Arriving { fresh, verdict, ended, .. } = bands;
            drop(fresh);
            let rendered = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // Whichever side fails, the other sees a cancellation.
            match (written, rendered) {
                (Ok(()), Ok(busy)) => Ok((busy, verdict, ended)),
                (Ok(()) | Err(Error::Cancelled), Err(error)) | (Err(error), _) => Err(error),
            }
        })?;
        if self.began.elapsed() > SYNC_AFTER {
            draft.sync()?;
        }
        draft.publish()?;
        Ok((busy + ended.elapsed(), verdict))
    }

    /// Encodes the wanted bands for `sink`, and gives the time spent on anything but sampling.
    fn render(&self, sink: &mut dyn FnMut(u32, Vec<u8>) -> Result<()>) -> Result<Duration> {
        let encoder = encoder(self.bands.order, self.bands.frozen);
        let mut encode = |part, band: &Band| sink(part, encoder.encode(band)?);
        self.bands.render(&self.wanted, self.control, &mut encode)
    }

    fn verdict(&self) -> Result<Option<Verdict>> {
        let stored: Vec<_> = self.store.share().filter(|part| !self.wants(*part)).collect();
        self.bands.verdict(&stored, self.control)
    }

    fn wants(&self, part: u32) -> bool {
        self.wanted.binary_search(&part).is_ok()
    }
}

/// Stored bands and fresh ones, merged. Fresh ones are checkpointed as they pass.
struct Arriving<'a> {
    job: &'a Job<'a>,
    fresh: Receiver<Vec<u8>>,
    next: u32,
    verdict: Option<Verdict>,
    /// When the bands ran out, and only the end of the file was left to write.
    ended: Instant,
}

impl EncodedBands for Arriving<'_> {
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let (Job { store, wanted, began, still, .. }, part) = (self.job, self.next);
        self.next += 1;
        if part >= store.parts() {
            (self.verdict, self.ended) = (self.job.verdict()?, Instant::now());
            return Ok(None);
        } else if !self.job.wants(part) {
            self.job.control.check()?;
            return store.load(part).map(Some);
        }
        let band = self.fresh.recv().map_err(|_| Error::Cancelled)?;
        let ends_the_work = wanted.last() == Some(&part) && still.verify.is_none();
        if began.elapsed() > CHECKPOINT_AFTER && !ends_the_work {
            store.save(part, &band)?;
        }
        Ok(Some(band))
    }

    fn verdict(&self) -> Option<String> {
        self.verdict.as_ref().map(Verdict::to_string)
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
