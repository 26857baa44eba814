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
        let [from, to] = [self, other].map(Self::mapping);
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

    fn mapping(&self) -> Mapping {
        let fit = Fit::new(&Colouring::of_layers(Vec::new()), None, self, ANY_SIZE);
        fit.of(Signal::Count, Transfer::Auto).mapping(true)
    }
}
