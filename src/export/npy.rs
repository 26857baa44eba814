//! Smooth counts as a NumPy array, format 1.0.

use super::file_kind::{Band, Encoder, Parts};
use crate::error::{Result, io_error};
use crate::view::Rect;
use rayon::prelude::*;
use std::fs::File;
use std::io::Write;
use std::path::Path;

const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// With the magic and its own length it fills 128 bytes, which aligns the array.
const HEADER_LENGTH: u16 = 118;

pub struct Npy {
    pub area: Rect,
}

impl Encoder for Npy {
    fn encode(&self, band: &Band) -> Result<Vec<u8>> {
        let samples = band.centres.samples.par_iter().with_min_len(1 << 15);
        let counts: Vec<_> = samples.map(|sample| sample.smooth_count().to_le_bytes()).collect();
        Ok(counts.into_flattened())
    }

    fn write(&self, file: &mut File, path: &Path, bands: &mut dyn Parts) -> Result<()> {
        let Rect { width, height, .. } = self.area;
        let shape =
            format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({height}, {width}), }}");
        let header = format!("{shape:0$}\n", usize::from(HEADER_LENGTH) - 1);
        let start = [MAGIC, &HEADER_LENGTH.to_le_bytes(), header.as_bytes()].concat();
        file.write_all(&start).map_err(io_error("write", path))?;
        while let Some(band) = bands.next()? {
            file.write_all(&band).map_err(io_error("write", path))?;
        }
        Ok(())
    }
}
