//! A place on the GPU for samples that a shader will read, which spares them the trip to the host.

use crate::engine::{Detail, Sample, Tile};
use crate::error::Result;
use crate::gpu::Gpu;
use bytemuck::cast_slice;
use wgpu::Buffer;

/// Two `COPY_DST` buffers, from their item `first` on.
#[derive(Clone, Copy)]
pub struct Depot<'a> {
    pub gpu: &'a Gpu,
    pub samples: &'a Buffer,
    /// Left alone when the task has no detail.
    pub details: &'a Buffer,
    pub first: usize,
}

impl Depot<'_> {
    pub fn upload(&self, tile: &Tile) -> Result<()> {
        let queue = &self.gpu.queue;
        self.gpu.guarded(|| {
            queue.write_buffer(
                self.samples,
                bytes::<Sample>(self.first),
                cast_slice(&tile.samples),
            );
            if !tile.details.is_empty() {
                queue.write_buffer(
                    self.details,
                    bytes::<Detail>(self.first),
                    cast_slice(&tile.details),
                );
            }
            // Each write holds a copy of its bytes until it has been submitted and has run.
            self.gpu.wait(Some(queue.submit([])))
        })
    }

    /// From buffers on the same device.
    pub(super) fn copy(&self, samples: &Buffer, details: Option<&Buffer>, count: usize) {
        self.gpu.submit(|work| {
            let (at, size) = (bytes::<Sample>(self.first), bytes::<Sample>(count));
            work.copy_buffer_to_buffer(samples, 0, self.samples, at, size);
            if let Some(details) = details {
                let (at, size) = (bytes::<Detail>(self.first), bytes::<Detail>(count));
                work.copy_buffer_to_buffer(details, 0, self.details, at, size);
            }
        });
    }
}

fn bytes<T>(count: usize) -> u64 {
    (count * size_of::<T>()) as u64
}
