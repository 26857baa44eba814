//! The inset that shows the Julia set of the point under the cursor, and the way into that set and
//! back.

mod pictures;
mod views;

pub use pictures::Subject;

use super::workers::{Worker, Workers};
use crate::error::Result;
use crate::formats::Location;
use crate::numeric::FloatExp;
use crate::view::{Centre, View};
use egui::TextureHandle;
use std::sync::mpsc::{self, Receiver, Sender};

#[derive(Default)]
pub struct JuliaInset {
    is_open: bool,
    work: Option<Work>,
    shown: Option<Shown>,
    /// The c that was last entered, and the place that was left for it.
    entered: Option<(Centre, Location)>,
}

/// The thread that makes the pictures. It always takes the latest subject.
struct Work {
    subjects: Sender<Subject>,
    latest: Option<Subject>,
    pictures: Receiver<pictures::Picture>,
    /// This is `None` once it has failed.
    job: Option<Worker<()>>,
    epoch: u64,
}

/// The latest picture.
pub struct Shown {
    pub texture: TextureHandle,
    pub view: View,
    /// The Mandelbrot view that it was made beside, and the sensitivity at that view's centre.
    beside: View,
    sensitivity: FloatExp,
}

impl JuliaInset {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn toggle(&mut self) {
        self.is_open = !self.is_open;
    }

    pub fn shown(&self) -> Option<&Shown> {
        self.shown.as_ref()
    }

    /// Ends the work and drops the picture, whose texture may be on a lost device.
    pub fn forget(&mut self) {
        self.work = None;
        self.shown = None;
    }

    /// Works towards showing the `subject`. A jump, which begins a new `epoch`, cancels the work.
    pub fn follow(
        &mut self,
        subject: Subject,
        epoch: u64,
        workers: &Workers,
        context: &egui::Context,
    ) -> Result<()> {
        if self.work.as_ref().is_some_and(|work| work.epoch != epoch) {
            self.forget();
        }
        let work = self.work.get_or_insert_with(|| Work::start(epoch, workers));
        if work.latest.as_ref() != Some(&subject) {
            // The thread is gone only if it has failed, which is reported below.
            _ = work.subjects.send(subject.clone());
            work.latest = Some(subject);
        }
        if let Some(picture) = work.pictures.try_iter().last() {
            let pictures::Picture { image, view, beside, sensitivity } = picture;
            let texture = context.load_texture("Julia set", image, Default::default());
            self.shown = Some(Shown { texture, view, beside, sensitivity });
            context.request_repaint();
        }
        let Some(outcome) = work.job.as_ref().and_then(Worker::outcome) else { return Ok(()) };
        work.job = None;
        self.shown = None;
        outcome
    }

    /// The Julia set of `c`, as the inset frames it beside the place that is `left`.
    pub fn enter(&mut self, c: Centre, left: Location) -> Location {
        let shown = self.shown.as_ref().filter(|shown| shown.beside == left.view);
        let sensitivity = shown.map_or(FloatExp::ONE, |shown| shown.sensitivity);
        let view = views::julia_view(&left.view, c.clone(), sensitivity);
        let location = Location { iterations: left.iterations, ..view.into() };
        self.entered = Some((c, Location { colouring: None, ..left }));
        location
    }

    /// The place that was left for the Julia set of `c`, or else one about c.
    pub fn way_back(&self, c: &Centre) -> Location {
        let left = self.entered.as_ref().filter(|(entered, _)| entered == c);
        left.map_or_else(|| views::mandelbrot_view(c).into(), |(_, left)| left.clone())
    }
}

impl Work {
    fn start(epoch: u64, workers: &Workers) -> Self {
        let (subjects, wanted) = mpsc::channel();
        let (made, pictures) = mpsc::channel();
        let wake = workers.wake.clone();
        let job = workers.spawn(move |hardware, control| {
            let show = |picture| {
                // Nobody listens once the work has been dropped.
                _ = made.send(picture);
                wake();
            };
            pictures::make(&wanted, show, hardware, control)
        });
        Self { subjects, latest: None, pictures, job: Some(job), epoch }
    }
}
