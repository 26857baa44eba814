//! What one frame is painted with, and how one look gives way to the next.
//!
//! An even mixture of two looks is a grey fog wherever their hues are opposed. So the new look starts
//! at the set and spreads outward along the counts, and only a soft front mixes the two. Where it has
//! come to is painted as a third colouring, the *matte*.

use crate::colour::{
    self, Colouring, Gradient, Layer, Mask, Painter, Palette, Scale, Signal, Srgb, Transfer, srgb,
};
use crate::engine::Tile;
use crate::export::video::direction::Adjustment;
use crate::export::video::pixels::luma_of;
use crate::view::{Frame, Size};

/// The front covers this share of the picture.
const FRONT: f64 = 0.25;

#[derive(Clone)]
pub struct Blend {
    pub scale: Scale,
    pub look: Colouring,
    /// In a fade, the next look and its share of the picture.
    pub fade: Option<(Colouring, f64)>,
}

impl Blend {
    #[must_use]
    pub fn adjusted(mut self, adjustment: Adjustment) -> Self {
        adjustment.apply_to(&mut self.look);
        self.fade.iter_mut().for_each(|(next, _)| adjustment.apply_to(next));
        self
    }

    /// For frames of `size`: the look's painter, and in a fade the next look's and the matte's.
    pub fn painters(&self, size: Size, flip: bool) -> Vec<Painter> {
        let painter = |colouring: &Colouring| Painter::new(colouring, &self.scale, size, flip);
        let fade =
            self.fade.iter().flat_map(|(next, share)| [painter(next), painter(&matte(*share))]);
        std::iter::once(painter(&self.look)).chain(fade).collect()
    }

    /// The look that the frame has most of.
    pub fn into_main_look(self) -> Colouring {
        self.fade.filter(|(_, share)| *share > 0.5).map_or(self.look, |(next, _)| next)
    }

    /// The mean luma of a frame like `end` whose probe is the `tile`, from 0 to 255.
    pub fn mean_luma(&self, tile: &Tile, end: &Frame) -> f64 {
        let mut colours = vec![[0.0; 3]; tile.samples.len()];
        paint(&self.painters(end.size, end.view.flip), tile, &mut colours);
        let lumas = colours.iter().map(|colour| f64::from(luma_of(colour.map(srgb::encode))));
        255.0 * lumas.sum::<f64>() / colours.len() as f64
    }
}

/// Gives each sample of a `tile` its colour by a blend's [painters](Blend::painters). Twin:
/// `paint_sample` in `shaders/video/rings.wesl`.
pub fn paint(painters: &[Painter], tile: &Tile, colours: &mut [[f32; 3]]) {
    colours.fill([0.0; 3]);
    painters[0].add(&tile.samples, &tile.details, 1.0, colours);
    let [_, next, matte] = painters else { return };
    let [next, matte] = [next, matte].map(|painter| {
        let mut painted = vec![[0.0; 3]; colours.len()];
        painter.add(&tile.samples, &tile.details, 1.0, &mut painted);
        painted
    });
    for ((colour, next), [share, ..]) in colours.iter_mut().zip(next).zip(matte) {
        *colour =
            [0, 1, 2].map(|channel| colour[channel] + share * (next[channel] - colour[channel]));
    }
}

/// A colouring that is white where a fade that has come this `share` of the way shows the next look,
/// and black where it shows the old.
fn matte(share: f64) -> Colouring {
    let from = (1.0 + FRONT) * (1.0 - share) - FRONT;
    let mask =
        Mask { signal: Signal::Count, transfer: Transfer::Histogram, from, to: from + FRONT };
    let palette = Palette::Custom(Gradient::even(vec![Srgb([255; 3]); 2], colour::Blend::Steps));
    let layer = Layer { palette, mask: Some(mask), ..Layer::default() };
    Colouring {
        interior: Srgb::from_linear([share as f32; 3]),
        ..Colouring::of_layers(vec![layer])
    }
}
