//! Colour, and stills as `hadal render` writes them.

#[path = "../common/mod.rs"]
mod common;

mod colour;
mod faulty_gpu;
mod files;
mod gpu;
mod interruptions;
mod layers;
mod limits;
mod looks;
mod memory;
mod paths;
mod pictures;
mod refusals;
mod studio;
mod twins;
