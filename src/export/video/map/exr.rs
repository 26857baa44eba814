//! A strip as an EXR file, with a label that says what it is and lets damage be noticed.

use super::strip::{Channels, Strip, StripLayout, Words};
use super::{Map, Tier};
use crate::engine::Tracing;
use crate::error::{Result, StoredError};
use crate::export::exr as writer;
use crate::formats::{Format, Location};
use crate::gpu::Gpu;
use crate::stored::{self, StoredFormat};
use exr::meta::attribute::{AttributeValue, SampleType, Text};
use exr::meta::{MetaData, header::Header};
use exr::prelude::Compression;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The second version added the stretch, and the third Julia sets, the halves and strips without
/// angles.
const FORMAT: StoredFormat = StoredFormat { name: "strip", version: 3 };
/// The attributes that hold the label as JSON, and its checksum.
const LABEL: &str = "HadalStrip";
const LABEL_CHECKSUM: &str = "HadalStripChecksum";
/// What one thread reads, checks and sends to the GPU at a time.
const PIECE_WORDS: usize = 1 << 20;

/// What a strip's file says of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StripLabel {
    pub map: Map,
    pub tier: Tier,
    pub number: u32,
    /// The limit that the user gave, if any.
    pub asked_iterations: Option<u64>,
    /// The limit that this strip was sampled with.
    pub iterations: u64,
    pub tracing: Tracing,
    pub undecided: f64,
    #[serde(default)]
    pub has_halves: bool,
    #[serde(default)]
    pub lacks_angle: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredLabel {
    version: u32,
    #[serde(flatten)]
    label: StripLabel,
    /// The CRC-32 of the rows.
    checksum: u32,
}

/// What lies under a strip's name.
pub enum StripLookup {
    Sound(Box<StripFile>),
    /// Nothing, or a file that cannot be read as a strip.
    Damaged,
    /// An EXR that has no label.
    Foreign,
    /// A strip from a later release.
    Newer,
}

/// A file whose header is sound.
pub struct StripFile {
    pub label: StripLabel,
    path: PathBuf,
    checksum: u32,
    /// Where its rows begin.
    start: u64,
}

impl StripLabel {
    pub fn layout(&self) -> StripLayout {
        let Self { map, tier, number, iterations, tracing, .. } = self;
        let channels = Channels {
            distance: true,
            angle: !self.lacks_angle,
            trace: tracing.is_needed(),
            halves: self.has_halves,
        };
        StripLayout::new(map, *tier, *number, *iterations, channels)
    }

    fn bare_header(&self) -> Header {
        let layout = self.layout();
        // Deflating would save a quarter, and take longer than sampling again on a GPU.
        let compression = Compression::Uncompressed;
        let reals = if self.has_halves { SampleType::F16 } else { SampleType::F32 };
        let size = [layout.columns(), layout.rows as usize];
        writer::header(size, &layout.channels(), reals, compression)
    }

    /// Writes the strip's whole file. `path` is for messages.
    pub fn write(&self, words: &[u32], file: &mut File, path: &Path) -> Result<()> {
        let checksum = combined(words.par_chunks(PIECE_WORDS).map(hash).collect());
        let label = StoredLabel { version: FORMAT.version, label: self.clone(), checksum };
        let label = serde_json::json!(label).to_string();
        let view = self.map.view_of(self.number);
        let location = Location { iterations: Some(self.iterations), ..view.into() };
        let kfr = Format::KallesFraktaler.write(&location).text + "ExponentialMap: 1\r\n";
        let mut header = self.bare_header();
        writer::add_parameters(&mut header, self.iterations, &kfr);
        header.own_attributes.other.extend([
            (LABEL.into(), writer::text(&label)),
            (LABEL_CHECKSUM.into(), AttributeValue::I32(stored::checksum(label.as_bytes()) as i32)),
        ]);
        let layout = self.layout();
        let line = |row: usize| Ok(bytemuck::cast_slice(layout.row(words, row)).to_vec());
        writer::write(file, path, header, (0..layout.rows as usize).map(line))
    }
}

impl StripFile {
    pub fn open(path: &Path) -> StripLookup {
        Self::read_header(path).unwrap_or(StripLookup::Damaged)
    }

