//! Stills, as `hadal render` writes them.

#[path = "../common/mod.rs"]
mod common;

mod automatic_samples;
mod documents;
mod faulty_gpu;
mod files;
mod gpu;
mod interruptions;
mod limits;
mod memory;
mod paths;
mod pictures;
mod refusals;
mod studio;
