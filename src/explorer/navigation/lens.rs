//! The part of a morph's preview that is on the screen.

use super::moves::magnified;
use crate::discover::Place;
use crate::numeric::Complex;
use crate::view::View;
use std::ops::RangeInclusive;

/// The shader squares places in f32, which is not enough for more.
const MAGNIFICATIONS: RangeInclusive<f64> = 0.25..=256.0;
/// The screen's middle stays within so many half-heights of the preview's.
const MAX_DISTANCE: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The preview's place that is in the middle of the screen.
    pub middle: Place,
    pub magnification: f64,
}

impl Default for Lens {
    fn default() -> Self {
        Self { middle: Place::default(), magnification: 1.0 }
    }
}

impl Lens {
    pub fn in_preview(self, on_screen: Place) -> Place {
        (Complex::from(self.middle) + Complex::from(on_screen) * self.magnification.recip()).into()
    }

    pub fn on_screen(self, in_preview: Place) -> Place {
        ((Complex::from(in_preview) - Complex::from(self.middle)) * self.magnification).into()
    }

    /// The lens that has this place of the screen in its middle.
    pub fn centred_on(self, on_screen: Place) -> Self {
        let middle = self.in_preview(on_screen);
        let [right, up] = [middle.right, middle.up].map(|at| at.clamp(-MAX_DISTANCE, MAX_DISTANCE));
        Self { middle: Place { right, up }, ..self }
    }

    /// The lens zoomed so that what is at `anchor` stays there.
    pub fn zoomed(self, doublings: f64, anchor: Place) -> Self {
        let (min, max) = MAGNIFICATIONS.into_inner();
        let magnification = (self.magnification * doublings.exp2()).clamp(min, max);
        let zoomed = Self { middle: self.in_preview(anchor), magnification };
        zoomed.centred_on(Place { right: -anchor.right, up: -anchor.up })
    }

    /// The view that shows what this lens would show of `view`.
    pub fn applied_to(self, view: View) -> View {
        if self == Self::default() {
            return view;
        }
        let zoomed = magnified(&view, self.magnification.log2(), Place::default());
        zoomed.moved(view.offset(self.middle.right, self.middle.up))
    }
}
