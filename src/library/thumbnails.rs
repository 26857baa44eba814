//! Thumbnails on disk. They are a cache, so one that cannot be read or written is rendered again.

use super::Library;
use crate::error::{Result, io_error};
use crate::files::Draft;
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
        let path = self.thumbnail_path(&key);
        let folder = self.thumbnails_folder();
        std::fs::create_dir_all(&folder).map_err(io_error("create", &folder))?;
        // The checksums catch what a power cut leaves, so this does not wait for the disk.
        let mut draft = Draft::create(&path, true)?;
        let blocks = [key.as_bytes(), rgb];
        FORMAT.write_blocks(draft.file(), &blocks).map_err(io_error("write", &path))?;
        draft.publish()?;
        QUOTA.enforce(&folder);
        Ok(())
    }

    fn thumbnails_folder(&self) -> PathBuf {
        self.cache.join("thumbnails")
    }

    fn thumbnail_path(&self, key: &str) -> PathBuf {
        self.thumbnails_folder().join(format!("{:08x}.thumbnail", checksum(key.as_bytes())))
    }
}

/// Another release may colour the same location differently.
fn key_of(location: &Location, size: Size) -> String {
    format!("{} {size}\n{}", env!("CARGO_PKG_VERSION"), location.to_toml())
}
