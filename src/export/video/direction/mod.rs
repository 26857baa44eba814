//! What a video shows at each moment. Nothing here samples.

mod adjustment;
mod curve;
mod dive;
mod pace;
mod timeline;
mod waypoint;

pub use adjustment::Adjustment;
pub use dive::{Dive, Pose};
pub use pace::{Landmarks, Pace};
pub use timeline::Timeline;
pub use waypoint::{Look, Waypoint, Zoom};

use crate::numeric::Decimal;
use serde::{Deserialize, Serialize};

/// How the user directs the camera and the colours. The default is one dive from the whole set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Direction {
    /// The zoom to start at, with the target already in the middle.
    pub from: Option<Decimal>,
    /// Seconds at rest at the end.
    pub hold: f64,
    /// Degrees that the picture turns on the way. It ends as the location has it.
    pub turn: f64,
    /// Turns of the palette in a second. It ends as the location has it.
    pub cycle: f64,
    pub pace: Pace,
    /// The share of a frame's time over which its motion is blurred.
    pub shutter: f64,
    pub timeline: Timeline,
}

/// From 0 to 1 as `share` goes from 0 to 1, with no slope at either end.
pub fn smoothstep(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
