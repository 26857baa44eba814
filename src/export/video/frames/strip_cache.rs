//! The strips that a preview has used lately, so that going back over a dive samples nothing again.

use crate::control::lock;
use crate::error::Result;
use crate::export::video::map::{Strip, Tier};
use std::sync::{Arc, Mutex};

/// A strip's tier, its number, the limit that it was asked for with, and whether it is on the GPU.
type Key = (Tier, u32, u64, bool);

/// It serves one sampler. The default holds nothing.
#[derive(Default)]
pub struct StripCache {
    max_bytes: u64,
    /// The one that was used last comes last.
    strips: Mutex<Vec<(Key, Arc<Strip>)>>,
}

impl StripCache {
    pub fn new(max_bytes: u64) -> Self {
        Self { max_bytes, ..Self::default() }
    }

    /// Lets go of strips that a fault of the GPU may have spoiled.
    pub(super) fn clear(&self) {
        lock(&self.strips).clear();
    }

    pub(super) fn get(&self, key: Key, make: impl FnOnce() -> Result<Strip>) -> Result<Arc<Strip>> {
        let known = lock(&self.strips).extract_if(.., |(own, _)| *own == key).next();
        let strip = known.map_or_else(|| make().map(Arc::new), |(_, strip)| Ok(strip))?;
        let mut strips = lock(&self.strips);
        strips.push((key, strip.clone()));
        let mut bytes: u64 = strips.iter().map(|(_, strip)| strip.layout.bytes()).sum();
        while bytes > self.max_bytes {
            bytes -= strips.remove(0).1.layout.bytes();
        }
        Ok(strip)
    }
}
