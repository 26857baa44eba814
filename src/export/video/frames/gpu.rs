//! Makes frames in shaders, from strips that never leave the GPU.

use super::composition::{
    CORE, Composition, FILTER_SAMPLES, Geometry, MAX_EXPOSURES, MAX_RINGS, OVERLAP,
};
use super::pixels::PixelFormat;
use crate::colour::Painter;
use crate::error::Result;
use crate::export::video::map::{Strip, StripLayout, Words, pack_shader};
use crate::gpu::{Commands, Gpu, PooledBuffer, STORAGE, Shader, rows_of};
use crate::view::Size;
use rayon::prelude::*;
use std::sync::Arc;

const GROUP_SIZE: usize = 64;
const GROUP_SIDE: u32 = 8;

/// Four channels of 16 bits.
pub type Colour = [u32; 2];

/// Frames run one after another on the queue, and so share its buffers.
pub struct Resampler {
    pub gpu: Arc<Gpu>,
    colours: PooledBuffer,
    encoded: PooledBuffer,
    bytes: PooledBuffer,
    stages: [Shader; 3],
    words: usize,
}

/// All that a video of this `format` runs.
pub fn shaders(format: PixelFormat) -> Vec<Shader> {
    stages(format).into_iter().chain([pack_shader()]).collect()
}

fn stages(format: PixelFormat) -> [Shader; 3] {
    let with_geometry = |shader: Shader| {
        (Geometry::LAYOUTS.into_iter().fold(shader, Shader::layout))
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
            .constant("MIN_REACH", FILTER_SAMPLES[0])
            .constant("MAX_REACH", FILTER_SAMPLES[1]),
        with_geometry(Shader::new("video/pixels"))
            .constant("VALUE_BYTES", format.value_bytes())
            .constant("CHROMA_ROWS", format.chroma_rows()),
    ]
}

impl Resampler {
    /// For frames whose rings have up to so many `colours`.
    pub fn new(gpu: &Arc<Gpu>, colours: usize, size: Size, format: PixelFormat) -> Result<Self> {
        let (stages, words) = (stages(format), format.bytes(size).div_ceil(4));
        stages.par_iter().try_for_each(|shader| gpu.pipeline(shader).map(drop))?;
        Ok(Self {
            gpu: gpu.clone(),
            colours: gpu.pooled::<Colour>(colours, STORAGE)?,
            encoded: gpu.pooled::<Colour>(size.pixels() as usize, STORAGE)?,
            bytes: gpu.pooled::<u32>(words, STORAGE)?,
            stages,
            words,
        })
    }

    /// A whole number of words, which may be more than the frame has.
    pub fn compose(&self, strips: &[&Strip], frame: &Composition) -> Result<Vec<u8>> {
        let pending = self.gpu.submit(|commands| {
            self.record(commands, strips, frame)?;
            commands.download(&self.bytes, 4 * self.words)
        });
        pending?.wait()?.read()
    }

    fn record(
        &self,
        commands: &mut Commands,
        strips: &[&Strip],
        frame: &Composition,
    ) -> Result<()> {
        let (gpu, Composition { geometry, painters }) = (&self.gpu, frame);
        let [rings, filter, pixels] = self.stages.each_ref().map(|shader| gpu.pipeline(shader));
        let (rings, filter, pixels) = (rings?, filter?, pixels?);
        let (placed, painter) = (commands.upload(&[*geometry])?, commands.upload(painters)?);
        let (placed, colours) = (("geometry", &placed), ("colours", &*self.colours));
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
