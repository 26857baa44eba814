//! Where the samples of the picture on screen lie on a layer's palette.

use crate::colour::Painter;
use crate::engine::Tile;
use crate::explorer::canvas::Phase;
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use crate::explorer::workers::Worker;
use crate::render::Plan;
use crate::view::Frame;

/// The histogram counts about so many of the pixels.
const COUNTED_PIXELS: usize = 4000;

#[derive(Default)]
pub struct ScreenSamples {
    /// What the samples were asked for.
    wanted: Option<(Frame, Plan)>,
    job: Option<Worker<(Frame, Tile)>>,
    read: Option<(Frame, Tile)>,
    /// The place that was last clicked.
    clicked: Option<Place>,
}

/// Places on a palette, from 0 to 1.
#[derive(Default)]
pub struct Spread {
    /// Those of a spread of the pixels.
    pub places: Vec<f32>,
    /// That of the pixel which was last clicked, and whether that was in this frame.
    pub clicked: Option<f32>,
    pub is_click_new: bool,
}

impl ScreenSamples {
    /// It is empty until the picture is complete and has been read back.
    pub fn spread(&mut self, session: &Session, layer: usize, click: Option<Place>) -> Spread {
        self.follow(session);
        self.clicked = click.or(self.clicked);
        let Some(((frame, tile), scale)) =
            self.read.as_ref().zip(session.drawing().report().scale.as_ref())
        else {
            return Spread::default();
        };
        let painter = Painter::for_frame(&session.colouring().only_layer(layer), scale, frame);
        let place = |at: usize| painter.place(tile.samples[at], tile.details[at]);
        let index = |clicked: Place| {
            let [x, y] = clicked.to_pixel(frame.size).map(|at| at as u32);
            (y.min(frame.size.height - 1) * frame.size.width + x.min(frame.size.width - 1)) as usize
        };
        // An odd stride does not stay in the same columns.
        let stride = (tile.samples.len() / COUNTED_PIXELS) | 1;
        Spread {
            places: (0..tile.samples.len()).step_by(stride).filter_map(place).collect(),
            clicked: self.clicked.map(index).and_then(place),
            is_click_new: click.is_some(),
        }
    }

    fn follow(&mut self, session: &Session) {
        let report = session.drawing().report();
        let frame = session.frame();
        if self.wanted.as_ref().is_some_and(|(wanted, _)| *wanted != frame) {
            *self = Self::default();
        }
        let is_complete = report.phase != Phase::Drawing && session.navigator().is_still();
        let wanted = report.plan.clone().filter(|_| is_complete).map(|plan| (frame, plan));
        if wanted.is_some() && wanted != self.wanted {
            let shown = session.drawing().shown_samples().clone();
            self.job = Some(session.workers().spawn(move |_, control| shown.read(control)));
            self.wanted = wanted;
        }
        if let Some(outcome) = self.job.as_ref().and_then(Worker::outcome) {
            self.job = None;
            // If the samples are lost, the picture says so itself.
            self.read = outcome.ok();
        }
    }
}
