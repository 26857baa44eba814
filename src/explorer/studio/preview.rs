//! Keeps a picture of the video at the playhead.
//!
//! An edit first gets a *draft*: a renderer of small frames, which is quick to make and to play. A
//! frame at rest is then made again in full size, and last the colours are planned as an export's are.

use super::film::{Film, Picture, Source};
use crate::control::Progress;
use crate::error::Result;
use crate::explorer::workers::{Worker, Workers};
use crate::export::Video;
use crate::export::video::{Direction, FrameRenderer, Landmarks};
use crate::render::{Choices, DeviceChoice, EngineChoice, Job};
use crate::view::Size;
use egui::{Context, TextureHandle, TextureOptions};
use std::sync::Arc;

/// What the device that samples can afford.
#[derive(Clone, Copy)]
struct Budget {
    /// The longer side of a draft, and the most frames of it in a second.
    side: u32,
    fps: f64,
    /// The samples in a pixel of a frame at rest.
    samples: u32,
    /// What the draft and the full size may each keep of their strips.
    cache_bytes: u64,
}

const ON_GPU: Budget = Budget { side: 1280, fps: 60.0, samples: 4, cache_bytes: 512 << 20 };
const ON_CPU: Budget = Budget { side: 480, fps: 20.0, samples: 2, cache_bytes: 256 << 20 };
/// Frames that come this many seconds late are given up, and fewer are made from as far ahead.
const MAX_DELAY: f64 = 0.3;

/// What the preview is to show.
pub struct Wanted<'a> {
    pub video: &'a Video,
    pub frame: u32,
    /// See [`Transport::run`](super::transport::Transport::run).
    pub run: Option<u64>,
    /// The longer side of the picture on the screen, in pixels.
    pub side: u32,
    /// Whether a drag goes on, which will soon want another frame.
    pub is_dragging: bool,
}

pub struct Preview {
    workers: Workers,
    choices: Choices,
    budget: Budget,
    /// The request that the latest draft is for, or is being made for.
    request: Option<Video>,
    drafting: Option<Worker<FrameRenderer>>,
    draft: Option<Source>,
    planning: Option<Worker<FrameRenderer>>,
    /// Which draft that is.
    version: Version,
    enlarging: Option<Worker<FrameRenderer>>,
    /// A draft in full size, and which.
    full: Option<(Version, Source)>,
    filming: Option<(Shot, Film)>,
    shown: Option<Shot>,
    texture: Option<TextureHandle>,
    fault: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Version {
    /// How many drafts there have been.
    draft: u64,
    is_planned: bool,
}

/// What a film or a picture is of.
#[derive(Clone, Copy, PartialEq)]
struct Shot {
    version: Version,
    frame: u32,
    kind: ShotKind,
}

#[derive(Clone, Copy, PartialEq)]
enum ShotKind {
    Draft,
    Full(Size),
    /// Every so many frames of a run.
    Playing {
        run: u64,
        stride: u32,
    },
}

impl Preview {
    /// Of the user's `choices`, it keeps to the device.
    pub fn new(workers: &Workers, choices: Choices) -> Self {
        let has_gpu = choices.device != DeviceChoice::Cpu
            && workers.hardware.gpu().is_ok_and(|gpu| !gpu.is_software());
        let device = if has_gpu { DeviceChoice::Auto } else { DeviceChoice::Cpu };
        Self {
            workers: workers.clone(),
            choices: Choices { engine: EngineChoice::Auto, device, ..choices },
            budget: if has_gpu { ON_GPU } else { ON_CPU },
            request: None,
            drafting: None,
            draft: None,
            planning: None,
            version: Version::default(),
            enlarging: None,
            full: None,
            filming: None,
            shown: None,
            texture: None,
            fault: None,
        }
    }

