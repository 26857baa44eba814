//! A slab: a stretch of an orbit that is computed at once, before its steps are asked for.

use crate::orbit::exact::{ExactOrbit, FixedComplex, Leading};

pub struct Slab {
    pub segments: Vec<Segment>,
    pub end: FixedComplex,
}

pub struct Segment {
    pub start: FixedComplex,
    /// The precision that each step kept.
    pub bits: u32,
    /// z after each step.
    pub values: Vec<Leading>,
}

/// How far a slab has been handed out.
pub struct SlabCursor {
    slab: Slab,
    segment: usize,
    taken: usize,
}

impl SlabCursor {
    pub fn new(slab: Slab) -> Self {
        Self { slab, segment: 0, taken: 0 }
    }

    /// The precision that the next step kept, or `None` after the last step.
    pub fn next_bits(&self) -> Option<u32> {
        let segments = &self.slab.segments[self.segment..];
        Some(segments.get(usize::from(self.taken == segments[0].values.len()))?.bits)
    }

    pub fn is_used_up(&self) -> bool {
        self.next_bits().is_none()
    }

    pub fn advance(&mut self) {
        if self.taken == self.slab.segments[self.segment].values.len() {
            self.segment += 1;
            self.taken = 0;
        }
        self.taken += 1;
    }

    pub fn value(&self) -> &Leading {
        &self.slab.segments[self.segment].values[self.taken - 1]
    }

    /// All the bits of the present z, for which `scratch` takes the segment's steps again.
    pub fn z(&self, scratch: &mut dyn ExactOrbit) -> FixedComplex {
        if self.is_used_up() {
            return self.slab.end.clone();
        }
        let segment = &self.slab.segments[self.segment];
        scratch.set_z(&segment.start);
        (0..self.taken).for_each(|_| _ = scratch.step(segment.bits));
        scratch.z()
    }
}
