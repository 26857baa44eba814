//! Moving through the plane: gestures, their animation, and the way back.

mod cursor;
mod history;
mod lens;
mod moves;
mod navigator;

pub use crate::discover::Place;
pub use cursor::Cursor;
pub use history::{History, HistoryEdit, MAX_PLACES, OutlineRow, Viewpoint};
pub use lens::Lens;
pub use moves::magnified;
pub use navigator::{GESTURE_GAP, Motion, Navigator};
