//! Binary files. A line names the format and its version, and then each block has its length before
//! it and its CRC-32 after it. Numbers are in the machine's byte order.

use super::StoredFormat;
use crate::error::{Error, Result, StoredError, io_error};
use bytemuck::Pod;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// The CRC-32 of a block.
pub fn checksum(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// The same for a whole file, such as one that another program wrote, without holding it in memory.
pub fn checksum_of_file(path: &Path) -> io::Result<u32> {
    let mut reader = flate2::CrcReader::new(File::open(path)?);
    io::copy(&mut reader, &mut io::sink())?;
    Ok(reader.crc().sum())
}

impl StoredFormat {
    /// Writes a whole file, which a [`BlockReader`] reads back.
    pub fn write_blocks(self, file: &mut impl Write, blocks: &[&[u8]]) -> io::Result<()> {
        file.write_all(self.first_line().as_bytes())?;
        for block in blocks {
            file.write_all(&(block.len() as u64).to_ne_bytes())?;
            file.write_all(block)?;
            file.write_all(&checksum(block).to_ne_bytes())?;
        }
        Ok(())
    }

    fn first_line(self) -> String {
        format!("hadal {} {}\n", self.name, self.version)
    }
}

/// Reads a file's blocks in order. Damage gives [`Error::Stored`], and any other fault
/// [`Error::Io`].
pub struct BlockReader {
    file: File,
    path: PathBuf,
}

impl BlockReader {
    /// The file stays readable even if another process then replaces it.
    pub fn open(path: &Path, format: StoredFormat) -> Result<Self> {
        let file = File::open(path).map_err(io_error("read", path))?;
        let mut reader = Self { file, path: path.to_owned() };
        let expected = format.first_line().into_bytes();
        let mut line = vec![0; expected.len()];
        reader.fill(&mut line)?;
        if line == expected { Ok(reader) } else { Err(StoredError::OtherFormat.at(path)) }
    }

    /// The next block, as plain values such as bytes.
    pub fn read<T: Pod>(&mut self) -> Result<Vec<T>> {
        let mut length = [0; 8];
        self.fill(&mut length)?;
        let length = u64::from_ne_bytes(length);
        // A damaged length must not make us allocate more than the file holds.
        let file_length = self.file.metadata().map_err(io_error("read", &self.path))?.len();
        if length > file_length || !length.is_multiple_of(size_of::<T>() as u64) {
            return Err(self.damaged());
        }
        let mut items = bytemuck::zeroed_vec(length as usize / size_of::<T>());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
        self.fill(bytes)?;
        let mut stored_checksum = [0; 4];
        self.fill(&mut stored_checksum)?;
        if checksum(bytes) != u32::from_ne_bytes(stored_checksum) {
            return Err(self.damaged());
        }
        Ok(items)
    }

    /// The next block, which holds JSON.
    pub fn read_json<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_slice(&self.read::<u8>()?).map_err(|_| self.damaged())
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.file.read_exact(bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => self.damaged(),
            _ => io_error("read", &self.path)(error),
        })
    }

    fn damaged(&self) -> Error {
        StoredError::Damaged.at(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: StoredFormat = StoredFormat { name: "test", version: 3 };

    #[test]
    fn blocks_come_back_and_every_cut_or_changed_byte_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let read = |bytes: &[u8]| -> Result<(Vec<u32>, Vec<u16>)> {
            std::fs::write(&path, bytes).unwrap();
            let mut reader = BlockReader::open(&path, FORMAT)?;
            Ok((reader.read_json()?, reader.read()?))
        };
        let mut whole = Vec::new();
        FORMAT.write_blocks(&mut whole, &[b"[1,2]", bytemuck::cast_slice(&[7u16, 8])]).unwrap();
        assert_eq!(read(&whole).unwrap(), (vec![1, 2], vec![7, 8]));
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x10;
            assert!(matches!(read(&changed), Err(Error::Stored { .. })), "changed at {at}");
            assert!(matches!(read(&whole[..at]), Err(Error::Stored { .. })), "cut at {at}");
        }
    }
}
