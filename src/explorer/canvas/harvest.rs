//! A batch's samples, left where they were computed, and what the host must know of each block.

use super::blocks::AREA;
use crate::control::Control;
use crate::engine::gpu_runner::{Depot, SAMPLE_WGSL};
use crate::engine::{Detail, Device, Sample, Status, Tile};
use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu};
use crate::render::Renderer;
use crate::view::Points;
use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages};

/// How many of a block's samples a digest keeps, and a step that spreads them over it.
const PICKS: usize = 16;
const PICK_STEP: usize = 83;
/// About how many picks a colour scale is fitted to.
const FITTED_SAMPLES: usize = 4096;
const GROUP_SIZE: usize = 64;

pub enum Harvest {
    Host(Tile),
    Device { samples: Buffer, details: Option<Buffer> },
}

/// Twin: `shaders/viewer_digest.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Digest {
    pub highest_count: u64,
    /// How many pixels reached the limit.
    pub undecided: u32,
    padding: u32,
    samples: [Sample; PICKS],
    details: [Detail; PICKS],
}

impl Harvest {
    /// `points` are whole blocks, and `gpu` is the window's.
    pub fn gather(
        gpu: &Gpu,
        renderer: &Renderer,
        points: &Points,
        control: &Control,
    ) -> Result<(Self, Vec<Digest>)> {
        if renderer.plan().device == Device::Gpu {
            match Self::on_device(gpu, renderer, points, control) {
                // Only sampling to the host recovers from faults.
                Err(Error::Gpu(_)) => {}
                outcome => return outcome,
            }
        }
        let tile = renderer.sample(points, control)?;
        let digests = (0..points.len() / AREA).map(|block| Digest::of(&tile, block)).collect();
        Ok((Self::Host(tile), digests))
    }

    pub fn has_details(&self) -> bool {
        match self {
            Self::Host(tile) => !tile.details.is_empty(),
            Self::Device { details, .. } => details.is_some(),
        }
    }

    fn on_device(
        gpu: &Gpu,
        renderer: &Renderer,
        points: &Points,
        control: &Control,
    ) -> Result<(Self, Vec<Digest>)> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let (count, blocks) = (points.len(), points.len() / AREA);
        let samples = gpu.buffer((count * size_of::<Sample>()) as u64, usage)?;
        let details = gpu.buffer((count * size_of::<Detail>()) as u64, usage)?;
        let digests = gpu.buffer((blocks * size_of::<Digest>()) as u64, usage)?;
        let depot = Depot { gpu, samples: &samples, details: &details, first: 0 };
        renderer.sample_into(points, depot, control)?;

        let source = format!(
            "const AREA = {AREA}u; const PICKS = {PICKS}u; const PICK_STEP = {PICK_STEP}u;
            const GROUP_SIZE = {GROUP_SIZE}u;\n{SAMPLE_WGSL}{}",
            include_str!("../../../shaders/viewer_digest.wgsl")
        );
        let buffers =
            [(Binding::Read, &samples), (Binding::Read, &details), (Binding::Write, &digests)];
        gpu.dispatch(&source, &buffers, blocks.div_ceil(GROUP_SIZE) as u32)?;
        let details = renderer.plan().task.detail.then_some(details);
        Ok((Self::Device { samples, details }, gpu.read(&digests, blocks)?))
    }
}

impl Digest {
    fn of(tile: &Tile, block: usize) -> Self {
        let samples = &tile.samples[block * AREA..][..AREA];
        let place = |pick: usize| block * AREA + pick * PICK_STEP % AREA;
        let detail = |pick| tile.details.get(place(pick)).copied().unwrap_or_default();
        Self {
            highest_count: samples.iter().map(|sample| sample.count).max().unwrap_or_default(),
            undecided: samples.iter().filter(|it| it.is(Status::LimitReached)).count() as u32,
            padding: 0,
            samples: std::array::from_fn(|pick| tile.samples[place(pick)]),
            details: std::array::from_fn(detail),
        }
    }
}

/// Samples from all over the blocks.
pub fn spread(digests: &[Digest]) -> Tile {
    // An odd step visits every part of the blocks.
    let step = (digests.len() * PICKS / FITTED_SAMPLES) | 1;
    Tile {
        samples: digests.iter().flat_map(|digest| digest.samples).step_by(step).collect(),
        details: digests.iter().flat_map(|digest| digest.details).step_by(step).collect(),
        ..Tile::default()
    }
}
