//! The values of a waypoint, one at a time.

use crate::export::video::Waypoint;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Zoom,
    Pan,
    Rotation,
    Look,
    Exposure,
    Light,
    Density,
    Offset,
}

impl Value {
    /// Gives a waypoint this value as `other` has it, or lacks it.
    pub fn copy(self, other: &Waypoint, own: &mut Waypoint) {
        match self {
            Self::Zoom => own.zoom.clone_from(&other.zoom),
            Self::Pan => own.pan = other.pan,
            Self::Rotation => own.rotation = other.rotation,
            Self::Look => own.look.clone_from(&other.look),
            Self::Exposure => own.exposure = other.exposure,
            Self::Light => own.light = other.light,
            Self::Density => own.density = other.density,
            Self::Offset => own.offset = other.offset,
        }
    }

    pub fn is_in(self, waypoint: &Waypoint) -> bool {
        let mut alone = Waypoint::default();
        self.copy(waypoint, &mut alone);
        alone != Waypoint::default()
    }
}
