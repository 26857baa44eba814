//! Writes OpenEXR scan lines, with the attributes that Kalles Fraktaler and zoomasm read. Stills
//! and a video's strips both use it.

use crate::error::{Error, ExportError, Result, io_error};
use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::meta::attribute::{AttributeValue, ChannelDescription, LineOrder, SampleType, Text};
use exr::meta::{BlockDescription, header::Header};
use exr::prelude::Compression;
use flate2::write::ZlibEncoder;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

/// The channels `N` and `NF` add up to the smooth count plus this, as in Kalles Fraktaler.
pub const COUNT_BIAS: u64 = 1024;

/// A scan line is compressed if at least one value in so many is the same as the last.
const MIN_REPEATED_PART: usize = 5;

/// Whether counts up to this limit need the two words `N0` and `N1` in place of `N`.
pub fn has_wide_counts(iterations: u64) -> bool {
    iterations + COUNT_BIAS >= u64::from(u32::MAX)
}

/// A header for blocks of one scan line. The `channels` must be in alphabetical order. Those for
/// counts and traces hold integers, and the others `reals`.
pub fn header(
    [width, height]: [usize; 2],
    channels: &[&str],
    reals: SampleType,
    compression: Compression,
) -> Header {
    let describe = |&name: &&str| {
        let is_integer = matches!(name, "N" | "N0" | "N1") || name.starts_with("Trace");
        ChannelDescription::named(name, if is_integer { SampleType::U32 } else { reals })
    };
    let mut header =
        Header::new("".into(), (width, height), channels.iter().map(describe).collect())
            .with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    header
}

/// Adds the iteration limit, the bias, and the location as a `.kfr`.
pub fn add_parameters(header: &mut Header, iterations: u64, kfr: &str) {
    let limit =
        i32::try_from(iterations).map_or(text(&iterations.to_string()), AttributeValue::I32);
    header.own_attributes.other.extend([
        ("Iterations".into(), limit),
        ("IterationsBias".into(), AttributeValue::I32(COUNT_BIAS as i32)),
        ("KallesFraktaler2+".into(), text(kfr)),
    ]);
}

/// An attribute that holds UTF-8.
pub fn text(text: &str) -> AttributeValue {
    AttributeValue::Text(Text::from_slice_unchecked(text.as_bytes()))
}

/// One scan line under OpenEXR's ZIP compression: the even bytes and then the odd ones, each as its
/// difference from the last, deflated. Reals that vary shrink by only a twentieth, in more time than
/// they took to render. So a line is left as it is unless many of its values repeat. The crate's
/// own compressor cannot be told that, and is four times slower.
pub fn zip(words: &[u32]) -> exr::error::Result<Vec<u8>> {
    let bytes = Vec::from_iter(words.iter().map(|word| word.to_le_bytes())).into_flattened();
    let repeats = words.array_windows().filter(|[last, word]| last == word).count();
    if repeats < words.len() / MIN_REPEATED_PART {
        return Ok(bytes);
    }
    let pairs: &[[u8; 2]] = bytes.as_chunks().0;
    let half = |side: usize| pairs.iter().map(move |pair| pair[side]);
    let parted = Vec::from_iter([128].into_iter().chain(half(0)).chain(half(1)));
    let differences = parted.array_windows().map(|[last, byte]| byte.wrapping_sub(*last) ^ 128);
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&Vec::from_iter(differences))?;
    let zipped = encoder.finish()?;
    // A reader takes a line that is no shorter than its pixels to be uncompressed.
    Ok(if zipped.len() < bytes.len() { zipped } else { bytes })
}

/// Writes a whole file from its scan `lines`, which are compressed as the header says. `path` is
/// for messages.
pub fn write(
    file: &mut File,
    path: &Path,
    header: Header,
    lines: impl Iterator<Item = Result<Vec<u8>>>,
) -> Result<()> {
    let failed = |error| match error {
        exr::error::Error::Io(error) => io_error("write", path)(error),
        other => encoding_error(other),
    };
    let mut copied = Ok(());
    let headers = std::iter::once(header).collect();
    let written = exr::block::write(BufWriter::new(file), headers, true, |_, writer| {
        copied = lines.enumerate().try_for_each(|(row, line)| {
            let block = CompressedBlock::ScanLine(CompressedScanLineBlock {
                y_coordinate: row as i32,
                compressed_pixels_le: line?,
            });
            writer
                .write_chunk(row, Chunk { layer_index: 0, compressed_block: block })
                .map_err(failed)
        });
        Ok(())
    });
    copied.and(written.map_err(failed))
}

pub fn encoding_error(error: exr::error::Error) -> Error {
    ExportError::Encoding { format: "EXR", reason: error.to_string() }.into()
}
