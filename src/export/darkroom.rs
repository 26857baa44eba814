//! Colours and averages a band's samples on the GPU that computed them, so that only finished
//! pixels cross to the host. Twin: `shaders/darkroom.wgsl`.

use crate::colour::{self, Painter};
use crate::engine::{Depot, Detail, Sample};
use crate::error::Result;
use crate::gpu::{Binding, Gpu};
use wgpu::{Buffer, BufferUsages, SubmissionIndex};

const WGSL: &str = include_str!("../../shaders/darkroom.wgsl");
const WORKGROUP: usize = 256;

type Light = [f32; 3];

pub struct Darkroom<'a> {
    gpu: &'a Gpu,
    painter: Buffer,
    weight: Buffer,
    samples: Buffer,
    /// Stays zero when the task has no detail.
    details: Buffer,
    sums: Buffer,
    /// One is read while the other is filled.
    trays: [Buffer; 2],
}

/// A band's pixels on their way to the host.
pub struct Print {
    tray: usize,
    pixels: usize,
    copy: SubmissionIndex,
}

impl<'a> Darkroom<'a> {
    /// For bands of up to `pixels`, with `samples` in each.
    pub fn new(gpu: &'a Gpu, painter: &Painter, pixels: usize, samples: u32) -> Result<Self> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let bytes = |each: usize| (pixels.next_multiple_of(WORKGROUP) * each) as u64;
        let tray = || gpu.staging(bytes(size_of::<Light>()));
        Ok(Self {
            gpu,
            painter: gpu.upload(painter.bytes(), usage)?,
            weight: gpu.upload(&[(samples as f32).recip()], usage)?,
            samples: gpu.buffer(bytes(size_of::<Sample>()), usage)?,
            details: gpu.buffer(bytes(size_of::<Detail>()), usage)?,
            sums: gpu.buffer(bytes(size_of::<Light>()), usage)?,
            trays: [tray()?, tray()?],
        })
    }

    /// Where to leave one sample for each pixel.
    pub fn depot(&self) -> Depot<'_> {
        Depot { gpu: self.gpu, samples: &self.samples, details: &self.details, first: 0 }
    }

    /// What is in the depot.
    pub fn samples(&self, pixels: usize) -> Result<Vec<Sample>> {
        self.gpu.read(&self.samples, pixels)
    }

    /// Adds the colours of what is in the depot to the band.
    pub fn expose(&self, pixels: usize) -> Result<()> {
        let buffers = [
            (Binding::Read, &self.painter),
            (Binding::Read, &self.weight),
            (Binding::Read, &self.samples),
            (Binding::Read, &self.details),
            (Binding::Write, &self.sums),
        ];
        let source = [colour::WGSL, WGSL].concat();
        self.gpu.dispatch(&source, &buffers, pixels.div_ceil(WORKGROUP) as u32)
    }

    /// Ends the band with this `number`, without waiting. The print from two bands before must have
    /// been [collected](Self::collect).
    pub fn print(&self, number: usize, pixels: usize) -> Result<Print> {
        let (tray, bytes) = (number % self.trays.len(), (pixels * size_of::<Light>()) as u64);
        self.gpu.guarded(|| {
            let copy = self.gpu.submit(|work| {
                work.copy_buffer_to_buffer(&self.sums, 0, &self.trays[tray], 0, bytes);
                work.clear_buffer(&self.sums, 0, None);
            });
            Ok(Print { tray, pixels, copy })
        })
    }

    pub fn collect(&self, Print { tray, pixels, copy }: Print) -> Result<Vec<Light>> {
        self.gpu.guarded(|| self.gpu.read_mapped(&self.trays[tray], pixels, copy))
    }
}
