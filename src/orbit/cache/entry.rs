//! The file of one cached orbit. Its three blocks are the header, the checkpoints with the tiny
//! values, and the stored values. The first two are JSON.

use crate::error::Result;
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::precise::Checkpoint;
use crate::orbit::record::{OrbitHeader, OrbitParts, OrbitRecord};
use crate::orbit::steps::Steps;
use crate::stored::{BlockReader, StoredFormat};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::Path;

/// The version must rise with any change to an orbit's values, or to which of them are stored.
const FORMAT: StoredFormat = StoredFormat { name: "orbit", version: 1 };

/// An orbit as it was read.
pub struct CachedOrbit {
    pub record: OrbitRecord,
    pub steps: Steps,
}

#[derive(Serialize, Deserialize)]
struct EntryDetails {
    trunk: Vec<Checkpoint>,
    branch: Vec<Checkpoint>,
    /// The index, the mantissa and the exponent.
    tiny: Vec<(usize, [f64; 2], i64)>,
}

pub fn write(file: &mut File, OrbitParts { record, steps }: OrbitParts<'_>) -> std::io::Result<()> {
    let tiny = steps.tiny.iter().map(|&(at, z)| (at, [z.mantissa.re, z.mantissa.im], z.exponent));
    let details = EntryDetails {
        trunk: record.trunk_checkpoints.clone(),
        branch: record.branch_checkpoints.clone(),
        tiny: tiny.collect(),
    };
    let header = serde_json::to_vec(&record.header)?;
    let details = serde_json::to_vec(&details)?;
    FORMAT.write_blocks(file, &[&header, &details, bytemuck::cast_slice(&steps.values)])
}

/// A file of which only the header has been read. It stays whole even if it is then replaced.
pub struct OpenedEntry {
    pub header: OrbitHeader,
    reader: BlockReader,
}

impl OpenedEntry {
    pub fn new(path: &Path) -> Result<Self> {
        let mut reader = BlockReader::open(path, FORMAT)?;
        Ok(Self { header: reader.read_json()?, reader })
    }

    pub fn read(mut self) -> Result<CachedOrbit> {
        let EntryDetails { trunk, branch, tiny } = self.reader.read_json()?;
        let tiny = tiny.into_iter().map(|(at, [re, im], exponent)| {
            (at, ComplexExp { mantissa: Complex::new(re, im), exponent })
        });
        Ok(CachedOrbit {
            record: OrbitRecord {
                header: self.header,
                trunk_checkpoints: trunk,
                branch_checkpoints: branch,
            },
            steps: Steps { values: self.reader.read()?, tiny: tiny.collect() },
        })
    }
}
