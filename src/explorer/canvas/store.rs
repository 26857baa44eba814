//! One sheet's samples and texture on the GPU. Twin: `shaders/viewer_colour.wgsl`.

use super::agenda::Batch;
use super::blocks::{self, AREA, SIDE, Sheet, Slots};
use super::compositor::Layer;
use super::harvest::Harvest;
use crate::colour::{self, Painter};
use crate::engine::{Detail, Sample};
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Pipeline};
use bytemuck::cast_slice;
use std::ops::Range;
use std::sync::Arc;
use wgpu::util::StagingBelt;
use wgpu::{Buffer, BufferUsages, CommandEncoder};

/// The most blocks in one dispatch.
const PIECE: usize = 1024;
const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_DST);

/// What the shader does with a block.
#[derive(Clone, Copy)]
enum Operation {
    Clear,
    Recolour,
    Store,
    /// Averages the incoming samples' colours with those so far.
    Blend,
}

/// A slot, and how many jittered samples it holds already.
type Order = [u32; 2];

/// The pipeline and the buffers through which every sheet's samples pass.
pub struct Workshop {
    pub gpu: Arc<Gpu>,
    pub submitted: Option<wgpu::SubmissionIndex>,
    pipeline: Arc<Pipeline>,
    /// Keeps its mapped memory, which is slow to get.
    belt: StagingBelt,
    orders: Buffer,
    samples: Buffer,
    details: Buffer,
    bindings: wgpu::BindGroup,
}

pub struct Store {
    pub sheet: Arc<Sheet>,
    /// The jittered samples in each block that is present.
    slots: Slots<u32>,
    complete: Option<[i32; 2]>,
    memory: Memory,
}

struct Memory {
    painter: Buffer,
    samples: Buffer,
    distances: Buffer,
    /// The running mean of antialiasing, allocated when that starts.
    means: Option<Buffer>,
    pixels: Buffer,
    /// The window may still be drawing it while there are other owners.
    texture: Arc<wgpu::TextureView>,
}

/// The most that one sheet can hold on this adapter.
pub fn most_samples(gpu: &Gpu) -> u64 {
    gpu.largest_binding() / size_of::<Sample>() as u64
}

impl Workshop {
    pub fn new(gpu: Arc<Gpu>) -> Result<Self> {
        use Binding::{Read, Write};
        let source = [colour::WGSL, include_str!("../../../shaders/viewer_colour.wgsl")];
        let pipeline =
            gpu.pipeline(&source.concat(), &[&[Read; 3], &[Read, Write, Write, Write, Write]])?;
        let buffer = |bytes: usize| gpu.buffer(bytes as u64, STORAGE);
        let orders = buffer((PIECE + 2) * size_of::<Order>())?;
        let samples = buffer(PIECE * AREA * size_of::<Sample>())?;
        let details = buffer(PIECE * AREA * size_of::<Detail>())?;
        let bindings = gpu.bind(&pipeline, 0, &[&orders, &samples, &details])?;
        let belt = StagingBelt::new(gpu.device.clone(), 2 * samples.size());
        Ok(Self { gpu, submitted: None, pipeline, belt, orders, samples, details, bindings })
    }

    /// Brings these of a harvest's samples to where the shader reads them.
    fn fetch(&mut self, encoder: &mut CommandEncoder, harvest: &Harvest, range: Range<usize>) {
        match harvest {
            Harvest::Host(tile) => {
                let details = tile.details.get(range.clone()).unwrap_or_default();
                upload(&mut self.belt, encoder, &self.samples, cast_slice(&tile.samples[range]));
                upload(&mut self.belt, encoder, &self.details, cast_slice(details));
            }
            Harvest::Device { samples, details } => {
                let mut copy = |source: &Buffer, target: &Buffer, each: usize| {
                    let [start, size] =
                        [range.start, range.len()].map(|items| (items * each) as u64);
                    encoder.copy_buffer_to_buffer(source, start, target, 0, size);
                };
                copy(samples, &self.samples, size_of::<Sample>());
                if let Some(details) = details {
                    copy(details, &self.details, size_of::<Detail>());
                }
            }
        }
    }

    fn submit(&mut self, record: impl FnOnce(&mut Self, &mut CommandEncoder)) -> Result<()> {
        let gpu = self.gpu.clone();
        let submit = || {
            self.submitted = Some(gpu.submit(|encoder| {
                record(self, encoder);
                self.belt.finish();
            }));
            self.belt.recall();
        };
        gpu.guarded(|| gpu.unless_lost(submit))
    }
}

fn upload(belt: &mut StagingBelt, encoder: &mut CommandEncoder, target: &Buffer, bytes: &[u8]) {
    if let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) {
        belt.write_buffer(encoder, target, 0, size).copy_from_slice(bytes);
    }
}

