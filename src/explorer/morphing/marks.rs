//! Marks on the minibrots of one view.

use crate::control::Control;
use crate::discover::{Located, SEARCH_RADII, SearchDisc};
use crate::error::Result;
use crate::explorer::canvas::ShownSamples;
use crate::explorer::navigation::{Lens, Place};
use crate::explorer::notices::Notices;
use crate::explorer::workers::{Worker, Workers};
use crate::numeric::FloatExp;
use crate::orbit::Orbit;
use crate::orbit::minibrot::{Progress, own_threads};
use crate::view::{Frame, View};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

/// The view is searched in squares of this side, in half-heights.
const SQUARE_SIDE: f64 = 0.4;
/// Of two marks that are nearer than this, the one of lower period stays.
const SPACING: f64 = 0.2;
/// In a preview marks have no labels, and may lie closer.
const PREVIEW_SPACING: f64 = 0.08;
const MAX_MARKS: usize = 24;
/// So many turns in the picture's table cost about as much as the proving search at depth.
const MAX_TURNS: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub place: Place,
    pub period: u64,
    /// The zoom at which the minibrot fills the view.
    pub zoom: FloatExp,
}

pub struct Marks {
    pub view: View,
    /// In the order of their periods, and then of their places, so that no thread's timing shows.
    found: Vec<Mark>,
    incoming: Receiver<Mark>,
    pub job: Option<Worker<()>>,
}

impl Marks {
    /// Starts the search, up to the picture's iteration `limit`. `reach` is half of the width that
    /// is seen, in half-heights.
    pub fn start(
        frame: Frame,
        reach: f64,
        limit: u64,
        shown: ShownSamples,
        workers: &Workers,
    ) -> Self {
        let (sender, incoming) = mpsc::channel();
        let view = frame.view.clone();
        let job = workers.spawn(move |hardware, control| {
            let (_, orbit) = shown.on_cpu(&frame, limit, hardware, control)?;
            search(&frame.view, &orbit, reach, limit, &sender, control)
        });
        Self { view, found: Vec::new(), incoming, job: Some(job) }
    }

    /// Takes in the new marks. Returns the search's outcome when it has just ended.
    pub fn collect(&mut self, notices: &mut Notices) -> Option<Result<()>> {
        let outcome = notices.collect(&mut self.job);
        self.found.extend(self.incoming.try_iter());
        let order = |&Mark { period, place, .. }: &Mark| {
            (period, place.distance(Place::default()), place.up)
        };
        self.found.sort_by(|one, other| {
            order(one).partial_cmp(&order(other)).expect("places are finite")
        });
        outcome
    }

    /// The marks that have room, where a `lens` shows the picture that these `morphs` make.
    pub fn shown(&self, morphs: &[Place], lens: Lens) -> Vec<Mark> {
        let spacing = if morphs.is_empty() { SPACING } else { PREVIEW_SPACING };
        // The minibrot that a morph is about gets no mark in its picture.
        let morphed = |place: Place, &about: &Place| {
            (place.distance(about) > SEARCH_RADII[0]).then(|| place.doubled(about))
        };
        let mut shown: Vec<Mark> = Vec::new();
        for mark in &self.found {
            // A morph's picture has each mark twice, and the one nearer the lens is shown.
            let nearer = |place: Place| {
                let opposite = Place { right: -place.right, up: -place.up };
                let is_opposite = opposite.distance(lens.middle) < place.distance(lens.middle);
                lens.on_screen(if is_opposite { opposite } else { place })
            };
            let place = morphs.iter().try_fold(mark.place, morphed).map(nearer);
            let is_clear =
                |place: &Place| shown.iter().all(|other| other.place.distance(*place) > spacing);
            shown.extend(place.filter(is_clear).map(|place| Mark { place, ..*mark }));
        }
        shown.truncate(MAX_MARKS);
        shown
    }
}

/// Sends the minibrot of lowest period in each square of the view, from the middle outward.
fn search(
    view: &View,
    orbit: &Orbit,
    reach: f64,
    max_period: u64,
    marks: &Sender<Mark>,
    control: &Control,
) -> Result<()> {
    let middles = |reach: f64| {
        let last = (reach / SQUARE_SIDE - 0.5).ceil() as i32;
        (-last..=last).map(|index| f64::from(index) * SQUARE_SIDE)
    };
    let rows = middles(1.0).flat_map(|up| middles(reach).map(move |right| Place { right, up }));
    let mut squares: Vec<_> = rows.collect();
    let from_middle = |place: &Place| place.distance(Place::default());
    squares.sort_by(|one, other| from_middle(one).total_cmp(&from_middle(other)));
    let radius = SQUARE_SIDE * std::f64::consts::FRAC_1_SQRT_2;
    let done = AtomicUsize::new(0);
    let send = |located: Option<Located>| {
        let done = done.fetch_add(1, Ordering::Relaxed);
        control.report("", done as f64 / squares.len() as f64);
        let Some(located) = located else { return };
        let place = located.place();
        if place.right.abs() < reach && place.up.abs() < 1.0 {
            // Nobody listens once the view has been left.
            _ = marks.send(Mark { place, period: located.root.period, zoom: located.zoom(1.0) });
        }
    };
    let send_or_defer = |&middle: &Place| {
        let disc = SearchDisc { view: view.clone(), middle, radius, max_period };
        match disc.look_up(orbit, MAX_TURNS, control)? {
            Progress::Unfinished => return Ok(Some(disc)),
            progress => send(progress.root().map(|root| Located { root, disc })),
        }
        Ok(None)
    };
    let unfinished: Result<Vec<_>> =
        own_threads()?.install(|| squares.iter().par_bridge().map(send_or_defer).collect());
    for disc in unfinished?.into_iter().flatten() {
        send(disc.locate(&control.part())?);
    }
    Ok(())
}
