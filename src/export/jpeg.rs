//! Writes a JPEG that carries its location in comment segments. An encoded band is its sRGB bytes.

use super::header::Header;
use crate::error::{Error, ExportError, Result, io_error};
use image::ExtendedColorType;
use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use std::fs::File;
use std::io::Write;
use std::path::Path;

/// The encoder keeps the chroma at full resolution, so at this quality filaments stay clean.
const QUALITY: u8 = 95;
const COMMENT_MARKER: [u8; 2] = [0xff, 0xfe];
/// A segment's length counts its own two bytes.
const MAX_COMMENT_BYTES: usize = u16::MAX as usize - 2;

/// Writes a whole file from its encoded `bands`. `path` is for messages.
pub fn write(
    header: &Header,
    file: &mut File,
    path: &Path,
    bands: impl Iterator<Item = Result<Vec<u8>>>,
) -> Result<()> {
    let Header { area, dpi, location, .. } = header;
    let mut rgb = Vec::with_capacity(3 * area.width as usize * area.height as usize);
    for band in bands {
        rgb.extend(band?);
    }
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, QUALITY);
    if let Some(dpi) = dpi {
        encoder.set_pixel_density(PixelDensity::dpi(dpi.get().round() as u16));
    }
    encoder.encode(&rgb, area.width, area.height, ExtendedColorType::Rgb8).map_err(failed)?;

    // The encoder writes no comments. They follow the start marker and JFIF's segment.
    let jfif_length = u16::from_be_bytes([jpeg[4], jpeg[5]]);
    let (start, rest) = jpeg.split_at(4 + usize::from(jfif_length));
    let mut start = start.to_vec();
    for comment in location.to_toml().as_bytes().chunks(MAX_COMMENT_BYTES) {
        start.extend(COMMENT_MARKER);
        start.extend((comment.len() as u16 + 2).to_be_bytes());
        start.extend(comment);
    }
    [&start, rest].iter().try_for_each(|part| file.write_all(part)).map_err(io_error("write", path))
}

fn failed(error: image::ImageError) -> Error {
    ExportError::Encoding { format: "JPEG", reason: error.to_string() }.into()
}
