//! Searches for the minibrot of lowest period near a place in the picture.

use crate::control::Control;
use crate::discover::{Located, Place, SearchDisc};
use crate::error::Result;
use crate::formats::Location;
use crate::orbit::minibrot::Pace;
use crate::render::limit;
use crate::view::View;

/// A minibrot, and how long the way to it takes.
#[derive(Clone)]
pub struct Found {
    pub located: Located,
    pub pace: Pace,
}

impl Found {
    /// `middle` was chosen at this `magnification` of the view.
    pub fn near(
        view: &View,
        middle: Place,
        magnification: f64,
        iterations: u64,
        control: &Control,
    ) -> Result<Option<Self>> {
        let discs = SearchDisc::around(view, middle, magnification, limit::max_period(iterations));
        let located = Located::first(discs, |disc| disc.locate(control))?;
        Ok(located.map(|located| Self { pace: Pace::measure(&located.root, view), located }))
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
    Ok(disc.locate(control)?.map_or(0, |located| located.root.period))
}
