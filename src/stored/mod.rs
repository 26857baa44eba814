//! The files that Hadal stores for itself: their versions, framing, checksums and eviction.
//!
//! What a user would miss is text, in TOML or JSON, and opens in every later release. What can be
//! computed again is in checksummed [blocks](BlockReader), and lapses with its version.

mod blocks;
mod eviction;
mod text;

pub use blocks::{BlockReader, checksum, checksum_of_file};
pub use eviction::{Quota, mark_used};
pub use text::{Usable, first_usable, read_text};

use crate::error::StoredError;

/// One kind of stored file, in the version that this release writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredFormat {
    /// A lower-case word, such as "orbit".
    pub name: &'static str,
    pub version: u32,
}

impl StoredFormat {
    /// Refuses a file that a later release wrote.
    pub fn check_version(self, version: u32) -> Result<(), StoredError> {
        if version > self.version { Err(StoredError::Newer { version }) } else { Ok(()) }
    }
}
