//! A small draft of a video, whose frames are made in the background as they are asked for.

use crate::control::{Control, Progress, lock};
use crate::error::Result;
use crate::explorer::Wake;
use crate::explorer::jobs::Job;
use crate::explorer::session::Session;
use crate::export::Video;
use crate::export::video::{Direction, FrameRenderer, VideoSettings};
use crate::render::{Choices, DeviceChoice, Hardware, Scheduler};
use crate::view::{Size, View};
use egui::{ColorImage, TextureHandle};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

/// Of its longer side.
const PIXELS: f64 = 288.0;
const FPS: f64 = 20.0;

#[derive(Default)]
pub struct Draft {
    work: Option<Work>,
    made: Arc<Mutex<Made>>,
    pub texture: Option<TextureHandle>,
    pub fault: Option<String>,
}

struct Work {
    settings: VideoSettings,
    /// `None` once it has failed.
    job: Option<Job<()>>,
    frames: Sender<u32>,
    asked: Option<u32>,
}

#[derive(Default)]
struct Made {
    /// The latest. Its survey serves again after an edit.
    renderer: Option<(VideoSettings, Arc<FrameRenderer>)>,
    /// Until it is shown.
    picture: Option<ColorImage>,
    /// Which frame of that renderer was made last.
    frame: Option<u32>,
}

impl Draft {
    /// Works towards showing `video` at this `time`.
    pub fn show(&mut self, video: &Video, time: f64, session: &Session, context: &egui::Context) {
        let settings = match settings_for(video) {
            Ok(settings) => settings,
            Err(error) => {
                (self.work, self.fault) = (None, Some(error.to_string()));
                return;
            }
        };
        self.work.take_if(|work| work.settings != settings);
        let work = self.work.get_or_insert_with(|| {
            let ((frames, wanted), own) = (mpsc::channel(), settings.clone());
            let (made, wake) = (self.made.clone(), session.wake.clone());
            let hardware = session.hardware.clone();
            self.fault = None;
            let make =
                move |control: &Control| make(own, &wanted, &made, &wake, &hardware, control);
            Work { settings, job: Some(Job::spawn(&session.wake, make)), frames, asked: None }
        });
        let frame = frame_at(&work.settings, time);
        if work.asked.replace(frame) != Some(frame) {
            _ = work.frames.send(frame);
        }
        if let Some(outcome) = work.job.as_ref().and_then(Job::outcome) {
            (work.job, self.fault) = (None, outcome.err().map(|error| error.to_string()));
        }
        if let Some(picture) = lock(&self.made).picture.take() {
            self.texture = Some(context.load_texture("draft", picture, Default::default()));
        }
    }

    pub fn stop(&mut self) {
        self.work = None;
    }

    /// The view at this `time`, once the pace is known, and whether the picture shows it yet.
    pub fn view_at(&self, time: f64) -> Option<(View, bool)> {
        let (work, made) = (self.work.as_ref()?, lock(&self.made));
        let (_, renderer) = made.renderer.as_ref().filter(|it| it.0 == work.settings)?;
        let frame = frame_at(&work.settings, time);
        Some((renderer.dive().frame(frame).view, made.frame == Some(frame)))
    }

    /// Of the work before the first frame.
    pub fn progress(&self) -> Option<Progress> {
        Some(self.work.as_ref()?.job.as_ref()?.control.progress())
    }
}

fn frame_at(settings: &VideoSettings, time: f64) -> u32 {
    ((time * settings.fps).round() as u32).min(settings.frames - 1)
}

/// Always small and on the CPU, so that no setting can make it heavy.
fn settings_for(video: &Video) -> Result<VideoSettings> {
    let Size { width, height } = video.size;
    let shrunk =
        |side: u32| (PIXELS * f64::from(side) / f64::from(width.max(height))).ceil() as u32;
    let size = Size { width: shrunk(width), height: shrunk(height) };
    let draft = Video {
        seconds: Some(video.length().max(FPS.recip())),
        fps: FPS,
        direction: Direction { shutter: 0.0, ..video.direction.clone() },
        samples: 1,
        choices: Choices { device: DeviceChoice::Cpu, ..Choices::default() },
        ..Video::new(video.location.clone(), size, "draft.png".into())
    };
    draft.settings()
}

/// Makes the latest of the `wanted` frames, until no more can come.
fn make(
    settings: VideoSettings,
    wanted: &Receiver<u32>,
    made: &Mutex<Made>,
    wake: &Wake,
    hardware: &Hardware,
    control: &Control,
) -> Result<()> {
    let earlier = lock(made).renderer.as_ref().map(|it| it.1.clone());
    let renderer = Arc::new(match earlier {
        Some(earlier) => earlier.redirected(&settings, control)?,
        None => FrameRenderer::new(
            &settings,
            None,
            &Scheduler::new(hardware, settings.choices),
            control,
        )?,
    });
    let size = [settings.end.size.width, settings.end.size.height].map(|side| side as usize);
    // A cancelled job must not undo the work of the one that follows it.
    let store = |change: &mut dyn FnMut(&mut Made)| {
        let mut made = lock(made);
        (!control.is_cancelled()).then(|| change(&mut made));
        wake();
    };
    store(&mut |it| (it.renderer, it.frame) = (Some((settings.clone(), renderer.clone())), None));
    renderer.sampler.deepest.scheduler.run(control, |attempt| {
        let mut compositor = renderer.compositor(attempt)?;
        wanted.iter().try_for_each(|first| {
            let index = wanted.try_iter().last().unwrap_or(first);
            compositor.render(index..index + 1, &mut |frame| {
                let picture = || Some(ColorImage::from_rgb(size, &frame.bytes));
                store(&mut |it| (it.picture, it.frame) = (picture(), Some(index)));
                Ok(())
            })
        })
    })
}
