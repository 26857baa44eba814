//! Pictures and videos.
//!
//! A [`Still`] or a [`Video`] is a request. It is made in parts, which are bands of rows or runs of
//! frames. Each part depends only on the request and its plan, so parts can be kept to resume from,
//! or be shared out among [`Shard`]s.

mod accumulator;
pub mod adaptive;
#[cfg(feature = "app")]
mod assemble;
mod assignment;
mod exr;
mod gather;
mod header;
#[cfg(feature = "app")]
mod jpeg;
mod overlap;
mod part_folder;
mod png;
pub mod print;
mod report;
mod shard;
pub mod still;
mod tiff;
#[cfg(feature = "app")]
pub mod video;

pub use accumulator::shader as accumulating_shader;
#[cfg(feature = "app")]
pub use assemble::{Assembled, assemble};
#[cfg(feature = "app")]
pub use header::to_8_bits;
pub use png::write_png;
pub use report::{Report, Undecided};
pub use shard::Shard;
pub use still::{Channels, FileKind, Image, Still, request_for};
#[cfg(feature = "app")]
pub use video::Video;
