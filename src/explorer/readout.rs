//! What lies under the cursor, or how deep a preview would go. Both come from the picture's orbit.

use super::canvas::ShownSamples;
use super::morphing::final_zoom;
use super::navigation::Place;
use super::wording::shortened;
use super::workers::{Worker, Workers};
use crate::control::Control;
use crate::discover::{Located, SearchDisc};
use crate::engine::Sample;
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::orbit::Orbit;
use crate::priority::Priority;
use crate::render::Renderer;
use crate::view::{Centre, Frame, Size};
use std::sync::Arc;

#[derive(Clone, PartialEq)]
pub struct Question {
    pub frame: Frame,
    pub limit: u64,
    pub subject: Subject,
}

#[derive(Clone, PartialEq)]
pub enum Subject {
    Point(Place),
    /// The places of a preview's morphs.
    Morphs(Vec<Place>),
}

/// What is known of one point.
pub struct Reading {
    /// The real and the imaginary part, as they are shown.
    pub coordinates: [String; 2],
    pub sample: Sample,
    /// From the set, in pixels, if the point has escaped.
    pub distance: f64,
    /// The minibrot that M would offer.
    pub minibrot: Option<Located>,
}

enum Answer {
    Point(Box<Reading>),
    FinalZoom(Option<FloatExp>),
}

/// A renderer for single points of one picture.
struct Probe {
    renderer: Renderer,
    orbit: Arc<Orbit>,
}

#[derive(Default)]
pub struct Readout {
    /// The question that was taken up last.
    asked: Option<Question>,
    job: Option<Worker<(Arc<Probe>, Answer)>>,
    probe: Option<Arc<Probe>>,
    answer: Option<Answer>,
}

impl Readout {
    pub fn reading(&self) -> Option<&Reading> {
        match &self.answer {
            Some(Answer::Point(reading)) => Some(reading),
            _ => None,
        }
    }

    /// About the zoom that the previewed morphs lead to.
    pub fn final_zoom(&self) -> Option<FloatExp> {
        match self.answer {
            Some(Answer::FinalZoom(zoom)) => zoom,
            _ => None,
        }
    }

    /// Whether the answer is to the latest question.
    pub fn is_current(&self) -> bool {
        self.job.is_none() && self.answer.is_some()
    }

    /// Takes in an answer that is ready. If there is none for an error, the picture shows that.
    pub fn collect(&mut self) {
        if let Some(outcome) = self.job.as_ref().and_then(Worker::outcome) {
            self.job = None;
            (self.probe, self.answer) = outcome.ok().unzip();
        }
    }

    /// While the cursor moves over one picture, each answer stays until the next is ready, so that
    /// the text does not flicker.
    pub fn ask(&mut self, question: Option<Question>, shown: &ShownSamples, workers: &Workers) {
        let is_same_picture =
            |(old, new): (&Question, &Question)| old.frame == new.frame && old.limit == new.limit;
        if !self.asked.as_ref().zip(question.as_ref()).is_some_and(is_same_picture) {
            *self = Self::default();
        }
        let Some(question) =
            question.filter(|new| self.job.is_none() && self.asked.as_ref() != Some(new))
        else {
            return;
        };
        self.asked = Some(question.clone());
        let known = self.probe.clone();
        let shown = shown.clone();
        self.job = Some(workers.spawn(move |hardware, control| {
            let Question { frame, limit, subject } = question;
            let probe = match known {
                Some(probe) => probe,
                None => {
                    let (renderer, orbit) = shown.on_cpu(&frame, limit, hardware, control)?;
                    Arc::new(Probe { renderer, orbit })
                }
            };
            let answer = match subject {
                Subject::Point(place) => {
                    Answer::Point(probe.read(&frame, place, limit, control)?.into())
                }
                Subject::Morphs(places) => Answer::FinalZoom(final_zoom(
                    &frame.view,
                    &places,
                    &probe.orbit,
                    limit,
                    control,
                )?),
            };
            Ok((probe, answer))
        }));
    }
}

impl Probe {
    fn read(&self, frame: &Frame, place: Place, limit: u64, control: &Control) -> Result<Reading> {
        let view = frame.view.moved(frame.view.offset(place.right, place.up));
        // A column as high as the frame has its pixels. An odd one has a pixel at the very middle.
        let height = frame.size.height | 1;
        let column = Frame { view, size: Size { width: 1, height } };
        let points = self.renderer.centres(&column).select(&[height / 2]);
        let mut control = control.part();
        control.priority = Priority::Refinement;
        let tile = self.renderer.sample(&points, &control)?;
        let [across, up] = tile.details[0].distance;
        // A Julia set has no minibrots.
        let discs = SearchDisc::around(&frame.view, place, 1.0, limit);
        let discs = discs.into_iter().filter(|_| frame.view.julia.is_none());
        let Centre { re, im } = &column.view.centre;
        let decimals = (1.0 - frame.pitch().log10()).max(0.0) as usize;
        Ok(Reading {
            coordinates: [re, im].map(|part| shortened(part, decimals)),
            sample: tile.samples[0],
            distance: across.hypot(up).into(),
            minibrot: Located::first(discs, |disc| disc.locate_in(&self.orbit, &control))?,
        })
    }
}
