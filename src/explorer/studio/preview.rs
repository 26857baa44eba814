//! Keeps a picture of the video at the playhead.
//!
//! An edit first gets a *draft*: a renderer of small frames, which is quick to make and to play. The
//! colours are then planned as an export plans them, and a frame at rest is made again in full size.

use super::film::{Film, Picture, Source};
use crate::control::Progress;
use crate::error::Result;
use crate::explorer::workers::{Worker, Workers};
use crate::export::Video;
use crate::export::video::{Direction, FrameRenderer, Landmarks};
use crate::render::{Choices, DeviceChoice, EngineChoice, Job};
use crate::view::Size;
use egui::{Context, TextureHandle, TextureOptions};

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
    /// It gives the draft with its colours planned, and that in full size.
    finishing: Option<Worker<(FrameRenderer, FrameRenderer)>>,
    full: Option<Source>,
    /// The size that the present draft has been finished for.
    finished_for: Option<Size>,
    /// How many drafts there have been.
    drafts: u64,
    filming: Option<(Shot, Film)>,
    shown: Option<Shot>,
    texture: Option<TextureHandle>,
    fault: Option<String>,
}

/// What a film or a picture is of.
#[derive(Clone, Copy, PartialEq)]
struct Shot {
    draft: u64,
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
            finishing: None,
            full: None,
            finished_for: None,
            drafts: 0,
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
        let is_it = |shot: Shot| (shot.draft, shot.frame) == (self.drafts, frame);
        let shown = self.shown.filter(|shot| matches!(shot.kind, ShotKind::Full(_)));
        self.drafting.is_none() && shown.is_some_and(is_it)
    }

    /// Whether this `run` has had its first picture.
    pub fn is_playing(&self, run: u64) -> bool {
        matches!(self.shown, Some(Shot { kind: ShotKind::Playing { run: own, .. }, .. }) if own == run)
    }

    /// Takes in the work that has ended, and starts what comes next.
    pub fn work_towards(&mut self, wanted: &Wanted<'_>, context: &Context) {
        let outcome = self.redraft(wanted.video).and_then(|()| match self.fault {
            None => self.finish(wanted).and_then(|()| self.film(wanted, context)),
            Some(_) => Ok(()),
        });
        if let Err(error) = outcome {
            self.fault = Some(error.to_string());
            self.filming = None;
        }
    }

    /// Stops all work, and waits until it has let go of the GPU.
    pub fn cancel_and_wait(self) {
        self.filming.into_iter().for_each(|(_, film)| film.cancel_and_wait());
        self.drafting.into_iter().for_each(Worker::cancel_and_wait);
        self.finishing.into_iter().for_each(Worker::cancel_and_wait);
    }

    /// A draft that is under way is finished first, so that pictures keep coming during a drag.
    fn redraft(&mut self, video: &Video) -> Result<()> {
        if let Some(outcome) = self.drafting.as_ref().and_then(Worker::outcome) {
            self.drafting = None;
            self.draft = Some(Source::new(outcome?, self.draft.as_ref(), self.budget.cache_bytes));
            self.drafts += 1;
            self.finished_for = None;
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
            self.finishing = None;
            self.fault = None;
            let earlier = self.draft.as_ref().map(|draft| draft.renderer.clone());
            self.drafting = Some(self.workers.spawn(move |hardware, control| {
                let job = Job::new(hardware, request.choices);
                FrameRenderer::draft(&request, earlier.as_deref(), &job, control)
            }));
        }
        Ok(())
    }

    fn finish(&mut self, wanted: &Wanted<'_>) -> Result<()> {
        let Budget { samples, cache_bytes, .. } = self.budget;
        if let Some(outcome) = self.finishing.as_ref().and_then(Worker::outcome) {
            self.finishing = None;
            let (planned, full) = outcome?;
            self.finished_for = Some(full.size());
            self.draft = Some(Source::new(planned, self.draft.as_ref(), cache_bytes));
            self.full = Some(Source::new(full, self.full.as_ref(), cache_bytes));
        }
        let size = shrunk(wanted.video.size, wanted.side);
        let is_idle = self.drafting.is_none() && self.finishing.is_none() && !wanted.is_dragging;
        let has_picture = self.shown.is_some_and(|shot| shot.draft == self.drafts);
        let is_due = is_idle && has_picture && self.finished_for != Some(size);
        if let Some(draft) = self.draft.as_ref().filter(|_| is_due) {
            let draft = draft.renderer.clone();
            let earlier = self.full.as_ref().map(|full| full.renderer.clone());
            let is_planned = self.finished_for.is_some();
            let samples = samples.min(wanted.video.samples);
            self.finishing = Some(self.workers.spawn(move |_, control| {
                let planned = if is_planned {
                    FrameRenderer::clone(&draft)
                } else {
                    draft.with_colour_plan(control)?
                };
                let full = planned.resized(size, samples, earlier.as_deref(), control)?;
                Ok((planned, full))
            }));
        }
        Ok(())
    }

    fn film(&mut self, wanted: &Wanted<'_>, context: &Context) -> Result<()> {
        if let Some((shot, film)) = &mut self.filming {
            let is_playing = matches!(shot.kind, ShotKind::Playing { .. });
            let due = if is_playing { wanted.frame.max(shot.frame) } else { shot.frame };
            if let Some(Picture { index, image }) = film.take_up_to(due)? {
                self.shown = Some(Shot { frame: index, ..*shot });
                match &mut self.texture {
                    Some(texture) => texture.set(image, TextureOptions::LINEAR),
                    none => {
                        *none = Some(context.load_texture("video", image, TextureOptions::LINEAR))
                    }
                }
                self.filming.take_if(|_| !is_playing);
            }
        }
        let Some(draft) = &self.draft else { return Ok(()) };
        let frames = draft.renderer.dive().frames();
        let Some(shot) = self.next_shot(wanted, wanted.frame.min(frames - 1)) else {
            return Ok(());
        };
        let one = (shot.frame..shot.frame + 1).step_by(1);
        let film = match (shot.kind, &self.full) {
            (ShotKind::Full(_), Some(full)) => full.film(one, &self.workers),
            (ShotKind::Playing { stride, .. }, _) => {
                draft.film((shot.frame..frames).step_by(stride as usize), &self.workers)
            }
            _ => draft.film(one, &self.workers),
        };
        self.filming = Some((shot, film));
        Ok(())
    }

    /// What to film in place of the present film, if anything.
    fn next_shot(&self, wanted: &Wanted<'_>, frame: u32) -> Option<Shot> {
        let shot = |frame: u32, kind: ShotKind| Shot { draft: self.drafts, frame, kind };
        let filming = self.filming.as_ref().map(|(shot, _)| *shot);
        let fps = wanted.video.fps;
        if let Some(run) = wanted.run {
            let delay = (MAX_DELAY * fps).ceil() as u32;
            return match &self.filming {
                Some((Shot { draft, kind: ShotKind::Playing { run: own, stride }, .. }, film))
                    if (*draft, *own) == (self.drafts, run) =>
                {
                    let is_late =
                        film.latest().is_some_and(|latest| latest + stride + delay < frame);
                    let kind = ShotKind::Playing { run, stride: (stride + 1).min(delay) };
                    is_late.then(|| shot(frame + delay, kind))
                }
                _ => {
                    let stride = (fps / self.budget.fps).ceil() as u32;
                    Some(shot(frame, ShotKind::Playing { run, stride }))
                }
            };
        }
        let has_picture = self.shown.is_some_and(|it| (it.draft, it.frame) == (self.drafts, frame));
        // A draft's frame is quick, and is finished first so that pictures keep coming during a drag.
        let next = match self.finished_for {
            _ if filming.is_some_and(|shot| shot.kind == ShotKind::Draft) => None,
            Some(size) if has_picture && !wanted.is_dragging => {
                Some(shot(frame, ShotKind::Full(size)))
            }
            _ if has_picture => None,
            _ => Some(shot(frame, ShotKind::Draft)),
        };
        next.filter(|_| next != filming && next != self.shown)
    }
}

/// The `size` in the same shape, with no side longer than `side`.
fn shrunk(size: Size, side: u32) -> Size {
    let factor = (f64::from(side) / f64::from(size.width.max(size.height))).min(1.0);
    let [width, height] =
        [size.width, size.height].map(|own| (f64::from(own) * factor).round().max(1.0) as u32);
    Size { width, height }
}
