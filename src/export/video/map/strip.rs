//! A strip's samples, laid out as an uncompressed EXR holds them, so that a file goes to the GPU as
//! it is. Twin: `shaders/video/strip.wesl`.
//!
//! A row is its number, its length in bytes, and then one channel after another.

use super::half::{from_half, squeezed, to_half, unsqueezed};
use super::{ASPECT, Map, Tier};
use crate::engine::{Detail, Sample, Status, Tile, Trace};
use crate::error::Result;
use crate::export::exr::{COUNT_BIAS, has_wide_counts};
use crate::gpu::{Gpu, PooledBuffer, Shader, shader_struct};
use crate::memory;
use bytemuck::{cast, cast_slice_mut};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

/// A sample's fraction lies between −3 and −2, and `NF` between 0 and 1.
const FRACTION_SHIFT: f32 = 3.0;
/// What `N` exceeds a sample's count by.
const COUNT_SHIFT: u64 = COUNT_BIAS - FRACTION_SHIFT as u64;
/// Each word of `N` is this where a point did not escape.
const UNESCAPED: u32 = u32::MAX;
/// The words before a row's channels.
pub const ROW_PREFIX: usize = 2;

shader_struct! {
    /// Which strip this is, and which channels it has. Its members are words, since shaders read it too.
    #[derive(Debug, PartialEq, Eq)]
    pub struct StripLayout {
        pub number: u32,
        pub rows: u32,
        pub is_coarse: u32,
        /// Whether counts have two words.
        is_wide: u32,
        has_detail: u32,
        has_angle: u32,
        has_trace: u32,
        has_halves: u32,
        /// The words in one row of a channel of real numbers. The distance's two come first.
        real_words: u32,
        /// Where the other channels begin among a row's, and the words in them all.
        count_start: u32,
        fraction_start: u32,
        angle_start: u32,
        trace_start: u32,
        channel_words: u32,
    }
}

/// What a strip stores of each sample, besides its count.
#[derive(Clone, Copy)]
pub struct Channels {
    pub distance: bool,
    pub angle: bool,
    pub trace: bool,
    /// Whether real numbers have 16 bits, and not 32.
    pub halves: bool,
}

/// What takes a sample's distance to the unit that its row stores, which shrinks with the radius.
#[derive(Clone, Copy)]
pub struct DistanceScale {
    factors: [f32; 2],
    growth: f32,
}

/// The samples of one doubling of the map.
pub struct Strip {
    pub layout: StripLayout,
    pub words: Words,
    pub iterations: u64,
    /// The share of its samples that neither escaped within that limit nor are proven interior.
    pub undecided: f64,
}

/// A strip's rows, on the device that makes the frames.
pub enum Words {
    Host(Vec<u32>),
    Gpu { words: PooledBuffer, layout: wgpu::Buffer, gpu: Arc<Gpu> },
}

impl Words {
    /// Makes room for a strip, with undefined contents.
    pub fn new(layout: &StripLayout, gpu: Option<&Arc<Gpu>>) -> Result<Self> {
        let Some(gpu) = gpu else {
            return Ok(Self::Host(memory::zeroed(layout.words())));
        };
        let words = gpu.pooled::<u32>(layout.words(), crate::gpu::STORAGE)?;
        Ok(Self::Gpu { gpu: gpu.clone(), words, layout: gpu.upload("strip", &[*layout])? })
    }
}

impl StripLayout {
    pub fn new(map: &Map, tier: Tier, number: u32, limit: u64, channels: Channels) -> Self {
        let rows = map.rows_of(tier);
        let columns = ASPECT * rows;
        let is_wide = u32::from(has_wide_counts(limit));
        let [has_detail, has_angle, has_trace, has_halves] =
            [channels.distance, channels.angle, channels.trace, channels.halves].map(u32::from);
        let real_words = columns >> has_halves;
        let count_start = 2 * has_detail * real_words;
        let fraction_start = count_start + (1 + is_wide) * columns;
        let angle_start = fraction_start + real_words;
        let trace_start = angle_start + has_angle * real_words;
        Self {
            number,
            rows,
            is_coarse: (tier == Tier::Coarse).into(),
            is_wide,
            has_detail,
            has_angle,
            has_trace,
            has_halves,
            real_words,
            count_start,
            fraction_start,
            angle_start,
            trace_start,
            channel_words: trace_start + 3 * has_trace * columns,
        }
    }

