//! Writes a PNG that carries its location, compressed on all cores.
//!
//! Runs of rows are deflated apart, as in Mark Adler's pigz. Each ends on a byte boundary, so they
//! can follow one another in the file's one zlib stream. An encoded band is its runs, each after a
//! [`RunHeader`].

use super::header::{Header, SOFTWARE};
use super::print::Unit;
use crate::colour::srgb;
use crate::error::{Error, ExportError, Result, io_error};
use crate::files::Draft;
use crate::formats::{BitDepth, Format, Location, PNG_KEYWORD};
use crate::memory;
use crate::view::{Rect, Size};
use fearless_simd::{Level, dispatch};
use flate2::{Compress, Compression, FlushCompress};
use png::text_metadata::TEXtChunk;
use rayon::prelude::*;
use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;
use std::path::Path;

const VERDICT_KEYWORD: &str = "Hadal verdict";
/// One core filters and deflates about this many pixels at a time.
const RUN_PIXELS: usize = 1 << 16;
/// Dither leaves little for a longer search to find.
const COMPRESSION: Compression = Compression::new(2);
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];
const LAST_EMPTY_BLOCK: [u8; 2] = [0x03, 0x00];
/// The empty stored block with which a flush ends.
const FLUSHED: [u8; 4] = [0x00, 0x00, 0xff, 0xff];
const PAETH_FILTER: u8 = 4;
const SUB_FILTER: u8 = 1;

/// A run's Adler-32 and its length before and after deflating, each little-endian.
type RunHeader = [[u8; 4]; 3];

pub struct Png(pub Header);

