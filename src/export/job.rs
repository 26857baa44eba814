//! The life of an export: plan it, make the parts that are not stored, and join them.
//!
//! Each part depends on the settings and the plan alone. So parts can be kept to resume from, or be
//! shared out among shards.

use super::file_kind::Parts;
use super::overlap::{Sink, overlap};
use super::part_folder::PartFolder;
use super::shard::Shard;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::Draft;
use crate::render::verify::Verdict;
use crate::render::{Attempt, Plan, Renderer, Scheduler, Totals};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A longer job waits for its file to reach the disk before it drops its checkpoints.
const SYNC_AFTER: Duration = Duration::from_secs(10);

/// The settings of a still or a video: all that was asked for that bears on its contents.
pub trait Output: Serialize + Sync {
    /// All that was decided from them.
    type Plan: Clone + PartialEq + Serialize + DeserializeOwned + Sync;
    /// What makes the parts.
    type Source: AsRef<Renderer> + Sync;
    /// What the user knows the parts as.
    const PARTS: &str;
    /// Less work than this is cheaper to repeat than to save.
    const CHECKPOINT_AFTER: Duration;

    /// Makes the plan, or takes up a `stored` one. Whatever can be refused is refused here.
    fn prepare(
        &self,
        stored: Option<Self::Plan>,
        folder: &PartFolder,
        scheduler: &Arc<Scheduler>,
        control: &Control,
    ) -> Result<(Self::Plan, Self::Source)>;

    fn parts(&self, plan: &Self::Plan) -> u32;

    /// Which of `count` shards makes a part.
    fn shard_of(&self, part: u32, count: u32) -> Shard {
        Shard::of_part(part, count)
    }

    /// Whether anything that a stored part keeps outside the folder is still as it was written.
    fn is_intact(&self, _part: u32, _folder: &PartFolder) -> bool {
        true
    }

    /// Hands each of the `wanted` parts to `sink` in order, and gives a verdict if one is asked for.
    fn render(
        &self,
        prepared: &(Self::Plan, Self::Source),
        wanted: &[u32],
        folder: &PartFolder,
        attempt: Attempt<'_>,
        sink: &mut Sink<'_, Vec<u8>>,
    ) -> Result<Option<Verdict>>;

    /// Takes all the parts, and gives the file that they make, if they make one.
    fn join(
        &self,
        plan: &Self::Plan,
        parts: &mut dyn Parts,
        folder: &PartFolder,
        control: &Control,
    ) -> Result<Option<Draft>>;
}

/// How an export was made.
#[derive(Clone, Debug)]
pub struct Report {
    /// The one in force at the end.
    pub plan: Plan,
    pub totals: Totals,
    /// From the last part until the file was complete.
    pub joining: Duration,
    pub parts: u32,
    /// How many of them this run computed.
    pub parts_rendered: u32,
    pub verdict: Option<Verdict>,
}

/// Blocks until the output, or the folder's shard of it, is complete. If it fails or is cancelled,
/// the same call takes up from its checkpoints.
pub fn export<O: Output>(
    output: &O,
    mut folder: PartFolder,
    scheduler: &Arc<Scheduler>,
    control: &Control,
) -> Result<(Report, O::Source)> {
    let (began, stored) = (Instant::now(), folder.recall(output)?);
    let is_resumed = stored.is_some();
    let mut prepared = output.prepare(stored, &folder, scheduler, control)?;
    if !is_resumed {
        let agreed = folder.begin(output, &prepared.0, control)?;
        if agreed != prepared.0 {
            drop(prepared);
            prepared = output.prepare(Some(agreed), &folder, scheduler, control)?;
        }
    }
    let (count, mut rendered) = (output.parts(&prepared.0), BTreeSet::<u32>::new());
    let outcome = scheduler.run(control, |attempt| {
        let share = folder.share(count, |part, shards| output.shard_of(part, shards));
        let wanted = unfinished(output, &share, &folder, control)?;
        if folder.shard.is_none() && rendered.is_empty() && wanted.len() < share.len() {
            let done = share.len() - wanted.len();
            control.notify(format!("resuming: {done} of {count} {} are done", O::PARTS));
        }
        rendered.extend(&wanted);
        let verdict = OnceLock::new();
        let render = |sink: &mut Sink<'_, _>| {
            let found = output.render(&prepared, &wanted, &folder, attempt, sink)?;
            _ = found.map(|found| verdict.set(found));
            Ok(())
        };
        let joining = overlap(1, render, |made| {
            let keep_from =
                began + if folder.shard.is_some() { Duration::ZERO } else { O::CHECKPOINT_AFTER };
            let fresh = Some(FreshParts { made, wanted: &wanted, keep_from, verdict: &verdict });
            let parts =
                PartStream { numbers: share.iter(), fresh, folder: &folder, control, ended: began };
            complete(output, &prepared.0, parts, || began.elapsed() > SYNC_AFTER)
        });
        if matches!(&joining, Err(Error::Gpu(fault)) if fault.is_wrong_result()) {
            folder.discard(&share);
        }
        Ok((joining?, verdict.into_inner()))
    });
    if outcome.is_err() && folder.is_saved() {
        control.notify(format!("the finished {} are kept; the same command resumes", O::PARTS));
    }
    // Ctrl+C reaches ffmpeg too, which then seems to have failed.
    let (joining, verdict) = outcome.or_else(|error| control.check().and(Err(error)))?;
    let (plan, totals) = (prepared.1.as_ref().plan().clone(), scheduler.totals());
    let parts_rendered = rendered.len() as u32;
    Ok((Report { plan, totals, joining, parts: count, parts_rendered, verdict }, prepared.1))
}

