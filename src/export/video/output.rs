//! A video's share of an export's life: its parts are runs of frames.

use super::encoding::{Container, EncodedParts, Pictures, Recorder};
use super::frames::{FrameRenderer, VideoFrame};
use super::settings::{VideoPlan, VideoSettings};
use crate::control::{Control, join};
use crate::error::{Error, Result};
use crate::export::Shard;
use crate::export::file_kind::Parts;
use crate::export::job::Output;
use crate::export::overlap::{Sink, overlap};
use crate::export::part_folder::PartFolder;
use crate::files::Draft;
use crate::render::verify::Verdict;
use crate::render::{Attempt, Scheduler};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

impl Output for VideoSettings {
    type Plan = VideoPlan;
    type Source = FrameRenderer;
    const PARTS: &str = "parts";
    /// ffmpeg joins them from the disk.
    const CHECKPOINT_AFTER: Duration = Duration::ZERO;

    fn prepare(
        &self,
        stored: Option<VideoPlan>,
        folder: &PartFolder,
        scheduler: &Arc<Scheduler>,
        control: &Control,
    ) -> Result<(VideoPlan, FrameRenderer)> {
        if self.container == Container::Png && stored.is_none() {
            let free = Pictures::new(self, &folder.output).check(folder.overwrite);
            // A shard that has started meanwhile writes frames only after it has saved the job.
            let by_other_shard = folder.shard.is_some() && folder.holds_job();
            free.or_else(|error| if by_other_shard { Ok(()) } else { Err(error) })?;
        }
        FrameRenderer::new(self, stored, scheduler, control).map(|it| (it.plan.clone(), it))
    }

    fn parts(&self, _: &VideoPlan) -> u32 {
        self.part_count()
    }

    fn shard_of(&self, part: u32, count: u32) -> Shard {
        self.shard_of(part, count)
    }

    fn is_intact(&self, part: u32, folder: &PartFolder) -> bool {
        self.recorder(folder).is_intact(part, folder)
    }

    /// Each part is recorded on a thread of its own, and may finish while later ones are rendered.
    fn render(
        &self,
        (_, frames): &(VideoPlan, FrameRenderer),
        wanted: &[u32],
        folder: &PartFolder,
        attempt: Attempt<'_>,
        sink: &mut Sink<'_, Vec<u8>>,
    ) -> Result<Option<Verdict>> {
        let (mut compositor, (recorders, waiting)) =
            (frames.compositor(attempt)?, self.recorders());
        let indices = wanted.iter().flat_map(|&part| self.frames_of(part));
        let (total, mut done) = (indices.clone().count() as f64, 0.0);
        attempt.control.report("frames", 0.0);
        std::thread::scope(|scope| {
            let render = |recordings: &mut Sink<'_, _>| {
                let (mut parts, mut recorder) = (wanted.iter().copied().peekable(), None);
                compositor.render(indices, &mut |frame| {
                    done += 1.0;
                    attempt.control.report("frames", done / total);
                    attempt.timed(
                        |it| &mut it.encoder,
                        || {
                            if let Some(part) =
                                parts.next_if(|&it| self.frames_of(it).start == frame.index)
                            {
                                let (sender, frames) = mpsc::sync_channel(waiting);
                                recorder = Some(sender);
                                recordings(scope.spawn(move || self.record(part, frames, folder)))?;
                            }
                            recorder
                                .as_ref()
                                .and_then(|it| it.send(frame).ok())
                                .ok_or(Error::Cancelled)
                        },
                    )
                })?;
                compositor.complete_folder(folder.shard)
            };
            overlap(recorders - 1, render, |recordings| {
                recordings
                    .into_iter()
                    .try_for_each(|it| join(it?).map_or(Ok(()), |part| sink(part?)))
            })
        })
        .map(|()| None)
    }

    fn join(
        &self,
        _: &VideoPlan,
        parts: &mut dyn Parts,
        folder: &PartFolder,
        control: &Control,
    ) -> Result<Option<Draft>> {
        parts.drain()?;
        self.recorder(folder).join(folder, control)
    }
}

impl VideoSettings {
    fn recorder<'a>(&'a self, folder: &'a PartFolder) -> Box<dyn Recorder + 'a> {
        match self.encoding {
            None => Box::new(Pictures::new(self, &folder.output)),
            Some(encoding) => Box::new(EncodedParts(self, encoding)),
        }
    }

    /// `None` if the frames stop short, which is their maker's failure to report.
    fn record(
        &self,
        part: u32,
        frames: Receiver<VideoFrame>,
        folder: &PartFolder,
    ) -> Option<Result<Vec<u8>>> {
        let mut stopped_short = false;
        let mut frames = self
            .frames_of(part)
            .map_while(|_| frames.recv().map_err(|_| stopped_short = true).ok());
        let recorded = self.recorder(folder).record(&mut frames, folder);
        (!stopped_short).then_some(recorded)
    }
}