/// The pixels of a band, row by row.
#[derive(Clone, Copy)]
pub enum Pixels<'a> {
    /// In linear light, which is quantised to the picture's depth.
    Linear(&'a [[f32; 3]]),
    /// As the file holds them.
    Srgb(&'a [u8]),
}

/// Writes 8-bit sRGB pixels as a PNG that opens as `location`.
pub fn write_png(
    path: &Path,
    size: Size,
    rgb: &[u8],
    location: &Location,
    overwrite: bool,
) -> Result<()> {
    let mut draft = Draft::create(path, overwrite)?;
    write_whole(draft.file(), path, size, rgb, location)?;
    draft.sync()?;
    draft.publish()
}

/// Like [`write_png`], into an open file. `path` is for messages.
pub fn write_whole(
    file: &mut File,
    path: &Path,
    size: Size,
    rgb: &[u8],
    location: &Location,
) -> Result<()> {
    let area = size.rect();
    let png =
        Png(Header { area, bit_depth: BitDepth::Eight, dpi: None, location: location.clone() });
    png.write(file, path, std::iter::once(png.encode(area, Pixels::Srgb(rgb))), || None)
}

/// A low estimate of the size of a PNG of so many `pixels`. Five built-in locations at 640×360 took
/// 1.2 to 2.7 bytes a pixel in 8 bits, and 4.1 to 5.9 in 16.
pub fn expected_bytes(pixels: u64, bit_depth: BitDepth) -> u64 {
    match bit_depth {
        BitDepth::Eight => pixels,
        BitDepth::Sixteen => 4 * pixels,
    }
}

impl Png {
    /// The bytes of the `band`, which depend on no other band.
    pub fn encode(&self, band: Rect, pixels: Pixels<'_>) -> Result<Vec<u8>> {
        let height = band.height as usize;
        let rows_in_run = RUN_PIXELS.div_ceil(band.width as usize);
        let runs = (0..height).into_par_iter().step_by(rows_in_run).map(|first| {
            let rows = first..height.min(first + rows_in_run);
            deflate(&dispatch!(Level::new(), _ => self.filtered(band, pixels, rows)))
        });
        Ok(memory::joined(&runs.collect::<Result<Vec<_>>>()?))
    }

    /// Writes a whole file from its encoded `bands`, and then any `verdict`. `path` is for messages.
    pub fn write(
        &self,
        file: &mut File,
        path: &Path,
        bands: impl Iterator<Item = Result<Vec<u8>>>,
        verdict: impl FnOnce() -> Option<String>,
    ) -> Result<()> {
        let failed = |error| match error {
            png::EncodingError::IoError(error) => io_error("write", path)(error),
            other => encoding_error(&other.to_string()),
        };
        let mut writer = self.start(file).map_err(failed)?;
        let mut stream = ZLIB_HEADER.to_vec();
        let mut adler = 1;
        for band in bands {
            adler = append_runs(&band?, &mut stream, adler).ok_or(ExportError::MalformedPart)?;
            writer.write_chunk(png::chunk::IDAT, &stream).map_err(failed)?;
            stream.clear();
        }
        let end = [&LAST_EMPTY_BLOCK[..], &adler.to_be_bytes()].concat();
        writer.write_chunk(png::chunk::IDAT, &end).map_err(failed)?;
        if let Some(verdict) = verdict() {
            writer.write_text_chunk(&TEXtChunk::new(VERDICT_KEYWORD, verdict)).map_err(failed)?;
        }
        writer.finish().map_err(failed)
    }

    fn start<'a>(
        &self,
        file: &'a mut File,
    ) -> Result<png::Writer<BufWriter<&'a mut File>>, png::EncodingError> {
        let mut encoder =
            png::Encoder::new(BufWriter::new(file), self.0.area.width, self.0.area.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_depth(match self.0.bit_depth {
            BitDepth::Eight => png::BitDepth::Eight,
            BitDepth::Sixteen => png::BitDepth::Sixteen,
        });
        let in_a_metre = |dpi| (100.0 * Unit::Centimetre.dots(dpi)).round() as u32;
        encoder.set_pixel_dims(self.0.dpi.map(in_a_metre).map(|dots| png::PixelDimensions {
            xppu: dots,
            yppu: dots,
            unit: png::Unit::Meter,
        }));
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.add_text_chunk("Software".into(), SOFTWARE.into())?;
        // A layer's name may need more than the Latin-1 of a plain chunk.
        match self.0.location.to_toml() {
            text if text.is_ascii() => encoder.add_text_chunk(PNG_KEYWORD.into(), text)?,
            text => encoder.add_itxt_chunk(PNG_KEYWORD.into(), text)?,
        }
        encoder.add_text_chunk(
            "Comment".into(),
            Format::KallesFraktaler.write(&self.0.location).text,
        )?;
        encoder.write_header()
    }

    /// Some `rows` of a band, as PNG stores them. The first refers to none above it.
    #[inline(always)]
    fn filtered(&self, band: Rect, pixels: Pixels<'_>, rows: Range<usize>) -> Vec<u8> {
        let width = band.width as usize;
        let step = if self.0.bit_depth == BitDepth::Eight { 3 } else { 6 };
        let length = width * step;
        // Each starts with a pixel of zeros. Under a row of zeros Paeth's prediction is Sub's.
        let mut row = vec![0; step + length];
        let mut above = vec![0; step + length];
        let mut filtered = vec![0; rows.len() * (1 + length)];
        for (index, line) in rows.clone().zip(filtered.chunks_mut(1 + length)) {
            match pixels {
                Pixels::Linear(colours) => {
                    let colours = &colours[index * width..][..width];
                    self.quantise(colours, band.y + index as u32, &mut row[step..]);
                }
                Pixels::Srgb(bytes) => {
                    row[step..].copy_from_slice(&bytes[index * length..][..length])
                }
            }
            line[0] = if index == rows.start { SUB_FILTER } else { PAETH_FILTER };
            let line = &mut line[1..][..length];
            let left = &row[..length];
            let here = &row[step..][..length];
            let corner = &above[..length];
            let up = &above[step..][..length];
            for k in 0..length {
                line[k] = here[k].wrapping_sub(paeth(left[k], up[k], corner[k]));
            }
            std::mem::swap(&mut row, &mut above);
        }
        filtered
    }

    #[inline(always)]
    fn quantise(&self, colours: &[[f32; 3]], y: u32, row: &mut [u8]) {
        match self.0.bit_depth {
            BitDepth::Eight => {
                let pixels = row.as_chunks_mut().0.iter_mut().zip(colours);
                for (column, (bytes, &colour)) in pixels.enumerate() {
                    *bytes = srgb::to_8_bits(colour, self.0.area.x + column as u32, y);
                }
            }
            BitDepth::Sixteen => {
                for (bytes, &channel) in
                    row.as_chunks_mut().0.iter_mut().zip(colours.as_flattened())
                {
                    *bytes = srgb::to_16_bits(channel).to_be_bytes();
                }
            }
        }
    }
}

