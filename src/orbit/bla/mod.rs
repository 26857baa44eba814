//! Bilinear approximation (BLA), after Zhuoran, extended by a short series: steps that take a point
//! over many iterations of the reference orbit at once.

mod leaves;
mod map;
mod series;
mod table;

pub use leaves::{LEAF_STEPS, leaf_end};
pub use map::BlaMap;
pub use series::SERIES_TERMS;
pub use table::{BlaStep, table};
