//! A video as a file or as numbered pictures, with its checkpoints and shards.

use super::encoding::Container;
use super::findings::{Findings, VideoReport};
use super::flashes::Flashes;
use super::frames::{FrameRenderer, VideoPlan};
use super::map::StripFolder;
use super::parts::Parts;
use super::recording::{Recorder, claim_pictures};
use super::request::Video;
use crate::control::Control;
use crate::error::Result;
use crate::export::assignment::Assignment;
use crate::export::part_folder::PartFolder;
use crate::export::report::Report;
use crate::files::{Preflight, Role};
use crate::render::{Hardware, Job, Totals};
use std::time::Instant;

impl Video {
    /// Quickly refuses what [`Self::export`] would refuse. It leaves the encoder's trial, which
    /// may take seconds, to that.
    pub fn check(&self) -> Result<()> {
        self.check_with(Preflight::default())?;
        self.checked()?.map().map(drop)
    }

    /// Runs the preflight of this video's files, together with the `others` among a command's.
    pub fn check_with(&self, others: Preflight) -> Result<()> {
        let video = self.checked()?;
        let mut preflight = video.claim_files(others);
        if let Some(folder) = &video.strips {
            preflight = StripFolder::claim(preflight, folder);
        }
        if video.encoding().is_none() {
            preflight = claim_pictures(preflight, &video, &Parts::of(&video).made_by(video.shard));
        }
        preflight.check()
    }

    /// Blocks until the video, or this shard of it, is complete. If it fails or is cancelled, the
    /// same request takes up from its checkpoints.
    pub fn export(&self, hardware: &Hardware, control: &Control) -> Result<VideoReport> {
        let began = Instant::now();
        let video = &self.ready()?;
        let map = video.map()?;
        video.notices(self).for_each(|notice| control.notify(notice));
        let job = Job::new(hardware, video.choices);
        let mut folder = PartFolder::open(&video.output, video.shard)?;
        let (plan, renderer) = folder.settle_plan(&video.contents(), &map, control, |stored| {
            let renderer = FrameRenderer::on_map(video, &map, stored, &job, control)?;
            Ok((renderer.plan.clone(), renderer))
        })?;

        let recorder = Recorder::new(video, &folder);
        let own_parts = Parts::of(video).made_by(video.shard);
        let check_part = &|_: &PartFolder, part| recorder.check_part(part);
        let assignment =
            Assignment { folder: Some(&folder), parts: &own_parts, noun: "parts", check_part };
        let ((findings, joining), parts_rendered) =
            assignment.run(&job, control, |missing, attempt| {
                recorder.record(missing, &renderer, attempt)?;
                let last_part_at = Instant::now();
                let findings = Findings::read(video, &plan, &own_parts, &folder)?;
                if video.shard.is_none() {
                    recorder.join(Some(began), control)?;
                }
                Ok((findings, last_part_at.elapsed()))
            })?;
        let export = Report {
            size: video.size,
            plan: renderer.sampler.deepest.plan().clone(),
            totals: job.totals(),
            joining,
            parts: Parts::of(video).count(),
            parts_rendered,
            undecided: findings.undecided,
            count_range: None,
            verdict: None,
        };
        Ok(video.report(export, findings.flashes, renderer.sampler.strips_rendered(), control))
    }

    /// Joins the shards in `folder`, once all their parts are there and sound.
    pub(in crate::export) fn assemble(
        &self,
        folder: &PartFolder,
        others: Preflight,
        control: &Control,
    ) -> Result<VideoReport> {
        let began = Instant::now();
        let preflight = self.claim_files(others);
        match Container::of_path(&self.output)? {
            Container::Png => claim_pictures(preflight, self, &[]),
            _ => preflight.needs_room(
                Role::Output,
                &self.output,
                PartFolder::stored_bytes(&self.output),
            ),
        }
        .check()?;
        let plan: VideoPlan = folder.plan()?;
        let cut = Parts::of(self);
        let all = cut.made_by(None);
        let recorder = Recorder::new(self, folder);
        let check_part = &|_: &PartFolder, part| recorder.check_part(part);
        let assignment =
            Assignment { folder: Some(folder), parts: &all, noun: "parts", check_part };
        let faults = assignment.faults(control)?.into_iter();
        folder.refuse(
            faults.map(|(part, fault)| (fault, cut.shard_of(part, folder.shard_count()))),
        )?;

        let findings = Findings::read(self, &plan, &all, folder)?;
        recorder.join(None, control)?;
        let export = Report {
            size: self.size,
            plan: plan.sampling,
            totals: Totals::default(),
            joining: began.elapsed(),
            parts: cut.count(),
            parts_rendered: 0,
            undecided: findings.undecided,
            count_range: None,
            verdict: None,
        };
        Ok(self.report(export, findings.flashes, 0, control))
    }

    /// The request, checked, with an encoder that has passed its trial.
    fn ready(&self) -> Result<Self> {
        let mut video = self.checked()?;
        video.check_with(Preflight::default())?;
        if let Some(encoding) = video.encoding() {
            video.encoder = encoding.tried(video.size, video.fps)?.encoder;
        }
        Ok(video)
    }

    /// Adds the audio, the folder of parts, and the output if that is one file.
    fn claim_files(&self, others: Preflight) -> Preflight {
        let audio = self.audio.as_ref().map(|audio| audio.path());
        let preflight = PartFolder::claim(others, &self.output).reads(Role::Audio, audio);
        match self.encoding() {
            Some(_) => preflight.writes(Role::Output, &self.output, self.overwrite),
            None => preflight,
        }
    }

    /// Tells of what was `asked` for and will not be in the video, and of the encoder if Hadal
    /// chose it.
    fn notices(&self, asked: &Self) -> impl Iterator<Item = String> {
        let moving = (f64::from(self.frames()) + 1.0) / self.fps - self.direction.hold;
        let cut = self.direction.timeline.seconds().filter(|seconds| *seconds > moving);
        let is_silent = self.audio.is_some() && self.encoding().is_none();
        let notices = [
            cut.map(|seconds| format!("the timeline runs to {seconds} s, and is cut short")),
            (self.encoder != asked.encoder).then(|| format!("encoding with {}", self.encoder)),
            is_silent.then(|| "PNGs have no sound, so the audio gives only the length".into()),
        ];
        notices.into_iter().flatten()
    }

    /// Also warns if the video flashes.
    fn report(
        &self,
        export: Report,
        flashes: Flashes,
        strips_rendered: u32,
        control: &Control,
    ) -> VideoReport {
        let Flashes { most_swings, worst_frame, .. } = flashes;
        if most_swings > Flashes::MAX_SAFE_SWINGS {
            control.notify(format!(
                "the brightness swings {most_swings} times in the second before {:.1} s, which may \
                 harm photosensitive viewers; slow the video or its colours there",
                f64::from(worst_frame) / self.fps
            ));
        }
        VideoReport { export, frames: self.frames(), strips_rendered, flashes }
    }
}
