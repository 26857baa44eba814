//! Frames of the preview, which are made in the background and wait to be shown.

use crate::error::{Error, Result};
use crate::explorer::workers::{Worker, Workers};
use crate::export::video::{FrameRenderer, StripCache};
use egui::ColorImage;
use std::iter::StepBy;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

/// So many frames are made ahead of the playhead, to last while a slow strip is sampled.
const FRAMES_AHEAD: usize = 24;

/// A renderer, with the strips that it has used lately.
#[derive(Clone)]
pub struct Source {
    pub renderer: Arc<FrameRenderer>,
    cache: Arc<StripCache>,
}

pub struct Picture {
    /// The number of its frame.
    pub index: u32,
    pub image: ColorImage,
}

/// Some frames, in order. Dropping it stops the work on them.
pub struct Film {
    pictures: Receiver<Picture>,
    /// A picture that has come before its time.
    next: Option<Picture>,
    /// The number of the latest that has come.
    latest: Option<u32>,
    worker: Worker<()>,
}

impl Source {
    /// It keeps the strips of an `earlier` one, if they serve, and otherwise up to so many `bytes`.
    pub fn new(renderer: FrameRenderer, earlier: Option<&Self>, bytes: u64) -> Self {
        let same = earlier.filter(|it| Arc::ptr_eq(&it.renderer.sampler, &renderer.sampler));
        let cache = same.map_or_else(|| StripCache::new(bytes).into(), |it| it.cache.clone());
        Self { renderer: renderer.into(), cache }
    }

    pub fn film(&self, frames: StepBy<Range<u32>>, workers: &Workers) -> Film {
        let Self { renderer, cache } = self.clone();
        let wake = workers.wake.clone();
        let (sender, pictures) = mpsc::sync_channel(FRAMES_AHEAD);
        let worker = workers.spawn(move |_, control| {
            let size = [renderer.size().width, renderer.size().height].map(|side| side as usize);
            renderer.sampler.deepest.job.run(control, |attempt| {
                let mut compositor = renderer.compositor(attempt)?.with_cache(cache.clone());
                compositor.render(frames.clone(), &mut |frame| {
                    let image = ColorImage::from_rgb(size, &frame.bytes);
                    let sent = sender.send(Picture { index: frame.index, image });
                    wake();
                    sent.map_err(|_| Error::Cancelled)
                })
            })
        });
        Film { pictures, next: None, latest: None, worker }
    }
}

impl Film {
    /// The last of the pictures that have come for frames up to this one.
    pub fn take_up_to(&mut self, frame: u32) -> Result<Option<Picture>> {
        self.worker.outcome().transpose()?;
        let mut due = None;
        while let Some(picture) = self.next.take().or_else(|| self.pictures.try_recv().ok()) {
            self.latest = Some(picture.index);
            if picture.index > frame {
                self.next = Some(picture);
                break;
            }
            due = Some(picture);
        }
        Ok(due)
    }

    /// The number of the latest frame that has come.
    pub fn latest(&self) -> Option<u32> {
        self.latest
    }

    /// Stops the work, and waits until it has let go of the GPU.
    pub fn cancel_and_wait(self) {
        drop(self.pictures);
        self.worker.cancel_and_wait();
    }
}
