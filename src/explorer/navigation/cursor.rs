//! The place in the picture that zooms and searches aim at.

use crate::discover::Place;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cursor {
    /// The pointer is outside the window, and the middle of the picture stands in.
    #[default]
    Absent,
    /// The pointer was last over the picture here.
    Pointer(Place),
    /// Keys have put the cursor here. It stays until the pointer is used.
    Keyed(Place),
}

impl Cursor {
    pub fn place(self) -> Option<Place> {
        match self {
            Self::Absent => None,
            Self::Pointer(place) | Self::Keyed(place) => Some(place),
        }
    }

    pub fn is_keyed(self) -> bool {
        matches!(self, Self::Keyed(_))
    }
}
