//! Samples, wherever they lie.

use super::sample::{Detail, Sample, Tile};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, PooledBuffer, STORAGE};
use std::sync::Arc;
use wgpu::Buffer;

/// The size of a `Checkpoint` in a shader.
pub const CHECKPOINT_BYTES: usize = 32;

/// Samples stay on the device that computed them until the other one needs them.
pub enum SampleStore {
    Host(Tile),
    Gpu(GpuTile),
}

/// A [`Tile`] in a GPU's memory.
pub struct GpuTile {
    pub gpu: Arc<Gpu>,
    pub samples: PooledBuffer,
    /// Holds nothing unless `has_details`.
    pub details: PooledBuffer,
    pub has_details: bool,
    /// It is there only on the way from the engine to the tracer.
    pub(super) checkpoints: Option<PooledBuffer>,
    pub len: usize,
}

impl SampleStore {
    /// The samples, and any details, where `commands` can read them.
    pub fn on_gpu(&self, commands: &mut Commands) -> Result<(Buffer, Option<Buffer>)> {
        match self {
            Self::Host(Tile { samples, details, .. }) => {
                let details = (!details.is_empty()).then(|| commands.upload(details));
                Ok((commands.upload(samples)?, details.transpose()?))
            }
            Self::Gpu(tile) => {
                Ok((tile.samples.clone(), tile.has_details.then(|| tile.details.clone())))
            }
        }
    }

    pub fn into_host(self) -> Result<Tile> {
        match self {
            Self::Host(tile) => Ok(tile),
            Self::Gpu(tile) => tile.read(),
        }
    }
}

impl GpuTile {
    /// The most samples that one can hold.
    pub fn capacity(gpu: &Gpu) -> usize {
        gpu.largest_binding() as usize / CHECKPOINT_BYTES.max(size_of::<Detail>())
    }

    /// Its contents are undefined.
    pub fn new(gpu: &Arc<Gpu>, len: usize, has_details: bool) -> Result<Self> {
        let samples = gpu.pooled::<Sample>(len, STORAGE)?;
        let details = gpu.pooled::<Detail>(if has_details { len } else { 0 }, STORAGE)?;
        Ok(Self { gpu: gpu.clone(), samples, details, has_details, checkpoints: None, len })
    }

    pub fn read(&self) -> Result<Tile> {
        let samples = self.gpu.read(&self.samples, self.len)?;
        let details = self.has_details.then(|| self.gpu.read(&self.details, self.len));
        Ok(Tile { samples, details: details.transpose()?.unwrap_or_default(), ..Tile::default() })
    }
}
