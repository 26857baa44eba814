//! Makes frames in a shader, from keyframes that never leave the GPU.

use super::shot::{Compositor, Layer, Picture, Shot};
use crate::colour::{self, Painter};
use crate::control::Control;
use crate::engine::gpu_runner::SAMPLE_WGSL;
use crate::engine::{Depot, Detail, Sample};
use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu, Pipeline};
use crate::render::Renderer;
use crate::view::{Points, Size};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use std::sync::Arc;
use wgpu::{Buffer, BufferUsages};

const VIDEO_WGSL: &str = include_str!("../../../shaders/video.wgsl");
const GROUP_SIDE: u32 = 8;

/// Twin: `shaders/video.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Params {
    layers: [Layer; 2],
    size: [u32; 2],
}

struct Slot {
    samples: Buffer,
    details: Buffer,
}

pub struct GpuCompositor {
    gpu: Arc<Gpu>,
    size: Size,
    pipeline: Arc<Pipeline>,
    slots: [Slot; 2],
    params: Buffer,
    painter: Buffer,
    pixels: Buffer,
    /// One for each picture of a batch.
    stagings: Vec<Buffer>,
}

impl GpuCompositor {
    /// For pictures of `size`, from keyframes of up to `points`.
    pub fn new(gpu: Arc<Gpu>, size: Size, points: u64, detail: bool) -> Result<Self> {
        let each = |bytes: usize| points * bytes as u64;
        if each(size_of::<Sample>()) > gpu.largest_binding() {
            return Err(Error::Gpu(format!("{} cannot hold a keyframe", gpu.name())));
        }
        let input = |size| gpu.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let slot = || {
            let details = input(if detail { each(size_of::<Detail>()) } else { 0 })?;
            Ok::<_, Error>(Slot { samples: input(each(size_of::<Sample>()))?, details })
        };
        let constants = format!("const DETAIL = {detail};\nconst GROUP_SIDE = {GROUP_SIDE};\n");
        let mut bindings = [Binding::Read; 7];
        bindings[0] = Binding::Write;
        let source = [&constants, SAMPLE_WGSL, colour::WGSL, VIDEO_WGSL].concat();
        Ok(Self {
            pipeline: gpu.pipeline(&source, &[&bindings])?,
            slots: [slot()?, slot()?],
            params: input(size_of::<Params>() as u64)?,
            painter: input(size_of::<Painter>() as u64)?,
            pixels: gpu
                .buffer(4 * size.pixels(), BufferUsages::STORAGE | BufferUsages::COPY_SRC)?,
            stagings: Vec::new(),
            gpu,
            size,
        })
    }

    fn submit(&self, shot: &Shot, group: &wgpu::BindGroup, to: &Buffer) -> wgpu::SubmissionIndex {
        let Size { width, height } = self.size;
        let params = Params { layers: shot.layers, size: [width, height] };
        self.gpu.queue.write_buffer(&self.params, 0, bytemuck::bytes_of(&params));
        self.gpu.queue.write_buffer(&self.painter, 0, shot.painter.bytes());
        self.gpu.submit(|work| {
            let mut pass = work.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline.compute);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(width.div_ceil(GROUP_SIDE), height.div_ceil(GROUP_SIDE), 1);
            drop(pass);
            work.copy_buffer_to_buffer(&self.pixels, 0, to, 0, self.pixels.size());
        })
    }
}

impl Compositor for GpuCompositor {
    fn load(&mut self, slot: usize, from: &Renderer, at: &Points, control: &Control) -> Result<()> {
        let Slot { samples, details } = &self.slots[slot];
        from.sample_into(at, Depot { gpu: &self.gpu, samples, details, first: 0 }, control)
    }

    fn swap(&mut self) {
        self.slots.swap(0, 1);
    }

    /// Earlier pictures are read back, on several cores, while the GPU makes later ones.
    fn compose(&mut self, shots: &[Shot]) -> Result<Vec<Picture>> {
        while self.stagings.len() < shots.len() {
            self.stagings.push(self.gpu.staging(self.pixels.size())?);
        }
        let Self { gpu, pixels, params, painter, slots: [outer, inner], .. } = &*self;
        let keyframes = [&outer.samples, &outer.details, &inner.samples, &inner.details];
        let buffers = [&[pixels, params, painter][..], &keyframes].concat();
        let group = gpu.bind(&self.pipeline, 0, &buffers)?;
        let submit = |(shot, staging)| (staging, self.submit(shot, &group, staging));
        let submitted: Vec<_> =
            gpu.guarded(|| Ok(shots.iter().zip(&self.stagings).map(submit).collect()))?;
        let count = self.size.pixels() as usize;
        let read = |(staging, submission)| gpu.read_mapped(staging, count, submission);
        submitted.into_par_iter().map(read).collect()
    }
}
