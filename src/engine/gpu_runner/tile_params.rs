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
    is_list: u32,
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
        is_list, is_jittered, jitter_seed, jitter_sample, points, opaque, first_sample, has_mask);

    pub fn new(points: &Points, first_sample: usize, has_mask: bool) -> Self {
        let (count, first_sample) = (points.len() as u32, first_sample as u32);
        let common = Self {
            points: count,
            opaque: OPAQUE,
            first_sample,
            has_mask: has_mask.into(),
            ..Self::zeroed()
        };
        let Layout::Grid(Grid { first, step, columns, rows, jitter }) = points.layout else {
            return Self { columns: count, rows: 1, is_list: 1, ..common };
        };
        let holds_blocks = columns.min(rows) >= BLOCK_SIDE;
        Self {
            first,
            step,
            columns,
            rows,
            blocks_in_row: if holds_blocks { columns.div_ceil(BLOCK_SIDE) } else { 0 },
            is_jittered: jitter.is_some().into(),
            jitter_seed: jitter.map_or(0, |jitter| jitter.seed),
            jitter_sample: jitter.map_or(0, |jitter| jitter.sample),
            ..common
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
