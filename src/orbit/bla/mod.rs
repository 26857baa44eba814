//! Bilinear approximation (BLA), after Zhuoran, extended by a short series: steps that take a point
//! over many iterations of the reference orbit at once.

mod leaves;
mod map;
mod series;

pub use leaves::{LEAF_STEPS, LOG2_UNEVEN_CUT, leaf_end};
pub use map::{BlaMap, ratio};
pub use series::SERIES_TERMS;
