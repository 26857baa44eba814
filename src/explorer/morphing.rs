//! Morphs in preview, the marks on minibrots, and the searches behind them.

use super::navigation::Place;
use crate::control::Control;
use crate::error::Result;
use crate::formats::Location;
use crate::numeric::{Complex, FloatExp};
use crate::orbit::minibrot::{self, DOUBLING_SCALE, Minibrot, Pace, Root, Search};
use crate::view::View;
use std::sync::mpsc::{Receiver, Sender};

/// The radii around the cursor that are searched in turn, in half-heights.
const SEARCH_RADII: [f64; 2] = [0.025, 0.12];
/// The view is marked in squares of this side, in half-heights.
const MARKED_SQUARE: f64 = 0.4;
/// Of two marks that are nearer than this, the one of lower period stays.
const MARK_SPACING: f64 = 0.2;
/// The same in a preview, where marks have no labels.
const PREVIEW_MARK_SPACING: f64 = 0.08;
const MAX_MARKS: usize = 24;

/// All of it belongs to one view, and goes when that is left.
#[derive(Default)]
pub struct Morphing {
    pub view: Option<View>,
    /// Each is a place in the picture that the ones before it make.
    pub kept: Vec<Place>,
    /// By period.
    marks: Vec<Mark>,
    pub new_marks: Option<Receiver<Mark>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub place: Place,
    pub period: u64,
    /// At which the minibrot fills the view.
    pub zoom: FloatExp,
}

/// A minibrot, and the disc in which it was found.
#[derive(Clone)]
pub struct Found {
    pub root: Root,
    pub pace: Pace,
    pub disc: Disc,
    /// How much of the way the offer proposes to go.
    pub fraction: f64,
}

#[derive(Clone)]
pub struct Disc {
    pub view: View,
    at: Place,
    /// In half-heights.
    radius: f64,
    max_period: u64,
}

impl Morphing {
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty() && self.marks.is_empty()
    }

    pub fn collect_marks(&mut self) {
        self.marks.extend(self.new_marks.iter().flat_map(Receiver::try_iter));
        self.marks.sort_by_key(|mark| mark.period);
    }

    /// Where they are in the picture that the kept morphs make.
    pub fn marks(&self) -> Vec<Mark> {
        let spacing = if self.kept.is_empty() { MARK_SPACING } else { PREVIEW_MARK_SPACING };
        let mut shown: Vec<Mark> = Vec::new();
        for mark in &self.marks {
            let place = self.kept.iter().try_fold(mark.place, |it, &about| doubled(it, about));
            let is_clear =
                |place: &Place| shown.iter().all(|other| other.place.distance(*place) > spacing);
            shown.extend(place.filter(is_clear).map(|place| Mark { place, ..*mark }));
        }
        shown.truncate(MAX_MARKS);
        shown
    }
}

/// One of the two places to which a morph `about` a point takes `place`, unless it is that point.
/// The inverse of `square` in `shaders/window/draw.wesl`.
fn doubled(place: Place, about: Place) -> Option<Place> {
    let distance = place.distance(about);
    let angle = (place.up - about.up).atan2(place.right - about.right).to_degrees();
    let root = Complex::from_degrees(angle / 2.0) * (distance / DOUBLING_SCALE).sqrt();
    (distance > SEARCH_RADII[0]).then_some(Place { right: root.re, up: root.im })
}

impl Disc {
    fn search(&self, fraction: f64) -> Search<'_> {
        Search {
            view: &self.view,
            offset: self.view.offset(self.at.right, self.at.up),
            radius: self.view.half_height() * self.radius,
            max_period: self.max_period,
            fraction,
            checkpoints: minibrot::checkpoint_folder(),
        }
    }

    fn place_of(&self, root: &Root) -> Place {
        let Place { right, up } = Place::of_offset(root.offset, &self.view);
        Place { right: self.at.right + right, up: self.at.up + up }
    }
}

impl Found {
    pub fn near(view: View, at: Place, iterations: u64, control: &Control) -> Result<Option<Self>> {
        let max_period = minibrot::period_limit(iterations);
        for radius in SEARCH_RADII {
            let disc = Disc { view: view.clone(), at, radius, max_period };
            if let Some(root) = disc.search(0.0).locate(control)? {
                return Ok(Some(Self {
                    root,
                    pace: Pace::measure(&root, &view),
                    disc,
                    fraction: 1.0,
                }));
            }
        }
        Ok(None)
    }

    /// With the digits that a jump of this `fraction` needs.
    pub fn refine(&self, fraction: f64, control: &Control) -> Result<Minibrot> {
        self.disc.search(fraction).refine(self.root, control)
    }

    /// Of the nucleus, in any view.
    pub fn place_in(&self, view: &View) -> Place {
        let (own, Place { right, up }) = (&self.disc.view, self.disc.place_of(&self.root));
        let offset = own.centre.offset_from(&view.centre, view.half_height());
        Place::of_offset(offset + own.offset(right, up), view)
    }
}

/// Within a half-height of the middle; 0 if there is no minibrot.
pub fn lowest_period(location: &Location, control: &Control) -> Result<u64> {
    let max_period = minibrot::period_limit(location.iterations.unwrap_or_default());
    let disc = Disc { view: location.view.clone(), at: Place::default(), radius: 1.0, max_period };
    let root = Search { checkpoints: None, ..disc.search(0.0) }.locate(control)?;
    Ok(root.map_or(0, |root| root.period))
}

/// Sends the minibrot of lowest period in each part of the view, from the middle outward. `reach`
/// is half of the view's width, in half-heights.
pub fn mark(
    view: &View,
    reach: f64,
    max_period: u64,
    marks: &Sender<Mark>,
    control: &Control,
) -> Result<()> {
    let middles = |reach: f64| {
        let last = (reach / MARKED_SQUARE - 0.5).ceil() as i32;
        (-last..=last).map(|index| f64::from(index) * MARKED_SQUARE)
    };
    let rows = middles(1.0).flat_map(|up| middles(reach).map(move |right| Place { right, up }));
    let mut squares: Vec<_> = rows.collect();
    let from_middle = |place: &Place| place.distance(Place::default());
    squares.sort_by(|one, other| from_middle(one).total_cmp(&from_middle(other)));
    let radius = MARKED_SQUARE * std::f64::consts::FRAC_1_SQRT_2;
    for (done, &at) in squares.iter().enumerate() {
        control.report("", done as f64 / squares.len() as f64);
        let disc = Disc { view: view.clone(), at, radius, max_period };
        let search = Search { checkpoints: None, ..disc.search(0.0) };
        if let Some(root) = search.locate(&control.part())? {
            let (place, zoom) = (disc.place_of(&root), root.zoom(view, 1.0));
            if place.right.abs() < reach && place.up.abs() < 1.0 {
                // Nobody listens once the view has been left.
                let _ = marks.send(Mark { place, period: root.period, zoom });
            }
        }
    }
    Ok(())
}
