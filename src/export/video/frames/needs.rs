//! What a video's frames need: which strips, and how much memory.

use super::composition::{Geometry, PackedColour};
use crate::engine::{Detail, Sample};
use crate::error::{Error, GpuError, Result};
use crate::export::video::direction::Dive;
use crate::export::video::map::{Map, StripSampler, Tier};
use crate::export::video::parts::Recorders;
use crate::export::video::pixels::Encoded;
use crate::export::video::request::Video;
use crate::gpu::{Gpu, STORAGE};
use crate::memory;
use crate::view::Size;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use wgpu::DeviceType;

/// The tiers that frames are made from.
pub const TIERS: [Tier; 2] = [Tier::Full, Tier::Coarse];
/// So many strips of each tier are made ahead of the frames.
pub const STRIPS_AHEAD: usize = 2;
/// Frames are made together, up to this many pixels and this many frames.
const BATCH_PIXELS: u64 = 1 << 24;
const MAX_IN_BATCH: u64 = 8;
/// Kept strips reach this much further than the frames' corners, and for the whole set to this
/// radius, so that they serve another rotation or shape too.
const SPARE_RADIUS: f64 = 1.2;
const WHOLE_SET_RADIUS: f64 = 6.0;

#[derive(Clone, Default)]
pub struct Needs {
    /// The strips that a folder keeps.
    pub kept: Range<u32>,
    /// The strips that any frame shows.
    pub shown: BTreeSet<(Tier, u32)>,
    /// The most strips of each tier that one frame shows.
    pub strips: [usize; 2],
    /// The most colours that one frame has in its rings.
    pub colours: usize,
}

impl Needs {
    pub fn of(video: &Video, map: &Map, dive: &Dive) -> Self {
        let size = video.size;
        let corner = (f64::from(size.width) / f64::from(size.height)).hypot(1.0);
        let home = map.view.whole_set().zoom.to_float_exp().log2();
        let of_frame = |index: u32| {
            let geometry = Geometry::of(video, map, dive, index);
            let pose = dive.pose(index);
            let mut radius = (SPARE_RADIUS * (corner + pose.shift.norm())).log2();
            if pose.depth <= home {
                radius = radius.max((WHOLE_SET_RADIUS / 2.0).log2() + pose.depth);
            }
            let strips = TIERS.map(|tier| geometry.strips(tier));
            let keys =
                |(tier, numbers): (Tier, Range<u32>)| numbers.map(move |number| (tier, number));
            Self {
                kept: map.innermost()..Map::strip_at(map.altitude(pose.depth) + radius) + 1,
                strips: strips.each_ref().map(Range::len),
                shown: TIERS.into_iter().zip(strips).flat_map(keys).collect(),
                colours: Geometry::colours(&geometry),
            }
        };
        (0..dive.frames()).into_par_iter().map(of_frame).reduce_with(Self::with).unwrap_or_default()
    }

    fn with(mut self, other: Self) -> Self {
        self.shown.extend(other.shown);
        self.kept.end = self.kept.end.max(other.kept.end);
        self.strips = [0, 1].map(|tier| self.strips[tier].max(other.strips[tier]));
        Self { colours: self.colours.max(other.colours), ..self }
    }

    pub fn shows(&self, tier: Tier, number: u32) -> bool {
        self.shown.contains(&(tier, number))
    }

    pub fn shown(&self, tier: Tier) -> impl Iterator<Item = u32> {
        self.shown.iter().filter(move |(own, _)| *own == tier).map(|(_, number)| *number)
    }

    /// The bytes in each buffer that is held while frames are made.
    fn buffers(&self, sampler: &StripSampler, colour_bytes: usize) -> Vec<u64> {
        let strips = TIERS.into_iter().zip(self.strips).flat_map(|(tier, held)| {
            let count = self.shown(tier).count().min(held + STRIPS_AHEAD);
            std::iter::repeat_n(sampler.strip_bytes(tier), count)
        });
        strips.chain([(self.colours * colour_bytes) as u64]).collect()
    }

    /// Whether the `gpu` has room for all those buffers at once.
    pub fn fit_on(&self, gpu: &Arc<Gpu>, sampler: &StripSampler) -> Result<bool> {
        let buffers = self.buffers(sampler, size_of::<PackedColour>());
        if buffers.iter().any(|&bytes| bytes > gpu.largest_binding()) {
            return Ok(false);
        }
        let room = buffers.iter().map(|&bytes| gpu.pooled::<u8>(bytes as usize, STORAGE));
        match room.collect::<Result<Vec<_>>>() {
            Err(Error::Gpu(GpuError::OutOfMemory)) => Ok(false),
            reserved => reserved.map(|_| true),
        }
    }

    /// Refuses a video that the host's memory cannot hold, with its strips there or on the `gpu`.
    pub fn check_memory(
        &self,
        video: &Video,
        sampler: &StripSampler,
        gpu: Option<&Gpu>,
    ) -> Result<()> {
        let kind = gpu.map(|gpu| gpu.abilities.info.device_type);
        memory::check_available("this video", self.host_bytes(video, sampler, kind))
    }

    /// What the video takes of the host's memory, with its strips there or on this kind of `gpu`.
    pub fn host_bytes(
        &self,
        video: &Video,
        sampler: &StripSampler,
        gpu: Option<DeviceType>,
    ) -> u64 {
        let band = StripSampler::HOST_BAND.min(sampler.map.size_of(Tier::Full).pixels() as usize);
        let sampling = (band * (size_of::<Sample>() + size_of::<Detail>())) as u64;
        let strips = match gpu {
            Some(kind) => {
                let buffers = self.buffers(sampler, size_of::<PackedColour>());
                let shares_memory = matches!(kind, DeviceType::IntegratedGpu | DeviceType::Cpu);
                let shared = if shares_memory { buffers.iter().sum::<u64>() + sampling } else { 0 };
                // A strip passes through the host on its way to the folder.
                shared + u64::from(video.strips.is_some()) * buffers[0]
            }
            None => {
                self.buffers(sampler, size_of::<[f32; 3]>()).iter().sum::<u64>()
                    + sampling
                    + size_of::<Encoded>() as u64 * video.size.pixels()
            }
        };
        let frames = frames_in_batch(video.size) + Recorders::of(video).frames_held();
        let frame_bytes = video.pixel_format().bytes(video.size) as u64;
        strips + frames.min(video.frames().into()) * frame_bytes
    }
}

pub fn frames_in_batch(size: Size) -> u64 {
    (BATCH_PIXELS / size.pixels()).clamp(1, MAX_IN_BATCH)
}
