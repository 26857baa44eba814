//! What each kind of video must do to be written in parts.

use super::camera::Take;
use crate::control::Control;
use crate::error::Result;
use crate::export::Store;

pub trait Recorder: Sync {
    /// What to store for the part that has these frames. It depends on no other part.
    fn record(&self, takes: &mut dyn Iterator<Item = Take>, store: &Store) -> Result<Vec<u8>>;

    /// Whether anything that a stored part keeps outside the store is still as it was written.
    fn is_intact(&self, _part: u32, _store: &Store) -> bool {
        true
    }

    /// Completes the output, once every part is stored.
    fn join(&self, store: &Store, overwrite: bool, control: &Control) -> Result<()>;
}
