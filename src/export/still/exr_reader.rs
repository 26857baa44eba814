//! Reads the samples back from an EXR's raw channels, a band at a time.

use super::exr_channels::{SCALE_ATTRIBUTE, upward};
use crate::colour::Scale;
use crate::engine::{Sample, Status, Tile};
use crate::error::{Error, ExportError, Result, io_error};
use crate::export::exr::COUNT_BIAS;
use crate::formats::Location;
use crate::view::{Rect, Size};
use exr::block::UncompressedBlock;
use exr::block::chunk::Chunk;
use exr::block::lines::LineRef;
use exr::meta::attribute::{AttributeValue, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData};
use exr::prelude::f16;
use rayon::prelude::*;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

const BAND_PIXELS: usize = 1 << 20;
/// The most pixels in a block of scan lines, which has up to 32 rows in the usual compressions.
const MAX_BLOCK_PIXELS: usize = 32 * Size::MAX_SIDE as usize;
/// A sample's count lies this far above the whole part of its smooth count.
const COUNT_LEAD: u64 = 3;

pub struct ExrReader<'a> {
    path: &'a Path,
    meta: MetaData,
    upward: f32,
    pub size: Size,
}

impl<'a> ExrReader<'a> {
    pub fn open(path: &'a Path, location: &Location) -> Result<Self> {
        let meta = MetaData::read_from_buffered(open(path)?, false).map_err(unreadable(path))?;
        let is_plain = |header: &&Header| {
            header.blocks == BlockDescription::ScanLines
                && header.line_order != LineOrder::Decreasing
                && header.max_block_pixel_size().area() <= MAX_BLOCK_PIXELS
        };
        let header = meta.headers.first().filter(is_plain).filter(|_| meta.headers.len() == 1);
        let size = header
            .ok_or_else(|| unreadable(path)("it is tiled, layered or upside down"))?
            .layer_size;
        let size = Size::new(size.width() as u32, size.height() as u32)?;
        Ok(Self { path, meta, upward: upward(location), size })
    }

    pub fn has_channel(&self, name: &str) -> bool {
        self.header().channels.list.iter().any(|channel| channel.name.eq(name))
    }

    /// The scale that the file's own colours were fitted to, if it has one.
    pub fn scale(&self) -> Result<Option<Scale>> {
        let attributes = &self.header().own_attributes.other;
        let Some(AttributeValue::Text(text)) = attributes.get(SCALE_ATTRIBUTE.as_bytes()) else {
            return Ok(None);
        };
        let scale: Scale =
            serde_json::from_slice(text.as_slice()).map_err(unreadable(self.path))?;
        scale.check().map(|()| Some(scale))
    }

    /// The bands from the top, each with its place in the picture.
    pub fn bands(&self) -> Result<impl Iterator<Item = Result<(Rect, Tile)>>> {
        let reader = exr::block::read(open(self.path)?, false);
        let mut chunks =
            reader.and_then(|reader| reader.all_chunks(false)).map_err(unreadable(self.path))?;
        let blocks_in_band = BAND_PIXELS.div_ceil(self.header().max_block_pixel_size().area());
        let mut y = 0;
        Ok(std::iter::from_fn(move || {
            let chunks = Vec::from_iter(chunks.by_ref().take(blocks_in_band));
            (!chunks.is_empty()).then(|| {
                let blocks = chunks.into_par_iter().map(|chunk| self.block(chunk?));
                let blocks: Result<Vec<_>, _> = blocks.collect();
                let mut rect = Rect { y, height: 0, ..self.size.rect() };
                let mut band = Tile::default();
                for (top, tile) in blocks.map_err(unreadable(self.path))? {
                    if top != y {
                        return Err(unreadable(self.path)("its rows are out of order"));
                    }
                    y += (tile.samples.len() / rect.width as usize) as u32;
                    band.append(tile);
                }
                rect.height = y - rect.y;
                Ok((rect, band))
            })
        }))
    }

    fn header(&self) -> &Header {
        &self.meta.headers[0]
    }

    /// A block's top row, and its samples.
    fn block(&self, chunk: Chunk) -> exr::error::Result<(u32, Tile)> {
        let block = UncompressedBlock::decompress_chunk(chunk, &self.meta, false)?;
        let top = block.index.pixel_position.y();
        let mut tile = Tile::not_computed(block.index.pixel_size.area(), true);
        let channels = &self.header().channels;
        for line in block.lines(channels) {
            let channel = &channels.list[line.location.channel];
            let start = (line.location.position.y() - top) * self.size.width as usize;
            let pixels = tile.samples[start..].iter_mut().zip(&mut tile.details[start..]);
            for ((sample, detail), value) in pixels.zip(values(&line, channel.sample_type)?) {
                match channel.name.as_slice() {
                    b"N" if value == f64::from(u32::MAX) => sample.count = u64::MAX,
                    b"N" | b"N0" => sample.count |= value as u64,
                    b"N1" => sample.count |= (value as u64) << 32,
                    b"NF" => sample.fraction = value as f32,
                    b"DEX" => detail.distance[0] = value as f32,
                    b"DEY" => detail.distance[1] = value as f32 * self.upward,
                    b"T" => detail.angle = value as f32,
                    _ => {}
                }
            }
        }
        tile.samples.iter_mut().for_each(|sample| *sample = unbiased(*sample));
        Ok((top as u32, tile))
    }
}

fn values(line: &LineRef<'_>, kind: SampleType) -> exr::error::Result<Vec<f64>> {
    match kind {
        SampleType::U32 => line.read_samples::<u32>().map(|value| value.map(f64::from)).collect(),
        SampleType::F32 => line.read_samples::<f32>().map(|value| value.map(f64::from)).collect(),
        SampleType::F16 => line.read_samples::<f16>().map(|value| value.map(f64::from)).collect(),
    }
}

/// The sample whose count and fraction are still those of the channels `N` and `NF`.
fn unbiased(Sample { count, fraction, .. }: Sample) -> Sample {
    if count == u64::MAX {
        return Sample::INTERIOR;
    }
    Sample {
        count: count.saturating_add(COUNT_LEAD).saturating_sub(COUNT_BIAS),
        fraction: fraction - COUNT_LEAD as f32,
        status: Status::Escaped as u32,
    }
}

fn open(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).map_err(io_error("read", path))
}

fn unreadable<Reason: ToString>(path: &Path) -> impl FnOnce(Reason) -> Error {
    move |reason| {
        ExportError::UnreadableExr { path: path.into(), reason: reason.to_string() }.into()
    }
}
