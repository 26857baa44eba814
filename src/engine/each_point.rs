//! Spreads points over the cores, for engines that take them one at a time.

use super::{Detail, Sample, Tile};
use crate::error::Result;
use crate::view::Points;
use rayon::prelude::*;

pub fn capacity() -> usize {
    1024 * rayon::current_num_threads()
}

pub fn sample(
    points: &Points,
    detail: bool,
    iterate: impl Fn([i32; 2]) -> Result<(Sample, Detail)> + Sync,
) -> Result<Tile> {
    let (samples, mut details): (Vec<Sample>, Vec<Detail>) = (0..points.len())
        .into_par_iter()
        // One point may cost as much as all the others.
        .with_max_len(1)
        .map(|index| iterate(points.site(index)))
        .collect::<Result<_>>()?;
    if !detail {
        details.clear();
    }
    Ok(Tile { samples, details, ..Tile::default() }.seen_through(points.lattice.stretch))
}
