//! What is laid over the picture while morphing: the kept morphs, and the marks.

use super::chain::MorphChain;
use super::marks::{Mark, Marks};
use crate::control::Control;
use crate::error::Result;
use crate::explorer::navigation::{Navigator, Place};
use crate::explorer::notices::Notices;
use crate::explorer::workers::Worker;
use crate::view::View;

/// Marks go when their view is left. Kept morphs follow a move, and wait out of sight after a jump.
#[derive(Default)]
pub struct MorphPreview {
    chain: Option<MorphChain>,
    /// The chain's places on the screen, if it is in sight.
    kept: Vec<Place>,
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

    /// The marks, in the picture that the kept morphs make.
    pub fn marks(&self) -> Vec<Mark> {
        self.marks.as_ref().map(|marks| marks.shown(&self.kept)).unwrap_or_default()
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

    /// Catches up with the view, and with any change to the chain.
    pub fn follow(&mut self, navigator: &Navigator) {
        self.marks.take_if(|marks| marks.view != *navigator.view());
        let places = self.chain.as_ref().and_then(|chain| chain.places_in(&navigator.shown()));
        self.kept = places.unwrap_or_default();
    }

    /// Adds a morph to the chain that is in sight, or else starts another chain.
    pub fn keep(&mut self, place: Place, view: &View) {
        match self.chain.as_mut().filter(|_| !self.kept.is_empty()) {
            Some(chain) => chain.push(place, view),
            None => self.chain = Some(MorphChain { view: view.clone(), places: vec![place] }),
        }
    }

    pub fn drop_last(&mut self) {
        if let Some(chain) = self.chain.as_mut().filter(|_| !self.kept.is_empty()) {
            chain.places.pop();
        }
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
