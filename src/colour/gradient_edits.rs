//! Whole gradients made from others, or from a seed.

use super::palette::TABLE_LENGTH;
use super::{Blend, Gradient, Layer, Palette, Srgb, Stop, oklab};
use std::f64::consts::TAU;

impl Gradient {
    /// A ring from dark to light and back, through one family of hues and then another.
    pub fn random(seed: u32) -> Self {
        // Steele, Lea and Flood's SplitMix64.
        let mut state = u64::from(seed);
        let mut unit = || {
            state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let bits = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            ((bits ^ (bits >> 31)) >> 11) as f64 / (1u64 << 53) as f64
        };
        let first = unit();
        let apart = 0.25 + 0.5 * unit();
        let chroma = 0.08 + 0.1 * unit();
        let drifts = [unit(), unit()].map(|drift| 0.4 * (drift - 0.5));
        let colour = |(step, lightness): (usize, f64)| {
            let side = step / 5;
            let lightness = lightness + 0.06 * (unit() - 0.5);
            let hue = (first + apart * side as f64 + drifts[side] * lightness) * TAU;
            let chroma = chroma * (4.2 * lightness * (1.0 - lightness)).min(1.0);
            Srgb::from_linear(oklab::to_linear([lightness, chroma * hue.cos(), chroma * hue.sin()]))
        };
        let ring = [0.18, 0.38, 0.58, 0.78, 0.95, 0.8, 0.6, 0.38];
        Self::even(ring.into_iter().enumerate().map(colour).collect(), Blend::Oklab)
    }

    #[must_use]
    pub fn reversed(&self, is_ring: bool) -> Self {
        let mut stops = self.stops(is_ring);
        // A step holds its colour until the next stop, which is then where that colour begins.
        let ends: Vec<f64> = match self.blend {
            Blend::Steps => {
                let last = if is_ring { stops[0].position + 1.0 } else { 1.0 };
                stops.iter().skip(1).map(|stop| stop.position).chain([last]).collect()
            }
            _ => stops.iter().map(|stop| stop.position).collect(),
        };
        for (stop, end) in stops.iter_mut().zip(ends) {
            stop.position = if is_ring { (1.0 - end).rem_euclid(1.0) } else { 1.0 - end };
        }
        stops.reverse();
        Self::from_stops(stops, self.blend)
    }

    /// The stop that would change nothing at this position.
    pub fn stop_at(&self, position: f64, is_ring: bool) -> Stop {
        let entry = ((position * TABLE_LENGTH as f64) as usize).min(TABLE_LENGTH - 1);
        let [red, green, blue, alpha] = self.entries(is_ring)[entry];
        let colour = Srgb([red, green, blue].map(|channel| (channel * 255.0).round() as u8));
        Stop { position, colour, opacity: (f64::from(alpha) * 1000.0).round() / 1000.0 }
    }

    /// How many times an evenly spaced ring repeats a shorter one.
    pub fn repeats(&self) -> usize {
        let colours = &self.colours;
        let is_plain = self.positions.is_empty() && self.opacities.is_empty();
        let is_period = |period: &usize| {
            colours.len().is_multiple_of(*period)
                && colours[*period..] == colours[..colours.len() - period]
        };
        (2..colours.len())
            .find(is_period)
            .filter(|_| is_plain)
            .map_or(1, |period| colours.len() / period)
    }
}

impl Layer {
    /// Replaces a ring that repeats by one of its repeats, turned that many times as fast. The
    /// picture stays the same.
    pub fn fold_repeats(&mut self) {
        let mut gradient = self.palette.gradient();
        let repeats = gradient.repeats();
        let is_full = gradient.colours.len() == TABLE_LENGTH;
        gradient.colours.truncate(gradient.colours.len() / repeats);
        // With a colour for each entry of the table, only the table's own blend was ever seen.
        gradient.blend = match gradient.blend {
            Blend::Steps | Blend::CosineSteps if is_full => Blend::Steps,
            _ if is_full => Blend::Linear,
            blend => blend,
        };
        self.palette = Palette::Custom(gradient);
        for setting in [&mut self.density, &mut self.offset, &mut self.phase] {
            *setting *= repeats as f64;
        }
    }
}
