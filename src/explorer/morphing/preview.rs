//! What is laid over the picture while morphing: the kept morphs, and the marks.

use super::chain::MorphChain;
use super::marks::{Mark, Marks};
use crate::control::Control;
use crate::error::Result;
use crate::explorer::navigation::{Lens, Navigator, Place};
use crate::explorer::notices::Notices;
use crate::explorer::workers::Worker;
use crate::view::View;

/// So many places on the screen's rim are traced back to the plain picture.
const RIM_PLACES: u32 = 24;
/// A lens gets a picture of its own once what it shows lies within so many half-heights.
const MAX_SOURCE_RADIUS: f64 = 0.7;

/// Marks go when their view is left. Kept morphs follow a move, and wait out of sight after a jump.
#[derive(Default)]
pub struct MorphPreview {
    chain: Option<MorphChain>,
    /// The chain's places on the screen, if it is in sight.
    kept: Vec<Place>,
    lens: Lens,
    /// The chain that was carried out last.
    carried_out: Option<MorphChain>,
    marks: Option<Marks>,
    is_key_down: bool,
}

impl MorphPreview {
    /// The kept morphs that are in sight. Each is a place in the picture that the ones before it
    /// make.
    pub fn kept(&self) -> &[Place] {
        &self.kept
    }

    /// The chain, if it is in sight.
    pub fn chain(&self) -> Option<&MorphChain> {
        self.chain.as_ref().filter(|_| !self.kept.is_empty())
    }

    /// The chain in sight, or else the one that was carried out last.
    pub fn latest_chain(&self) -> Option<&MorphChain> {
        self.chain().or(self.carried_out.as_ref())
    }

    /// How the kept morphs are zoomed and panned.
    pub fn lens(&self) -> Lens {
        if self.kept.is_empty() { Lens::default() } else { self.lens }
    }

    /// The lens that the screen has. A morph at the cursor is a new picture, and is shown whole.
    pub fn shown_lens(&self) -> Lens {
        if self.is_key_down { Lens::default() } else { self.lens() }
    }

    /// The part of the plain `view` that a lens shows, if that is small and so would be blurred.
    /// `reach` is half of the screen's width, in half-heights.
    pub fn magnified_source(&self, view: &View, reach: f64) -> Option<View> {
        let lens = Some(self.shown_lens()).filter(|lens| lens.magnification > 1.0)?;
        let source = |on_screen| {
            let morphs = self.kept.iter().rev();
            morphs.fold(lens.in_preview(on_screen), |place, &about| place.squared(about))
        };
        let middle = source(Place::default());
        let on_rim = |step: u32| {
            let (sin, cos) =
                (std::f64::consts::TAU * f64::from(step) / f64::from(RIM_PLACES)).sin_cos();
            let outward = cos.abs().max(sin.abs());
            source(Place { right: reach * cos / outward, up: sin / outward }).distance(middle)
        };
        let radius = (0..RIM_PLACES).map(on_rim).fold(0.0, f64::max);
        let lens = Lens { middle, magnification: radius.recip() };
        (radius < MAX_SOURCE_RADIUS).then(|| lens.applied_to(view.clone()))
    }

    /// The marks, at their places on the screen.
    pub fn marks(&self) -> Vec<Mark> {
        self.marks.as_ref().map(|marks| marks.shown(&self.kept, self.lens())).unwrap_or_default()
    }

    /// The search for marks, while it runs.
    pub fn marking(&self) -> Option<&Control> {
        self.marks.as_ref()?.job.as_ref().map(Worker::control)
    }

    /// Whether the key that previews a morph at the cursor is down.
    pub fn is_key_down(&self) -> bool {
        self.is_key_down
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty() && self.marks().is_empty()
    }

    pub fn set_key_down(&mut self, is_down: bool) {
        self.is_key_down = is_down;
    }

    pub fn set_lens(&mut self, lens: Lens) {
        self.lens = lens;
    }

    /// Catches up with the view, and with any change to the chain.
    pub fn follow(&mut self, navigator: &Navigator) {
        self.marks.take_if(|marks| marks.view != *navigator.view());
        let places = self.chain.as_ref().and_then(|chain| chain.places_in(&navigator.shown()));
        self.kept = places.unwrap_or_default();
    }

    /// Adds a morph at a place of the screen to the chain that is in sight, or else starts another
    /// chain.
    pub fn keep(&mut self, on_screen: Place, view: &View) {
        let lens = self.lens();
        match self.chain.as_mut().filter(|_| !self.kept.is_empty()) {
            Some(chain) => chain.push(lens.in_preview(on_screen), lens.magnification, view),
            None => self.chain = Some(MorphChain::new(view.clone(), vec![on_screen])),
        }
        self.lens = Lens::default();
    }

    pub fn set_chain(&mut self, chain: MorphChain) {
        self.chain = Some(chain);
        self.lens = Lens::default();
    }

    pub fn drop_last(&mut self) {
        if let Some(chain) = self.chain.as_mut().filter(|_| !self.kept.is_empty()) {
            chain.pop();
        }
        self.lens = Lens::default();
    }

    pub fn set_carried_out(&mut self, chain: MorphChain) {
        self.carried_out = Some(chain);
    }

    /// Drops what is in sight.
    pub fn clear(&mut self) {
        self.chain.take_if(|_| !self.kept.is_empty());
        self.marks = None;
    }

    pub fn set_marks(&mut self, marks: Marks) {
        self.marks = Some(marks);
    }

    pub fn stop_marking(&mut self) {
        self.marks.iter_mut().for_each(|marks| marks.job = None);
    }

    /// Takes in the new marks. Returns their search's outcome when it has just ended.
    pub fn collect_marks(&mut self, notices: &mut Notices) -> Option<Result<()>> {
        self.marks.as_mut()?.collect(notices)
    }
}
