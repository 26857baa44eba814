//! PNG, compressed on all cores.
//!
//! Strips of rows are deflated apart, each ending on a byte boundary, and simply follow one
//! another in the file's one zlib stream. An encoded band is its strips, each after a [`Header`].

use super::file_kind::{Band, BitDepth, Encoder, Parts, malformed_band};
use super::print::Dpi;
use crate::colour::srgb;
use crate::error::{Error, Result, io_error};
use crate::formats::PNG_KEYWORD;
use crate::view::Rect;
use fearless_simd::{Level, dispatch};
use flate2::{Compress, Compression, FlushCompress};
use png::text_metadata::TEXtChunk;
use rayon::prelude::*;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

const VERDICT_KEYWORD: &str = "Hadal verdict";
const STRIP_PIXELS: usize = 1 << 16;
/// Dither leaves little for a longer search to find.
const COMPRESSION: Compression = Compression::new(2);
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];
const LAST_EMPTY_BLOCK: [u8; 2] = [0x03, 0x00];
const FLUSHED: [u8; 4] = [0x00, 0x00, 0xff, 0xff];
const PAETH_FILTER: u8 = 4;
const SUB_FILTER: u8 = 1;

/// A strip's Adler-32 and its length before and after deflating, each little-endian.
type Header = [[u8; 4]; 3];

pub struct Png {
    pub area: Rect,
    pub bit_depth: BitDepth,
    pub dpi: Option<Dpi>,
    /// The location in Hadal's format.
    pub location: String,
    /// The same for Kalles Fraktaler.
    pub kfr: String,
}

impl Encoder for Png {
    fn encode(&self, band: &Band) -> Result<Vec<u8>> {
        let width = band.rect.width as usize;
        let rows = STRIP_PIXELS.div_ceil(width);
        let strips = band.colours.par_chunks(rows * width).enumerate().map(|(strip, colours)| {
            let top = band.rect.y + (strip * rows) as u32;
            let filtered = dispatch!(Level::new(), _ => self.filtered(colours, top));
            deflate(&filtered)
        });
        Ok(strips.collect::<Result<Vec<_>>>()?.concat())
    }

    fn write(&self, file: &mut File, path: &Path, bands: &mut dyn Parts) -> Result<()> {
        let failed = |error| match error {
            png::EncodingError::IoError(error) => io_error("write", path)(error),
            other => Error::Failed(format!("cannot encode {}: {other}", path.display())),
        };
        let mut writer = self.start(file).map_err(failed)?;
        let (mut stream, mut adler) = (ZLIB_HEADER.to_vec(), 1);
        while let Some(band) = bands.next()? {
            adler = append_strips(&band, &mut stream, adler).ok_or_else(malformed_band)?;
            writer.write_chunk(png::chunk::IDAT, &stream).map_err(failed)?;
            stream.clear();
        }
        let end = [&LAST_EMPTY_BLOCK[..], &adler.to_be_bytes()].concat();
        writer.write_chunk(png::chunk::IDAT, &end).map_err(failed)?;
        if let Some(verdict) = bands.verdict() {
            writer.write_text_chunk(&TEXtChunk::new(VERDICT_KEYWORD, verdict)).map_err(failed)?;
        }
        writer.finish().map_err(failed)
    }
}

