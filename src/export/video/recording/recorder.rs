//! Records a video's parts in its folder, checks them, and joins them.

use super::clips;
use super::pictures::Pictures;
use crate::control::{Control, join};
use crate::error::{Error, Result, ShardFault};
use crate::export::assignment;
use crate::export::overlap::{Sink, overlap};
use crate::export::part_folder::{PartFile, PartFolder};
use crate::export::video::findings::PartRecord;
use crate::export::video::frames::{FrameRenderer, VideoFrame};
use crate::export::video::parts::{Parts, Recorders};
use crate::export::video::request::Video;
use crate::render::Attempt;
use crate::stored::checksum_of_file;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Instant;

pub struct Recorder<'a> {
    video: &'a Video,
    folder: &'a PartFolder,
    parts: Parts,
    pictures: Pictures<'a>,
}

impl<'a> Recorder<'a> {
    pub fn new(video: &'a Video, folder: &'a PartFolder) -> Self {
        Self { video, folder, parts: Parts::of(video), pictures: Pictures::new(video) }
    }

    /// Makes and stores the `wanted` parts. Each is recorded on a thread of its own, and may finish
    /// while later ones are rendered.
    pub fn record(
        &self,
        wanted: &[u32],
        renderer: &FrameRenderer,
        attempt: Attempt<'_>,
    ) -> Result<()> {
        let mut compositor = renderer.compositor(attempt)?;
        let recorders = Recorders::of(self.video);
        let indices = wanted.iter().flat_map(|&part| self.parts.frames_of(part));
        let total = indices.clone().count() as f64;
        attempt.control.report("frames", 0.0);
        std::thread::scope(|scope| {
            let render = |recordings: &mut Sink<'_, _>| {
                let mut to_come = wanted.iter().copied().peekable();
                let mut current: Option<SyncSender<VideoFrame>> = None;
                let mut hand_on = |frame: VideoFrame| {
                    let starts_here = |&part: &u32| self.parts.frames_of(part).start == frame.index;
                    if let Some(part) = to_come.next_if(starts_here) {
                        let (sender, frames) = mpsc::sync_channel(recorders.waiting_frames);
                        current = Some(sender);
                        recordings(scope.spawn(move || self.record_part(part, frames)))?;
                    }
                    // A recorder that takes no more has failed, and gives the cause itself.
                    current
                        .as_ref()
                        .and_then(|sender| sender.send(frame).ok())
                        .ok_or(Error::Cancelled)
                };
                let mut done = 0.0;
                compositor.render(indices, &mut |frame| {
                    done += 1.0;
                    attempt.control.report("frames", done / total);
                    attempt.timed(|totals| &mut totals.encoder, || hand_on(frame))
                })?;
                compositor.complete_folder(self.video.shard)
            };
            overlap(recorders.count - 1, render, |recordings| {
                recordings.into_iter().try_for_each(|recording| join(recording?))
            })
        })
    }

    /// Whether a part is stored, with its frames as they were written.
    pub fn check_part(&self, part: u32) -> Result<(), ShardFault> {
        let record: PartRecord = self.folder.check_part(part)?;
        let Some(expected) = record.clip_checksum else {
            let is_intact = self.parts.frames_of(part).all(|index| self.pictures.is_own(index));
            return is_intact.then_some(()).ok_or(ShardFault::BadFrames);
        };
        match checksum_of_file(&self.folder.path_of(PartFile::Clip(part))) {
            Ok(found) if found == expected => Ok(()),
            Ok(_) => Err(ShardFault::Damaged),
            Err(_) => Err(ShardFault::Missing),
        }
    }

    /// Makes the output of all the parts, and then removes them. `began` is when the job started,
    /// or `None` if shards made them.
    pub fn join(&self, began: Option<Instant>, control: &Control) -> Result<()> {
        if let Some(encoding) = self.video.encoding() {
            control.report("joining", 0.0);
            assignment::publish(clips::join(self.video, encoding, self.folder)?, began)?;
        } else {
            let beyond = self.pictures.path(self.video.frames());
            if beyond.exists() {
                control.notify(format!("{} and on are from another video", beyond.display()));
            }
        }
        self.folder.finish();
        Ok(())
    }

    /// If the frames stop short, it stores nothing, and leaves it to their maker to say why.
    fn record_part(&self, part: u32, receiver: Receiver<VideoFrame>) -> Result<()> {
        let mut measured = Vec::new();
        let mut stopped_short = false;
        let mut frames = self.parts.frames_of(part).map_while(|_| {
            let frame = receiver.recv().map_err(|_| stopped_short = true).ok()?;
            measured.push(frame.measurements);
            Some(frame)
        });
        let recorded = match self.video.encoding() {
            Some(encoding) => {
                clips::encode(self.video, encoding, part, frames, self.folder).map(Some)
            }
            None => {
                frames.try_for_each(|frame| self.pictures.write(&frame, self.folder)).map(|()| None)
            }
        };
        if stopped_short {
            return Ok(());
        }
        let clip_checksum = recorded?.map(|clip| clips::keep(clip, self.folder)).transpose()?;
        self.folder.save(PartFile::Part(part), &PartRecord { frames: measured, clip_checksum }, &[])
    }
}