/// Joins the shards in `folder`, once all their parts are there and sound.
pub fn assemble<O: Output>(output: &O, folder: PartFolder, control: &Control) -> Result<()> {
    let plan = folder.plan()?;
    let all = Vec::from_iter(0..output.parts(&plan));
    let shard_of = |part, count| output.shard_of(part, count);
    folder.refuse(&unfinished(output, &all, &folder, control)?, shard_of)?;
    let ended = Instant::now();
    let parts = PartStream { numbers: all.iter(), fresh: None, folder: &folder, control, ended };
    complete(output, &plan, parts, || true).map(drop)
}

/// Those of `parts` that are not stored and sound.
fn unfinished<O: Output>(
    output: &O,
    parts: &[u32],
    folder: &PartFolder,
    control: &Control,
) -> Result<Vec<u32>> {
    let is_done =
        |part| folder.is_saved() && folder.load(part).is_ok() && output.is_intact(part, folder);
    let parts = parts.iter().copied().take_while(|_| !control.is_cancelled());
    let unfinished = parts.filter(|&part| !is_done(part)).collect();
    control.check().map(|()| unfinished)
}

/// Stores a shard's parts, or else makes the output of them. Gives the time since the last came.
fn complete<O: Output>(
    output: &O,
    plan: &O::Plan,
    mut parts: PartStream<'_>,
    must_sync: impl Fn() -> bool,
) -> Result<Duration> {
    let PartStream { folder, control, .. } = parts;
    if folder.shard.is_some() {
        parts.drain()?;
    } else {
        if let Some(mut draft) = output.join(plan, &mut parts, folder, control)? {
            must_sync().then(|| draft.sync()).transpose()?;
            draft.publish_or_set_aside()?;
        }
        folder.finish();
    }
    Ok(parts.ended.elapsed())
}

/// Stored parts and fresh ones, merged. Fresh ones are checkpointed as they pass.
struct PartStream<'a> {
    numbers: std::slice::Iter<'a, u32>,
    fresh: Option<FreshParts<'a>>,
    folder: &'a PartFolder,
    control: &'a Control,
    ended: Instant,
}

struct FreshParts<'a> {
    made: Receiver<Result<Vec<u8>>>,
    wanted: &'a [u32],
    keep_from: Instant,
    verdict: &'a OnceLock<Verdict>,
}

impl Parts for PartStream<'_> {
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(&part) = self.numbers.next() else {
            // The verdict comes after the last part, and may fail.
            self.fresh.iter().flat_map(|fresh| &fresh.made).try_for_each(|it| it.map(drop))?;
            self.ended = Instant::now();
            return Ok(None);
        };
        let Some(fresh) = self.fresh.as_ref().filter(|it| it.wanted.binary_search(&part).is_ok())
        else {
            if self.fresh.is_none() {
                self.control.report(
                    "joining",
                    f64::from(part) / (part as usize + 1 + self.numbers.len()) as f64,
                );
            }
            return self.control.check().and_then(|()| self.folder.load(part)).map(Some);
        };
        let contents = fresh.made.recv().map_err(|_| Error::Cancelled)??;
        if Instant::now() >= fresh.keep_from {
            self.folder.save(part, &contents)?;
        }
        Ok(Some(contents))
    }

    fn verdict(&self) -> Option<String> {
        self.fresh.as_ref()?.verdict.get().map(Verdict::to_string)
    }
}
