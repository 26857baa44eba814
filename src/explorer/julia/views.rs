//! Which view of a Julia set goes with a view of the Mandelbrot set.
//!
//! About c the two sets look alike (Tan Lei), and the Julia set is larger by its sensitivity. That
//! part of it is the image of the part about zero, which is therefore as large as its square root.

use crate::numeric::FloatExp;
use crate::view::{Centre, View};

/// The part of the Julia set of `c` that the `mandelbrot` view shows, doubled about zero.
pub fn julia_view(mandelbrot: &View, c: Centre, sensitivity: FloatExp) -> View {
    let whole = View::whole_julia_set(c);
    // This takes in the middle of the sides of a wide window.
    let radius = mandelbrot.half_height() * 2.0;
    let half_height = (radius * sensitivity).sqrt();
    if half_height >= whole.half_height() {
        return whole;
    }
    let View { rotation, flip, .. } = *mandelbrot;
    View { rotation: rotation / 2.0, flip, ..whole.with_zoom(FloatExp::from(2.0) / half_height) }
}

/// A view about `c` that is as deep as its digits suggest.
pub fn mandelbrot_view(c: &Centre) -> View {
    let home = View::home();
    let places = c.re.places().max(c.im.places()) as f64;
    let depth = places - Centre::places_for(FloatExp::ONE) as f64;
    let zoom = FloatExp::from_log2(depth * std::f64::consts::LOG2_10).max(home.zoom.to_float_exp());
    View { centre: c.clone(), ..home.with_zoom(zoom) }
}
