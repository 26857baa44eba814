//! A chain of morphs that are kept in preview, and how it follows the view.
//!
//! A morph about a place m shows, at each place u, what the picture before it had at m + k·u². If
//! a move takes the plain picture's places p to a·p + b, the first morph's point moves with them,
//! and its picture is the old one with u taken to √a·u. That picture is the plain one of the next
//! morph, so each later point is multiplied by a further square root of a. A mirrored view
//! conjugates every place first.

use crate::explorer::navigation::Place;
use crate::numeric::Complex;
use crate::view::View;

/// A chain is shown in views within this factor of its own zoom.
const MAX_MAGNIFICATION: f64 = 64.0;
/// Its first point must also lie within this many half-heights of the middle.
const MAX_DISTANCE: f64 = 8.0;

#[derive(Clone)]
pub struct MorphChain {
    /// The view in which the first morph was kept.
    pub view: View,
    /// The first is a place in that view, and each other a place in the picture that the ones
    /// before it make.
    pub places: Vec<Place>,
    /// How far the preview was zoomed in when each was chosen.
    pub magnifications: Vec<f64>,
}

impl MorphChain {
    pub fn new(view: View, places: Vec<Place>) -> Self {
        Self { view, magnifications: vec![1.0; places.len()], places }
    }

    /// The chain's places in another view, or `None` if that is too far away to show it.
    pub fn places_in(&self, view: &View) -> Option<Vec<Place>> {
        if *view == self.view {
            return Some(self.places.clone());
        }
        let first = self.places.first()?.moved_between(&self.view, view);
        let magnifications = MAX_MAGNIFICATION.recip()..=MAX_MAGNIFICATION;
        let is_near = magnifications.contains(&self.factor(view, 0).norm())
            && first.distance(Place::default()) <= MAX_DISTANCE;
        let moved = |(index, &place): (usize, &Place)| match index {
            0 => first,
            _ => Place::from(self.factor(view, index) * self.mirrored(place.into(), view)),
        };
        is_near.then(|| self.places.iter().enumerate().map(moved).collect())
    }

    /// Adds a morph at a place of the preview that `view` shows.
    pub fn push(&mut self, place: Place, magnification: f64, view: &View) {
        self.places.push(self.unmoved(place, view));
        self.magnifications.push(magnification);
    }

    pub fn pop(&mut self) {
        self.places.pop();
        self.magnifications.pop();
    }

    /// Where a place of the preview that `view` shows lies in the chain's own picture.
    pub fn unmoved(&self, place: Place, view: &View) -> Place {
        if *view == self.view {
            return place;
        }
        self.mirrored(Complex::from(place) / self.factor(view, self.places.len()), view).into()
    }

    /// The factor by which going to `view` multiplies the places of the picture of so many morphs.
    fn factor(&self, view: &View, morphs: usize) -> Complex {
        let plain = Complex::from(Place::of_offset(self.view.offset(1.0, 0.0), view));
        (0..morphs).fold(plain, |factor, _| factor.sqrt())
    }

    fn mirrored(&self, place: Complex, view: &View) -> Complex {
        if view.flip == self.view.flip { place } else { place.conjugate() }
    }
}
