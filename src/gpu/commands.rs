//! Records submissions, and proves that each one ran.
//!
//! wgpu takes a command buffer that Metal has aborted for a finished one. So every compute pass
//! ends by adding one to a mark in the submission's receipt, which the host checks.

use super::buffers::{PooledBuffer, STORAGE};
use super::device::Gpu;
use super::shader::{GROUPS_IN_ROW, Shader, shader_struct};
use crate::control::lock;
use crate::error::Result;
use crate::memory;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use wgpu::{Buffer, BufferUsages, ComputePass, MapMode, QuerySet};

/// What one thread copies at a time.
const COPY_BYTES: usize = 1 << 18;
/// Memory that both sides can reach is slow to get, so a large read reuses this much of it.
const READ_BYTES: usize = 1 << 22;
/// Receipts start this far apart, so that no stale one can pass for another.
const MAX_PASSES: u32 = 256;

shader_struct! {
    /// Twin: `shaders/receipt.wesl`.
    struct Receipt {
        ticks: [u64; 2],
        mark: u32,
        padding: [u32; 3],
    }
}

#[derive(Default)]
struct Receipts {
    issued: AtomicU32,
    idle_timers: Mutex<Vec<QuerySet>>,
}

/// A submission that is being recorded.
pub struct Commands {
    pub encoder: wgpu::CommandEncoder,
    gpu: Arc<Gpu>,
    receipt: PooledBuffer,
    mark: u32,
    timer: Option<QuerySet>,
    /// These are kept from the pool until the submission has run.
    scratch: Vec<PooledBuffer>,
}

/// A submission, and what may be used once it has run.
#[must_use = "only waiting shows whether it ran"]
pub struct Pending<T> {
    value: T,
    index: wgpu::SubmissionIndex,
    submitted_at: Instant,
    receipt: Download<Receipt>,
    mark: u32,
    timer: Option<QuerySet>,
    _scratch: Vec<PooledBuffer>,
    gpu: Arc<Gpu>,
}

/// Items on their way to the host.
pub struct Download<T> {
    staging: PooledBuffer,
    count: usize,
    items: PhantomData<T>,
}

pub fn receipt_shader() -> Shader {
    Shader::new("receipt").layout(Receipt::LAYOUT)
}

/// The size of a dispatch of at least so many workgroups. Twin: `shaders/dispatch.wesl`.
pub fn rows_of(groups: usize) -> [u32; 2] {
    [GROUPS_IN_ROW.min(groups as u32), (groups as u32).div_ceil(GROUPS_IN_ROW)]
}

impl Gpu {
    /// Submits what `record` records, without waiting for it.
    pub fn submit<T>(
        self: &Arc<Self>,
        record: impl FnOnce(&mut Commands) -> Result<T>,
    ) -> Result<Pending<T>> {
        self.faults.guarded(|| {
            let mark =
                self.attachment::<Receipts>().issued.fetch_add(MAX_PASSES, Ordering::Relaxed);
            let mark = mark.wrapping_add(1);
            let buffer = self.pooled::<Receipt>(1, STORAGE | BufferUsages::QUERY_RESOLVE)?;
            let stamped = buffer.clone();
            let mut commands = Commands {
                encoder: self.device.create_command_encoder(&Default::default()),
                gpu: self.clone(),
                receipt: buffer,
                mark,
                timer: None,
                scratch: Vec::new(),
            };
            commands.write(&stamped, 0, &[Receipt { mark, ..Receipt::zeroed() }])?;
            let value = record(&mut commands)?;
            let receipt = commands.download(&stamped, 1)?;
            let Commands { encoder, gpu, receipt: buffer, mark, timer, mut scratch } = commands;
            scratch.push(buffer);
            let finished = encoder.finish();
            let submitted_at = Instant::now();
            let index = self.options.driver.submit(&self.queue, finished);
            Ok(Pending { value, index, submitted_at, receipt, mark, timer, _scratch: scratch, gpu })
        })
    }

    /// Waits for the first `count` items of `source`.
    pub fn read<T: Pod>(self: &Arc<Self>, source: &Buffer, count: usize) -> Result<Vec<T>> {
        let mut items = memory::zeroed(count);
        let each = READ_BYTES / size_of::<T>();
        for (first, piece) in (0..).step_by(each).zip(items.chunks_mut(each)) {
            let range = first..first + piece.len();
            self.submit(|commands| commands.download_part(source, range))?
                .wait()?
                .read_into(piece)?;
        }
        Ok(items)
    }
}

impl Commands {
    /// Writes `items` to `target`, from its byte `offset` on.
    pub fn write<T: Pod>(&mut self, target: &Buffer, offset: u64, items: &[T]) -> Result<()> {
        let (bytes, size): (&[u8], _) = (bytemuck::cast_slice(items), size_of_val(items) as u64);
        if size > 0 {
            let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
            let staging = self.gpu.pooled::<T>(items.len(), usage)?;
            staging.mapped(MapMode::Write, |staging| {
                staging.get_mapped_range_mut(..size).map(|mut view| view.copy_from_slice(bytes))
            })?;
            self.encoder.copy_buffer_to_buffer(&staging, 0, target, offset, size);
            self.scratch.push(staging);
        }
        Ok(())
    }

