//! A video as numbered PNGs, each written under its own name.
//!
//! Just before a picture gets its name, the folder of parts gets a receipt for its contents. So a
//! later run can tell the job's own pictures from any other file that has taken such a name.

use crate::error::{Result, io_error};
use crate::export::part_folder::{PartFile, PartFolder};
use crate::export::png;
use crate::export::video::frames::VideoFrame;
use crate::export::video::parts::Parts;
use crate::export::video::request::Video;
use crate::files::{Preflight, Role};
use crate::formats::BitDepth;
use crate::stored::{checksum, checksum_of_file};
use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

const MIN_DIGITS: usize = 5;

pub struct Pictures<'a> {
    video: &'a Video,
    digits: usize,
    /// It is mixed into each receipt, so that another request's pictures are not taken for these.
    request_checksum: u32,
}

/// Adds all of a video's pictures to a preflight. Those of the `parts` that this process writes
/// need room, and their names must be free or hold the job's own pictures.
pub fn claim_pictures(mut preflight: Preflight, video: &Video, parts: &[u32]) -> Preflight {
    let pictures = Pictures::new(video);
    let cut = Parts::of(video);
    let written = BTreeSet::from_iter(parts.iter().flat_map(|&part| cut.frames_of(part)));
    let mut new_pictures = 0;
    for index in 0..video.frames() {
        let path = pictures.path(index);
        let is_written = written.contains(&index);
        let is_new = is_written && !path.exists();
        new_pictures += u64::from(is_new);
        // A new name needs no check, and another shard may be about to use it.
        let may_exist = is_new || !is_written || video.overwrite || pictures.is_own(index);
        preflight = preflight.writes(Role::Frame, &path, may_exist);
    }
    let bytes = new_pictures * png::expected_bytes(video.size.pixels(), BitDepth::Eight);
    preflight.needs_room(Role::Frame, &pictures.path(0), bytes)
}

impl<'a> Pictures<'a> {
    pub fn new(video: &'a Video) -> Self {
        Self {
            video,
            digits: video.frames().to_string().len().max(MIN_DIGITS),
            request_checksum: checksum(serde_json::json!(video.contents()).to_string().as_bytes()),
        }
    }

    /// For `dive.png`, the first is `dive-00001.png`.
    pub fn path(&self, index: u32) -> PathBuf {
        let output = &self.video.output;
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{:01$}.", index + 1, self.digits));
        name.push(output.extension().unwrap_or_default());
        output.with_file_name(name)
    }

    /// Whether the file under a frame's name is one that this request wrote.
    pub fn is_own(&self, index: u32) -> bool {
        let path = self.path(index);
        path.is_file() && checksum_of_file(&path).is_ok_and(|sum| self.receipt(index, sum).exists())
    }

    pub fn write(&self, frame: &VideoFrame, folder: &PartFolder) -> Result<()> {
        folder.save_manifest()?;
        let path = self.path(frame.index);
        let location = frame.location.as_ref().expect("the frames of pictures have a location");
        let mut draft = folder.draft(&path, self.video.overwrite || self.is_own(frame.index))?;
        png::write_whole(draft.file(), &path, self.video.size, &frame.bytes, location)?;
        let sum = checksum_of_file(draft.path()).map_err(io_error("read", draft.path()))?;
        let receipt = self.receipt(frame.index, sum);
        File::create(&receipt).map_err(io_error("write", &receipt))?;
        draft.publish()
    }

    fn receipt(&self, index: u32, picture_checksum: u32) -> PathBuf {
        let entry = PartFile::Receipt(index, picture_checksum ^ self.request_checksum);
        PartFolder::path_for(&self.video.output).join(entry.name())
    }
}
