//! What the engines need of a reference orbit besides its values.

use super::SPARE_OCTAVES;
use super::gate::Gate;
use super::plane::{GATE_PIXELS, Plane};
use super::record::Key;
use super::reference::Reference;
use super::skips::{self, Jump};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::FloatExp;

/// The least precise arithmetic's.
const MIN_BITS: i64 = 46;

pub struct Tables {
    pub jumps: Vec<Jump>,
    pub planes: Vec<Plane>,
}

impl Tables {
    pub fn new(reference: &Reference, key: &Key, control: &Control) -> Result<Self> {
        let (jumps, from_zero) = skips::table(reference);
        let mut planes = Plane::all(reference, &jumps, &from_zero);
        Gate::open(&mut planes, &key.centre, key.pitch(), control)?;
        Ok(Self { jumps, planes })
    }

    /// The finest pitch down to which a gate makes the rest of the orbit needless, if that is well
    /// below `pitch`. It then drops the planes that lie beyond the gate.
    pub fn end_at_gate(&mut self, pitch: FloatExp) -> Option<FloatExp> {
        let at = self.planes.iter().position(|plane| plane.gate.is_some())?;
        let is_resolved = |pitch: &FloatExp| {
            let plane = &self.planes[at];
            plane.is_in_sight(*pitch) && plane.exact_reach(*pitch, MIN_BITS) >= GATE_PIXELS
        };
        let finer = (1..=SPARE_OCTAVES).map(|octaves| pitch * FloatExp::new(1.0, -octaves));
        let finest = finer.take_while(is_resolved).last()?;
        self.planes.drain(..at);
        Some(finest)
    }
}
