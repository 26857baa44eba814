//! Buffers, and a pool of them, since device memory is slow to get.

use super::device::Gpu;
use crate::control::lock;
use crate::error::{GpuError, Result};
use bytemuck::Pod;
use std::sync::mpsc::{self, TryRecvError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use wgpu::{Buffer, BufferUsages};

pub const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// wgpu binds no empty buffer, and small ones may as well be alike.
const MIN_BYTES: u64 = 256;
/// A buffer that has been idle for this long is freed.
const IDLE_LIFE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct IdleBuffers(Mutex<Vec<(Buffer, Instant)>>);

/// A borrowed buffer. It holds whatever its last user left in it, and goes back when dropped.
pub struct PooledBuffer {
    buffer: Buffer,
    gpu: Arc<Gpu>,
}

impl Gpu {
    /// A buffer of at least `size` zero bytes.
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Result<Buffer> {
        let size = size.max(1).next_multiple_of(16);
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.faults.guarded(|| Ok(self.device.create_buffer(&descriptor)))
    }

    /// A storage buffer that holds `items` from the next submission on.
    pub fn upload<T: Pod>(&self, name: &str, items: &[T]) -> Result<Buffer> {
        let buffer = self.buffer(size_of_val(items) as u64, STORAGE)?;
        self.faults.guarded(|| {
            self.options.driver.upload(&self.queue, name, &buffer, bytemuck::cast_slice(items));
            Ok(buffer)
        })
    }

    /// Room for at least `count` of `T`.
    pub fn pooled<T>(self: &Arc<Self>, count: usize, usage: BufferUsages) -> Result<PooledBuffer> {
        let size = ((count * size_of::<T>()) as u64).max(MIN_BYTES);
        let fits = size..=2 * size;
        let pool = self.attachment::<IdleBuffers>();
        let mut idle = lock(&pool.0);
        let suits = |(it, _): &(Buffer, Instant)| it.usage() == usage && fits.contains(&it.size());
        // The smallest is taken, since a larger one may be all that fits the next request.
        let suitable = (0..idle.len()).rev().filter(|&index| suits(&idle[index]));
        let smallest = suitable.min_by_key(|&index| idle[index].0.size());
        let found = smallest.map(|index| idle.remove(index).0);
        idle.retain(|(_, since)| since.elapsed() < IDLE_LIFE);
        drop(idle);
        // A little larger than asked for, so that it also serves the next request of its kind.
        let roomy = size.next_multiple_of(1 << (size.ilog2() - 4)).min(self.largest_binding());
        let buffer = found.map_or_else(|| self.buffer(roomy.max(size), usage), Ok)?;
        Ok(PooledBuffer { buffer, gpu: self.clone() })
    }
}

impl PooledBuffer {
    /// Lends the buffer to the host, once the GPU has finished with it.
    pub(super) fn mapped<T>(
        &self,
        mode: wgpu::MapMode,
        access: impl FnOnce(&Buffer) -> Result<T, wgpu::MapRangeError>,
    ) -> Result<T> {
        let faults = &self.gpu.faults;
        let refused = || GpuError::Refused("a buffer could not be mapped".into()).into();
        faults.guarded(|| {
            let (sender, receiver) = mpsc::channel();
            self.map_async(mode, .., move |outcome| _ = sender.send(outcome));
            loop {
                faults.poll(wgpu::PollType::Poll)?;
                match receiver.try_recv() {
                    Ok(Ok(())) => break,
                    // Another thread's poll has taken the callback, and is about to call it.
                    Err(TryRecvError::Empty) => std::thread::yield_now(),
                    _ => return Err(refused()),
                }
            }
            let outcome = access(self);
            self.unmap();
            outcome.map_err(|_| refused())
        })
    }
}

impl std::ops::Deref for PooledBuffer {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl Drop for PooledBuffer {
    fn drop(&mut self) {
        lock(&self.gpu.attachment::<IdleBuffers>().0).push((self.buffer.clone(), Instant::now()));
    }
}
