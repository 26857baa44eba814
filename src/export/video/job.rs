//! Makes a video: freezes the plan, films the parts that are not stored, and joins them.

use super::camera::{Camera, Take};
use super::ffmpeg::Ffmpeg;
use super::order::{Container, Order};
use super::pictures::Pictures;
use super::recorder::Recorder;
use super::{Video, VideoReport};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::export::{Report, Shard, Store};
use crate::files::check_writable;
use crate::render::{Hardware, timed};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

/// Finished frames that may wait for the recorder.
const WAITING_FRAMES: usize = 4;

pub fn run(
    video: &Video,
    order: &Order,
    hardware: &Hardware,
    control: &Control,
) -> Result<VideoReport> {
    let mut store = Store::open(&video.output, video.shard)?;
    let mut camera = prepare(video, order, &mut store, hardware, control)?;
    let recorder = recorder(order, &video.output);
    let mut wanted = store.wanted(control)?;
    wanted.extend(spoilt(&store, video.shard, &wanted, &*recorder, control)?);
    wanted.sort_unstable();
    let (parts, parts_rendered) = (store.parts(), wanted.len() as u32);
    if video.shard.is_none() && parts_rendered < parts {
        control.notify(format!("resuming: {} of {parts} parts are done", parts - parts_rendered));
    }

    let job = Job { order, store: &store, recorder: &*recorder, control };
    let outcome = job.film(&mut camera, &wanted).and_then(|waited| {
        let began = Instant::now();
        if video.shard.is_none() {
            recorder.join(&store, video.overwrite, control)?;
        }
        Ok(waited + began.elapsed())
    });
    if outcome.is_err() && store.is_saved() {
        control.notify("the finished parts are kept; the same command resumes".into());
    }
    // Ctrl+C reaches ffmpeg too, which then seems to have failed.
    let encoder = outcome.or_else(|error| control.check().and(Err(error)))?;
    if video.shard.is_none() {
        store.clear();
    }
    let (plan, effort) = (camera.frozen().plan.clone(), camera.effort());
    let (timings, output) = (effort.timings, effort.composing + encoder);
    let job = Report { plan, timings, output, parts, parts_rendered, verdict: None };
    Ok(VideoReport { job, frames: order.frames, keyframes: effort.keyframes, encoder })
}

/// Whether the shards in `store` are a video's.
pub fn holds_video(store: &Store) -> bool {
    store.order::<Order>().is_ok()
}

/// Joins the shards in `store`, which [`Store::open_shards`] has checked, and removes them.
pub fn assemble_video(
    mut store: Store,
    output: &Path,
    overwrite: bool,
    control: &Control,
) -> Result<()> {
    let order: Order = store.order()?;
    let recorder = recorder(&order, output);
    let spoilt = spoilt(&store, None, &[], &*recorder, control)?;
    store.refuse(&[("frames are missing or damaged", spoilt)])?;
    recorder.join(&store, overwrite, control)?;
    store.clear();
    Ok(())
}

/// Refuses an output that could not be written, or is in the way.
pub fn check_output(video: &Video, order: &Order) -> Result<()> {
    if order.container != Container::Png {
        check_writable(&video.output, video.overwrite)?;
        return Ffmpeg(order).check();
    }
    // Frames that a begun job has written are its own. That is settled once its store is open.
    let begun = Store::folder_of(&video.output).is_dir();
    Pictures::new(order, &video.output).check(video.overwrite || begun)
}

fn recorder<'a>(order: &'a Order, output: &'a Path) -> Box<dyn Recorder + 'a> {
    match order.container {
        Container::Png => Box::new(Pictures::new(order, output)),
        _ => Box::new(Ffmpeg(order)),
    }
}

fn prepare<'a>(
    video: &Video,
    order: &'a Order,
    store: &mut Store,
    hardware: &'a Hardware,
    control: &Control,
) -> Result<Camera<'a>> {
    let is_begun = store.order::<Order>().is_ok_and(|stored| stored == *order);
    if order.container == Container::Png && !is_begun {
        let free = Pictures::new(order, &video.output).check(video.overwrite);
        // A shard that has started meanwhile writes frames only after it has saved the job.
        let by_other_shard = video.shard.is_some() && store.is_saved();
        free.or_else(|error| if by_other_shard { Ok(()) } else { Err(error) })?;
    }
    if let Some(frozen) = store.recall(order, control)? {
        return Camera::new(order, Some(frozen), hardware, control);
    }
    let camera = Camera::new(order, None, hardware, control)?;
    let frozen = store.freeze(order, camera.frozen().clone(), order.parts(), control)?;
    // At once, so that a later run knows any frames that this one writes for its own.
    if !store.is_saved() {
        store.save_job()?;
    }
    if frozen == *camera.frozen() {
        return Ok(camera);
    }
    drop(camera);
    Camera::new(order, Some(frozen), hardware, control)
}

/// The parts of a share that are stored, but whose frames are no longer as they were written.
fn spoilt(
    store: &Store,
    shard: Option<Shard>,
    unstored: &[u32],
    recorder: &dyn Recorder,
    control: &Control,
) -> Result<Vec<u32>> {
    let share = (0..store.parts()).filter(|&part| shard.is_none_or(|own| own.owns(part)));
    let stored = share.filter(|part| unstored.binary_search(part).is_err());
    let stored = stored.take_while(|_| !control.is_cancelled());
    let spoilt = stored.filter(|&part| !recorder.is_intact(part, store)).collect();
    control.check().map(|()| spoilt)
}

#[derive(Clone, Copy)]
struct Job<'a> {
    order: &'a Order,
    store: &'a Store,
    recorder: &'a dyn Recorder,
    control: &'a Control,
}

impl Job<'_> {
    /// Each part is recorded on a thread of its own, and may finish while the next is filmed. Gives
    /// the time spent waiting for them.
    fn film(self, camera: &mut Camera, wanted: &[u32]) -> Result<Duration> {
        let total: usize = wanted.iter().map(|&part| self.order.frames_of(part).len()).sum();
        let (mut done, mut waited) = (0, Duration::ZERO);
        self.control.report("frames", 0.0);
        std::thread::scope(|scope| {
            let mut finishing = None;
            for &part in wanted {
                let (sender, takes) = mpsc::sync_channel(WAITING_FRAMES);
                let recording = scope.spawn(move || self.record(part, takes));
                let filmed = camera.film(self.order.frames_of(part), self.control, |take| {
                    done += 1;
                    self.control.report("frames", f64::from(done) / total as f64);
                    timed(&mut waited, || sender.send(take).map_err(|_| Error::Cancelled))
                });
                drop(sender);
                match filmed {
                    Ok(()) => timed(&mut waited, || finish(finishing.replace(recording)))?,
                    // Whichever side fails, the other sees a cancellation.
                    Err(Error::Cancelled) => return finish(Some(recording)).and(filmed),
                    Err(_) => return filmed,
                }
            }
            timed(&mut waited, || finish(finishing))
        })?;
        Ok(waited)
    }

    /// Stores a part, unless its frames stop short.
    fn record(self, part: u32, takes: Receiver<Take>) -> Result<()> {
        let mut owed = self.order.frames_of(part).len();
        let recorded =
            self.recorder.record(&mut takes.iter().inspect(|_| owed -= 1), self.store)?;
        if owed > 0 { Err(Error::Cancelled) } else { self.store.save(part, &recorded) }
    }
}

fn finish(recording: Option<ScopedJoinHandle<Result<()>>>) -> Result<()> {
    let join = |thread: ScopedJoinHandle<_>| {
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    };
    recording.map_or(Ok(()), join)
}
