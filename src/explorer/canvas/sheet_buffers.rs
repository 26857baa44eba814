//! One sheet's samples and texture on the GPU. Twin: `shaders/window/colour_blocks.wesl`.

use super::blocks::{self, SIDE, Sheet, Slots};
use super::compositor::Layer;
use super::coverage::Batch;
use crate::colour::Painter;
use crate::engine::{GpuTile, SampleStore};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, PooledBuffer, STORAGE, Shader, rows_of};
use std::sync::Arc;
use wgpu::Buffer;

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
type Block = [u32; 2];

pub struct SheetBuffers {
    pub sheet: Arc<Sheet>,
    /// The jittered samples in each block that is present.
    slots: Slots<u32>,
    complete: Option<[i32; 2]>,
    samples: Arc<GpuTile>,
    /// The running mean of antialiasing, allocated when that starts.
    means: Option<PooledBuffer>,
    pixels: PooledBuffer,
    /// The window may still be drawing it while there are other owners.
    texture: Arc<wgpu::TextureView>,
}

pub fn shader() -> Shader {
    Painter::shader("window/colour_blocks").constant("SIDE", SIDE)
}

impl SheetBuffers {
    /// Takes over the texture of `spare`, which [can hold](Self::can_hold) the sheet.
    pub fn new(
        gpu: &Arc<Gpu>,
        commands: &mut Commands,
        sheet: &Arc<Sheet>,
        spare: Option<Self>,
    ) -> Result<Self> {
        let slots = Slots::new(sheet.frame.size);
        let [width, height] = slots.shape.map(|blocks| (blocks * SIDE) as u32);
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
        let create =
            || gpu.device.create_texture(&descriptor).create_view(&Default::default()).into();
        let (texture, len) =
            (spare.map_or_else(create, |it| it.texture), width as usize * height as usize);
        let (samples, pixels) =
            (GpuTile::new(gpu, len, true)?.into(), gpu.pooled::<u32>(len, STORAGE)?);
        commands.encoder.clear_buffer(&pixels, 0, None);
        Ok(Self {
            sheet: sheet.clone(),
            slots,
            complete: None,
            samples,
            means: None,
            pixels,
            texture,
        })
    }

    pub fn can_hold(&self, sheet: &Sheet) -> bool {
        self.slots.shape == blocks::shape(sheet.frame.size) && Arc::strong_count(&self.texture) == 1
    }

    pub fn layer(&self) -> Layer {
        Layer {
            sheet: self.sheet.clone(),
            texture: self.texture.clone(),
            samples: self.samples.clone(),
            origin: self.slots.origin.map(|block| block * SIDE),
            complete: self.complete,
        }
    }

    pub fn receive(
        &mut self,
        commands: &mut Commands,
        painter: &Painter,
        batch: &Batch,
        samples: &SampleStore,
    ) -> Result<()> {
        let left = self.slots.slide(blocks::block_at(batch.pan));
        let left: Vec<Block> = left.into_iter().map(|slot| [slot as u32, 0]).collect();
        self.dispatch(commands, painter, Operation::Clear, &left, None)?;

        let blending = batch.extra.is_some();
        if blending && self.means.is_none() {
            self.means = Some(self.samples.gpu.pooled::<[u16; 4]>(self.samples.len, STORAGE)?);
        }
        // Blocks that are computed again keep their old pixels meanwhile.
        let was_complete = self.complete == Some(batch.pan);
        self.complete = (was_complete || batch.completes || blending).then_some(batch.pan);
        let mut blocks = Vec::with_capacity(batch.blocks.len());
        for &block in &batch.blocks {
            let held = self.slots.get(block).copied().unwrap_or_default();
            blocks.push([self.slots.slot(block) as u32, held]);
            self.slots.set(block, if blending { held + 1 } else { 0 });
        }
        let operation = if blending { Operation::Blend } else { Operation::Store };
        self.dispatch(commands, painter, operation, &blocks, Some(samples))
    }

    pub fn recolour(&mut self, commands: &mut Commands, painter: &Painter) -> Result<()> {
        let present = self.slots.iter_mut();
        let blocks: Vec<Block> =
            present.map(|(slot, extra)| [slot as u32, std::mem::take(extra)]).collect();
        self.dispatch(commands, painter, Operation::Recolour, &blocks, None)
    }

    /// `incoming` has the samples of each block in turn, if the operation takes any.
    fn dispatch(
        &self,
        commands: &mut Commands,
        painter: &Painter,
        operation: Operation,
        blocks: &[Block],
        incoming: Option<&SampleStore>,
    ) -> Result<()> {
        if blocks.is_empty() {
            return Ok(());
        }
        let (samples, details): (Buffer, Option<Buffer>) = match incoming {
            Some(store) => store.on_gpu(commands)?,
            None => (commands.scratch::<u32>(0)?, None),
        };
        let header = [
            [operation as u32, self.slots.shape[0] as u32],
            [details.is_some().into(), blocks.len() as u32],
        ];
        let no_means = commands.scratch::<u32>(0)?;
        let buffers = [
            ("list", &commands.upload(&[&header, blocks].concat())?),
            ("painter", &commands.upload(&[*painter])?),
            ("incoming_samples", &samples),
            ("incoming_details", details.as_ref().unwrap_or(&samples)),
            ("samples", &self.samples.samples),
            ("details", &self.samples.details),
            ("means", self.means.as_deref().unwrap_or(&no_means)),
            ("pixels", &self.pixels),
        ];
        commands.dispatch(&shader(), &buffers, rows_of(blocks.len()))?;
        let texture = self.texture.texture();
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(texture.width() * 4),
            ..Default::default()
        };
        let source = wgpu::TexelCopyBufferInfo { buffer: &self.pixels, layout };
        commands.encoder.copy_buffer_to_texture(source, texture.as_image_copy(), texture.size());
        Ok(())
    }
}
