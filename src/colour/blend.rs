//! Blend modes, on sRGB values as the W3C's Compositing and Blending defines them.
//! Twin: `shaders/colour/blend.wesl`.

use super::vector_math::{each, mix};
use serde::{Deserialize, Serialize};

/// How a layer's colour is combined with the colour below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Normal,
    Multiply,
    Screen,
    Overlay,
    SoftLight,
    Add,
    Hue,
    Colour,
    Luminosity,
}

/// Red, green and blue, each for a block of samples.
pub(super) type Colours<const N: usize> = [[f32; N]; 3];
type Colour = [f32; 3];

impl Mode {
    pub const ALL: [Self; 9] = [
        Self::Normal,
        Self::Multiply,
        Self::Screen,
        Self::Overlay,
        Self::SoftLight,
        Self::Add,
        Self::Hue,
        Self::Colour,
        Self::Luminosity,
    ];

    #[inline(always)]
    pub(super) fn lay<const N: usize>(
        self,
        below: &mut Colours<N>,
        own: &Colours<N>,
        alpha: &[f32; N],
    ) {
        let mut layer = Blending { below, own, alpha };
        match self {
            Self::Normal => layer.by_channel(|_, own| own),
            Self::Multiply => layer.by_channel(|below, own| below * own),
            Self::Screen => layer.by_channel(screen),
            Self::Overlay => layer.by_channel(overlay),
            Self::SoftLight => layer.by_channel(soft_light),
            Self::Add => layer.by_channel(|below, own| (below + own).min(1.0)),
            Self::Hue => layer.by_colour(hue),
            Self::Colour => layer.by_colour(|below, own| with_luma(own, luma(below))),
            Self::Luminosity => layer.by_colour(|below, own| with_luma(below, luma(own))),
        }
    }
}

struct Blending<'a, const N: usize> {
    below: &'a mut Colours<N>,
    own: &'a Colours<N>,
    alpha: &'a [f32; N],
}

impl<const N: usize> Blending<'_, N> {
    #[inline(always)]
    fn by_channel(&mut self, blend: impl Fn(f32, f32) -> f32) {
        for (below, own) in self.below.iter_mut().zip(self.own) {
            *below = each(|k| mix(below[k], blend(below[k], own[k]), self.alpha[k]));
        }
    }

    #[inline(always)]
    fn by_colour(&mut self, blend: impl Fn(Colour, Colour) -> Colour) {
        let [red, green, blue] = &mut *self.below;
        let own = self.own;
        for k in 0..N {
            let [r, g, b] = blend([red[k], green[k], blue[k]], [own[0][k], own[1][k], own[2][k]]);
            red[k] = mix(red[k], r, self.alpha[k]);
            green[k] = mix(green[k], g, self.alpha[k]);
            blue[k] = mix(blue[k], b, self.alpha[k]);
        }
    }
}

#[inline(always)]
fn screen(below: f32, own: f32) -> f32 {
    below + own - below * own
}

#[inline(always)]
fn overlay(below: f32, own: f32) -> f32 {
    if below <= 0.5 { 2.0 * below * own } else { screen(2.0 * below - 1.0, own) }
}

#[inline(always)]
fn soft_light(below: f32, own: f32) -> f32 {
    let lifted =
        if below <= 0.25 { ((16.0 * below - 12.0) * below + 4.0) * below } else { below.sqrt() };
    below + (2.0 * own - 1.0) * if own <= 0.5 { below * (1.0 - below) } else { lifted - below }
}

#[inline(always)]
fn hue(below: Colour, own: Colour) -> Colour {
    let (low, high) = extremes(below);
    let (own_low, own_high) = extremes(own);
    // A grey has no hue, and rounding must not give it one.
    let gain = (high - low) / (own_high - own_low).max(1e-3);
    with_luma([own[0] * gain, own[1] * gain, own[2] * gain], luma(below))
}

#[inline(always)]
pub(super) fn luma([red, green, blue]: Colour) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

#[inline(always)]
fn extremes([red, green, blue]: Colour) -> (f32, f32) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

/// The colour with another luma. It gives up as much saturation as it must to stay within range.
#[inline(always)]
fn with_luma(colour: Colour, wanted: f32) -> Colour {
    let own = luma(colour);
    let (low, high) = extremes(colour);
    let room = (wanted / (own - low).max(1e-6)).min((1.0 - wanted) / (high - own).max(1e-6));
    let moved = |channel: f32| wanted + (channel - own) * room.min(1.0);
    [moved(colour[0]), moved(colour[1]), moved(colour[2])]
}
