//! The components that meet at a neutral cycle of the tower, right up to their edges.

use super::SiteBox;
use crate::numeric::Complex;
use crate::orbit::{Jump, Level, Tower};
use crate::view::Lattice;
use std::sync::Arc;

#[derive(Clone)]
pub struct NeutralCycle(Arc<(Jump, Level)>);

/// The test for the sites of one lattice, which is measured in the cycle's level.
pub struct NeutralCycleTest {
    cycle: NeutralCycle,
    origin: Complex,
    unit: Complex,
}

impl NeutralCycle {
    pub fn all(tower: &Tower) -> Vec<Self> {
        // The jumps of one level are at the same cycle.
        let firsts = tower.jumps.chunk_by(|a, b| a.level == b.level).map(|jumps| &jumps[0]);
        firsts
            .map(|jump| Self(Arc::new((jump.clone(), tower.levels[jump.level].clone()))))
            .collect()
    }

    /// `None` if no site within the `bounds` can pass.
    pub fn test_for(&self, lattice: &Lattice, bounds: SiteBox) -> Option<NeutralCycleTest> {
        let (jump, level) = &*self.0;
        let [origin, unit] =
            [lattice.origin, lattice.unit].map(|offset| (offset * level.factor).to_complex());
        let may_pass = jump.may_attract(origin + unit * bounds.middle, (unit * bounds.half).norm());
        may_pass.then(|| NeutralCycleTest { cycle: self.clone(), origin, unit })
    }
}

impl NeutralCycleTest {
    #[inline]
    pub fn passes(&self, site: Complex) -> bool {
        let (jump, level) = &*self.cycle.0;
        jump.attracts(level, self.origin + self.unit * site)
    }
}
