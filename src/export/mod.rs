//! Pictures and videos on disk. `job` has the life cycle that they share.

mod exr;
mod file_kind;
mod image;
mod job;
mod npy;
mod overlap;
mod part_folder;
mod png;
pub mod print;
mod shard;
pub mod still;
pub mod video;

pub use file_kind::{BitDepth, FileKind};
pub use image::{render_image, request_for};
pub use job::Report;
pub use shard::Shard;
pub use still::Still;
pub use video::Video;

use crate::control::Control;
use crate::error::Result;
use part_folder::PartFolder;

/// Joins the shards of a picture or a video, and removes them.
pub fn assemble(output: &std::path::Path, overwrite: bool, control: &Control) -> Result<()> {
    let folder = PartFolder::open_shards(output, overwrite)?;
    match folder.settings::<video::VideoSettings>() {
        Ok(video) => job::assemble(&video, folder, control),
        Err(_) => job::assemble(&folder.settings::<still::StillSettings>()?, folder, control),
    }
}
