//! Stores a band of a GPU's samples in their strip, and checks a few against the CPU's packing.
//! Twin: `shaders/video/pack.wesl`.

use super::strip::{MAX_CHANNELS, ROW_PREFIX, StripLayout};
use crate::engine::{Sample, SampleStore, Tile};
use crate::error::{GpuError, Result};
use crate::export::gather::gather;
use crate::gpu::{Gpu, Shader, rows_of, shader_struct};
use crate::view::Points;
use std::ops::Range;
use std::sync::Arc;

const GROUP_SIZE: usize = 64;
/// So many samples of each band are checked.
const CHECKED_SAMPLES: usize = 8;
/// A distance is scaled by `exp2`, which WGSL allows an error of a few units in the last place.
const DISTANCE_TOLERANCE: f32 = 1e-4;

shader_struct! {
    /// Some whole rows of a strip.
    pub struct StripBand {
        /// See [`Map::distance_factors`](super::Map::distance_factors).
        pub factors: [f32; 2],
        pub first_row: u32,
        pub points: u32,
    }
}

/// A strip's buffers on a GPU.
pub struct Target<'a> {
    pub gpu: &'a Arc<Gpu>,
    pub layout: &'a StripLayout,
    pub layout_buffer: &'a wgpu::Buffer,
    pub words: &'a wgpu::Buffer,
}

pub fn pack_shader() -> Shader {
    StripLayout::supply(Sample::shader("video/pack"))
        .constant("GROUP_SIZE", GROUP_SIZE)
        .layout(StripBand::LAYOUT)
        .layout(StripLayout::LAYOUT)
}

impl Target<'_> {
    /// `picks` are the host's copies of the first samples in the spread of the `points`.
    pub fn pack(
        &self,
        band: StripBand,
        store: &SampleStore,
        points: &Points,
        picks: &Tile,
    ) -> Result<()> {
        let layout = self.layout;
        let columns = layout.columns();
        let place_of =
            |point: u32| (band.first_row + point / columns as u32, point as usize % columns);
        let checked = points.spread(CHECKED_SAMPLES.min(picks.samples.len()));
        let checked = Vec::from_iter(checked.into_iter().map(place_of));
        // For each sample come its row's prefix, and then its word in each channel.
        let ranges = checked.iter().flat_map(|&(row, column)| {
            let Range { start, end } = layout.row_range(row as usize);
            let own_words = (start + column..end).step_by(columns).map(|at| at..at + 1);
            std::iter::once(start - ROW_PREFIX..start).chain(own_words)
        });
        let pending = self.gpu.submit(|commands| {
            let (samples, details) = store.on_gpu(commands)?;
            let buffers = [
                ("strip", self.layout_buffer),
                ("band", &commands.upload(&[band])?),
                ("samples", &samples),
                ("details", &details.map_or_else(|| commands.scratch::<u32>(0), Ok)?),
                ("words", self.words),
            ];
            commands.dispatch(
                &pack_shader(),
                &buffers,
                rows_of(points.len().div_ceil(GROUP_SIZE)),
            )?;
            gather::<u32>(commands, self.words, ranges)
        })?;
        let found = pending.wait()?.read()?;

        let channels = layout.channels();
        let is_wrong = |&(pick, found): &(usize, &[u32])| {
            let (row, _) = checked[pick];
            let (prefix, found) = found.split_at(ROW_PREFIX);
            let mut expected = [0; MAX_CHANNELS];
            let scale = layout.distance_scale(row, band.factors);
            let put = |channel: usize, word: u32| expected[channel] = word;
            layout.pack_sample(picks.samples[pick], picks.details.get(pick), scale, put);
            let agrees = |channel: usize| {
                let [found, expected] = [found[channel], expected[channel]];
                found == expected || channels[channel].starts_with("DE") && is_near(found, expected)
            };
            prefix != layout.row_prefix(row) || !(0..channels.len()).all(agrees)
        };
        let wrong = found.chunks(ROW_PREFIX + channels.len()).enumerate().filter(is_wrong).count();
        if wrong > 0 {
            return Err(GpuError::WrongSamples { wrong, of: checked.len() }.into());
        }
        Ok(())
    }
}

/// A GPU may flush tiny floats to zero, and need not keep infinities.
fn is_near(found: u32, expected: u32) -> bool {
    let [found, expected] = [found, expected].map(f32::from_bits);
    let tolerance = DISTANCE_TOLERANCE * expected.abs() + 1e-30;
    !expected.is_finite() || (found - expected).abs() <= tolerance
}