impl Png {
    fn start<'a>(
        &self,
        file: &'a mut File,
    ) -> Result<png::Writer<BufWriter<&'a mut File>>, png::EncodingError> {
        let mut encoder =
            png::Encoder::new(BufWriter::new(file), self.area.width, self.area.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_depth(match self.bit_depth {
            BitDepth::Eight => png::BitDepth::Eight,
            BitDepth::Sixteen => png::BitDepth::Sixteen,
        });
        encoder.set_pixel_dims(self.dpi.map(Dpi::in_a_metre).map(|dots| png::PixelDimensions {
            xppu: dots,
            yppu: dots,
            unit: png::Unit::Meter,
        }));
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder
            .add_text_chunk("Software".into(), format!("Hadal {}", env!("CARGO_PKG_VERSION")))?;
        encoder.add_text_chunk(PNG_KEYWORD.into(), self.location.clone())?;
        encoder.add_text_chunk("Comment".into(), self.kfr.clone())?;
        encoder.write_header()
    }

    /// Rows as PNG stores them. The first refers to none above it.
    #[inline(always)]
    fn filtered(&self, colours: &[[f32; 3]], top: u32) -> Vec<u8> {
        let width = self.area.width as usize;
        let step = if self.bit_depth == BitDepth::Eight { 3 } else { 6 };
        let length = width * step;
        // Each starts with a pixel of zeros. Under a row of zeros Paeth's prediction is Sub's.
        let (mut row, mut above) = (vec![0; step + length], vec![0; step + length]);
        let mut filtered = vec![0; colours.len() / width * (1 + length)];
        let lines = filtered.chunks_mut(1 + length).zip(colours.chunks(width));
        for (y, (line, colours)) in (top..).zip(lines) {
            self.quantise(colours, y, &mut row[step..]);
            line[0] = if y == top { SUB_FILTER } else { PAETH_FILTER };
            let (line, here, up) =
                (&mut line[1..][..length], &row[step..][..length], &above[step..][..length]);
            let (left, corner) = (&row[..length], &above[..length]);
            for k in 0..length {
                line[k] = here[k].wrapping_sub(paeth(left[k], up[k], corner[k]));
            }
            std::mem::swap(&mut row, &mut above);
        }
        filtered
    }

    #[inline(always)]
    fn quantise(&self, colours: &[[f32; 3]], y: u32, row: &mut [u8]) {
        match self.bit_depth {
            BitDepth::Eight => {
                let pixels = row.as_chunks_mut().0.iter_mut().zip(colours);
                for (column, (bytes, &colour)) in pixels.enumerate() {
                    *bytes = srgb::to_8_bits(colour, self.area.x + column as u32, y);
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

/// In one call with room to spare: flate2's writer drops a flush that finds output waiting.
fn deflate(rows: &[u8]) -> Result<Vec<u8>> {
    let mut deflated = Vec::with_capacity(2 * rows.len() + 1024);
    let mut compress = Compress::new(COMPRESSION, false);
    let outcome = compress.compress_vec(rows, &mut deflated, FlushCompress::Sync);
    if outcome.is_err() || compress.total_in() < rows.len() as u64 || !deflated.ends_with(&FLUSHED)
    {
        return Err(Error::Failed("cannot compress the picture".into()));
    }
    let header: Header = [simd_adler32::adler32(&rows), rows.len() as u32, deflated.len() as u32]
        .map(u32::to_le_bytes);
    Ok([header.as_flattened(), &deflated].concat())
}

/// Gives the stream's Adler-32 so far, from that before the band.
fn append_strips(mut band: &[u8], stream: &mut Vec<u8>, mut adler: u32) -> Option<u32> {
    while !band.is_empty() {
        let (header, rest) = band.split_at_checked(size_of::<Header>())?;
        let [checksum, raw_length, length] =
            bytemuck::pod_read_unaligned::<Header>(header).map(u32::from_le_bytes);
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
    fn strips_join_up_wherever_a_deflate_block_ends() {
        let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
        let noise: Vec<u8> = (0..140_000).map(|_| random.next_u32() as u8 % 50).collect();
        for length in (1..noise.len()).step_by(1013).chain([noise.len()]) {
            let (strip, mut stream) = (deflate(&noise[..length]).unwrap(), ZLIB_HEADER.to_vec());
            let adler = append_strips(&strip.repeat(2), &mut stream, 1).unwrap();
            stream.extend(LAST_EMPTY_BLOCK.into_iter().chain(adler.to_be_bytes()));
            let mut inflated = Vec::new();
            flate2::read::ZlibDecoder::new(&stream[..]).read_to_end(&mut inflated).unwrap();
            assert!(inflated == noise[..length].repeat(2), "{length}");
        }
    }
}
