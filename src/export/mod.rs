//! Pictures and videos on disk.
//!
//! A job is frozen once and then made in numbered parts, each of which depends on the frozen job
//! alone. So parts can be kept in a [`Store`] to resume from, or be shared out as [`Shard`]s.

mod bands;
mod darkroom;
mod exr;
mod file_kind;
mod npy;
mod order;
mod png;
mod shard;
mod still;
mod still_job;
mod store;
pub mod video;
mod witness;

pub use file_kind::FileKind;
pub use shard::Shard;
pub use still::{BitDepth, Report, Still};
pub use still_job::assemble_still;
pub use store::Store;
pub use video::Video;
