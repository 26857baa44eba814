//! Writes an uncompressed TIFF of 16-bit sRGB, which carries its location as its description. An
//! encoded band is its levels, each little-endian.

use super::header::{Header, SOFTWARE};
use crate::colour::srgb;
use crate::error::{Error, ExportError, Result, io_error};
use rayon::prelude::*;
use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use tiff::TiffError;
use tiff::encoder::colortype::RGB16;
use tiff::encoder::{Rational, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard, TiffValue};
use tiff::tags::{ResolutionUnit, Tag, Type};

pub const BYTES_IN_PIXEL: u64 = 6;
/// A classic TIFF's offsets have 32 bits. This leaves room for its tags.
const MAX_CLASSIC_PIXELS: u64 = 4_000_000_000 / BYTES_IN_PIXEL;
/// The resolution is a fraction over this.
const DPI_DENOMINATOR: u32 = 1000;

/// Text that may be more than ASCII, as a layer's name is. Readers take it as UTF-8.
struct Utf8(String);

impl TiffValue for Utf8 {
    const BYTE_LEN: u8 = 1;
    const FIELD_TYPE: Type = Type::ASCII;

    /// It ends in one zero or two, so that whatever follows starts on a word, as TIFF requires.
    fn count(&self) -> usize {
        (self.0.len() + 1).next_multiple_of(2)
    }

    fn data(&self) -> Cow<'_, [u8]> {
        self.0.bytes().chain([0, 0]).take(self.count()).collect()
    }
}

pub fn encode(colours: &[[f32; 3]]) -> Vec<u8> {
    let channels = colours.as_flattened().par_iter().with_min_len(1 << 15);
    let levels: Vec<_> = channels.map(|&light| srgb::to_16_bits(light).to_le_bytes()).collect();
    levels.into_flattened()
}

/// Writes a whole file from its encoded `bands`. `path` is for messages.
pub fn write(
    header: &Header,
    file: &mut File,
    path: &Path,
    bands: impl Iterator<Item = Result<Vec<u8>>>,
) -> Result<()> {
    let mut file = BufWriter::new(file);
    if u64::from(header.area.width) * u64::from(header.area.height) > MAX_CLASSIC_PIXELS {
        write_as::<TiffKindBig>(header, &mut file, path, bands)?;
    } else {
        write_as::<TiffKindStandard>(header, &mut file, path, bands)?;
    }
    file.flush().map_err(io_error("write", path))
}

fn write_as<Kind: TiffKind>(
    Header { area, dpi, location, .. }: &Header,
    file: &mut BufWriter<&mut File>,
    path: &Path,
    bands: impl Iterator<Item = Result<Vec<u8>>>,
) -> Result<()> {
    let failed = |error| match error {
        TiffError::IoError(error) => io_error("write", path)(error),
        other => Error::from(ExportError::Encoding { format: "TIFF", reason: other.to_string() }),
    };
    let mut encoder = TiffEncoder::<_, Kind>::new_generic(file).map_err(failed)?;
    let mut image = encoder.new_image::<RGB16>(area.width, area.height).map_err(failed)?;
    image.rows_per_strip(1).map_err(failed)?;
    image.encoder().write_tag(Tag::Software, Utf8(SOFTWARE.into())).map_err(failed)?;
    image.encoder().write_tag(Tag::ImageDescription, Utf8(location.to_toml())).map_err(failed)?;
    if let Some(dpi) = dpi {
        let n = (dpi.get() * f64::from(DPI_DENOMINATOR)).round() as u32;
        image.resolution(ResolutionUnit::Inch, Rational { n, d: DPI_DENOMINATOR });
    }
    for band in bands {
        for row in band?.as_chunks().0.chunks(3 * area.width as usize) {
            let levels = Vec::from_iter(row.iter().copied().map(u16::from_le_bytes));
            image.write_strip(&levels).map_err(failed)?;
        }
    }
    image.finish().map_err(failed)
}
