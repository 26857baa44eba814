//! Finishes blocks of the picture at rest, with the automatic samples of an export.

use super::blocks::{self, AREA, SIDE};
use super::coverage::Batch;
use crate::colour::Painter;
use crate::control::Control;
use crate::error::Result;
use crate::export::adaptive::{Adaptive, Allocation, REACH};
use crate::export::to_8_bits;
use crate::render::Renderer;
use crate::view::{Frame, Points, Rect};

/// What antialiasing needs for one view in one colouring.
pub struct Antialiasing {
    painter: Painter,
    allocation: Allocation,
}

impl Antialiasing {
    pub fn new(
        renderer: &Renderer,
        frame: &Frame,
        painter: Painter,
        control: &Control,
    ) -> Result<Self> {
        Ok(Self { allocation: Allocation::measure(renderer, frame, &painter, control)?, painter })
    }

    /// The finished pixels of each block in turn. The blocks must make a rectangle.
    pub fn pixels(
        &self,
        batch: &Batch,
        renderer: &Renderer,
        control: &Control,
    ) -> Result<Vec<[u8; 4]>> {
        let Self { painter, allocation } = self;
        let first = batch.blocks[0];
        let last = batch.blocks[batch.blocks.len() - 1];
        let shape = [0, 1].map(|axis| last[axis] - first[axis] + 1);
        let grid = blocks::grid(&batch.frame, batch.pan, first, shape, REACH);
        let [width, height] = shape.map(|count| (count * SIDE) as u32);
        let lattice = renderer.lattice(&batch.frame);
        let bytes = renderer.job.run(control, |attempt| {
            let sample = |points: &Points, _| Ok(renderer.submit(points, 0, attempt)?.0);
            let adaptive = Adaptive { renderer, painter, allocation, lattice, attempt };
            let colours =
                adaptive.colours(grid, Rect { x: REACH, y: REACH, width, height }, sample)?;
            // The place only sets the dither.
            let y = first[1].rem_euclid(1 << 16) as u32 * SIDE as u32;
            Ok(attempt.on_cores(|| to_8_bits(Rect { x: 0, y, width, height }, &colours)))
        })?;
        let mut pixels = Vec::with_capacity(batch.blocks.len() * AREA);
        for &[column, row] in &batch.blocks {
            for y in (row - first[1]) * SIDE..(row - first[1] + 1) * SIDE {
                let start = y as usize * width as usize + ((column - first[0]) * SIDE) as usize;
                let line = &bytes.as_chunks().0[start..][..SIDE as usize];
                pixels.extend(line.iter().map(|&[red, green, blue]| [red, green, blue, u8::MAX]));
            }
        }
        Ok(pixels)
    }
}
