//! How one look gives way to the next.
//!
//! An even mixture of two looks is a grey fog wherever their hues are opposed. So the new look starts
//! at the set and spreads outward along the counts, and only a soft front mixes the two.

use crate::colour::{Blend, Colouring, Gradient, Layer, Mask, Palette, Signal, Srgb, Transfer};

/// The front covers this share of the picture.
const FRONT: f64 = 0.25;

/// A colouring that is white where a fade that has come this `share` of the way shows the new look,
/// and black where it shows the old.
pub fn matte(share: f64) -> Colouring {
    let from = (1.0 + FRONT) * (1.0 - share) - FRONT;
    let mask =
        Mask { signal: Signal::Count, transfer: Transfer::Histogram, from, to: from + FRONT };
    let palette = Palette::Custom(Gradient::even(vec![Srgb([255; 3]); 2], Blend::Steps));
    let layer = Layer { palette, mask: Some(mask), ..Layer::default() };
    Colouring {
        interior: Srgb::from_linear([share as f32; 3]),
        ..Colouring::of_layers(vec![layer])
    }
}
