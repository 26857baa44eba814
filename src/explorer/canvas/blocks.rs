//! A sheet is cut into square blocks, which are computed, stored and coloured whole.

use crate::engine::BLOCK_SAMPLES;
use crate::view::{Frame, Grid, Size};
use std::time::Instant;

/// A block's side, in pixels.
pub const SIDE: i32 = 16;
pub const AREA: usize = (SIDE * SIDE) as usize;
const _: () = assert!(AREA == BLOCK_SAMPLES, "each block has one summary");

/// Column and row, from the top left of the sheet's frame. A pan goes beyond the frame.
pub type Block = [i32; 2];

/// An image of one view, which pans extend.
#[derive(Debug)]
pub struct Sheet {
    /// Newer sheets have higher numbers.
    pub number: u64,
    pub frame: Frame,
    pub epoch: u64,
    /// When the window asked for this view.
    pub asked_at: Instant,
    pub is_made_in_motion: bool,
}

/// A value for each block within a window that slides over a sheet. The slots wrap around, so
/// that sliding moves nothing.
pub struct Slots<T> {
    pub shape: [i32; 2],
    /// The window's top left block.
    pub origin: Block,
    cells: Vec<Option<(Block, T)>>,
}

impl<T> Slots<T> {
    pub fn new(size: Size) -> Self {
        let shape = shape(size);
        Self { shape, origin: [0, 0], cells: (0..shape[0] * shape[1]).map(|_| None).collect() }
    }

    pub fn slot(&self, [column, row]: Block) -> usize {
        (row.rem_euclid(self.shape[1]) * self.shape[0] + column.rem_euclid(self.shape[0])) as usize
    }

    pub fn get(&self, block: Block) -> Option<&T> {
        let cell = self.cells[self.slot(block)].as_ref();
        cell.filter(|(held, _)| *held == block).map(|(_, value)| value)
    }

    pub fn set(&mut self, block: Block, value: T) {
        let slot = self.slot(block);
        self.cells[slot] = Some((block, value));
    }

    /// The slots that are in use.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut T)> {
        let cells = self.cells.iter_mut().enumerate();
        cells.filter_map(|(slot, cell)| cell.as_mut().map(|(_, value)| (slot, value)))
    }

    /// Returns the slots of the blocks that the window has left.
    pub fn slide(&mut self, origin: Block) -> Vec<usize> {
        self.origin = origin;
        let shape = self.shape;
        let outside = |(block, _): &mut (Block, T)| {
            (0..2).any(|axis| !(0..shape[axis]).contains(&(block[axis] - origin[axis])))
        };
        let cells = self.cells.iter_mut().enumerate();
        cells.filter_map(|(slot, cell)| cell.take_if(outside).map(|_| slot)).collect()
    }
}

/// The columns and rows of slots that hold a frame at any pan. A row of pixels is a multiple of
/// 256 bytes, as copying to a texture requires.
pub fn shape(size: Size) -> [i32; 2] {
    let [columns, rows] = [size.width, size.height].map(|side| side.div_ceil(SIDE as u32) + 1);
    [columns.next_multiple_of(4) as i32, rows as i32]
}

/// The block that holds a pixel.
pub fn block_at(pixel: [i32; 2]) -> Block {
    pixel.map(|at| at.div_euclid(SIDE))
}

/// The blocks in a frame whose top left pixel is the sheet's pixel `pan`.
pub fn covering(size: Size, pan: [i32; 2]) -> impl Iterator<Item = Block> {
    let [left, top] = block_at(pan);
    let [right, bottom] =
        block_at([pan[0] + size.width as i32 - 1, pan[1] + size.height as i32 - 1]);
    (top..=bottom).flat_map(move |row| (left..=right).map(move |column| [column, row]))
}

/// The pixels' centres from the top left of the `first` block, in the lattice of `frame`, which is
/// the sheet's moved by `pan`. They cover so many blocks each way, and a `margin` all round.
pub fn grid(frame: &Frame, pan: [i32; 2], first: Block, blocks: [i32; 2], margin: u32) -> Grid {
    let whole = frame.grid(frame.size.rect());
    let corner = |axis: usize| first[axis] * SIDE - pan[axis] - margin as i32;
    let [columns, rows] = blocks.map(|count| (count * SIDE) as u32 + 2 * margin);
    let first = [0, 1].map(|axis| whole.first[axis] + corner(axis) * whole.step[axis]);
    Grid { first, columns, rows, ..whole }
}

/// Appends a block's sites, row by row.
pub fn push_sites(sites: &mut Vec<[i32; 2]>, frame: &Frame, pan: [i32; 2], block: Block) {
    let grid = grid(frame, pan, block, [1, 1], 0);
    for row in 0..grid.rows {
        sites.extend((0..grid.columns).map(|column| grid.site(column, row)));
    }
}
