//! What a video's frames need: which strips, and how much memory.

use super::composition::Geometry;
use super::gpu::Colour;
use crate::engine::{Detail, Sample};
use crate::error::Result;
use crate::export::video::direction::Dive;
use crate::export::video::map::{Map, Sampler, Tier};
use crate::export::video::settings::VideoSettings;
use crate::memory;
use crate::view::View;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ops::Range;

pub const TIERS: [Tier; 2] = [Tier::Full, Tier::Coarse];
/// Strips of each tier that are made ahead of the frames.
pub const STRIPS_AHEAD: usize = 2;
/// Frames are made together, up to this many pixels and this many frames.
const BATCH_PIXELS: u64 = 1 << 24;
const MAX_IN_BATCH: u64 = 8;
/// Kept strips reach this much further than the frames' corners, and for the whole set to this
/// radius, so that they serve another rotation or shape too.
const SPARE_RADIUS: f64 = 1.2;
const WHOLE_SET_RADIUS: f64 = 6.0;

#[derive(Default)]
pub struct Needs {
    /// The strips that a folder keeps.
    pub kept: Range<u32>,
    pub(super) shown: BTreeSet<(Tier, u32)>,
    /// The most that one frame has: of the strips of each tier, and of colours in its rings.
    pub strips: [usize; 2],
    pub colours: usize,
}

impl Needs {
    pub fn of(settings: &VideoSettings, dive: &Dive) -> Self {
        let (map, size) = (&settings.map, settings.end.size);
        let corner = (f64::from(size.width) / f64::from(size.height)).hypot(1.0);
        let home = View::home().zoom.to_wide().log2();
        let of_frame = |index: u32| {
            let (geometry, pose) = (settings.geometry(dive, index), dive.pose(index));
            let mut radius = (SPARE_RADIUS * (corner + pose.shift.norm())).log2();
            if pose.depth <= home {
                radius = radius.max((WHOLE_SET_RADIUS / 2.0).log2() + pose.depth);
            }
            let strips = TIERS.map(|tier| geometry.strips(tier));
            let keys = |(tier, numbers): (Tier, Range<u32>)| numbers.map(move |it| (tier, it));
            Self {
                kept: map.innermost()..Map::strip_at(map.altitude(pose.depth) + radius) + 1,
                strips: strips.each_ref().map(Range::len),
                shown: TIERS.into_iter().zip(strips).flat_map(keys).collect(),
                colours: Geometry::colours(&geometry),
            }
        };
        (0..settings.frames)
            .into_par_iter()
            .map(of_frame)
            .reduce_with(Self::with)
            .unwrap_or_default()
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
        self.shown.iter().filter(move |it| it.0 == tier).map(|it| it.1)
    }

    /// The bytes in each buffer that is held while frames are made.
    pub fn buffers(&self, sampler: &Sampler, colour_bytes: usize) -> Vec<u64> {
        let limit = sampler.deepest.plan().task.iterations;
        let strips = TIERS.into_iter().zip(self.strips).flat_map(|(tier, held)| {
            let count = self.shown(tier).count().min(held + STRIPS_AHEAD);
            std::iter::repeat_n(sampler.layout(tier, 0, limit).bytes(), count)
        });
        strips.chain([(self.colours * colour_bytes) as u64]).collect()
    }

    pub fn buffers_on_gpu(&self, sampler: &Sampler) -> Vec<u64> {
        self.buffers(sampler, size_of::<Colour>())
    }

    pub fn check_memory(
        &self,
        settings: &VideoSettings,
        sampler: &Sampler,
        on_gpu: bool,
    ) -> Result<()> {
        let (buffers, size) = (self.buffers(sampler, size_of::<[f32; 3]>()), settings.end.size);
        let band = Sampler::HOST_BAND.min(settings.map.size_of(Tier::Full).pixels() as usize);
        let sampling = (band * (size_of::<Sample>() + size_of::<Detail>())) as u64;
        let strips = match on_gpu {
            true => u64::from(settings.strips.is_some()) * buffers[0],
            false => buffers.iter().sum::<u64>() + sampling + 6 * size.pixels(),
        };
        let frames =
            (frames_in_batch(settings) + settings.frames_in_encoders()).min(settings.frames.into());
        let bytes = strips + frames * settings.pixel_format().bytes(size) as u64;
        memory::check_available("this video", bytes)
    }
}

pub fn frames_in_batch(settings: &VideoSettings) -> u64 {
    (BATCH_PIXELS / settings.end.size.pixels()).clamp(1, MAX_IN_BATCH)
}
