//! The tower of return maps, in which a point is iterated with no reference.
//!
//! Each time that the reference orbit comes nearer to zero than ever before, its iterations so far
//! are a return map to a small disc about zero. That map is a [`Level`]. For a minibrot it is
//! Douady and Hubbard's renormalisation, but it need not be: the returns at the edge of a Siegel
//! disc serve as well. A point steps by the deepest level that holds it. Near a neutral cycle,
//! which it would circle for long without coming near zero, it takes a [`Jump`].
//!
//! `docs/internals/tower.md` has a diagram, and derives the tolerances.

mod bivariate;
mod build;
mod composer;
mod expansion;
mod jump;
mod level;
mod places;
mod rules;

pub use bivariate::{ORDERS, ROWS, Row};
pub use jump::{Jump, JumpRow, MAX_JUMPS};
pub use level::Level;
pub(super) use places::Places;
pub use rules::{
    FEW_ROWS, JumpRules, LevelRules, MAX_LEVELS, MIN_NORM, SERVED_PIXELS, Terms, TowerRules,
};

use super::bla_table::BlaStep;
use super::ending::Purpose;
use super::record::OrbitKey;
use super::steps::Steps;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::FloatExp;

/// The precision of the least precise arithmetic, which is two f32 limbs.
const MIN_BITS: i64 = 46;

#[derive(Clone)]
pub struct Tower {
    /// The first is z² + c itself. Each later one has a longer period and a smaller disc.
    pub levels: Vec<Level>,
    pub jumps: Vec<Jump>,
    /// Whether the centre stays in exact levels for as long as the points in sight keep together.
    holds_centre: bool,
}

impl Tower {
    /// It has the levels that a view needs when its pitch is `spare_zoom` times that of the `key`.
    pub(super) fn new(
        steps: &Steps,
        bla_table: &[BlaStep],
        key: &OrbitKey,
        spare_zoom: f64,
        purpose: Purpose,
        control: &Control,
    ) -> Result<Self> {
        let mut levels = build::stored_levels(Places { steps, bla_table }, control)?;
        let jumps = Jump::all(&mut levels, &key.centre, key.pitch(), purpose, control)?;
        let length = bla_table[bla_table.len() - 1].iteration;
        let pitches = [key.pitch(), key.pitch() * spare_zoom];
        let holds_centre = build::extend(&mut levels, length, pitches, control)?;
        Ok(Self { levels, jumps, holds_centre })
    }

    /// How the points of a lattice with this `pitch` use it, in an arithmetic of so many `bits`.
    pub fn rules(&self, pitch: FloatExp, bits: i64) -> TowerRules<'_> {
        TowerRules::new(&self.levels, &self.jumps, pitch, bits)
    }

    /// The level in which all points of a view with this `pitch` can start in any arithmetic, if
    /// they need no more of the reference orbit.
    pub(super) fn level_for_all(&self, pitch: FloatExp) -> Option<&Level> {
        self.rules(pitch, MIN_BITS).level_for_all(self.holds_centre)
    }
}
