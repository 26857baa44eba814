//! Smooth counts as a NumPy array, format 1.0.

use crate::engine::Sample;
use crate::error::{Result, io_error};
use crate::view::Rect;
use rayon::prelude::*;
use std::fs::File;
use std::io::Write;
use std::path::Path;

const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// With the magic and its own length the header fills 128 bytes, which aligns the array.
const HEADER_LENGTH: u16 = 118;

pub fn encode(samples: &[Sample]) -> Vec<u8> {
    let samples = samples.par_iter().with_min_len(1 << 15);
    let counts: Vec<_> = samples.map(|sample| sample.smooth_count().to_le_bytes()).collect();
    counts.into_flattened()
}

/// Writes a whole file from its encoded `bands`. `path` is for messages.
pub fn write(
    file: &mut File,
    path: &Path,
    Rect { width, height, .. }: Rect,
    bands: impl Iterator<Item = Result<Vec<u8>>>,
) -> Result<()> {
    let shape =
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({height}, {width}), }}");
    let header = format!("{shape:0$}\n", usize::from(HEADER_LENGTH) - 1);
    let start = [MAGIC, &HEADER_LENGTH.to_le_bytes(), header.as_bytes()].concat();
    let mut pieces = std::iter::once(Ok(start)).chain(bands);
    pieces.try_for_each(|piece| file.write_all(&piece?).map_err(io_error("write", path)))
}
