//! Waypoints in the order of their times.

use super::waypoint::{Look, Waypoint};
use crate::error::{TimelineError, VideoError};
use crate::view::View;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub waypoints: Vec<Waypoint>,
}

impl Timeline {
    pub const MAX_WAYPOINTS: usize = 10_000;
    pub const MAX_LOOKS: usize = 32;

    pub fn check(&self, location: &View) -> Result<(), VideoError> {
        self.waypoints.iter().enumerate().try_for_each(|(index, waypoint)| {
            let numbered = |cause| VideoError::Waypoint { number: index + 1, cause };
            waypoint.check(location).and(self.check_time(index)).map_err(numbered)
        })
    }

    /// Refuses the waypoint of this `index` if it cannot follow those before it.
    pub fn check_time(&self, index: usize) -> Result<(), TimelineError> {
        let time = self.waypoints[index].time;
        let earlier = self.waypoints[..index].last().map(|waypoint| waypoint.time);
        Err(if index >= Self::MAX_WAYPOINTS {
            TimelineError::TooManyWaypoints { max: Self::MAX_WAYPOINTS }
        } else if !(0.0..f64::INFINITY).contains(&time) {
            TimelineError::Time
        } else if let Some(earlier) = earlier.filter(|&earlier| earlier >= time) {
            TimelineError::TimesFall { time, earlier }
        } else {
            return Ok(());
        })
    }

    /// The last waypoint's time, unless that is zero.
    pub fn seconds(&self) -> Option<f64> {
        self.waypoints.last().map(|last| last.time).filter(|time| *time > 0.0)
    }

    /// The waypoint at time zero, if there is one.
    pub fn opening(&self) -> Option<&Waypoint> {
        self.waypoints.first().filter(|first| first.time == 0.0)
    }

    /// How far the picture's centre ever is from the target, in half-heights.
    pub fn widest_pan(&self) -> f64 {
        let pans = self.waypoints.iter().filter_map(|waypoint| waypoint.pan);
        pans.map(|[right, up]| right.hypot(up)).fold(0.0, f64::max)
    }

    /// The looks that a video uses, each once, in the order in which they appear.
    pub fn looks(&self) -> Vec<&Look> {
        let first = self.opening().and_then(|waypoint| waypoint.look.as_ref());
        let mut distinct = vec![first.unwrap_or(&Look::Location)];
        for look in self.waypoints.iter().filter_map(|waypoint| waypoint.look.as_ref()) {
            distinct.extend((!distinct.contains(&look)).then_some(look));
        }
        distinct
    }

    /// The times at which a look is given, from zero on, each with its index among the
    /// [looks](Self::looks).
    pub(super) fn look_changes(&self) -> Vec<(f64, usize)> {
        let distinct = self.looks();
        let number = |look: &Look| distinct.iter().position(|known| *known == look);
        let changes = self
            .waypoints
            .iter()
            .filter_map(|point| Some((point.time, number(point.look.as_ref()?)?)));
        std::iter::once((0.0, 0)).chain(changes).collect()
    }
}
