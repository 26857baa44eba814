//! What the host must know of samples that may stay on a GPU. Twin: `shaders/summary.wesl`.

use super::sample::{Detail, Sample, Status, Tile};
use super::store::{GpuTile, SampleStore};
use crate::error::Result;
use crate::gpu::{Shader, rows_of, shader_struct};
use bytemuck::Zeroable;
use rayon::prelude::*;

pub const BLOCK_SAMPLES: usize = 256;
const THREADS_IN_BLOCK: usize = 16;
const GROUP_SIZE: usize = 64;

pub struct Summary {
    /// One for each run of [`BLOCK_SAMPLES`].
    pub blocks: Vec<BlockSummary>,
    /// Copies of the samples that were asked for.
    pub picks: Tile,
}

shader_struct! {
    pub struct BlockSummary {
        pub computed: u32,
        /// How many reached the limit.
        pub undecided: u32,
        /// The highest count, or `u32::MAX` if that is less.
        pub highest_count: u32,
        /// The same for the lowest count of an escaped sample, with its bits inverted so that zero
        /// stands for none.
        inverted_lowest_count: u32,
    }

    struct PickedSample {
        sample: Sample,
        detail: Detail,
    }
}

impl Summary {
    pub fn of(store: &SampleStore, picks: &[u32]) -> Result<Self> {
        match store {
            SampleStore::Host(tile) => Ok(Self::on_host(tile, picks)),
            SampleStore::Gpu(tile) => Self::on_gpu(tile, picks),
        }
    }

    pub fn computed(&self) -> usize {
        self.blocks.iter().map(|block| block.computed as usize).sum()
    }

    /// The lowest and the highest count of those samples of the `store` that escaped.
    pub fn count_range(&self, store: &SampleStore) -> Result<Option<[u64; 2]>> {
        let greatest = |of: fn(&BlockSummary) -> u32| self.blocks.iter().map(of).fold(0, u32::max);
        let highest = greatest(|block| block.highest_count);
        if highest < u32::MAX {
            let lowest = !greatest(|block| block.inverted_lowest_count);
            return Ok((highest > 0).then_some([lowest.into(), highest.into()]));
        }
        // Such counts took far longer to compute than the samples take to read.
        let range_of = |tile: &Tile| {
            let counts = tile.samples.iter().map(|sample| sample.count).filter(|&count| count > 0);
            Some([counts.clone().min()?, counts.max()?])
        };
        Ok(match store {
            SampleStore::Host(tile) => range_of(tile),
            SampleStore::Gpu(tile) => range_of(&tile.read()?),
        })
    }

    pub fn shader(has_details: bool) -> Shader {
        Sample::shader("summary")
            .constant("DETAIL", has_details)
            .constant("GROUP_SIZE", GROUP_SIZE)
            .constant("BLOCK_SAMPLES", BLOCK_SAMPLES)
            .constant("THREADS_IN_BLOCK", THREADS_IN_BLOCK)
            .layout(BlockSummary::LAYOUT)
            .layout(PickedSample::LAYOUT)
    }

    fn on_host(tile: &Tile, picks: &[u32]) -> Self {
        let held = |sample: &Sample| u32::try_from(sample.count).unwrap_or(u32::MAX);
        let block = |samples: &[Sample]| {
            samples.iter().fold(BlockSummary::zeroed(), |sum, sample| BlockSummary {
                computed: sum.computed + u32::from(!sample.is(Status::NotComputed)),
                undecided: sum.undecided + u32::from(sample.is(Status::LimitReached)),
                highest_count: sum.highest_count.max(held(sample)),
                inverted_lowest_count: sum
                    .inverted_lowest_count
                    .max(if sample.is(Status::Escaped) { !held(sample) } else { 0 }),
            })
        };
        let blocks = tile.samples.par_chunks(BLOCK_SAMPLES).with_min_len(256).map(block).collect();
        let samples = picks.iter().map(|&at| tile.samples[at as usize]).collect();
        let details = picks.iter().flat_map(|&at| tile.details.get(at as usize)).copied().collect();
        Self { blocks, picks: Tile { samples, details, ..Tile::default() } }
    }

    fn on_gpu(tile: &GpuTile, picks: &[u32]) -> Result<Self> {
        let count = tile.len.div_ceil(BLOCK_SAMPLES);
        let pending = tile.gpu.submit(|commands| {
            let request =
                commands.upload(&[&[tile.len as u32, picks.len() as u32], picks].concat())?;
            let blocks = commands.scratch::<BlockSummary>(count)?;
            let picked = commands.scratch::<PickedSample>(picks.len())?;
            commands.encoder.clear_buffer(&blocks, 0, None);
            let buffers = [
                ("request", &request),
                ("samples", &tile.samples),
                ("details", &tile.details),
                ("blocks", &blocks),
                ("picks", &picked),
            ];
            let groups = rows_of(picks.len().max(count * THREADS_IN_BLOCK).div_ceil(GROUP_SIZE));
            commands.dispatch(&Self::shader(tile.has_details), &buffers, groups)?;
            Ok((
                commands.download(&blocks, count)?,
                commands.download::<PickedSample>(&picked, picks.len())?,
            ))
        })?;
        let (blocks, picked) = pending.wait()?;
        let (samples, details) =
            picked.read()?.iter().map(|pick| (pick.sample, pick.detail)).unzip();
        let details = if tile.has_details { details } else { Vec::new() };
        Ok(Self { blocks: blocks.read()?, picks: Tile { samples, details, ..Tile::default() } })
    }
}
