//! One picture, as a file or in memory. Its parts are bands of rows.

mod bands;
mod encoder;
mod exr_channels;
#[cfg(feature = "app")]
mod exr_reader;
mod file;
mod file_kind;
mod image;
mod npy;
mod plan;
#[cfg(feature = "app")]
mod recolour;
mod request;
mod verdicts;

pub use file_kind::{Channels, FileKind};
pub use image::Image;
#[cfg(feature = "app")]
pub use recolour::ExrRecolouring;
pub use request::{Still, request_for};