    /// A buffer for this submission only, with room for `count` of `T`.
    pub fn scratch<T>(&mut self, count: usize) -> Result<Buffer> {
        let buffer = self.gpu.pooled::<T>(count, STORAGE)?;
        Ok(self.scratch.push_mut(buffer).clone())
    }

    /// A [scratch](Self::scratch) buffer that starts with `items`.
    pub fn upload<T: Pod>(&mut self, items: &[T]) -> Result<Buffer> {
        let buffer = self.scratch::<T>(items.len())?;
        self.write(&buffer, 0, items).map(|()| buffer)
    }

    pub fn download<T: Pod>(&mut self, source: &Buffer, count: usize) -> Result<Download<T>> {
        self.download_part(source, 0..count)
    }

    fn download_part<T: Pod>(
        &mut self,
        source: &Buffer,
        items: Range<usize>,
    ) -> Result<Download<T>> {
        let count = items.len();
        let [start, size] = [items.start, count].map(|it| (it * size_of::<T>()) as u64);
        let staging =
            self.gpu.pooled::<T>(count, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        self.encoder.copy_buffer_to_buffer(source, start, &staging, 0, size);
        Ok(Download { staging, count, items: PhantomData })
    }

    /// Runs `shader` once over so many `groups`, with `buffers` bound by their names.
    pub fn dispatch(
        &mut self,
        shader: &Shader,
        buffers: &[(&str, &Buffer)],
        groups: [u32; 2],
    ) -> Result<()> {
        let pipeline = self.gpu.pipeline(shader)?;
        let bindings = pipeline.bind(&self.gpu, buffers)?;
        self.compute(None, |pass| {
            pipeline.set(pass, &bindings);
            pass.dispatch_workgroups(groups[0], groups[1], 1);
        })
    }

    /// A compute pass of several dispatches.
    pub fn compute_pass(&mut self, record: impl FnOnce(&mut ComputePass<'_>)) -> Result<()> {
        self.compute(None, record)
    }

    /// A compute pass whose time [`Pending::wait_timed`] gives. A submission may have one.
    pub fn timed(&mut self, record: impl FnOnce(&mut ComputePass<'_>)) -> Result<()> {
        let Gpu { device, abilities, .. } = &*self.gpu;
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let timer = abilities.features.contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let idle = lock(&self.gpu.attachment::<Receipts>().idle_timers).pop();
            idle.unwrap_or_else(|| device.create_query_set(&descriptor))
        });
        self.compute(timer.as_ref(), record)?;
        timer
            .iter()
            .for_each(|timer| self.encoder.resolve_query_set(timer, 0..2, &self.receipt, 0));
        self.timer = timer;
        Ok(())
    }

    fn compute(
        &mut self,
        timer: Option<&QuerySet>,
        record: impl FnOnce(&mut ComputePass<'_>),
    ) -> Result<()> {
        let stamp = self.gpu.pipeline(&receipt_shader())?;
        let bindings = stamp.bind(&self.gpu, &[("receipt", &self.receipt)])?;
        let timestamp_writes = timer.map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let mut pass = self.encoder.begin_compute_pass(&descriptor);
        record(&mut pass);
        stamp.set(&mut pass, &bindings);
        pass.dispatch_workgroups(1, 1, 1);
        self.mark = self.mark.wrapping_add(1);
        Ok(())
    }
}

impl<T> Pending<T> {
    pub fn wait(self) -> Result<T> {
        self.wait_timed().map(|(value, _)| value)
    }

    /// Also gives the GPU's own time for the timed pass. Without timestamps it is the host's, which
    /// includes any wait behind other work or for the display.
    pub fn wait_timed(self) -> Result<(T, Duration)> {
        let gpu = &self.gpu;
        let submission_index = Some(self.index);
        gpu.faults.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        let waited = self.submitted_at.elapsed();
        let Receipt { ticks: [start, end], mark, .. } = self.receipt.read()?[0];
        if mark != self.mark {
            return Err(gpu.faults.lose("it dropped a submission").into());
        }
        lock(&gpu.attachment::<Receipts>().idle_timers).extend(self.timer);
        let nanoseconds = end.wrapping_sub(start) as f32 * gpu.queue.get_timestamp_period();
        let timed = Some(Duration::from_nanos(nanoseconds as u64)).filter(|time| !time.is_zero());
        Ok((self.value, timed.map_or(waited, |time| time.min(waited))))
    }
}

impl<T: Pod> Download<T> {
    /// Fresh memory is slow to touch, so a large copy is shared among the cores.
    pub fn read(self) -> Result<Vec<T>> {
        let mut items: Vec<T> = memory::zeroed(self.count);
        self.read_into(&mut items).map(|()| items)
    }

    fn read_into(self, items: &mut [T]) -> Result<()> {
        let target: &mut [u8] = bytemuck::cast_slice_mut(items);
        self.staging.mapped(MapMode::Read, |staging| {
            let bytes = staging.get_mapped_range(..)?;
            let pieces = target.par_chunks_mut(COPY_BYTES).zip(bytes.par_chunks(COPY_BYTES));
            pieces.for_each(|(to, from)| to.copy_from_slice(&from[..to.len()]));
            Ok(())
        })
    }
}
