//! Thumbnails on disk. They are a cache, so one that cannot be read or written is rendered again.

use super::Library;
use crate::error::Result;
use crate::formats::Location;
use crate::stored::{BlockReader, Quota, StoredFormat, checksum, mark_used};
use crate::view::Size;
use std::path::PathBuf;

const FORMAT: StoredFormat = StoredFormat { name: "thumbnail", version: 1 };
/// This has room for a full history at the larger size.
const QUOTA: Quota = Quota { max_bytes: 256 << 20, max_files: 3000 };

impl Library {
    /// The RGB bytes of a thumbnail that has been kept.
    pub fn thumbnail(&self, location: &Location, size: Size) -> Option<Vec<u8>> {
        let key = key_of(location, size);
        let path = self.thumbnail_path(&key);
        let mut reader = BlockReader::open(&path, FORMAT).ok()?;
        (reader.read::<u8>().ok()? == key.as_bytes()).then(|| mark_used(&path))?;
        reader.read().ok().filter(|rgb| rgb.len() as u64 == 3 * size.pixels())
    }

    pub fn keep_thumbnail(&self, location: &Location, size: Size, rgb: &[u8]) -> Result<()> {
        let key = key_of(location, size);
        let blocks = [key.as_bytes(), rgb];
        QUOTA.save(&self.thumbnail_path(&key), |file| FORMAT.write_blocks(file, &blocks))
    }

    fn thumbnail_path(&self, key: &str) -> PathBuf {
        self.cache.join("thumbnails").join(format!("{:08x}.thumbnail", checksum(key.as_bytes())))
    }
}

/// Another release may colour the same location differently.
fn key_of(location: &Location, size: Size) -> String {
    format!("{} {size}\n{}", env!("CARGO_PKG_VERSION"), location.to_toml())
}
