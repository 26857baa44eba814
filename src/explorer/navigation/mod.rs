//! Moving through the plane: gestures, their animation, and the way back.

mod cursor;
mod history;
mod navigator;
mod place;

pub use cursor::Cursor;
pub use history::{History, MAX_PLACES, OutlineRow, Viewpoint};
pub use navigator::{GESTURE_GAP, Motion, Navigator};
pub use place::{Place, magnified};
