//! How colours pass from one scale to another during a zoom.

use super::fit::Fit;
use super::mapping::Mapping;
use super::{Colouring, Scale, Signal, Transfer};
use crate::view::Size;

/// Enough to split the widest gap between two counts to f32's precision of the narrowest spread.
const HALVINGS: u32 = 48;
/// Only the curves of distance depend on the size.
const ANY_SIZE: Size = Size { width: 1, height: 1 };

impl Scale {
    /// As [`Self::towards`], but each count's colour moves at an even pace. Blending the counts
    /// themselves would do most of the change at once, when one spread is many times the other.
    pub fn glide(&self, other: &Self, share: f64) -> Self {
        let [from, to] = [self, other].map(|scale| scale.mapping(Transfer::Auto, 1.0));
        let blend = |before: f64, after: f64| {
            from.turns_at(before) * (1.0 - share) + to.turns_at(after) * share
        };
        let between = |(&before, &after): (&f64, &f64)| {
            let wanted = blend(before, after);
            let mut low = before.min(after);
            let mut high = before.max(after);
            for _ in 0..HALVINGS {
                let middle = low.midpoint(high);
                *if blend(middle, middle) < wanted { &mut low } else { &mut high } = middle;
            }
            high
        };
        let mut scale = self.towards(other, share);
        scale.quantiles = self.quantiles.iter().zip(&other.quantiles).map(between).collect();
        scale
    }

    /// How far a typical count of `other` moves round the palette when `other` replaces this scale,
    /// in the units of [`Colouring::offset`]. It is measured in the lowest layer whose ring is
    /// fitted to the counts. It is zero for colours that are anchored or locked.
    pub fn drift(&self, other: &Self, colouring: &Colouring) -> f64 {
        let mut layers = colouring.visible_layers().map(|(_, layer)| layer);
        let fitted = layers
            .find(|layer| layer.repeat && layer.signal.is_count() && layer.transfer.is_fitted());
        let Some(layer) = fitted.filter(|_| !colouring.anchored && !colouring.is_locked_by_user())
        else {
            return 0.0;
        };
        let [from, to] =
            [self, other].map(|scale| scale.mapping(layer.transfer, colouring.density));
        let gain = |&count: &f64| to.turns_at(count) - from.turns_at(count);
        let mut gains: Vec<f64> = other.quantiles.iter().map(gain).collect();
        gains.sort_unstable_by(f64::total_cmp);
        gains[gains.len() / 2]
    }

    fn mapping(&self, transfer: Transfer, density: f64) -> Mapping {
        let fit = Fit::new(&Colouring::of_layers(Vec::new()), None, self, ANY_SIZE);
        fit.of(Signal::Count, transfer).turned(density, 0.0).mapping(true)
    }
}
