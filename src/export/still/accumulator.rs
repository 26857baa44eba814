//! Colours and averages a band's samples where they lie, so that only finished pixels cross from a
//! GPU. Twin: `shaders/accumulate.wesl`.

use crate::colour::Painter;
use crate::engine::{GpuTile, SampleStore};
use crate::error::Result;
use crate::gpu::{Download, Pending, PooledBuffer, STORAGE, Shader, rows_of};

const GROUP_SIZE: usize = 256;

type Light = [f32; 3];

/// All the samples of a band lie on the same device.
#[derive(Default)]
pub struct Accumulator {
    on_host: Vec<Light>,
    /// The sums, and the latest submission that adds to them.
    on_gpu: Option<(PooledBuffer, Pending<Option<Download<Light>>>)>,
}

pub fn shader(has_details: bool) -> Shader {
    Painter::shader("accumulate").constant("DETAIL", has_details).constant("GROUP_SIZE", GROUP_SIZE)
}

impl Accumulator {
    /// Adds `weight` times each sample's colour to its pixel. A GPU is not waited for.
    pub fn add(
        &mut self,
        samples: &SampleStore,
        painter: &Painter,
        weight: f32,
        is_last: bool,
    ) -> Result<()> {
        let GpuTile { gpu, samples, details, has_details, len } = match samples {
            SampleStore::Gpu(tile) => tile,
            SampleStore::Host(tile) => {
                self.on_host.resize(tile.samples.len(), [0.0; 3]);
                painter.accumulate(tile, weight, &mut self.on_host);
                return Ok(());
            }
        };
        let is_first = self.on_gpu.is_none();
        let sums = match self.on_gpu.take() {
            Some((sums, earlier)) => earlier.wait().map(|_| sums),
            None => gpu.pooled::<Light>(*len, STORAGE),
        }?;
        let pending = gpu.submit(|commands| {
            if is_first {
                commands.encoder.clear_buffer(&sums, 0, None);
            }
            let buffers = [
                ("band", &commands.upload(&[*len as u32, weight.to_bits()])?),
                ("painter", &commands.upload(&[*painter])?),
                ("samples", samples),
                ("details", details),
                ("sums", &sums),
            ];
            commands.dispatch(
                &shader(*has_details),
                &buffers,
                rows_of(len.div_ceil(GROUP_SIZE)),
            )?;
            is_last.then(|| commands.download(&sums, *len)).transpose()
        })?;
        self.on_gpu = Some((sums, pending));
        Ok(())
    }

    /// In linear light.
    pub fn into_host(self) -> Result<Vec<Light>> {
        let download = self.on_gpu.map(|(_, pending)| pending.wait()).transpose()?.flatten();
        download.map_or(Ok(self.on_host), Download::read)
    }
}
