//! Automatic samples: each pixel gets its centre, and then more as the contrast around it asks.
//!
//! A pixel depends only on the frame's [`Allocation`] and on the centres within [`REACH`], so it is
//! the same in every band, crop and shard. It is the plain mean of its own samples: nothing is
//! blurred.

mod allocation;
mod contrast;
mod patterns;

pub use allocation::Allocation;
pub use contrast::REACH;

use super::accumulator::{Accumulator, Pass};
use crate::colour::Painter;
use crate::engine::SampleStore;
use crate::error::Result;
use crate::render::{Attempt, Renderer};
use crate::view::{Clusters, Grid, Lattice, Layout, Points, Rect};
use rayon::prelude::*;

/// Rows whose pixels one core sorts by pattern at a time.
const SORTED_ROWS: usize = 16;

pub struct Adaptive<'a> {
    pub renderer: &'a Renderer,
    pub painter: &'a Painter,
    pub allocation: &'a Allocation,
    pub lattice: Lattice,
    pub attempt: Attempt<'a>,
}

/// The pixels that take one pattern: where each is in the grid, and its centre.
#[derive(Clone, Default)]
struct Group {
    indices: Vec<u32>,
    centres: Vec<[i32; 2]>,
}

impl Adaptive<'_> {
    /// The colours of the `wanted` pixels of a `grid`, in linear light. The grid has a margin of
    /// [`REACH`] around them, wherever the picture goes on. `sample` is given the grid first, and
    /// then clusters; with each it learns about what share of the work has been done.
    pub fn colours(
        &self,
        grid: Grid,
        wanted: Rect,
        mut sample: impl FnMut(&Points, f64) -> Result<SampleStore>,
    ) -> Result<Vec<[f32; 3]>> {
        let Self { renderer, painter, lattice, attempt, .. } = *self;
        let mut add = |sums: &mut Accumulator, layout, done, pass: Pass<'_>| {
            let store = sample(&Points { lattice, layout }, done)?;
            self.as_output(|| sums.add(&store, painter, pass))
        };
        let mut sums = Accumulator::default();
        add(&mut sums, Layout::Grid(grid), 0.0, Pass::FIRST)?;
        let groups = self.as_output(|| sums.peek(|colours| self.groups(grid, wanted, colours)))?;

        let cost =
            |(pattern, group): (usize, &Group)| group.indices.len() * patterns::samples(pattern);
        let total: usize = groups.iter().enumerate().map(cost).sum();
        let mut done = 0;
        for (pattern, Group { indices, centres }) in groups.iter().enumerate().skip(1) {
            let samples = patterns::samples(pattern);
            let weight = (samples as f32).recip();
            let at_once = (renderer.capacity() / (samples - 1)).max(1);
            for (pixels, centres) in indices.chunks(at_once).zip(centres.chunks(at_once)) {
                attempt.control.check()?;
                let clusters =
                    Clusters { centres: centres.into(), offsets: patterns::offsets(pattern) };
                let pass =
                    Pass { pixels: Some(pixels), kept: weight, weight, is_checked: done == 0 };
                add(&mut sums, Layout::Clusters(clusters), done as f64 / total as f64, pass)?;
                done += pixels.len() * samples;
            }
        }
        let mut colours = self.as_output(|| sums.finish()?.wait())?;
        let Rect { x, y, width, height } = wanted;
        for row in 0..height {
            let start = ((y + row) * grid.columns + x) as usize;
            colours.copy_within(start..start + width as usize, (row * width) as usize);
        }
        colours.truncate((width * height) as usize);
        Ok(colours)
    }

    /// The `wanted` pixels that need more than their centre, by pattern.
    fn groups(&self, grid: Grid, wanted: Rect, colours: &[[f32; 3]]) -> Vec<Group> {
        let contrasts = contrast::contrasts(&contrast::residuals(colours, grid.columns as usize));
        let allocation = self.allocation;
        let sort = |rows: Vec<u32>| {
            let mut groups = vec![Group::default(); patterns::COUNT];
            for y in rows {
                for x in wanted.x..wanted.x + wanted.width {
                    let index = y * grid.columns + x;
                    if let pattern @ 1.. = allocation.pattern(contrasts.values[index as usize]) {
                        groups[pattern].indices.push(index);
                        groups[pattern].centres.push(grid.site(x, y));
                    }
                }
            }
            groups
        };
        let rows = (wanted.y..wanted.y + wanted.height).into_par_iter();
        let parts: Vec<_> = rows.chunks(SORTED_ROWS).map(sort).collect();
        let join = |pattern: usize| Group {
            indices: Vec::from_iter(parts.iter().map(|part| &part[pattern].indices[..])).concat(),
            centres: Vec::from_iter(parts.iter().map(|part| &part[pattern].centres[..])).concat(),
        };
        (0..patterns::COUNT).into_par_iter().map(join).collect()
    }

    fn as_output<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.attempt.timed(|totals| &mut totals.output, || self.attempt.on_cores(work))
    }
}
