//! Steele, Lea and Flood's SplitMix64, which no library's update can change.

use std::ops::Range;

pub struct Random(pub u64);

impl Random {
    pub fn within(&mut self, range: Range<f64>) -> f64 {
        range.start + self.share() * (range.end - range.start)
    }

    /// `None` if there are no `items`.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get((self.share() * items.len() as f64) as usize).copied()
    }

    /// From 0 up to 1.
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }
}
