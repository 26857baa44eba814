//! A strip's samples, laid out as an uncompressed EXR holds them, so that a file goes to the GPU as
//! it is. Twin: `shaders/video/strip.wesl`.
//!
//! A row is its number, its length in bytes, and then one channel after another.

use super::{ASPECT, Map, Tier};
use crate::engine::{Detail, Sample, Status, Tile, Trace};
use crate::error::Result;
use crate::export::exr::{COUNT_BIAS, has_wide_counts};
use crate::gpu::{Gpu, PooledBuffer, Shader, shader_struct};
use bytemuck::cast;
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
pub const MAX_CHANNELS: usize = 9;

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
        has_trace: u32,
    }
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
            return Ok(Self::Host(bytemuck::zeroed_vec(layout.words())));
        };
        let words = gpu.pooled::<u32>(layout.words(), crate::gpu::STORAGE)?;
        Ok(Self::Gpu { gpu: gpu.clone(), words, layout: gpu.upload("strip", &[*layout])? })
    }
}

impl StripLayout {
    pub fn new(map: &Map, tier: Tier, number: u32, limit: u64, detail: bool, trace: bool) -> Self {
        Self {
            number,
            rows: map.rows_of(tier),
            is_coarse: (tier == Tier::Coarse).into(),
            is_wide: has_wide_counts(limit).into(),
            has_detail: detail.into(),
            has_trace: trace.into(),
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

    /// The names of its channels, in the order of a row.
    pub fn channels(&self) -> Vec<&'static str> {
        let detail = self.has_detail();
        let groups: [(bool, &[&str]); 6] = [
            (detail, &["DEX", "DEY"]),
            (self.is_wide == 0, &["N"]),
            (self.is_wide != 0, &["N0", "N1"]),
            (true, &["NF"]),
            (detail, &["T"]),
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
        let columns = self.columns();
        let rows = words.par_chunks_mut(self.row_words()).skip(first as usize);
        rows.zip(tile.samples.par_chunks(columns)).enumerate().for_each(
            |(at, (words, samples))| {
                let row = first + at as u32;
                let scale = self.distance_scale(row, factors);
                let (prefix, words) = words.split_at_mut(ROW_PREFIX);
                prefix.copy_from_slice(&self.row_prefix(row));
                for (column, &sample) in samples.iter().enumerate() {
                    let put = |channel: usize, word: u32| words[channel * columns + column] = word;
                    self.pack_sample(sample, tile.details.get(at * columns + column), scale, put);
                }
            },
        );
    }

    /// Gives `put` each channel of one sample, and its word there.
    #[inline(always)]
    pub fn pack_sample(
        &self,
        sample: Sample,
        detail: Option<&Detail>,
        DistanceScale { factors, growth }: DistanceScale,
        mut put: impl FnMut(usize, u32),
    ) {
        let [count, fraction, angle] = self.places();
        let (whole, rest) = match sample.is(Status::Escaped) {
            true => (sample.count + COUNT_SHIFT, sample.fraction + FRACTION_SHIFT),
            false => (u64::MAX, 0.0),
        };
        // Without a channel of its own, the high word is overwritten by the low one.
        put(count + self.is_wide as usize, (whole >> 32) as u32);
        put(count, whole as u32);
        put(fraction, rest.clamp(0.0, 1.0).to_bits());
        let Some(detail) = detail else { return };
        put(0, (detail.distance[0] * factors[0] * growth).to_bits());
        put(1, (detail.distance[1] * factors[1] * growth).to_bits());
        put(angle, detail.angle.to_bits());
        if self.has_trace != 0 {
            put(angle + 1, cast(detail.trace.ending));
            put(angle + 2, detail.trace.period);
            put(angle + 3, cast(detail.trace.window));
        }
    }

    /// `factors` are the [first row's](Map::distance_factors).
    pub fn distance_scale(&self, row: u32, factors: [f32; 2]) -> DistanceScale {
        DistanceScale { factors, growth: (row as f32 / self.rows as f32).exp2() }
    }

    /// The row's number and its length in bytes.
    pub fn row_prefix(&self, row: u32) -> [u32; ROW_PREFIX] {
        [row, 4 * (self.row_words() - ROW_PREFIX) as u32]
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
        let word = |channel: usize| row[channel * self.columns() + column];
        let [count, fraction, _] = self.places();
        let low = word(count);
        let high = if self.is_wide != 0 { word(count + 1) } else { 0 };
        if low == UNESCAPED && (self.is_wide == 0 || high == UNESCAPED) {
            return Sample::INTERIOR;
        }
        Sample {
            count: (u64::from(high) << 32 | u64::from(low)).wrapping_sub(COUNT_SHIFT),
            fraction: f32::from_bits(word(fraction)) - FRACTION_SHIFT,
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
        let word = |channel: usize| row[channel * self.columns() + column];
        let [.., angle] = self.places();
        let stored = [f32::from_bits(word(0)), f32::from_bits(word(1))];
        let x = stored[0] * right[0] + stored[1] * up[0];
        let y = stored[0] * right[1] + stored[1] * up[1];
        // The painter squares the distance, which must then neither overflow nor vanish.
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
    /// The words of a strip that was asked for on the host.
    pub fn host_words(&self) -> &[u32] {
        match &self.words {
            Words::Host(words) => words,
            Words::Gpu { .. } => unreachable!("an attempt keeps all its strips on one device"),
        }
    }
}