    /// Supplies the constants that `shaders/video/strip.wesl` imports.
    pub fn supply(shader: Shader) -> Shader {
        shader
            .constant("ASPECT", ASPECT)
            .constant("ROW_PREFIX", ROW_PREFIX)
            .constant("COUNT_SHIFT", COUNT_SHIFT)
            .constant("FRACTION_SHIFT", FRACTION_SHIFT)
            .constant("UNESCAPED", UNESCAPED)
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        (ASPECT * self.rows) as usize
    }

    pub fn has_detail(&self) -> bool {
        self.has_detail != 0
    }

    pub fn has_angle(&self) -> bool {
        self.has_angle != 0
    }

    pub fn has_halves(&self) -> bool {
        self.has_halves != 0
    }

    /// The names of its channels, in the order of a row.
    pub fn channels(&self) -> Vec<&'static str> {
        let groups: [(bool, &[&str]); 6] = [
            (self.has_detail(), &["DEX", "DEY"]),
            (self.is_wide == 0, &["N"]),
            (self.is_wide != 0, &["N0", "N1"]),
            (true, &["NF"]),
            (self.has_angle(), &["T"]),
            (self.has_trace != 0, &["TraceEnding", "TracePeriod", "TraceWindow"]),
        ];
        groups
            .into_iter()
            .filter(|(is_there, _)| *is_there)
            .flat_map(|(_, names)| names)
            .copied()
            .collect()
    }

    pub fn row_words(&self) -> usize {
        ROW_PREFIX + self.channel_words as usize
    }

    pub fn words(&self) -> usize {
        self.rows as usize * self.row_words()
    }

    pub fn bytes(&self) -> u64 {
        4 * self.words() as u64
    }

    /// Stores the rows that `tile` holds, from row `first` on.
    pub fn pack(&self, tile: &Tile, first: u32, factors: [f32; 2], words: &mut [u32]) {
        let columns = self.columns();
        let rows = words.par_chunks_mut(self.row_words()).skip(first as usize);
        rows.zip(tile.samples.par_chunks(columns)).enumerate().for_each(
            |(at, (words, samples))| {
                let row = first + at as u32;
                let scale = self.distance_scale(row, factors);
                let (prefix, words) = words.split_at_mut(ROW_PREFIX);
                prefix.copy_from_slice(&self.row_prefix(row));
                for (column, &sample) in samples.iter().enumerate() {
                    let detail = tile.details.get(at * columns + column);
                    self.store(words, column, sample, detail, scale);
                }
            },
        );
    }

    /// Stores one sample in the channels of its `row`.
    #[inline(always)]
    pub fn store(
        &self,
        row: &mut [u32],
        column: usize,
        sample: Sample,
        detail: Option<&Detail>,
        DistanceScale { factors, growth }: DistanceScale,
    ) {
        let (whole, rest) = match sample.is(Status::Escaped) {
            true => (sample.count + COUNT_SHIFT, sample.fraction + FRACTION_SHIFT),
            false => (u64::MAX, 0.0),
        };
        let count = self.count_start as usize + column;
        // Without a channel of its own, the high word is overwritten by the low one.
        row[count + self.is_wide as usize * self.columns()] = (whole >> 32) as u32;
        row[count] = whole as u32;
        self.set_real(row, self.fraction_start, column, rest.clamp(0.0, 1.0));
        let Some(detail) = detail else { return };
        let distance = [0, 1].map(|axis| detail.distance[axis] * factors[axis] * growth);
        let [x, y] = if self.has_halves() { squeezed(distance) } else { distance };
        self.set_real(row, 0, column, x);
        self.set_real(row, self.real_words, column, y);
        if self.has_angle() {
            self.set_real(row, self.angle_start, column, detail.angle);
        }
        if self.has_trace != 0 {
            let at = self.trace_start as usize + column;
            row[at] = cast(detail.trace.ending);
            row[at + self.columns()] = detail.trace.period;
            row[at + 2 * self.columns()] = cast(detail.trace.window);
        }
    }

    #[inline(always)]
    fn set_real(&self, row: &mut [u32], start: u32, column: usize, value: f32) {
        let channel = &mut row[start as usize..];
        match self.has_halves() {
            true => cast_slice_mut(channel)[column] = to_half(value) as u16,
            false => channel[column] = value.to_bits(),
        }
    }

    /// The value in a `column` of the channel that begins at `start`.
    #[inline(always)]
    fn real(&self, row: &[u32], start: u32, column: usize) -> f32 {
        match self.has_halves() {
            true => from_half(row[start as usize + column / 2] >> (16 * (column % 2))),
            false => f32::from_bits(row[start as usize + column]),
        }
    }

    /// `factors` are the [first row's](Map::distance_factors).
    pub fn distance_scale(&self, row: u32, factors: [f32; 2]) -> DistanceScale {
        DistanceScale { factors, growth: (row as f32 / self.rows as f32).exp2() }
    }

    /// The row's number and its length in bytes.
    pub fn row_prefix(&self, row: u32) -> [u32; ROW_PREFIX] {
        [row, 4 * self.channel_words]
    }

    /// Where the channels of one row lie among the words.
    pub fn row_range(&self, row: usize) -> Range<usize> {
        row * self.row_words() + ROW_PREFIX..(row + 1) * self.row_words()
    }

    /// The channels of one row.
    pub fn row<'a>(&self, words: &'a [u32], row: usize) -> &'a [u32] {
        &words[self.row_range(row)]
    }

    #[inline(always)]
    pub fn sample(&self, row: &[u32], column: usize) -> Sample {
        let count = self.count_start as usize + column;
        let low = row[count];
        let high = if self.is_wide != 0 { row[count + self.columns()] } else { 0 };
        if low == UNESCAPED && (self.is_wide == 0 || high == UNESCAPED) {
            return Sample::INTERIOR;
        }
        Sample {
            count: (u64::from(high) << 32 | u64::from(low)).wrapping_sub(COUNT_SHIFT),
            fraction: self.real(row, self.fraction_start, column) - FRACTION_SHIFT,
            status: Status::Escaped as u32,
        }
    }

    /// The matrix that takes a stored distance to the pixels of a frame, in which the row's radius
    /// is so many `pixels` and which has these [axes](Map::distance_axes).
    pub fn distance_matrix(&self, pixels: f32, axes: [[f32; 2]; 2]) -> [[f32; 2]; 2] {
        let unit = 2.0 * pixels / (Map::reach() as f32 * self.rows as f32);
        axes.map(|axis| axis.map(|part| part * unit))
    }

    #[inline(always)]
    pub fn detail(&self, row: &[u32], column: usize, [right, up]: [[f32; 2]; 2]) -> Detail {
        const FURTHEST: f32 = (1u64 << Detail::LOG2_MAX_DISTANCE) as f32;
        let stored = [self.real(row, 0, column), self.real(row, self.real_words, column)];
        let stored = if self.has_halves() { unsqueezed(stored) } else { stored };
        let x = stored[0] * right[0] + stored[1] * up[0];
        let y = stored[0] * right[1] + stored[1] * up[1];
        // The painter squares the distance, which must then neither overflow nor vanish.
        let extent = x.abs().max(y.abs()).max(1e-37);
        let held = extent.clamp(FURTHEST.recip(), FURTHEST) / extent;
        let word =
            |channel: usize| row[self.trace_start as usize + channel * self.columns() + column];
        let trace = match self.has_trace {
            0 => Trace::default(),
            _ => Trace { ending: cast(word(0)), period: word(1), window: cast(word(2)) },
        };
        let angle = if self.has_angle() { self.real(row, self.angle_start, column) } else { 0.0 };
        Detail { distance: [x * held, y * held], angle, trace }
    }
}

impl Strip {
    /// The words of a strip that was asked for on the host.
    pub fn host_words(&self) -> &[u32] {
        match &self.words {
            Words::Host(words) => words,
            Words::Gpu { .. } => unreachable!("an attempt keeps all its strips on one device"),
        }
    }
}
