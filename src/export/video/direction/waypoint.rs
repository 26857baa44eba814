//! What the camera and the colours are to be at one time.

use crate::colour::Colouring;
use crate::error::{Error, Result, TimelineError, VideoError};
use crate::numeric::Decimal;
use crate::view::View;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// A zoom may exceed the location's by this share, which is rounding.
const SLACK: f64 = 1e-9;

/// Each value that is `None` is left to the waypoints around it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// The time in seconds.
    pub time: f64,
    pub zoom: Option<Zoom>,
    /// The rotation in degrees, as a location has it.
    pub rotation: Option<f64>,
    /// Where the picture's centre lies from the target, in half-heights rightward and upward in the
    /// location's own picture. So a turn keeps the same subject in the middle.
    pub pan: Option<[f64; 2]>,
    pub look: Option<Look>,
    /// These four are as in an [`Adjustment`](super::Adjustment).
    pub offset: Option<f64>,
    pub exposure: Option<f64>,
    pub light: Option<f64>,
    pub density: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Zoom {
    /// The location's, whatever that becomes.
    Location,
    At(Decimal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Look {
    /// The location's colouring, whatever that becomes.
    Location,
    Named {
        name: String,
        colouring: Box<Colouring>,
    },
}

impl Waypoint {
    /// The range of a rotation, a light and an offset.
    pub const ANGLES: RangeInclusive<f64> = -1e6..=1e6;
    /// The map grows coarser away from the target, so a wider pan needs a finer map.
    pub const PANS: RangeInclusive<f64> = -2.0..=2.0;
    pub const EXPOSURES: RangeInclusive<f64> = -10.0..=10.0;
    pub const DENSITIES: RangeInclusive<f64> = 0.01..=100.0;

    /// A waypoint that has no values yet.
    pub fn at(time: f64) -> Self {
        Self { time, ..Self::default() }
    }

    /// Refuses values that a video of `location` cannot have. It does not look at the time.
    pub fn check(&self, location: &View) -> Result<(), TimelineError> {
        if let Some(Zoom::At(zoom)) = &self.zoom {
            let bad =
                |cause: Error| TimelineError::Value { key: "zoom".into(), cause: cause.into() };
            Zoom::check(zoom, location).map_err(bad)?;
        }
        let numbers = [
            ("rotation", self.rotation, Self::ANGLES),
            ("pan", self.pan.map(|[right, _]| right), Self::PANS),
            ("pan", self.pan.map(|[_, up]| up), Self::PANS),
            ("offset", self.offset, Self::ANGLES),
            ("exposure", self.exposure, Self::EXPOSURES),
            ("light", self.light, Self::ANGLES),
            ("density", self.density, Self::DENSITIES),
        ];
        for (key, value, range) in numbers {
            if value.is_some_and(|value| !range.contains(&value)) {
                return Err(TimelineError::OutOfRange {
                    key,
                    min: *range.start(),
                    max: *range.end(),
                });
            }
        }
        Ok(())
    }
}

impl Zoom {
    /// The zoom of 2^`depth`, to six digits, and no deeper than the `location`.
    pub fn of_depth(depth: f64, location: &View) -> Self {
        if depth >= Self::Location.depth(location) - 1e-4 {
            return Self::Location;
        }
        let decades = (depth / std::f64::consts::LOG2_10).max(View::MIN_ZOOM.log10() + 1e-5);
        let text = format!("{:.5}e{}", 10f64.powf(decades - decades.floor()), decades.floor());
        Self::At(text.parse().expect("it is a number below the location's zoom"))
    }

    /// Its log₂, in a video of `location`.
    pub fn depth(&self, location: &View) -> f64 {
        match self {
            Self::Location => location.zoom.to_float_exp().log2(),
            Self::At(zoom) => zoom.to_float_exp().log2(),
        }
    }

    /// Refuses a zoom that a video of `location` cannot have.
    pub fn check(zoom: &Decimal, location: &View) -> Result<()> {
        View { zoom: zoom.clone(), ..location.clone() }.checked()?;
        if zoom.to_float_exp() > location.zoom.to_float_exp() * (1.0 + SLACK) {
            let deepest = location.zoom.to_string();
            return Err(VideoError::DeeperThanLocation { zoom: zoom.to_string(), deepest }.into());
        }
        Ok(())
    }
}

impl Look {
    pub fn named(name: &str, colouring: Colouring) -> Self {
        Self::Named { name: name.into(), colouring: colouring.into() }
    }

    /// `None` for the location's.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Location => None,
            Self::Named { name, .. } => Some(name),
        }
    }

    /// `own` is the location's.
    pub fn colouring<'a>(&'a self, own: &'a Colouring) -> &'a Colouring {
        match self {
            Self::Location => own,
            Self::Named { colouring, .. } => colouring,
        }
    }
}
