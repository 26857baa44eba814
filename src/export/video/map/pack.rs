//! Stores a band of a GPU's samples in their strip, and checks a few against the CPU's packing.
//! Twin: `shaders/video/pack.wesl`.

use super::strip::{ROW_PREFIX, StripLayout};
use crate::engine::{Detail, Sample, SampleStore, Tile};
use crate::error::{GpuError, Result};
use crate::export::gather::gather;
use crate::gpu::{Gpu, Shader, rows_of, shader_struct};
use crate::view::Points;
use std::sync::Arc;

const GROUP_SIZE: usize = 64;
/// So many samples of each band are checked.
const CHECKED_SAMPLES: usize = 8;
/// A distance is scaled by `exp2`, whose small error may round it to the next half. Where it is
/// squeezed, that step is eight times 2⁻¹⁰ of it, or more among the subnormal halves.
const DISTANCE_TOLERANCE: f32 = 0.02;
const MIN_CHECKED_DISTANCE: f32 = 1e-16;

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
        let row_words = layout.row_words();
        let ranges = checked.iter().map(|&(row, _)| {
            let start = row as usize * row_words;
            start..start + row_words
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
                rows_of(points.len().div_ceil(2 * GROUP_SIZE)),
            )?;
            gather::<u32>(commands, self.words, ranges)
        })?;
        let found = pending.wait()?.read()?;

        let mut expected = vec![0; row_words - ROW_PREFIX];
        let is_wrong = |&(pick, found): &(usize, &[u32])| {
            let (row, column) = checked[pick];
            let (prefix, found) = found.split_at(ROW_PREFIX);
            let scale = layout.distance_scale(row, band.factors);
            layout.store(
                &mut expected,
                column,
                picks.samples[pick],
                picks.details.get(pick),
                scale,
            );
            let detail = |row: &[u32]| layout.detail(row, column, [[1.0, 0.0], [0.0, 1.0]]);
            prefix != layout.row_prefix(row)
                || layout.sample(found, column) != layout.sample(&expected, column)
                || layout.has_detail() && !is_near(detail(found), detail(&expected))
        };
        let wrong = found.chunks(row_words).enumerate().filter(is_wrong).count();
        if wrong > 0 {
            return Err(GpuError::WrongSamples { wrong, of: checked.len() }.into());
        }
        Ok(())
    }
}

fn is_near(found: Detail, expected: Detail) -> bool {
    let [x, y] = expected.distance;
    let apart = (found.distance[0] - x).hypot(found.distance[1] - y);
    let tolerance = DISTANCE_TOLERANCE * x.hypot(y) + MIN_CHECKED_DISTANCE;
    // A GPU need not keep infinities.
    (apart <= tolerance || !tolerance.is_finite())
        && Detail { distance: expected.distance, ..found } == expected
}
