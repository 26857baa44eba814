//! Keeps a fair sample of the pixels that it is offered: bottom-k sampling.

use crate::engine::Sample;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The pixels whose sites hash lowest. So the tiles' order and size do not matter, and each run
/// of them from the first is itself spread over the picture.
pub struct Selection {
    capacity: usize,
    kept: BTreeMap<u64, ([i32; 2], Sample)>,
    highest_rank: u64,
    pub offered: u64,
}

impl Selection {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, kept: BTreeMap::new(), highest_rank: u64::MAX, offered: 0 }
    }

    pub fn offer(&mut self, site: [i32; 2], sample: Sample) {
        self.offered += 1;
        let mut hasher = DefaultHasher::new();
        site.hash(&mut hasher);
        let rank = hasher.finish();
        if rank <= self.highest_rank {
            self.kept.insert(rank, (site, sample));
            if self.kept.len() > self.capacity {
                self.highest_rank =
                    self.kept.pop_last().map_or(self.highest_rank, |(rank, _)| rank);
            }
        }
    }

    pub fn pixels(&self) -> (Vec<[i32; 2]>, Vec<Sample>) {
        self.kept.values().copied().unzip()
    }
}
