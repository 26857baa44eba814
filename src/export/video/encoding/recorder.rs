//! What each kind of video must do to be written in parts.

use crate::control::Control;
use crate::error::Result;
use crate::export::part_folder::PartFolder;
use crate::export::video::VideoFrame;
use crate::files::Draft;

pub trait Recorder: Sync {
    /// What to store for the part that has these frames. It depends on no other part.
    fn record(
        &self,
        frames: &mut dyn Iterator<Item = VideoFrame>,
        folder: &PartFolder,
    ) -> Result<Vec<u8>>;

    /// Whether anything that a stored part keeps outside the folder is still as it was written.
    fn is_intact(&self, _part: u32, _folder: &PartFolder) -> bool {
        true
    }

    /// The output, if it is one file, once every part is stored.
    fn join(&self, folder: &PartFolder, control: &Control) -> Result<Option<Draft>>;
}
