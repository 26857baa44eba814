//! Moves bytes to and from the device.

use super::Gpu;
use crate::error::{Error, Result};
use bytemuck::Pod;
use rayon::prelude::*;
use std::sync::mpsc::{self, TryRecvError};
use wgpu::{Buffer, BufferUsages};

/// wgpu binds no empty buffer, and WGSL's widest alignment is this.
const ALIGNMENT: u64 = 16;
/// What one thread copies at a time.
const COPY_BYTES: usize = 2 << 20;

impl Gpu {
    /// A buffer of at least `size` zero bytes.
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Result<Buffer> {
        let size = size.max(1).next_multiple_of(ALIGNMENT);
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.guarded(|| Ok(self.device.create_buffer(&descriptor)))
    }

    /// A buffer for [`Self::read_mapped`].
    pub fn staging(&self, size: u64) -> Result<Buffer> {
        self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    /// A buffer that holds `items` from the next submission on.
    pub fn upload<T: Pod>(&self, items: &[T], usage: BufferUsages) -> Result<Buffer> {
        let bytes = bytemuck::cast_slice(items);
        let buffer = self.buffer(bytes.len() as u64, usage | BufferUsages::COPY_DST)?;
        self.guarded(|| {
            self.queue.write_buffer(&buffer, 0, bytes);
            Ok(buffer)
        })
    }

    /// Submits what `record` encodes.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::SubmissionIndex {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()])
    }

    /// Waits for the first `count` items of a `COPY_SRC` buffer.
    pub fn read<T: Pod>(&self, source: &Buffer, count: usize) -> Result<Vec<T>> {
        self.read_through(source, &self.staging((count * size_of::<T>()) as u64)?, count)
    }

    /// As [`Self::read`], through a [staging](Self::staging) buffer that the caller keeps.
    pub fn read_through<T: Pod>(
        &self,
        source: &Buffer,
        staging: &Buffer,
        count: usize,
    ) -> Result<Vec<T>> {
        let size = (count * size_of::<T>()) as u64;
        self.guarded(|| {
            let copy = self.submit(|work| work.copy_buffer_to_buffer(source, 0, staging, 0, size));
            self.read_mapped(staging, count, copy)
        })
    }

    /// Waits for the first `count` items of the staging buffer that `submission` fills.
    pub fn read_mapped<T: Pod>(
        &self,
        staging: &Buffer,
        count: usize,
        submission: wgpu::SubmissionIndex,
    ) -> Result<Vec<T>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let unreadable = || Error::Gpu("cannot read results from the graphics adapter".into());
        let slice = staging.slice(..(count * size_of::<T>()) as u64);
        let (sender, receiver) = mpsc::channel();
        slice.map_async(wgpu::MapMode::Read, move |outcome| _ = sender.send(outcome));
        loop {
            self.wait(Some(submission.clone()))?;
            match receiver.try_recv() {
                Ok(Ok(())) => break,
                // Another thread's poll has taken the callback, and is about to call it.
                Err(TryRecvError::Empty) => std::thread::yield_now(),
                _ => return Err(unreadable()),
            }
        }
        let items = slice.get_mapped_range().map(|bytes| copied(&bytes));
        staging.unmap();
        items.map_err(|_| unreadable())
    }
}

/// Fresh memory is slow to touch, so a large copy is shared among the cores.
fn copied<T: Pod>(bytes: &[u8]) -> Vec<T> {
    let mut items: Vec<T> = bytemuck::zeroed_vec(bytes.len() / size_of::<T>());
    let pieces = bytemuck::cast_slice_mut(&mut items).par_chunks_mut(COPY_BYTES);
    pieces.zip(bytes.par_chunks(COPY_BYTES)).for_each(|(to, from)| to.copy_from_slice(from));
    items
}
