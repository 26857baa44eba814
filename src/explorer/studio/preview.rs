//! A small draft of a video, whose frames are made in the background as they are asked for.

use crate::control::{Control, Progress, lock};
use crate::error::Result;
use crate::explorer::session::Session;
use crate::explorer::workers::{Wake, Worker};
use crate::export::Video;
use crate::export::video::{Direction, FrameRenderer};
use crate::render::{Choices, DeviceChoice, Hardware, Job};
use crate::view::{Size, View};
use egui::{ColorImage, TextureHandle};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

/// The draft's longer side, in pixels.
const LONGER_SIDE: f64 = 288.0;
const FPS: f64 = 20.0;

#[derive(Default)]
pub struct VideoPreview {
    work: Option<DraftWork>,
    made: Arc<Mutex<Made>>,
    texture: Option<TextureHandle>,
    fault: Option<String>,
}

struct DraftWork {
    draft: Video,
    /// This is `None` once the job has failed.
    job: Option<Worker<()>>,
    wanted_frames: Sender<u32>,
    last_wanted: Option<u32>,
}

/// What the job has made so far.
#[derive(Default)]
struct Made {
    /// The latest renderer, and the draft that it is for. Its survey serves again after an edit.
    renderer: Option<(Video, Arc<FrameRenderer>)>,
    /// A frame that has not been shown yet.
    picture: Option<ColorImage>,
    /// Which frame of that renderer was made last.
    frame: Option<u32>,
}

impl VideoPreview {
    pub fn texture(&self) -> Option<TextureHandle> {
        self.texture.clone()
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// Works towards showing `video` at this `time`.
    pub fn show(&mut self, video: &Video, time: f64, session: &Session, context: &egui::Context) {
        let draft = match draft_of(video) {
            Ok(draft) => draft,
            Err(error) => {
                self.work = None;
                self.fault = Some(error.to_string());
                return;
            }
        };
        self.work.take_if(|work| work.draft != draft);
        let work = self.work.get_or_insert_with(|| {
            self.fault = None;
            let (wanted_frames, wanted) = mpsc::channel();
            let own = draft.clone();
            let made = self.made.clone();
            let wake = session.workers().wake.clone();
            let job = session.workers().spawn(move |hardware, control| {
                make(&own, &wanted, &made, &wake, hardware, control)
            });
            DraftWork { draft, job: Some(job), wanted_frames, last_wanted: None }
        });
        let frame = frame_at(&work.draft, time);
        if work.last_wanted.replace(frame) != Some(frame) {
            _ = work.wanted_frames.send(frame);
        }
        if let Some(outcome) = work.job.as_ref().and_then(Worker::outcome) {
            work.job = None;
            self.fault = outcome.err().map(|error| error.to_string());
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
        let work = self.work.as_ref()?;
        let made = lock(&self.made);
        let (_, renderer) = made.renderer.as_ref().filter(|(draft, _)| *draft == work.draft)?;
        let frame = frame_at(&work.draft, time);
        Some((renderer.dive().frame(frame).view, made.frame == Some(frame)))
    }

    /// The progress of the work before the first frame.
    pub fn progress(&self) -> Option<Progress> {
        Some(self.work.as_ref()?.job.as_ref()?.control().progress())
    }
}

fn frame_at(draft: &Video, time: f64) -> u32 {
    ((time * draft.fps).round() as u32).min(draft.frames() - 1)
}

/// A draft is always small and made on the CPU, so that no setting can make it heavy.
fn draft_of(video: &Video) -> Result<Video> {
    let Size { width, height } = video.size;
    let shrunk =
        |side: u32| (LONGER_SIDE * f64::from(side) / f64::from(width.max(height))).ceil() as u32;
    let size = Size { width: shrunk(width), height: shrunk(height) };
    let draft = Video {
        seconds: Some(video.length().max(FPS.recip())),
        fps: FPS,
        direction: Direction { shutter: 0.0, ..video.direction.clone() },
        samples: 1,
        choices: Choices { device: DeviceChoice::Cpu, ..Choices::default() },
        ..Video::new(video.location.clone(), size, "draft.png".into())
    };
    draft.checked()
}

/// Makes the latest of the `wanted` frames, until no more can come.
fn make(
    draft: &Video,
    wanted: &Receiver<u32>,
    made: &Mutex<Made>,
    wake: &Wake,
    hardware: &Hardware,
    control: &Control,
) -> Result<()> {
    let earlier = lock(made).renderer.as_ref().map(|(_, renderer)| renderer.clone());
    let renderer = Arc::new(match earlier {
        Some(earlier) => earlier.redirected(draft, control)?,
        None => FrameRenderer::new(draft, None, &Job::new(hardware, draft.choices), control)?,
    });
    // A cancelled job must not undo the work of the one that follows it.
    let store = |change: &dyn Fn(&mut Made)| {
        let mut made = lock(made);
        if !control.is_cancelled() {
            change(&mut made);
        }
        wake();
    };
    store(&|made| {
        made.renderer = Some((draft.clone(), renderer.clone()));
        made.frame = None;
    });
    let size = [draft.size.width, draft.size.height].map(|side| side as usize);
    renderer.sampler.deepest.job.run(control, |attempt| {
        let mut compositor = renderer.compositor(attempt)?;
        wanted.iter().try_for_each(|first| {
            let index = wanted.try_iter().last().unwrap_or(first);
            compositor.render(index..index + 1, &mut |frame| {
                store(&|made| {
                    made.picture = Some(ColorImage::from_rgb(size, &frame.bytes));
                    made.frame = Some(index);
                });
                Ok(())
            })
        })
    })
}
