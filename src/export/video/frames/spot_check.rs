//! Checks a little of each stage of a frame that the GPU makes, against the stage's twin on the CPU.
//!
//! Each twin starts from the GPU's own input to that stage, so only a few rows come back to the
//! host. The three stages colour the rings, filter them into pixels, and convert those to bytes.

use super::composition::{CORE, Composition, Exposure, Geometry, PackedColour, Ring};
use super::cpu;
use crate::error::{GpuError, Result};
use crate::export::gather::gather;
use crate::export::video::map::{Strip, Words};
use crate::export::video::pixels::{Encoded, PixelFormat};
use crate::gpu::{Commands, Download};
use crate::render::check_colours;
use crate::view::Size;
use std::collections::BTreeSet;
use std::ops::Range;

/// So many rows of the rings are checked in a frame, each at so many columns.
const CHECKED_RING_ROWS: u32 = 2;
const CHECKED_COLUMNS: u32 = 32;
/// So many pixels are filtered again.
const CHECKED_PIXELS: u32 = 4;
/// The twins agree to one 8-bit level, and this is four of them in 16 bits.
const MAX_PIXEL_DIFFERENCE: u16 = 4 * 257;
/// The colours under a pixel's filters are read back in aligned blocks of this many.
const BLOCK: usize = 32;

/// What is on its way back from the GPU.
pub struct SpotCheck {
    ring_rows: Vec<RingRow>,
    /// The pixels that are filtered again. All lie in `rows`.
    pixels: Vec<[u32; 2]>,
    /// The ranges of the rings' colours that those pixels read, and the colours in them.
    footprint: Vec<Range<usize>>,
    footprint_colours: Download<PackedColour>,
    /// One or two whole rows of the frame, and their pixels.
    rows: Range<u32>,
    encoded: Download<PackedColour>,
}

/// One row of a ring, with the row of the strip that it was coloured from.
struct RingRow {
    ring: Ring,
    row: u32,
    /// The strip's place in the frame's list.
    strip: usize,
    words: Download<u32>,
    colours: Download<PackedColour>,
}

impl SpotCheck {
    /// Records the downloads, after the commands that make the frame. Other frames' `index` picks
    /// other spots.
    pub fn record(
        commands: &mut Commands,
        index: u32,
        geometry: &Geometry,
        strips: &[&Strip],
        [colours, encoded]: [&wgpu::Buffer; 2],
    ) -> Result<Self> {
        let mut ring_rows = Vec::new();
        for number in CHECKED_RING_ROWS * index..CHECKED_RING_ROWS * (index + 1) {
            let ring = geometry.rings()[spread(number, geometry.rings().len() as u32) as usize];
            let row = ring.first + spread(index, ring.count);
            let holds = |strip: &&Strip| geometry.rows_in(&ring, &strip.layout).contains(&row);
            let strip = strips.iter().position(holds).expect("a frame has all its strips");
            let Words::Gpu { words, .. } = &strips[strip].words else {
                unreachable!("an attempt keeps all its strips on one device");
            };
            let source = strips[strip].layout.row_range(ring.source_row(row));
            let start = (ring.start + (row - ring.first) * ring.width()) as usize;
            ring_rows.push(RingRow {
                ring,
                row,
                strip,
                words: gather(commands, words, std::iter::once(source))?,
                colours: gather(
                    commands,
                    colours,
                    std::iter::once(start..start + ring.columns() as usize),
                )?,
            });
        }

        // Chroma may be shared by an even row and the next.
        let [width, height] = geometry.size;
        let top = 2 * spread(index, height.div_ceil(2));
        let rows = top..height.min(top + 2);
        let pixel = |number: u32| [spread(CHECKED_PIXELS * index + number, width), top];
        let pixels = Vec::from_iter((0..CHECKED_PIXELS).map(pixel));
        let footprint = in_blocks(
            pixels.iter().flat_map(|&pixel| cpu::footprint(geometry, pixel)),
            geometry.colours(),
        );
        let in_rows = (rows.start * width) as usize..(rows.end * width) as usize;
        Ok(Self {
            ring_rows,
            pixels,
            footprint_colours: gather(commands, colours, footprint.iter().cloned())?,
            footprint,
            rows,
            encoded: gather(commands, encoded, std::iter::once(in_rows))?,
        })
    }

