//! A tile's points, as the shader reads them.

use crate::gpu::{limbs::OPAQUE, shader_struct};
use crate::view::{Grid, Layout, Matrix, Points};
use bytemuck::Zeroable;

/// Neighbours take similar paths, so a workgroup starts on a square of this side, and not on a row.
pub const BLOCK_SIDE: u32 = 8;

shader_struct! {
    /// Twin: `shaders/runner/uniforms.wesl`, which explains the fields.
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
        stretch: [f32; 4],
    }
}

impl TileParams {
    pub fn new(points: &Points, first_sample: usize, has_mask: bool) -> Self {
        let count = points.len() as u32;
        let first_sample = first_sample as u32;
        let (columns, rows) = points.shape();
        let columns = columns as u32;
        let rows = rows as u32;
        let holds_blocks = columns.min(rows) >= BLOCK_SIDE;
        let Matrix { across, up } = points.lattice.stretch;
        let common = Self {
            columns,
            rows,
            blocks_in_row: if holds_blocks { columns.div_ceil(BLOCK_SIDE) } else { 0 },
            points: count,
            opaque: OPAQUE,
            first_sample,
            has_mask: has_mask.into(),
            stretch: [across.re, across.im, up.re, up.im].map(|part| part as f32),
            ..Self::zeroed()
        };
        match points.layout {
            Layout::List(_) => Self { lists: 1, ..common },
            Layout::Polar(_) => Self { lists: 2, ..common },
            Layout::Clusters(_) => Self { lists: 3, blocks_in_row: 0, ..common },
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
