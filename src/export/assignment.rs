//! What stills and videos do alike: make the parts that are not stored, and survive a faulty GPU.

use super::part_folder::PartFolder;
use crate::control::Control;
use crate::error::{Error, Result, ShardFault};
use crate::files::Draft;
use crate::render::{Attempt, Job};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A longer job waits for its file to reach the disk before it drops its checkpoints.
const SYNC_AFTER: Duration = Duration::from_secs(10);

/// The parts that one process is to provide.
pub struct Assignment<'a> {
    /// `None` if the export keeps no checkpoints.
    pub folder: Option<&'a PartFolder>,
    /// The numbers of the parts in rising order: a shard's, or else all.
    pub parts: &'a [u32],
    /// What the user knows them as, such as "bands".
    pub noun: &'static str,
    /// Whether a part is stored, and is still as it was written.
    pub check_part: &'a dyn Fn(&PartFolder, u32) -> Result<(), ShardFault>,
}

impl Assignment<'_> {
    /// Calls `make` with the parts that are missing, and again after each fault of the GPU that can
    /// be remedied. Also gives the number of parts that were asked for.
    pub fn run<T>(
        &self,
        job: &Arc<Job>,
        control: &Control,
        mut make: impl FnMut(&[u32], Attempt<'_>) -> Result<T>,
    ) -> Result<(T, u32)> {
        let Self { folder, parts, noun, .. } = *self;
        let is_shard = folder.is_some_and(|folder| folder.shard.is_some());
        let mut rendered = BTreeSet::<u32>::new();
        let outcome = job.run(control, |attempt| {
            let missing = Vec::from_iter(self.faults(control)?.into_iter().map(|(part, _)| part));
            let done = parts.len() - missing.len();
            if done > 0 && rendered.is_empty() && !is_shard {
                control.notify(format!("resuming: {done} of {} {noun} are done", parts.len()));
            }
            rendered.extend(&missing);
            let made = make(&missing, attempt);
            if let (Err(Error::Gpu(fault)), Some(folder)) = (&made, folder)
                && fault.is_wrong_result()
            {
                folder.discard(parts);
            }
            made
        });
        if outcome.is_err() && folder.is_some_and(PartFolder::is_saved) {
            control.notify(format!("the finished {noun} are kept; the same command resumes"));
        }
        // Ctrl+C reaches ffmpeg too, which then seems to have failed.
        let made = outcome.or_else(|error| control.check().and(Err(error)))?;
        Ok((made, rendered.len() as u32))
    }

    /// The parts that are not stored and sound, each with its fault.
    pub fn faults(&self, control: &Control) -> Result<Vec<(u32, ShardFault)>> {
        let saved = self.folder.filter(|folder| folder.is_saved());
        let check = |part| (self.check_part)(saved.ok_or(ShardFault::Missing)?, part);
        let parts = self.parts.iter().take_while(|_| !control.is_cancelled());
        let faults = parts.filter_map(|&part| Some((part, check(part).err()?))).collect();
        control.check().map(|()| faults)
    }
}

/// Gives the output its name. `began` is when its job started, or `None` if it was made of shards.
pub fn publish(mut output: Draft, began: Option<Instant>) -> Result<()> {
    if began.is_none_or(|began| began.elapsed() > SYNC_AFTER) {
        output.sync()?;
    }
    output.publish_or_set_aside()
}
