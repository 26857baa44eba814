//! A still's EXR: linear colour, and the raw channels that Kalles Fraktaler writes.
//!
//! An encoded band is its compressed scan lines, each after its little-endian length.

use super::bands::Band;
use crate::colour::Scale;
use crate::engine::{MAX_ITERATIONS, Sample, Status};
use crate::error::{ExportError, Result};
use crate::export::exr::{self as writer, COUNT_BIAS};
use crate::export::header::Header;
use crate::formats::{Format, Location};
use crate::memory;
use crate::view::Rect;
use exr::meta::attribute::SampleType;
use exr::prelude::Compression;
use rayon::prelude::*;
use std::fs::File;
use std::path::Path;

/// Holds the scale of the whole frame, so that a recolouring is fitted as a render would be.
pub const SCALE_ATTRIBUTE: &str = "HadalScale";

pub struct ExrChannels {
    area: Rect,
    upward: f32,
    header: exr::meta::header::Header,
}

impl ExrChannels {
    pub fn new(Header { area, location, .. }: &Header, scale: Option<&Scale>) -> Self {
        let area = *area;
        let iterations = location.iterations.unwrap_or(MAX_ITERATIONS);
        let counts: &[&str] =
            if writer::has_wide_counts(iterations) { &["N0", "N1"] } else { &["N"] };
        let channels = [&["B", "DEX", "DEY", "G"], counts, &["NF", "R", "T"]].concat();
        let mut header = writer::header(
            [area.width as usize, area.height as usize],
            &channels,
            SampleType::F32,
            Compression::ZIP1,
        );
        writer::add_parameters(
            &mut header,
            iterations,
            &Format::KallesFraktaler.write(location).text,
        );
        header.own_attributes.other.insert("Hadal".into(), writer::text(&location.to_toml()));
        if let Some(scale) = scale {
            let text = serde_json::to_string(scale).expect("a scale is lists of numbers");
            header.own_attributes.other.insert(SCALE_ATTRIBUTE.into(), writer::text(&text));
        }
        Self { area, upward: upward(location), header }
    }

    pub fn encode(&self, band: &Band) -> Result<Vec<u8>> {
        let rows = (0..band.rect.height as usize).into_par_iter();
        let lines: Result<Vec<_>, _> = rows.map(|row| self.scan_line(band, row)).collect();
        Ok(memory::joined(&lines.map_err(writer::encoding_error)?))
    }

    /// Writes a whole file from its encoded `bands`. `path` is for messages.
    pub fn write(
        &self,
        file: &mut File,
        path: &Path,
        bands: impl Iterator<Item = Result<Vec<u8>>>,
    ) -> Result<()> {
        let lines = bands.flat_map(|band| match band.and_then(|band| split_lines(&band)) {
            Ok(lines) => lines.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        writer::write(file, path, self.header.clone(), lines)
    }

    fn scan_line(&self, band: &Band, row: usize) -> exr::error::Result<Vec<u8>> {
        let width = self.area.width as usize;
        let span = row * width..(row + 1) * width;
        let colours = &band.colours[span.clone()];
        let samples = &band.centres.samples[span.clone()];
        let details = &band.centres.details[span];
        let mut words: Vec<u32> = Vec::with_capacity(width * self.header.channels.list.len());
        for channel in &self.header.channels.list {
            let colour = |index: usize| colours.iter().map(move |colour| colour[index].to_bits());
            let counts = samples.iter().map(|sample| biased_count(*sample));
            let distances = details.iter().map(|detail| detail.distance);
            match channel.name.as_slice() {
                b"R" => words.extend(colour(0)),
                b"G" => words.extend(colour(1)),
                b"B" => words.extend(colour(2)),
                b"N" | b"N0" => words.extend(counts.map(|(whole, _)| whole as u32)),
                b"N1" => words.extend(counts.map(|(whole, _)| (whole >> 32) as u32)),
                b"NF" => words.extend(counts.map(|(_, fraction)| fraction.to_bits())),
                b"DEX" => words.extend(distances.map(|[x, _]| x.to_bits())),
                b"DEY" => words.extend(distances.map(|[_, y]| (y * self.upward).to_bits())),
                _ => words.extend(details.iter().map(|detail| detail.angle.to_bits())),
            }
        }
        let line = writer::zip(&words)?;
        Ok([&(line.len() as u32).to_le_bytes()[..], &line].concat())
    }
}

/// Turns the lattice's second axis upward, and back. Kalles Fraktaler stores the conjugate of the
/// vector from the set, whose second part it measures down the rows.
pub fn upward(location: &Location) -> f32 {
    if location.view.flip { -1.0 } else { 1.0 }
}

fn split_lines(mut band: &[u8]) -> Result<Vec<Vec<u8>>> {
    let mut lines = Vec::new();
    while let Some((length, rest)) = band.split_first_chunk() {
        let length = u32::from_le_bytes(*length) as usize;
        let (line, rest) = rest.split_at_checked(length).ok_or(ExportError::MalformedPart)?;
        lines.push(line.to_vec());
        band = rest;
    }
    Ok(lines)
}

/// The smooth count plus the bias, as its whole part and its fraction; all ones if unescaped.
fn biased_count(sample: Sample) -> (u64, f32) {
    if !sample.is(Status::Escaped) {
        return (u64::MAX, 0.0);
    }
    let whole = sample.fraction.floor();
    ((sample.count + COUNT_BIAS).saturating_add_signed(whole as i64), sample.fraction - whole)
}
