//! Views changed about a place in the picture.

use crate::discover::Place;
use crate::numeric::FloatExp;
use crate::view::View;

/// The `wanted` view, unless it is past the limits of a view.
pub fn within_limits(wanted: View, otherwise: &View) -> View {
    wanted.checked().unwrap_or_else(|_| otherwise.clone())
}

/// The view zoomed so that the point at `anchor` stays there.
pub fn magnified(view: &View, doublings: f64, anchor: Place) -> View {
    let zoomed = view.with_zoom(view.zoom.to_float_exp() * FloatExp::from_log2(doublings));
    let shift = view.offset(anchor.right, anchor.up) - zoomed.offset(anchor.right, anchor.up);
    within_limits(zoomed.moved(shift), view)
}

/// The view whose picture is this one's turned anticlockwise.
pub fn turned(view: &View, degrees: f64) -> View {
    let rotation = view.rotation + if view.flip { degrees } else { -degrees };
    View { rotation: rotation.rem_euclid(360.0), ..view.clone() }
}
