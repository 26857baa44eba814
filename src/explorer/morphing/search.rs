//! Searches for the minibrot of lowest period near a place in the picture.

use crate::control::Control;
use crate::error::Result;
use crate::explorer::navigation::Place;
use crate::formats::Location;
use crate::orbit::minibrot::{Minibrot, Pace, Root, Search};
use crate::render::limit;
use crate::view::View;

/// The radii around the cursor that are searched in turn, in half-heights.
pub const SEARCH_RADII: [f64; 2] = [0.025, 0.12];

/// A minibrot, and the disc in which it was found.
#[derive(Clone)]
pub struct Found {
    pub root: Root,
    pub pace: Pace,
    disc: SearchDisc,
}

#[derive(Clone)]
pub struct SearchDisc {
    pub view: View,
    pub middle: Place,
    /// In half-heights.
    pub radius: f64,
    pub max_period: u64,
}

impl SearchDisc {
    pub fn locate(&self, control: &Control) -> Result<Option<Root>> {
        self.search(0.0).locate(control)
    }

    pub fn place_of(&self, root: &Root) -> Place {
        let Place { right, up } = Place::of_offset(root.offset, &self.view);
        Place { right: self.middle.right + right, up: self.middle.up + up }
    }

    fn search(&self, fraction: f64) -> Search<'_> {
        let offset = self.view.offset(self.middle.right, self.middle.up);
        let radius = self.view.half_height() * self.radius;
        Search { fraction, ..Search::new(&self.view, offset, radius, self.max_period) }
    }
}

impl Found {
    pub fn near(
        view: &View,
        middle: Place,
        iterations: u64,
        control: &Control,
    ) -> Result<Option<Self>> {
        let max_period = limit::max_period(iterations);
        for radius in SEARCH_RADII {
            let disc = SearchDisc { view: view.clone(), middle, radius, max_period };
            if let Some(root) = disc.locate(control)? {
                return Ok(Some(Self { root, pace: Pace::measure(&root, view), disc }));
            }
        }
        Ok(None)
    }

    /// The view that was searched.
    pub fn view(&self) -> &View {
        &self.disc.view
    }

    /// The minibrot, with the digits that a jump of this `fraction` of the way needs.
    pub fn refine(&self, fraction: f64, control: &Control) -> Result<Minibrot> {
        self.disc.search(fraction).refine(self.root, control)
    }

    /// Where the nucleus lies in any view.
    pub fn place_in(&self, view: &View) -> Place {
        self.disc.place_of(&self.root).moved_between(self.view(), view)
    }
}

/// The lowest period within a half-height of the middle, or 0 if there is no minibrot.
pub fn lowest_period(location: &Location, control: &Control) -> Result<u64> {
    let disc = SearchDisc {
        view: location.view.clone(),
        middle: Place::default(),
        radius: 1.0,
        max_period: limit::max_period(location.iterations.unwrap_or_default()),
    };
    Ok(disc.locate(control)?.map_or(0, |root| root.period))
}
