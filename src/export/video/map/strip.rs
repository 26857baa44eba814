//! A strip's samples, laid out as an uncompressed EXR holds them, so that a file goes to the GPU as
//! it is. Twin: `shaders/video/strip.wesl`.
//!
//! A row is its number, its length in bytes, and then one channel after another.

use super::{ASPECT, Map, Tier};
use crate::engine::{Detail, Sample, Status, Tile, Trace};
use crate::error::Result;
use crate::gpu::{Gpu, Layout, PooledBuffer, layout};
use bytemuck::{Pod, Zeroable, cast};
use rayon::prelude::*;
use std::sync::Arc;

/// What `N + NF` exceeds the smooth count by.
pub const BIAS: u64 = 1024;
/// A sample's fraction lies between −3 and −2, and `NF` between 0 and 1.
const FRACTION_SHIFT: u64 = 3;
pub const ROW_PREFIX: usize = 2;

/// Its members are words, since shaders read it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct StripLayout {
    pub number: u32,
    pub rows: u32,
    pub is_coarse: u32,
    /// Counts have two words.
    is_wide: u32,
    has_detail: u32,
    has_trace: u32,
}

pub struct Strip {
    pub layout: StripLayout,
    pub words: Words,
    pub iterations: u64,
    /// The share of its samples that reached that limit, where the engine can prove others interior.
    pub undecided: f64,
}

pub enum Words {
    Host(Vec<u32>),
    Gpu { words: PooledBuffer, layout: wgpu::Buffer, gpu: Arc<Gpu> },
}

impl Words {
    /// Their contents are undefined.
    pub fn new(layout: &StripLayout, gpu: Option<&Arc<Gpu>>) -> Result<Self> {
        let Some(gpu) = gpu else {
            return Ok(Self::Host(bytemuck::zeroed_vec(layout.words())));
        };
        let words = gpu.pooled::<u32>(layout.words(), crate::gpu::STORAGE)?;
        Ok(Self::Gpu { gpu: gpu.clone(), words, layout: gpu.upload("strip", &[*layout])? })
    }
}

impl StripLayout {
    pub const LAYOUT: Layout =
        layout!(StripLayout: number, rows, is_coarse, is_wide, has_detail, has_trace);

    pub fn new(map: &Map, tier: Tier, number: u32, limit: u64, detail: bool, trace: bool) -> Self {
        Self {
            number,
            rows: map.rows_of(tier),
            is_coarse: (tier == Tier::Coarse).into(),
            is_wide: (limit + BIAS >= u64::from(u32::MAX)).into(),
            has_detail: detail.into(),
            has_trace: trace.into(),
        }
    }

    pub fn columns(&self) -> usize {
        (ASPECT * self.rows) as usize
    }

    pub fn has_detail(&self) -> bool {
        self.has_detail != 0
    }

    /// Their names in the order of a row, each with whether it holds floats.
    pub fn channels(&self) -> Vec<(&'static str, bool)> {
        let [detail, wide, trace] =
            [self.has_detail, self.is_wide, self.has_trace].map(|it| it != 0);
        let all = [
            (detail, "DEX", true),
            (detail, "DEY", true),
            (!wide, "N", false),
            (wide, "N0", false),
            (wide, "N1", false),
            (true, "NF", true),
            (detail, "T", true),
            (trace, "TraceEnding", false),
            (trace, "TracePeriod", false),
            (trace, "TraceWindow", false),
        ];
        all.into_iter().filter(|it| it.0).map(|(_, name, is_float)| (name, is_float)).collect()
    }

    pub fn row_words(&self) -> usize {
        let channels = 2 + self.is_wide + 3 * (self.has_detail + self.has_trace);
        ROW_PREFIX + channels as usize * self.columns()
    }

    pub fn words(&self) -> usize {
        self.rows as usize * self.row_words()
    }

    pub fn bytes(&self) -> u64 {
        4 * self.words() as u64
    }

    /// The channels of the count's low word, of the fraction, and of the angle.
    #[inline(always)]
    fn places(&self) -> [usize; 3] {
        let count = 2 * self.has_detail as usize;
        let fraction = count + 1 + self.is_wide as usize;
        [count, fraction, fraction + 1]
    }