    /// Fails if any stage disagrees with its twin. `bytes` are the finished frame.
    pub fn conclude(
        self,
        frame: &Composition,
        strips: &[&Strip],
        format: PixelFormat,
        bytes: &[u8],
    ) -> Result<()> {
        for ring_row in self.ring_rows {
            ring_row.check(frame, strips)?;
        }

        // Fresh zeroed memory costs nothing until it is touched.
        let mut colours = bytemuck::zeroed_vec(cpu::room_for_colours(&frame.geometry));
        for (at, colour) in self.footprint.into_iter().flatten().zip(self.footprint_colours.read()?)
        {
            colours[at] = linear(colour);
        }
        let encoded = Vec::from_iter(self.encoded.read()?.into_iter().map(unpacked));
        let differs = |&&[x, y]: &&[u32; 2]| {
            let expected = cpu::filter_pixel(&frame.geometry, &colours, [x, y]);
            let mut pairs = expected.into_iter().zip(encoded[x as usize]);
            pairs.any(|(expected, found)| expected.abs_diff(found) > MAX_PIXEL_DIFFERENCE)
                && !frame.geometry.exposures().iter().any(|exposure| is_on_rim(exposure, x, y))
        };
        refuse_any(self.pixels.iter().filter(differs).count(), self.pixels.len())?;

        let [width, height] = frame.geometry.size;
        let patch = Size { width, height: self.rows.len() as u32 };
        let expected = format.values_in(&format.convert(&encoded, patch), patch, 0..patch.height);
        let found = format.values_in(bytes, Size { width, height }, self.rows);
        // The patch has the dither of the top rows, which may move a value by one, as may rounding.
        let wrong = expected.iter().zip(&found).filter(|(one, other)| one.abs_diff(**other) > 2);
        refuse_any(wrong.count(), found.len())
    }
}

impl RingRow {
    fn check(self, frame: &Composition, strips: &[&Strip]) -> Result<()> {
        let words = self.words.read()?;
        let colours = self.colours.read()?;
        let columns =
            (0..CHECKED_COLUMNS).map(|number| spread(number, self.ring.columns()) as usize);
        let row =
            cpu::RowPainter::new(frame, &self.ring, self.row, &strips[self.strip].layout, &words);
        let mut expected = vec![[0.0; 3]; columns.len()];
        row.paint(columns.clone(), &mut Default::default(), &mut expected);
        // The GPU's rings hold no more than white.
        expected.as_flattened_mut().iter_mut().for_each(|light| *light = light.clamp(0.0, 1.0));
        check_colours(&Vec::from_iter(columns.map(|column| linear(colours[column]))), &expected)
    }
}

/// A place below `count`. Successive numbers are spread evenly, by the golden ratio.
fn spread(number: u32, count: u32) -> u32 {
    ((u64::from((number + 1).wrapping_mul(0x9e37_79b9)) * u64::from(count)) >> 32) as u32
}

/// The fewest runs of whole blocks that cover the `ranges`, as far as `end`.
fn in_blocks(ranges: impl Iterator<Item = Range<usize>>, end: usize) -> Vec<Range<usize>> {
    let blocks = ranges.flat_map(|range| range.start / BLOCK..range.end.min(end).div_ceil(BLOCK));
    let blocks = Vec::from_iter(BTreeSet::from_iter(blocks));
    let runs = blocks.chunk_by(|one, next| one + 1 == *next);
    runs.map(|run| run[0] * BLOCK..end.min((run[0] + run.len()) * BLOCK)).collect()
}

/// On the rim of the core, rounding chooses between two filters.
fn is_on_rim(exposure: &Exposure, x: u32, y: u32) -> bool {
    let [right, down] = exposure.place(x, y);
    (right.hypot(down) - CORE).abs() < 0.01
}

fn unpacked([red_green, blue]: PackedColour) -> Encoded {
    [red_green as u16, (red_green >> 16) as u16, blue as u16]
}

fn linear(colour: PackedColour) -> [f32; 3] {
    unpacked(colour).map(|channel| f32::from(channel) / f32::from(u16::MAX))
}

/// Elsewhere the filter and the conversion are continuous, so no rounding can excuse a difference.
fn refuse_any(wrong: usize, of: usize) -> Result<()> {
    if wrong == 0 { Ok(()) } else { Err(GpuError::WrongColours { wrong, of }.into()) }
}
