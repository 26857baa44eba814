//! How deep a chain of morphs will go, from the present picture's orbit alone.
//!
//! Call a minibrot's size over the square of the view's half-height its *relative size*. A morph
//! takes the place u of its picture to m + k·u² in the last. The minibrot at u has the orbit of the
//! one there, after a beginning that multiplies both dz/dc and dz/dz₁ by the derivative of that
//! map in the plane. A size is the inverse of their product, so the relative size falls by |2k·u|².

use crate::control::Control;
use crate::discover::{Located, Place, SEARCH_RADII, SearchDisc};
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::orbit::Orbit;
use crate::orbit::minibrot::{DOUBLING_SCALE, FRAMING_ZOOM};
use crate::view::View;

/// A wider disc, in half-heights, would reach far beyond what the orbit was made for.
const MAX_RADIUS: f64 = 1.0;

/// About the zoom after morphs at these `places`, or `None` if one has no minibrot.
pub fn final_zoom(
    view: &View,
    places: &[Place],
    orbit: &Orbit,
    max_period: u64,
    control: &Control,
) -> Result<Option<FloatExp>> {
    let mut zoom = view.zoom.to_float_exp();
    let mut last_size = None;
    for (index, &place) in places.iter().enumerate() {
        let is_about_last = place.distance(Place::default()) < SEARCH_RADII[0];
        let size = match last_size.filter(|_| is_about_last) {
            Some(size) => size,
            None => {
                let (source, stretching) = source_of(place, &places[..index]);
                let discs = SearchDisc::around(view, source, stretching.recip(), max_period)
                    .map(|disc| SearchDisc { radius: disc.radius.min(MAX_RADIUS), ..disc });
                let located = Located::first(discs, |disc| disc.locate_in(orbit, control))?;
                let Some(located) = located else { return Ok(None) };
                let shrinking = view.zoom.to_float_exp() / (zoom * stretching);
                located.root.size * shrinking * shrinking
            }
        };
        zoom = (zoom * FRAMING_ZOOM / size).sqrt();
        last_size = Some(size);
    }
    Ok(Some(zoom))
}

/// The place of the plain picture that the `morphs` bring here, and how much longer a short
/// distance is there.
fn source_of(place: Place, morphs: &[Place]) -> (Place, f64) {
    morphs.iter().rev().fold((place, 1.0), |(place, stretching), &about| {
        let from_middle = place.distance(Place::default()).max(SEARCH_RADII[0]);
        (place.squared(about), stretching * 2.0 * DOUBLING_SCALE * from_middle)
    })
}
