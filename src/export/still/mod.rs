//! One picture, as a file or in memory. Its parts are bands of rows.

mod accumulator;
mod bands;
mod encoder;
mod exr_channels;
mod file;
mod file_kind;
mod image;
mod npy;
mod plan;
mod request;
mod verdicts;

pub use accumulator::shader;
pub use file_kind::{Channels, FileKind};
pub use image::Image;
pub use request::{Still, request_for};
