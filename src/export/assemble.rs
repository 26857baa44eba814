//! Joins the shards of a picture or a video.

use super::part_folder::PartFolder;
use super::report::Report;
use super::still::Still;
use super::video::{Video, VideoReport};
use crate::control::Control;
use crate::error::Result;
use crate::files::Preflight;
use std::path::Path;

/// What the shards made, and what they found.
pub enum Assembled {
    Still(Report),
    Video(VideoReport),
}

/// Joins the shards that were rendered for `output`, and removes them. `others` has the caller's
/// own files, which are checked together with the job's.
pub fn assemble(
    output: &Path,
    overwrite: bool,
    others: Preflight,
    control: &Control,
) -> Result<Assembled> {
    let folder = PartFolder::open_shards(output)?;
    let output = output.to_owned();
    match folder.request::<Video>() {
        Ok(video) => {
            let video = Video { output, overwrite, ..video };
            video.assemble(&folder, others, control).map(Assembled::Video)
        }
        Err(_) => {
            let still = Still { output, overwrite, ..folder.request()? };
            still.assemble(&folder, others, control).map(Assembled::Still)
        }
    }
}