    /// Stores the rows that `tile` holds, from row `first` on.
    pub fn pack(&self, tile: &Tile, first: u32, factors: [f32; 2], words: &mut [u32]) {
        let ([count, fraction, angle], columns) = (self.places(), self.columns());
        let rows = words.par_chunks_mut(self.row_words()).skip(first as usize);
        rows.zip(tile.samples.par_chunks(columns)).enumerate().for_each(
            |(at, (words, samples))| {
                let row = first + at as u32;
                let growth = (row as f32 / self.rows as f32).exp2();
                let (prefix, words) = words.split_at_mut(ROW_PREFIX);
                prefix.copy_from_slice(&[row, 4 * words.len() as u32]);
                for (column, sample) in samples.iter().enumerate() {
                    let mut put =
                        |channel: usize, word: u32| words[channel * columns + column] = word;
                    let (whole, rest) = match sample.is(Status::Escaped) {
                        true => (sample.count + BIAS - FRACTION_SHIFT, sample.fraction + 3.0),
                        false => (u64::MAX, 0.0),
                    };
                    put(count + self.is_wide as usize, (whole >> 32) as u32);
                    put(count, whole as u32);
                    put(fraction, rest.clamp(0.0, 1.0).to_bits());
                    if let Some(detail) = tile.details.get(at * columns + column) {
                        (0..2).for_each(|k| {
                            put(k, (detail.distance[k] * factors[k] * growth).to_bits())
                        });
                        put(angle, detail.angle.to_bits());
                        if self.has_trace != 0 {
                            put(angle + 1, cast(detail.trace.ending));
                            put(angle + 2, detail.trace.period);
                            put(angle + 3, cast(detail.trace.window));
                        }
                    }
                }
            },
        );
    }

    /// The channels of one row.
    pub fn row<'a>(&self, words: &'a [u32], row: usize) -> &'a [u32] {
        &words[row * self.row_words()..][ROW_PREFIX..self.row_words()]
    }

    #[inline(always)]
    pub fn sample(&self, row: &[u32], column: usize) -> Sample {
        let word = |channel: usize| row[channel * self.columns() + column];
        let [count, fraction, _] = self.places();
        let low = word(count);
        let high = if self.is_wide != 0 { word(count + 1) } else { 0 };
        if low == u32::MAX && (self.is_wide == 0 || high == u32::MAX) {
            return Sample::INTERIOR;
        }
        Sample {
            count: (u64::from(high) << 32 | u64::from(low)).wrapping_sub(BIAS - FRACTION_SHIFT),
            fraction: f32::from_bits(word(fraction)) - 3.0,
            status: Status::Escaped as u32,
        }
    }

    /// For a frame in which this row's radius is so many `pixels`, and which has these
    /// [axes](Map::distance_axes).
    pub fn distance_matrix(&self, pixels: f32, axes: [[f32; 2]; 2]) -> [[f32; 2]; 2] {
        let unit = 2.0 * pixels / (Map::reach() as f32 * self.rows as f32);
        axes.map(|axis| axis.map(|it| it * unit))
    }

    #[inline(always)]
    pub fn detail(&self, row: &[u32], column: usize, [right, up]: [[f32; 2]; 2]) -> Detail {
        const FURTHEST: f32 = (1u64 << Detail::DISTANCE_OCTAVES) as f32;
        let word = |channel: usize| row[channel * self.columns() + column];
        let ([.., angle], x, y) = (self.places(), f32::from_bits(word(0)), f32::from_bits(word(1)));
        let (x, y) = (x * right[0] + y * up[0], x * right[1] + y * up[1]);
        // The painter squares it.
        let extent = x.abs().max(y.abs()).max(1e-37);
        let held = extent.clamp(FURTHEST.recip(), FURTHEST) / extent;
        let trace = match self.has_trace {
            0 => Trace::default(),
            _ => Trace {
                ending: cast(word(angle + 1)),
                period: word(angle + 2),
                window: cast(word(angle + 3)),
            },
        };
        Detail { distance: [x * held, y * held], angle: f32::from_bits(word(angle)), trace }
    }
}

impl Strip {
    /// Those of a strip that was asked for on the host.
    pub fn host_words(&self) -> &[u32] {
        match &self.words {
            Words::Host(words) => words,
            Words::Gpu { .. } => unreachable!("an attempt keeps all its strips on one device"),
        }
    }
}
