//! One sheet's samples and texture on the GPU. Twin: `shaders/window/colour_blocks.wesl`.

use super::blocks::{self, SIDE, Sheet, Slots};
use super::colour_check::{ColourCheck, RUN_LENGTH, RUNS};
use super::compositor::SheetTexture;
use super::coverage::Batch;
use crate::colour::Painter;
use crate::engine::{GpuTile, SampleStore};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, PooledBuffer, STORAGE, Shader, rows_of, shader_struct};
use std::sync::Arc;
use wgpu::Buffer;

/// What the shader does with a block.
#[derive(Clone, Copy)]
enum Operation {
    Clear,
    Recolour,
    Store,
    /// Replaces its pixels, and keeps its samples.
    Finish,
}

/// What a batch has computed, for each of its blocks in turn.
pub enum Payload {
    Samples(SampleStore),
    /// Finished pixels, in the colours of so many `recolourings`.
    Pixels {
        pixels: Vec<[u8; 4]>,
        recolourings: u64,
    },
}

shader_struct! {
    struct ListHeader {
        operation: u32,
        columns: u32,
        has_details: u32,
        length: u32,
    }
}

pub struct SheetBuffers {
    pub sheet: Arc<Sheet>,
    /// Whether samples that reached the limit are painted unlike the interior.
    pub marks_undecided: bool,
    slots: Slots<()>,
    complete: Option<[i32; 2]>,
    samples: Arc<GpuTile>,
    pixels: PooledBuffer,
    /// Where some runs of the pixels start that were last coloured from single samples.
    checked_runs: Vec<usize>,
    /// The window may still be drawing it while there are other owners.
    texture: Arc<wgpu::TextureView>,
}

pub fn shader() -> Shader {
    Painter::shader("window/colour_blocks")
        .constant("SIDE", SIDE)
        .constant("CLEAR", Operation::Clear as u32)
        .constant("RECOLOUR", Operation::Recolour as u32)
        .constant("STORE", Operation::Store as u32)
        .constant("FINISH", Operation::Finish as u32)
        .layout(ListHeader::LAYOUT)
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
        let texture = spare.map_or_else(create, |spare| spare.texture);
        let len = width as usize * height as usize;
        let samples = GpuTile::new(gpu, len, true)?.into();
        let pixels = gpu.pooled::<u32>(len, STORAGE)?;
        commands.encoder.clear_buffer(&pixels, 0, None);
        Ok(Self {
            sheet: sheet.clone(),
            marks_undecided: false,
            slots,
            complete: None,
            samples,
            pixels,
            checked_runs: Vec::new(),
            texture,
        })
    }

    pub fn can_hold(&self, sheet: &Sheet) -> bool {
        self.slots.shape == blocks::shape(sheet.frame.size) && Arc::strong_count(&self.texture) == 1
    }

    pub fn texture(&self) -> SheetTexture {
        SheetTexture {
            sheet: self.sheet.clone(),
            view: self.texture.clone(),
            samples: self.samples.clone(),
            origin: self.slots.origin.map(|block| block * SIDE),
            complete: self.complete,
        }
    }

    /// Takes in a batch, and colours its samples.
    pub fn receive(
        &mut self,
        commands: &mut Commands,
        painter: &Painter,
        batch: &Batch,
        payload: &Payload,
    ) -> Result<()> {
        let left = self.slots.slide(blocks::block_at(batch.pan));
        let left = Vec::from_iter(left.into_iter().map(|slot| slot as u32));
        self.dispatch(commands, painter, Operation::Clear, &left, None)?;

        // Blocks that are computed again keep their old pixels meanwhile.
        let was_complete = self.complete == Some(batch.pan);
        self.complete = (was_complete || batch.completes).then_some(batch.pan);
        batch.blocks.iter().for_each(|&block| self.slots.set(block, ()));
        let slots = Vec::from_iter(batch.blocks.iter().map(|&block| self.slots.slot(block) as u32));
        let operation = match payload {
            Payload::Samples(_) => Operation::Store,
            Payload::Pixels { .. } => Operation::Finish,
        };
        self.dispatch(commands, painter, operation, &slots, Some(payload))
    }

    /// Colours every block again from its samples, which undoes any antialiasing.
    pub fn recolour(&mut self, commands: &mut Commands, painter: &Painter) -> Result<()> {
        let slots = Vec::from_iter(self.slots.iter_mut().map(|(slot, ())| slot as u32));
        self.dispatch(commands, painter, Operation::Recolour, &slots, None)
    }

    /// Reads back some of the pixels that have just been coloured, unless they came finished.
    pub fn check(&self, commands: &mut Commands, painter: &Painter) -> Result<Option<ColourCheck>> {
        let starts = &self.checked_runs;
        let record = || ColourCheck::record(commands, painter, &self.samples, &self.pixels, starts);
        (!starts.is_empty()).then(record).transpose()
    }

    /// The starts of runs of pixels that are spread over these blocks, and over a block's rows.
    fn spread_runs(&self, slots: &[u32]) -> Vec<usize> {
        let side = SIDE as usize;
        let columns = self.slots.shape[0] as usize;
        let start = |run: usize| {
            let slot = slots[run * slots.len() / RUNS] as usize;
            let x = slot % columns * side + run * RUN_LENGTH % side;
            let y = slot / columns * side + run * side / RUNS;
            y * columns * side + x
        };
        (0..RUNS).map(start).collect()
    }

    fn dispatch(
        &mut self,
        commands: &mut Commands,
        painter: &Painter,
        operation: Operation,
        slots: &[u32],
        incoming: Option<&Payload>,
    ) -> Result<()> {
        if slots.is_empty() {
            return Ok(());
        }
        self.checked_runs = match operation {
            Operation::Recolour | Operation::Store => self.spread_runs(slots),
            Operation::Clear | Operation::Finish => Vec::new(),
        };
        // What the operation does not read is bound to the same buffer as what it does.
        let (incoming, details): (Buffer, Option<Buffer>) = match incoming {
            Some(Payload::Samples(store)) => store.on_gpu(commands)?,
            Some(Payload::Pixels { pixels, .. }) => (commands.upload(pixels)?, None),
            None => (commands.scratch::<u32>(0)?, None),
        };
        let header = ListHeader {
            operation: operation as u32,
            columns: self.slots.shape[0] as u32,
            has_details: details.is_some().into(),
            length: slots.len() as u32,
        };
        let list = [bytemuck::bytes_of(&header), bytemuck::cast_slice(slots)].concat();
        let buffers = [
            ("list", &commands.upload(&list)?),
            ("painter", &commands.upload(&[*painter])?),
            ("incoming_samples", &incoming),
            ("incoming_details", details.as_ref().unwrap_or(&incoming)),
            ("incoming_pixels", &incoming),
            ("samples", &self.samples.samples),
            ("details", &self.samples.details),
            ("pixels", &self.pixels),
        ];
        commands.dispatch(&shader(), &buffers, rows_of(slots.len()))?;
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
