//! Reads back scattered pieces of a GPU's buffer, so that they can be checked.

use crate::error::Result;
use crate::gpu::{Commands, Download};
use bytemuck::Pod;
use std::ops::Range;

/// Downloads the items of `source` in these `ranges`, end to end, as they are after the commands
/// recorded so far.
pub fn gather<T: Pod>(
    commands: &mut Commands,
    source: &wgpu::Buffer,
    ranges: impl Iterator<Item = Range<usize>> + Clone,
) -> Result<Download<T>> {
    let bytes = |items: usize| (items * size_of::<T>()) as u64;
    let target = commands.scratch::<T>(ranges.clone().map(|range| range.len()).sum())?;
    let mut count = 0;
    for range in ranges {
        let from = bytes(range.start);
        let length = bytes(range.len());
        commands.encoder.copy_buffer_to_buffer(source, from, &target, bytes(count), length);
        count += range.len();
    }
    commands.download(&target, count)
}
