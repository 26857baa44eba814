//! A tile's points, as the shader reads them.

use crate::gpu::{self, layout, limbs::OPAQUE};
use crate::view::{Grid, Layout, Points};
use bytemuck::{Pod, Zeroable};

const BLOCK_SIDE: u32 = 8;

/// Twin: `shaders/runner/uniforms.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TileParams {
    first: [i32; 2],
    step: [i32; 2],
    columns: u32,
    rows: u32,
    blocks_in_row: u32,
    lists: u32,
    is_jittered: u32,
    jitter_seed: u32,
    jitter_sample: u32,
    points: u32,
    opaque: [u32; 2],
    first_sample: u32,
    has_mask: u32,
}

impl TileParams {
    pub const LAYOUT: gpu::Layout = layout!(TileParams: first, step, columns, rows, blocks_in_row,
        lists, is_jittered, jitter_seed, jitter_sample, points, opaque, first_sample, has_mask);

    pub fn new(points: &Points, first_sample: usize, has_mask: bool) -> Self {
        let (count, first_sample) = (points.len() as u32, first_sample as u32);
        let (columns, rows) = points.shape();
        let (columns, rows) = (columns as u32, rows as u32);
        let holds_blocks = columns.min(rows) >= BLOCK_SIDE;
        let common = Self {
            columns,
            rows,
            blocks_in_row: if holds_blocks { columns.div_ceil(BLOCK_SIDE) } else { 0 },
            points: count,
            opaque: OPAQUE,
            first_sample,
            has_mask: has_mask.into(),
            ..Self::zeroed()
        };
        match points.layout {
            Layout::List(_) => Self { lists: 1, ..common },
            Layout::Polar(_) => Self { lists: 2, ..common },
            Layout::Grid(Grid { first, step, jitter, .. }) => Self {
                first,
                step,
                is_jittered: jitter.is_some().into(),
                jitter_seed: jitter.map_or(0, |jitter| jitter.seed),
                jitter_sample: jitter.map_or(0, |jitter| jitter.sample),
                ..common
            },
        }
    }

    /// The threads of the first pass, which covers whole blocks.
    pub fn threads(&self) -> u32 {
        match self.blocks_in_row {
            0 => self.columns * self.rows,
            blocks => blocks * BLOCK_SIDE * self.rows.next_multiple_of(BLOCK_SIDE),
        }
    }
}
