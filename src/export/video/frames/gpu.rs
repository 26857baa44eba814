//! Makes frames in shaders, from strips that never leave the GPU.

use super::composition::{
    CORE, Composition, FILTER_SAMPLES, Geometry, MAX_EXPOSURES, MAX_RINGS, OVERLAP, PackedColour,
};
use super::spot_check::SpotCheck;
use crate::colour::Painter;
use crate::error::Result;
use crate::export::video::map::{ARCTANGENT, Strip, StripLayout, Words, pack_shader};
use crate::export::video::pixels::{LUMA, PixelFormat};
use crate::gpu::{Commands, Gpu, PooledBuffer, STORAGE, Shader, rows_of};
use crate::view::Size;
use rayon::prelude::*;
use std::sync::Arc;

const GROUP_SIZE: usize = 64;
const GROUP_SIDE: u32 = 8;

/// Frames run one after another on the queue, and so share its buffers.
pub struct Resampler {
    pub gpu: Arc<Gpu>,
    colours: PooledBuffer,
    encoded: PooledBuffer,
    bytes: PooledBuffer,
    stages: [Shader; 3],
    format: PixelFormat,
    /// The length of a frame in words.
    words: usize,
}

/// All the shaders that a video of this `format` runs.
pub fn shaders(format: PixelFormat) -> Vec<Shader> {
    stages(format).into_iter().chain([pack_shader()]).collect()
}

fn stages(format: PixelFormat) -> [Shader; 3] {
    let list = |values: &[f32]| Vec::from_iter(values.iter().map(f32::to_string)).join(", ");
    let with_geometry = |shader: Shader| {
        (Geometry::LAYOUTS.into_iter().fold(StripLayout::supply(shader), Shader::layout))
            .constant("GROUP_SIZE", GROUP_SIZE)
            .constant("GROUP_SIDE", GROUP_SIDE)
            .constant("MAX_RINGS", MAX_RINGS)
            .constant("MAX_EXPOSURES", MAX_EXPOSURES)
            .constant("OVERLAP", OVERLAP)
    };
    [
        with_geometry(Painter::shader("video/rings")).layout(StripLayout::LAYOUT),
        with_geometry(Shader::new("video/resample"))
            .constant("CORE", CORE)
            .constant("ARCTANGENT", format_args!("array({})", list(&ARCTANGENT)))
            .constant("MIN_REACH", FILTER_SAMPLES[0])
            .constant("MAX_REACH", FILTER_SAMPLES[1]),
        with_geometry(Shader::new("video/pixels"))
            .constant("LUMA", format_args!("vec3f({})", list(&LUMA)))
            .constant("VALUE_BYTES", format.value_bytes())
            .constant("CHROMA_ROWS", format.chroma_rows()),
    ]
}

impl Resampler {
    /// A resampler for frames whose rings have up to so many `colours`.
    pub fn new(gpu: &Arc<Gpu>, colours: usize, size: Size, format: PixelFormat) -> Result<Self> {
        let stages = stages(format);
        let words = format.bytes(size).div_ceil(4);
        stages.par_iter().try_for_each(|shader| gpu.pipeline(shader).map(drop))?;
        Ok(Self {
            gpu: gpu.clone(),
            colours: gpu.pooled::<PackedColour>(colours, STORAGE)?,
            encoded: gpu.pooled::<PackedColour>(size.pixels() as usize, STORAGE)?,
            bytes: gpu.pooled::<u32>(words, STORAGE)?,
            stages,
            format,
            words,
        })
    }

    /// Gives a whole number of words, which may be more than the frame has. A frame that comes
    /// with an index to `check` by is [checked](SpotCheck) against the CPU.
    pub fn compose(
        &self,
        strips: &[&Strip],
        frame: &Composition,
        check: Option<u32>,
    ) -> Result<Vec<u8>> {
        let pending = self.gpu.submit(|commands| {
            self.record(commands, strips, frame)?;
            let buffers = [&*self.colours, &*self.encoded];
            let check = check
                .map(|index| SpotCheck::record(commands, index, &frame.geometry, strips, buffers));
            Ok((commands.download(&self.bytes, 4 * self.words)?, check.transpose()?))
        })?;
        let (bytes, check) = pending.wait()?;
        let bytes = bytes.read()?;
        check.map_or(Ok(()), |check| check.conclude(frame, strips, self.format, &bytes))?;
        Ok(bytes)
    }

    fn record(
        &self,
        commands: &mut Commands,
        strips: &[&Strip],
        frame: &Composition,
    ) -> Result<()> {
        let gpu = &self.gpu;
        let Composition { geometry, painters } = frame;
        let [rings, filter, pixels] = self.stages.each_ref().map(|shader| gpu.pipeline(shader));
        let rings = rings?;
        let filter = filter?;
        let pixels = pixels?;
        let placed = commands.upload(&[*geometry])?;
        let painter = commands.upload(painters)?;
        let placed = ("geometry", &placed);
        let colours = ("colours", &*self.colours);
        let encoded = ("encoded", &*self.encoded);
        let mut steps = Vec::new();
        for strip in strips {
            let Words::Gpu { words, layout, .. } = &strip.words else {
                unreachable!("an attempt keeps all its strips on one device");
            };
            let count = |ring| geometry.rows_in(ring, &strip.layout).len() * ring.width() as usize;
            let count: usize = geometry.rings().iter().map(count).sum();
            let buffers =
                [placed, colours, ("painter", &painter), ("strip", layout), ("words", words)];
            steps.push((&rings, rings.bind(gpu, &buffers)?, rows_of(count.div_ceil(GROUP_SIZE))));
        }
        let squares = geometry.size.map(|side| side.div_ceil(GROUP_SIDE));
        steps.push((&filter, filter.bind(gpu, &[placed, colours, encoded])?, squares));
        let bindings = pixels.bind(gpu, &[placed, encoded, ("bytes", &self.bytes)])?;
        steps.push((&pixels, bindings, rows_of(self.words.div_ceil(GROUP_SIZE))));
        commands.compute_pass(|pass| {
            for (pipeline, bindings, [x, y]) in &steps {
                pipeline.set(pass, bindings);
                pass.dispatch_workgroups(*x, *y, 1);
            }
        })
    }
}