impl Store {
    /// Takes over the memory of `spare`, which [can hold](Self::can_hold) the sheet.
    pub fn new(
        workshop: &mut Workshop,
        sheet: &Arc<Sheet>,
        painter: &Painter,
        spare: Option<Self>,
    ) -> Result<Self> {
        let slots = Slots::new(sheet.frame.size);
        let memory = match spare {
            Some(spare) => spare.memory,
            None => Memory::new(&workshop.gpu, slots.shape)?,
        };
        workshop.submit(|workshop, encoder| {
            encoder.clear_buffer(&memory.pixels, 0, None);
            upload(&mut workshop.belt, encoder, &memory.painter, painter.bytes());
        })?;
        Ok(Self { sheet: sheet.clone(), slots, complete: None, memory })
    }

    pub fn can_hold(&self, sheet: &Sheet) -> bool {
        self.slots.shape == blocks::shape(sheet.frame.size)
            && Arc::strong_count(&self.memory.texture) == 1
    }

    pub fn layer(&self) -> Layer {
        Layer {
            sheet: self.sheet.clone(),
            texture: self.memory.texture.clone(),
            origin: self.slots.origin.map(|block| block * SIDE),
            complete: self.complete,
        }
    }

    pub fn receive(
        &mut self,
        workshop: &mut Workshop,
        batch: &Batch,
        harvest: &Harvest,
    ) -> Result<()> {
        let left = self.slots.slide(blocks::block_at(batch.pan));
        let left: Vec<Order> = left.into_iter().map(|slot| [slot as u32, 0]).collect();
        self.dispatch(workshop, Operation::Clear, &left, None)?;

        let blending = batch.extra.is_some();
        if blending && self.memory.means.is_none() {
            self.memory.means = Some(workshop.gpu.buffer(2 * self.memory.pixels.size(), STORAGE)?);
        }
        self.complete = (batch.completes || blending).then_some(batch.pan);
        let mut orders = Vec::with_capacity(batch.blocks.len());
        for &block in &batch.blocks {
            let held = self.slots.get(block).copied().unwrap_or_default();
            orders.push([self.slots.slot(block) as u32, held]);
            self.slots.set(block, if blending { held + 1 } else { 0 });
        }
        let operation = if blending { Operation::Blend } else { Operation::Store };
        self.dispatch(workshop, operation, &orders, Some(harvest))
    }

    pub fn recolour(&mut self, workshop: &mut Workshop, painter: &Painter) -> Result<()> {
        workshop.submit(|workshop, encoder| {
            upload(&mut workshop.belt, encoder, &self.memory.painter, painter.bytes());
        })?;
        let present = self.slots.iter_mut();
        let orders: Vec<Order> =
            present.map(|(slot, extra)| [slot as u32, std::mem::take(extra)]).collect();
        self.dispatch(workshop, Operation::Recolour, &orders, None)
    }

    /// `harvest` has the incoming samples of each order in turn, if the operation takes any.
    fn dispatch(
        &self,
        workshop: &mut Workshop,
        operation: Operation,
        orders: &[Order],
        harvest: Option<&Harvest>,
    ) -> Result<()> {
        if orders.is_empty() {
            return Ok(());
        }
        let Memory { painter, samples, distances, means, pixels, texture } = &self.memory;
        let unused = workshop.gpu.buffer(0, STORAGE)?;
        let buffers = [painter, samples, distances, means.as_ref().unwrap_or(&unused), pixels];
        let bindings = workshop.gpu.bind(&workshop.pipeline, 1, &buffers)?;
        let header = [
            [operation as u32, self.slots.shape[0] as u32],
            [harvest.is_some_and(Harvest::has_details).into(), 0],
        ];
        workshop.submit(|workshop, encoder| {
            for (piece, orders) in orders.chunks(PIECE).enumerate() {
                let headed = [&header, orders].concat();
                upload(&mut workshop.belt, encoder, &workshop.orders, cast_slice(&headed));
                if let Some(harvest) = harvest {
                    let start = piece * PIECE * AREA;
                    workshop.fetch(encoder, harvest, start..start + orders.len() * AREA);
                }
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&workshop.pipeline.compute);
                pass.set_bind_group(0, &workshop.bindings, &[]);
                pass.set_bind_group(1, &bindings, &[]);
                pass.dispatch_workgroups(orders.len() as u32, 1, 1);
            }
            let texture = texture.texture();
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(texture.width() * 4),
                ..Default::default()
            };
            let source = wgpu::TexelCopyBufferInfo { buffer: pixels, layout };
            encoder.copy_buffer_to_texture(source, texture.as_image_copy(), texture.size());
        })
    }
}

impl Memory {
    fn new(gpu: &Gpu, shape: [i32; 2]) -> Result<Self> {
        let [width, height] = shape.map(|blocks| (blocks * SIDE) as u32);
        let bytes = |each: usize| u64::from(width) * u64::from(height) * each as u64;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        };
        let view = || Ok(gpu.device.create_texture(&descriptor).create_view(&Default::default()));
        Ok(Self {
            painter: gpu.buffer(size_of::<Painter>() as u64, STORAGE)?,
            samples: gpu.buffer(bytes(size_of::<Sample>()), STORAGE)?,
            distances: gpu.buffer(bytes(size_of::<[f32; 2]>()), STORAGE)?,
            means: None,
            pixels: gpu.buffer(bytes(4), STORAGE | BufferUsages::COPY_SRC)?,
            texture: Arc::new(gpu.guarded(view)?),
        })
    }
}
