//! The buffers that one tile is computed in. They outlive engines, and are lent to one at a time.

use super::pace::Progress;
use crate::engine::{Detail, Sample};
use crate::error::Result;
use crate::gpu::Gpu;
use wgpu::{Buffer, BufferUsages};

/// The most bytes in a kernel's `Params`.
const PARAMS_BYTES: u64 = 4096;
const SMALL_BYTES: u64 = 64;

pub struct Workspace {
    pub ledger: Buffer,
    pub job: Buffer,
    pub params: Buffer,
    pub states: Buffer,
    pub samples: Buffer,
    pub details: Buffer,
    pub groups: Buffer,
    pub progress_staging: Buffer,
    pub result_staging: Buffer,
}

#[derive(Clone, Copy)]
pub struct Needs {
    pub points: u64,
    pub state_bytes: u64,
    pub detail: bool,
}

impl Needs {
    /// Where a list's sites lie in the ledger: after the progress and the two lists of indices.
    pub fn sites_offset(self) -> u64 {
        size_of::<Progress>() as u64 + self.points * size_of::<[u32; 2]>() as u64
    }
}

impl Workspace {
    /// Keeps each buffer of `old` that is large enough.
    pub fn fit(gpu: &Gpu, old: Option<&Self>, needs: Needs) -> Result<Self> {
        let keep = |pick: fn(&Self) -> &Buffer, size: u64, usage: BufferUsages| {
            let kept = old.map(pick).filter(|buffer| buffer.size() >= size);
            kept.cloned().map_or_else(|| gpu.buffer(size, usage), Ok)
        };
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let uniform = BufferUsages::UNIFORM | storage;
        let staging = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let each = |bytes: usize| needs.points * bytes as u64;
        let ledger_bytes = needs.sites_offset() + each(size_of::<[i32; 2]>());
        let detail_bytes = if needs.detail { each(size_of::<Detail>()) } else { SMALL_BYTES };
        Ok(Self {
            ledger: keep(|old| &old.ledger, ledger_bytes, storage)?,
            job: keep(|old| &old.job, SMALL_BYTES, uniform)?,
            params: keep(|old| &old.params, PARAMS_BYTES, uniform)?,
            states: keep(|old| &old.states, needs.points * needs.state_bytes, storage)?,
            samples: keep(|old| &old.samples, each(size_of::<Sample>()), storage)?,
            details: keep(|old| &old.details, detail_bytes, storage)?,
            groups: keep(|old| &old.groups, SMALL_BYTES, storage | BufferUsages::INDIRECT)?,
            progress_staging: keep(|old| &old.progress_staging, SMALL_BYTES, staging)?,
            result_staging: keep(|old| &old.result_staging, each(size_of::<Sample>()), staging)?,
        })
    }
}
