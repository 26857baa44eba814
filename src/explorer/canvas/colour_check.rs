//! Reads back some of the pixels that the shader has coloured, and paints them again on the CPU.

use crate::colour::{Painter, Srgb};
use crate::engine::{Detail, GpuTile, Sample};
use crate::error::Result;
use crate::gpu::{Commands, Download};
use crate::render::check_colours;
use bytemuck::Pod;
use wgpu::Buffer;

/// Pixels are read in runs, since each run costs three copy commands.
pub const RUNS: usize = 12;
pub const RUN_LENGTH: usize = 4;

/// Pixels and their samples, on their way to the host.
pub struct ColourCheck {
    painter: Painter,
    samples: Download<Sample>,
    details: Download<Detail>,
    pixels: Download<[u8; 4]>,
}

impl ColourCheck {
    /// Records the copying of the runs that start at these indices, which `painter` has coloured.
    pub fn record(
        commands: &mut Commands,
        painter: &Painter,
        tile: &GpuTile,
        pixels: &Buffer,
        starts: &[usize],
    ) -> Result<Self> {
        Ok(Self {
            painter: *painter,
            samples: gather(commands, &tile.samples, starts)?,
            details: gather(commands, &tile.details, starts)?,
            pixels: gather(commands, pixels, starts)?,
        })
    }

    /// Fails if the GPU's colours are wrong. The commands must have run.
    pub fn conclude(self) -> Result<()> {
        let linear = |[red, green, blue, _]: [u8; 4]| Srgb([red, green, blue]).to_linear();
        let on_gpu: Vec<_> = self.pixels.read()?.into_iter().map(linear).collect();
        let mut on_cpu = vec![[0.0; 3]; on_gpu.len()];
        self.painter.add(&self.samples.read()?, &self.details.read()?, 1.0, &mut on_cpu);
        // A pixel holds nothing brighter than white.
        on_cpu.iter_mut().flatten().for_each(|light| *light = light.clamp(0.0, 1.0));
        check_colours(&on_gpu, &on_cpu)
    }
}

fn gather<T: Pod>(
    commands: &mut Commands,
    source: &Buffer,
    starts: &[usize],
) -> Result<Download<T>> {
    let count = starts.len() * RUN_LENGTH;
    let target = commands.scratch::<T>(count)?;
    let bytes = |items: usize| (items * size_of::<T>()) as u64;
    for (run, &start) in starts.iter().enumerate() {
        let offset = bytes(run * RUN_LENGTH);
        commands.encoder.copy_buffer_to_buffer(
            source,
            bytes(start),
            &target,
            offset,
            bytes(RUN_LENGTH),
        );
    }
    commands.download(&target, count)
}