    fn read_header(path: &Path) -> Option<StripLookup> {
        let mut file = BufReader::new(File::open(path).ok()?);
        let meta = MetaData::read_from_buffered(&mut file, false).ok()?;
        let header = meta.headers.first()?;
        let attribute = |name: &str| header.own_attributes.other.get(&Text::from(name));
        let (text, sum) = match (attribute(LABEL), attribute(LABEL_CHECKSUM)) {
            (None, None) => return Some(StripLookup::Foreign),
            (text, sum) => (text?.to_text().ok()?.as_slice(), sum?.to_i32().ok()?),
        };
        (stored::checksum(text) as i32 == sum).then_some(())?;
        let StoredLabel { label, checksum, .. } =
            match FORMAT.parse_json(str::from_utf8(text).ok()?) {
                Err(StoredError::Newer { .. }) => return Some(StripLookup::Newer),
                parsed => parsed.ok()?,
            };

        let layout = label.layout();
        let wanted = label.bare_header();
        let start = file.get_ref().metadata().ok()?.len().checked_sub(layout.bytes())?;
        let mut offsets = vec![0u64; layout.rows as usize];
        file.seek(SeekFrom::Start(start.checked_sub(size_of_val(&*offsets) as u64)?)).ok()?;
        file.read_exact(bytemuck::cast_slice_mut(&mut offsets)).ok()?;
        let expected = (start..).step_by(4 * layout.row_words()).take(offsets.len());
        let is_sound = offsets.into_iter().eq(expected)
            && (&header.channels, header.layer_size) == (&wanted.channels, wanted.layer_size)
            && header.compression == wanted.compression;
        is_sound
            .then(|| StripLookup::Sound(Self { label, path: path.into(), checksum, start }.into()))
    }

    /// Loads the strip, onto the `gpu` if there is one. It gives `None` if the rows are damaged.
    pub fn load(&self, gpu: Option<&Arc<Gpu>>) -> Result<Option<Strip>> {
        let layout = self.label.layout();
        let mut words = Words::new(&layout, gpu)?;
        let is_sound = match &mut words {
            Words::Host(words) => {
                let pieces = words.par_chunks_mut(PIECE_WORDS).enumerate();
                self.matches(pieces.map(|(at, piece)| self.read(at * PIECE_WORDS, piece)).collect())
            }
            Words::Gpu { gpu, words, .. } => self.each_piece(|first, piece| {
                gpu.submit(|commands| commands.write(words, 4 * first as u64, piece))?.wait()
            })?,
        };
        let StripLabel { iterations, undecided, .. } = self.label;
        Ok(is_sound.then_some(Strip { layout, words, iterations, undecided }))
    }

    pub fn has_sound_rows(&self) -> bool {
        self.each_piece(|_, _| Ok(())).unwrap_or(false)
    }

    /// Shows `visit` each piece of the rows with the index of its first word, and says whether
    /// they were sound.
    fn each_piece(&self, visit: impl Fn(usize, &[u32]) -> Result<()> + Sync) -> Result<bool> {
        thread_local! {
            /// Fresh memory would cost more than the reading.
            static PIECE: std::cell::Cell<Vec<u32>> = const { std::cell::Cell::new(Vec::new()) };
        }
        let total = self.label.layout().words();
        let hashes = (0..total).into_par_iter().step_by(PIECE_WORDS).map(|first| {
            let mut room = PIECE.take();
            let len = PIECE_WORDS.min(total - first);
            room.resize(room.len().max(len), 0);
            let hash = self.read(first, &mut room[..len]);
            let visited = visit(first, &room[..len]);
            PIECE.set(room);
            visited.map(|()| hash)
        });
        Ok(self.matches(hashes.collect::<Result<_>>()?))
    }

    fn read(&self, first: usize, piece: &mut [u32]) -> Option<crc32fast::Hasher> {
        let mut file = File::open(&self.path).ok()?;
        file.seek(SeekFrom::Start(self.start + 4 * first as u64)).ok()?;
        file.read_exact(bytemuck::cast_slice_mut(piece)).ok()?;
        Some(hash(piece))
    }

    fn matches(&self, hashes: Option<Vec<crc32fast::Hasher>>) -> bool {
        hashes.map(combined) == Some(self.checksum)
    }
}

fn hash(words: &[u32]) -> crc32fast::Hasher {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(bytemuck::cast_slice(words));
    hasher
}

/// The checksum of pieces that were hashed side by side.
fn combined(hashes: Vec<crc32fast::Hasher>) -> u32 {
    let mut whole = crc32fast::Hasher::new();
    hashes.iter().for_each(|piece| whole.combine(piece));
    whole.finalize()
}