    pub fn texture(&self) -> Option<&TextureHandle> {
        self.texture.as_ref()
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// The landmarks of the latest draft.
    pub fn landmarks(&self) -> Option<&Landmarks> {
        Some(&self.draft.as_ref()?.renderer.plan.landmarks)
    }

    /// The progress of the work before the first picture.
    pub fn preparation(&self) -> Option<Progress> {
        Some(self.drafting.as_ref().filter(|_| self.draft.is_none())?.control().progress())
    }

    /// Whether the picture is that `frame` of the latest draft, in full size.
    pub fn is_sharp(&self, frame: u32) -> bool {
        let is_full = self.shown.is_some_and(|shot| matches!(shot.kind, ShotKind::Full(_)));
        self.drafting.is_none() && self.shows(frame) && is_full
    }

    fn shows(&self, frame: u32) -> bool {
        self.shown
            .is_some_and(|shot| (shot.version.draft, shot.frame) == (self.version.draft, frame))
    }

    /// Whether this `run` has had its first picture.
    pub fn is_playing(&self, run: u64) -> bool {
        matches!(self.shown, Some(Shot { kind: ShotKind::Playing { run: own, .. }, .. }) if own == run)
    }

    /// Takes in the work that has ended, and starts what comes next.
    pub fn work_towards(&mut self, wanted: &Wanted<'_>, context: &Context) {
        let status = |own: &Self| (own.shown, own.drafting.is_some(), own.fault.is_some());
        let before = status(self);
        if let Err(error) = self.work(wanted, context) {
            self.fault = Some(error.to_string());
            self.filming = None;
        }
        // This frame is laid out already.
        if status(self) != before {
            context.request_repaint();
        }
    }

    /// Stops all work, and waits until it has let go of the GPU.
    pub fn cancel_and_wait(self) {
        self.filming.into_iter().for_each(|(_, film)| film.cancel_and_wait());
        let workers = [self.drafting, self.planning, self.enlarging];
        workers.into_iter().flatten().for_each(Worker::cancel_and_wait);
    }

    fn work(&mut self, wanted: &Wanted<'_>, context: &Context) -> Result<()> {
        self.redraft(wanted.video)?;
        if self.fault.is_none() {
            self.take_picture(wanted.frame, context)?;
            self.plan(wanted)?;
            self.enlarge(wanted)?;
            self.film(wanted);
        }
        Ok(())
    }

    /// A draft that is under way is finished first, so that pictures keep coming during a drag.
    fn redraft(&mut self, video: &Video) -> Result<()> {
        if let Some(draft) = ended(&mut self.drafting)? {
            self.set_draft(draft, Version { draft: self.version.draft + 1, is_planned: false });
        }
        let request = Video {
            seconds: video.seconds,
            fps: video.fps,
            direction: Direction { shutter: 0.0, ..video.direction.clone() },
            samples: 1,
            choices: self.choices,
            ..Video::new(
                video.location.clone(),
                shrunk(video.size, self.budget.side),
                "draft.png".into(),
            )
        };
        if self.drafting.is_none() && self.request.as_ref() != Some(&request) {
            self.request = Some(request.clone());
            self.planning = None;
            self.fault = None;
            let earlier = self.draft.as_ref().map(|draft| draft.renderer.clone());
            self.drafting = Some(self.workers.spawn(move |hardware, control| {
                let job = Job::new(hardware, request.choices);
                FrameRenderer::draft(&request, earlier.as_deref(), &job, control)
            }));
        }
        Ok(())
    }

    fn set_draft(&mut self, draft: FrameRenderer, version: Version) {
        self.draft = Some(Source::new(draft, self.draft.as_ref(), self.budget.cache_bytes));
        self.version = version;
        self.enlarging = None;
    }

    /// The renderer of the latest draft, unless another is about to replace it.
    fn settled_draft(&self, wanted: &Wanted<'_>) -> Option<Arc<FrameRenderer>> {
        let is_settled = self.drafting.is_none() && !wanted.is_dragging;
        self.draft.as_ref().filter(|_| is_settled).map(|draft| draft.renderer.clone())
    }

    fn plan(&mut self, wanted: &Wanted<'_>) -> Result<()> {
        if let Some(planned) = ended(&mut self.planning)? {
            self.set_draft(planned, Version { is_planned: true, ..self.version });
        }
        let is_due = !self.version.is_planned && self.planning.is_none();
        let has_time = self.is_sharp(wanted.frame) || wanted.run.is_some();
        if let Some(draft) = self.settled_draft(wanted).filter(|_| is_due && has_time) {
            self.planning =
                Some(self.workers.spawn(move |_, control| draft.with_colour_plan(control)));
        }
        Ok(())
    }

    fn enlarge(&mut self, wanted: &Wanted<'_>) -> Result<()> {
        if let Some(full) = ended(&mut self.enlarging)? {
            let earlier = self.full.as_ref().map(|(_, source)| source);
            self.full = Some((self.version, Source::new(full, earlier, self.budget.cache_bytes)));
        }
        let is_due = self.enlarging.is_none() && self.full_for(wanted).is_none();
        if let Some(draft) = self.settled_draft(wanted).filter(|_| is_due) {
            let size = shrunk(wanted.video.size, wanted.side);
            let samples = self.budget.samples.min(wanted.video.samples);
            let earlier = self.full.as_ref().map(|(_, source)| source.renderer.clone());
            self.enlarging = Some(self.workers.spawn(move |_, control| {
                draft.resized(size, samples, earlier.as_deref(), control)
            }));
        }
        Ok(())
    }

    /// The latest draft in the size that is wanted, once there is one.
    fn full_for(&self, wanted: &Wanted<'_>) -> Option<&Source> {
        let (version, source) = self.full.as_ref()?;
        let size = shrunk(wanted.video.size, wanted.side);
        (*version == self.version && source.renderer.size() == size).then_some(source)
    }

    fn take_picture(&mut self, frame: u32, context: &Context) -> Result<()> {
        let Some((shot, film)) = &mut self.filming else { return Ok(()) };
        let is_playing = matches!(shot.kind, ShotKind::Playing { .. });
        let due = if is_playing { frame.max(shot.frame) } else { shot.frame };
        if let Some(Picture { index, image }) = film.take_up_to(due)? {
            self.shown = Some(Shot { frame: index, ..*shot });
            match &mut self.texture {
                Some(texture) => texture.set(image, TextureOptions::LINEAR),
                none => *none = Some(context.load_texture("video", image, TextureOptions::LINEAR)),
            }
            self.filming.take_if(|_| !is_playing);
        }
        Ok(())
    }

    fn film(&mut self, wanted: &Wanted<'_>) {
        let Some(draft) = &self.draft else { return };
        let frames = draft.renderer.dive().frames();
        let frame = wanted.frame.min(frames - 1);
        let next = match wanted.run {
            Some(run) => self.next_shot_of_run(run, frame, wanted.video.fps),
            None => self.next_shot_at_rest(wanted, frame),
        };
        let Some(shot) = next else { return };
        let (source, end, stride) = match shot.kind {
            ShotKind::Playing { stride, .. } => (draft, frames, stride),
            ShotKind::Full(_) => (self.full_for(wanted).unwrap_or(draft), shot.frame + 1, 1),
            ShotKind::Draft => (draft, shot.frame + 1, 1),
        };
        let film = source.film((shot.frame..end).step_by(stride as usize), &self.workers);
        self.filming = Some((shot, film));
    }

    /// What to film in place of the present film, if anything.
    fn next_shot_of_run(&self, run: u64, frame: u32, fps: f64) -> Option<Shot> {
        let shot = |frame, stride| Shot {
            version: self.version,
            frame,
            kind: ShotKind::Playing { run, stride },
        };
        match &self.filming {
            Some((Shot { version, kind: ShotKind::Playing { run: own, stride }, .. }, film))
                if (*version, *own) == (self.version, run) =>
            {
                let delay = (MAX_DELAY * fps).ceil() as u32;
                let is_late = film.latest().is_some_and(|latest| latest + stride + delay < frame);
                is_late.then(|| shot(frame + delay, (stride + 1).min(delay)))
            }
            _ => Some(shot(frame, (fps / self.budget.fps).ceil() as u32)),
        }
    }

    fn next_shot_at_rest(&self, wanted: &Wanted<'_>, frame: u32) -> Option<Shot> {
        let filming = self.filming.as_ref().map(|(shot, _)| *shot);
        // A draft's frame is quick, and is finished first so that pictures keep coming during a drag.
        if filming.is_some_and(|shot| shot.kind == ShotKind::Draft) {
            return None;
        }
        let kind = match self.shows(frame) {
            true => ShotKind::Full(
                self.full_for(wanted).filter(|_| !wanted.is_dragging)?.renderer.size(),
            ),
            false => ShotKind::Draft,
        };
        let next = Some(Shot { version: self.version, frame, kind });
        next.filter(|_| next != filming && next != self.shown)
    }
}

/// What a worker has made, if it has just ended.
fn ended<T>(worker: &mut Option<Worker<T>>) -> Result<Option<T>> {
    let outcome = worker.as_ref().and_then(Worker::outcome);
    worker.take_if(|_| outcome.is_some());
    outcome.transpose()
}

/// The `size` in the same shape, with no side longer than `side`.
fn shrunk(size: Size, side: u32) -> Size {
    let factor = (f64::from(side) / f64::from(size.width.max(size.height))).min(1.0);
    let [width, height] =
        [size.width, size.height].map(|own| (f64::from(own) * factor).round().max(1.0) as u32);
    Size { width, height }
}
