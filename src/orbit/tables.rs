//! What the engines need of a reference orbit besides its values.

use super::LOG2_SPARE_ZOOM;
use super::bla_table::{self, BlaStep};
use super::plane::{PASSAGE_PIXELS, ParabolicPassage, RenormalisedPlane};
use super::record::OrbitKey;
use super::reference::Reference;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::FloatExp;

/// The precision of the least precise arithmetic, which is two f32 limbs.
const MIN_BITS: i64 = 46;

pub struct Tables {
    pub bla_table: Vec<BlaStep>,
    pub planes: Vec<RenormalisedPlane>,
}

impl Tables {
    pub fn new(reference: &Reference, key: &OrbitKey, control: &Control) -> Result<Self> {
        let (bla_table, from_zero) = bla_table::build(reference);
        let mut planes = RenormalisedPlane::all(reference, &bla_table, &from_zero);
        ParabolicPassage::find(&mut planes, &key.centre, key.pitch(), control)?;
        Ok(Self { bla_table, planes })
    }

    /// If a parabolic passage makes the rest of the orbit needless at `pitch`, returns the finest
    /// pitch at which it does, and drops the planes that lie beyond the passage.
    pub fn end_at_passage(&mut self, pitch: FloatExp) -> Option<FloatExp> {
        let at = self.planes.iter().position(|plane| plane.passage.is_some())?;
        let is_resolved = |pitch: &FloatExp| {
            let plane = &self.planes[at];
            plane.is_in_sight(*pitch) && plane.exact_reach(*pitch, MIN_BITS) >= PASSAGE_PIXELS
        };
        let finer = (0..=LOG2_SPARE_ZOOM).map(|halvings| pitch * FloatExp::new(1.0, -halvings));
        let finest = finer.take_while(is_resolved).last()?;
        self.planes.drain(..at);
        Some(finest)
    }
}
