//! OpenEXR with linear colour and the raw channels that Kalles Fraktaler and zoomasm read.
//!
//! An encoded band is its compressed scan lines, each after its little-endian length.

use super::file_kind::{Band, Encoder, Parts, malformed_band};
use crate::engine::{Sample, Status};
use crate::error::{Error, Result, io_error};
use crate::view::Rect;
use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::attribute::{AttributeValue, ChannelDescription, LineOrder, SampleType, Text};
use exr::meta::{BlockDescription, header::Header};
use exr::prelude::{Compression, Vec2};
use rayon::prelude::*;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

const BIAS: u64 = 1024;

pub struct Exr {
    area: Rect,
    /// Turns the lattice's second axis upward. Kalles Fraktaler stores the conjugate of the way from
    /// the set, whose second part it measures down the rows.
    upward: f32,
    header: Header,
}

impl Exr {
    pub fn new(area: Rect, flip: bool, iterations: u64, location: &str, kfr: &str) -> Self {
        let wide = iterations + BIAS >= u64::from(u32::MAX);
        let counts: &[&str] = if wide { &["N0", "N1"] } else { &["N"] };
        let channels = [&["B", "DEX", "DEY", "G"], counts, &["NF", "R", "T"]].concat();
        let channels = channels.into_iter().map(|name| {
            let kind = if counts.contains(&name) { SampleType::U32 } else { SampleType::F32 };
            ChannelDescription::named(name, kind)
        });
        let size = (area.width as usize, area.height as usize);
        let mut header = Header::new("".into(), size, channels.collect()).with_encoding(
            Compression::ZIP1,
            BlockDescription::ScanLines,
            LineOrder::Increasing,
        );
        let text = |text: &str| AttributeValue::Text(Text::from_slice_unchecked(text.as_bytes()));
        let limit = i32::try_from(iterations);
        header.own_attributes.layer_name = None;
        header.own_attributes.other.extend([
            ("Iterations".into(), limit.map_or(text(&iterations.to_string()), AttributeValue::I32)),
            ("IterationsBias".into(), AttributeValue::I32(BIAS as i32)),
            ("Hadal".into(), text(location)),
            ("KallesFraktaler2+".into(), text(kfr)),
        ]);
        Self { area, upward: if flip { -1.0 } else { 1.0 }, header }
    }

    fn scan_line(&self, band: &Band, row: usize) -> exr::error::Result<Vec<u8>> {
        let width = self.area.width as usize;
        let span = row * width..(row + 1) * width;
        let colours = &band.colours[span.clone()];
        let (samples, details) = (&band.centres.samples[span.clone()], &band.centres.details[span]);
        let mut words: Vec<u32> = Vec::new();
        for channel in &self.header.channels.list {
            let colour = |index: usize| colours.iter().map(move |colour| colour[index].to_bits());
            let counts = samples.iter().map(|sample| biased_count(*sample));
            match channel.name.as_slice() {
                b"R" => words.extend(colour(0)),
                b"G" => words.extend(colour(1)),
                b"B" => words.extend(colour(2)),
                b"N" | b"N0" => words.extend(counts.map(|(whole, _)| whole as u32)),
                b"N1" => words.extend(counts.map(|(whole, _)| (whole >> 32) as u32)),
                b"NF" => words.extend(counts.map(|(_, fraction)| fraction.to_bits())),
                b"DEX" => words.extend(details.iter().map(|it| it.distance[0].to_bits())),
                b"DEY" => {
                    words.extend(details.iter().map(|it| (it.distance[1] * self.upward).to_bits()))
                }
                _ => words.extend(details.iter().map(|it| it.angle.to_bits())),
            }
        }
        let index = BlockIndex {
            layer: 0,
            pixel_position: Vec2(0, (band.rect.y - self.area.y) as usize + row),
            pixel_size: Vec2(width, 1),
            level: Vec2(0, 0),
        };
        let block = UncompressedBlock { index, data: bytemuck::cast_slice(&words).to_vec() };
        let chunk = block.compress_to_chunk(std::slice::from_ref(&self.header))?;
        let CompressedBlock::ScanLine(line) = chunk.compressed_block else {
            unreachable!("the header asks for scan lines");
        };
        let line = line.compressed_pixels_le;
        Ok([&(line.len() as u32).to_le_bytes()[..], &line].concat())
    }
}

impl Encoder for Exr {
    fn encode(&self, band: &Band) -> Result<Vec<u8>> {
        let rows = (0..band.rect.height as usize).into_par_iter();
        let lines: Result<Vec<_>, _> = rows.map(|row| self.scan_line(band, row)).collect();
        Ok(lines.map_err(cannot_encode)?.concat())
    }

    fn write(&self, file: &mut File, path: &Path, bands: &mut dyn Parts) -> Result<()> {
        let failed = |error| match error {
            exr::error::Error::Io(error) => io_error("write", path)(error),
            other => cannot_encode(other),
        };
        let mut copied = Ok(());
        let headers = [self.header.clone()].into_iter().collect();
        let written = exr::block::write(BufWriter::new(file), headers, true, |_, writer| {
            copied = for_each_line(bands, |row, line| {
                let block = CompressedBlock::ScanLine(CompressedScanLineBlock {
                    y_coordinate: row as i32,
                    compressed_pixels_le: line.to_vec(),
                });
                let chunk = Chunk { layer_index: 0, compressed_block: block };
                writer.write_chunk(row, chunk).map_err(failed)
            });
            Ok(())
        });
        copied.and(written.map_err(failed))
    }
}

fn for_each_line(
    bands: &mut dyn Parts,
    mut visit: impl FnMut(usize, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut row = 0;
    while let Some(band) = bands.next()? {
        let mut rest = band.as_slice();
        while let Some((length, lines)) = rest.split_first_chunk() {
            let length = u32::from_le_bytes(*length) as usize;
            let (line, later) = lines.split_at_checked(length).ok_or_else(malformed_band)?;
            visit(row, line)?;
            (row, rest) = (row + 1, later);
        }
    }
    Ok(())
}

/// The smooth count plus the bias, as its whole part and its fraction; all ones if unescaped.
fn biased_count(sample: Sample) -> (u64, f32) {
    if !sample.is(Status::Escaped) {
        return (u64::MAX, 0.0);
    }
    let whole = sample.fraction.floor();
    ((sample.count + BIAS).saturating_add_signed(whole as i64), sample.fraction - whole)
}

fn cannot_encode(error: exr::error::Error) -> Error {
    Error::Failed(format!("cannot encode the EXR: {error}"))
}