#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let estimate = i16::from(left) + i16::from(up) - i16::from(corner);
    let miss = |byte: u8| (estimate - i16::from(byte)).abs();
    let nearer = if miss(up) <= miss(corner) { up } else { corner };
    if miss(left) <= miss(nearer) { left } else { nearer }
}

/// It takes one call with room to spare, since flate2's writer drops a flush that finds output waiting.
fn deflate(rows: &[u8]) -> Result<Vec<u8>> {
    let mut deflated = Vec::with_capacity(2 * rows.len() + 1024);
    let mut compress = Compress::new(COMPRESSION, false);
    let outcome = compress.compress_vec(rows, &mut deflated, FlushCompress::Sync);
    if outcome.is_err() || compress.total_in() < rows.len() as u64 || !deflated.ends_with(&FLUSHED)
    {
        return Err(encoding_error("its rows do not compress"));
    }
    let header: RunHeader =
        [simd_adler32::adler32(&rows), rows.len() as u32, deflated.len() as u32]
            .map(u32::to_le_bytes);
    Ok([header.as_flattened(), &deflated].concat())
}

fn encoding_error(reason: &str) -> Error {
    ExportError::Encoding { format: "PNG", reason: reason.to_owned() }.into()
}

/// Appends a band's runs to the `stream`, and gives the stream's Adler-32 after them.
fn append_runs(mut band: &[u8], stream: &mut Vec<u8>, mut adler: u32) -> Option<u32> {
    while !band.is_empty() {
        let (header, rest) = band.split_at_checked(size_of::<RunHeader>())?;
        let [checksum, raw_length, length] =
            bytemuck::pod_read_unaligned::<RunHeader>(header).map(u32::from_le_bytes);
        let (deflated, rest) = rest.split_at_checked(length as usize)?;
        stream.extend_from_slice(deflated);
        adler = join_adler(adler, checksum, raw_length);
        band = rest;
    }
    Some(adler)
}

/// The Adler-32 of two runs of bytes end to end, as zlib's `adler32_combine`.
fn join_adler(first: u32, second: u32, second_length: u32) -> u32 {
    const MODULUS: u64 = 65_521;
    let [first, second] = [first, second].map(u64::from);
    let carried = (first & 0xffff) + MODULUS - 1;
    let sum = (carried + (second & 0xffff)) % MODULUS;
    let weighted = ((first >> 16) + (second >> 16) + carried * u64::from(second_length)) % MODULUS;
    (weighted << 16 | sum) as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{RngAlgorithm, TestRng};
    use std::io::Read;

    #[test]
    fn runs_join_up_wherever_a_deflate_block_ends() {
        let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
        let noise: Vec<u8> = (0..140_000).map(|_| random.next_u32() as u8 % 50).collect();
        for length in (1..noise.len()).step_by(1013).chain([noise.len()]) {
            let run = deflate(&noise[..length]).unwrap();
            let mut stream = ZLIB_HEADER.to_vec();
            let adler = append_runs(&run.repeat(2), &mut stream, 1).unwrap();
            stream.extend(LAST_EMPTY_BLOCK.into_iter().chain(adler.to_be_bytes()));
            let mut inflated = Vec::new();
            flate2::read::ZlibDecoder::new(&stream[..]).read_to_end(&mut inflated).unwrap();
            assert!(inflated == noise[..length].repeat(2), "{length}");
        }
    }
}
