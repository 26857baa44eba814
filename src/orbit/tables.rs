//! What the engines need of a reference orbit besides its values.

use super::LOG2_SPARE_ZOOM;
use super::bla_table::{self, BlaStep};
use super::ending::Ending;
use super::ending::Purpose;
use super::record::OrbitKey;
use super::reference::Reference;
use super::tower::Tower;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::power_of_two;

/// A level in which a pixel is larger than one over this serves too few points to pay.
const MIN_LEVEL_PIXELS: f64 = 256.0;
/// The finest pitch that the tower serves is sought in steps of two to this power.
const LOG2_ZOOM_STEP: usize = 2;

pub struct Tables {
    pub bla_table: Vec<BlaStep>,
    pub tower: Tower,
}

impl Tables {
    pub fn new(
        reference: &Reference,
        key: &OrbitKey,
        purpose: Purpose,
        control: &Control,
    ) -> Result<Self> {
        Self::with_spare_zoom(reference, key, MIN_LEVEL_PIXELS, purpose, control)
    }

    /// The tables of an orbit that ends here, if its tower makes the rest needless.
    pub fn ending_in_tower(
        reference: &Reference,
        key: &OrbitKey,
        control: &Control,
    ) -> Result<Option<(Ending, Self)>> {
        let spare_zoom = MIN_LEVEL_PIXELS * power_of_two(-LOG2_SPARE_ZOOM);
        let tables =
            Self::with_spare_zoom(reference, key, spare_zoom, Purpose::Mandelbrot, control)?;
        let ending = |halvings: i64| {
            let finest = key.pitch() * power_of_two(-halvings);
            let size = tables.tower.level_for_all(finest)?.size();
            Some(Ending::InTower { finest, size })
        };
        let ending = (0..=LOG2_SPARE_ZOOM).step_by(LOG2_ZOOM_STEP).map_while(ending).last();
        Ok(ending.map(|ending| (ending, tables)))
    }

    fn with_spare_zoom(
        reference: &Reference,
        key: &OrbitKey,
        spare_zoom: f64,
        purpose: Purpose,
        control: &Control,
    ) -> Result<Self> {
        let bla_table = bla_table::build(reference);
        let tower = Tower::new(&reference.steps, &bla_table, key, spare_zoom, purpose, control)?;
        Ok(Self { bla_table, tower })
    }
}
