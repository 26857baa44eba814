//! Julia morphing without a window: single morphs, recipes, and the discovery of new places.

mod morph;
mod place;
mod random;
mod recipe;
mod shape;
mod trial;
mod walk;

pub use morph::{Located, MAX_MORPHS, SEARCH_RADII, SearchDisc};
pub use place::Place;
pub use recipe::Recipe;
pub use trial::Step;
pub use walk::{DEPTHS, depth_of, discover, power_of_ten};
