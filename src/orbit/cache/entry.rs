//! The file of one cached orbit.
//!
//! After a line that names the format's version come blocks, each with its length before it and
//! its CRC-32 after it: the summary, the checkpoints and tiny values, and the values. The first
//! two are JSON, and numbers elsewhere are in the machine's byte order.

use crate::numeric::{Complex, ComplexExp};
use crate::orbit::precise::Checkpoint;
use crate::orbit::record::{Kept, Record, Summary};
use crate::orbit::steps::Steps;
use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

/// The version must rise with any change to an orbit's values, or to which of them are stored.
const FIRST_LINE: &[u8] = b"hadal orbit 1\n";

/// An orbit as it was read.
pub struct Entry {
    pub record: Record,
    pub steps: Steps,
}

#[derive(Serialize, Deserialize)]
struct Details {
    trunk: Vec<Checkpoint>,
    branch: Vec<Checkpoint>,
    /// The index, the mantissa and the exponent.
    tiny: Vec<(usize, [f64; 2], i64)>,
}

pub fn write(file: &mut File, Kept { record, steps }: Kept<'_>) -> io::Result<()> {
    let tiny = steps.tiny.iter().map(|&(at, z)| (at, [z.mantissa.re, z.mantissa.im], z.exponent));
    let details = Details {
        trunk: record.trunk_checkpoints.clone(),
        branch: record.branch_checkpoints.clone(),
        tiny: tiny.collect(),
    };
    let (summary, details) = (serde_json::to_vec(&record.summary)?, serde_json::to_vec(&details)?);
    file.write_all(FIRST_LINE)?;
    for block in [&summary, &details, bytemuck::cast_slice(&steps.values)] {
        file.write_all(&(block.len() as u64).to_ne_bytes())?;
        file.write_all(block)?;
        file.write_all(&crc32fast::hash(block).to_ne_bytes())?;
    }
    Ok(())
}

/// A file of which only the summary has been read. It stays whole even if it is then replaced.
pub struct Opened {
    pub summary: Summary,
    file: File,
}

impl Opened {
    /// A damaged file gives [`ErrorKind::InvalidData`] or [`ErrorKind::UnexpectedEof`].
    pub fn new(path: &Path) -> io::Result<Self> {
        let (mut file, mut line) = (File::open(path)?, [0; FIRST_LINE.len()]);
        file.read_exact(&mut line)?;
        if line != FIRST_LINE {
            return Err(damaged("it is not an orbit of this version"));
        }
        Ok(Self { summary: serde_json::from_slice(&read_block(&mut file)?)?, file })
    }

    pub fn read(mut self) -> io::Result<Entry> {
        let Details { trunk, branch, tiny } = serde_json::from_slice(&read_block(&mut self.file)?)?;
        let tiny = tiny.into_iter().map(|(at, [re, im], exponent)| {
            (at, ComplexExp { mantissa: Complex::new(re, im), exponent })
        });
        Ok(Entry {
            record: Record {
                summary: self.summary,
                trunk_checkpoints: trunk,
                branch_checkpoints: branch,
            },
            steps: Steps { values: read_block(&mut self.file)?, tiny: tiny.collect() },
        })
    }
}

fn read_block<T: Pod>(file: &mut File) -> io::Result<Vec<T>> {
    let (mut length, mut checksum) = ([0; 8], [0; 4]);
    file.read_exact(&mut length)?;
    let length = u64::from_ne_bytes(length);
    if length == 0 || length > file.metadata()?.len() {
        return Err(damaged("a length is wrong"));
    }
    let mut items = bytemuck::zeroed_vec(length as usize / size_of::<T>());
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
    file.read_exact(bytes)?;
    file.read_exact(&mut checksum)?;
    if crc32fast::hash(bytes) != u32::from_ne_bytes(checksum) || bytes.len() as u64 != length {
        return Err(damaged("a checksum is wrong"));
    }
    Ok(items)
}

fn damaged(why: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why)
}
