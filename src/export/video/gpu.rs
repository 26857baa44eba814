//! Makes frames in a shader, from keyframes that never leave the GPU.

use super::composition::{Composition, Layer, Picture};
use crate::colour::Painter;
use crate::engine::GpuTile;
use crate::error::Result;
use crate::gpu::{Shader, layout};
use crate::view::Size;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

const GROUP_SIDE: u32 = 8;

/// Twin: `shaders/video.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Params {
    outer: Layer,
    inner: Layer,
    size: [u32; 2],
}

pub fn shader(has_details: bool) -> Shader {
    (Painter::shader("video").constant("DETAIL", has_details).constant("GROUP_SIDE", GROUP_SIDE))
        .layout(layout!(Params: outer, inner, size))
        .layout(Layer::LAYOUT)
}

/// Earlier pictures are read back, on several cores, while the GPU makes later ones.
pub fn compose(
    [outer, inner]: [&GpuTile; 2],
    frames: &[Composition],
    size: Size,
) -> Result<Vec<Picture>> {
    let (sides, count) = ([size.width, size.height], size.pixels() as usize);
    let submit = |Composition { painter, layers }: &Composition| {
        outer.gpu.submit(|commands| {
            let pixels = commands.scratch::<[u8; 4]>(count)?;
            let buffers = [
                ("pixels", &pixels),
                (
                    "params",
                    &commands.upload(&[Params {
                        outer: layers[0],
                        inner: layers[1],
                        size: sides,
                    }])?,
                ),
                ("painter", &commands.upload(&[*painter])?),
                ("outer_samples", &outer.samples),
                ("outer_details", &outer.details),
                ("inner_samples", &inner.samples),
                ("inner_details", &inner.details),
            ];
            let groups = sides.map(|side| side.div_ceil(GROUP_SIDE));
            commands.dispatch(&shader(outer.has_details), &buffers, groups)?;
            commands.download(&pixels, count)
        })
    };
    let submitted = frames.iter().map(submit).collect::<Result<Vec<_>>>()?;
    submitted.into_par_iter().map(|pending| pending.wait()?.read()).collect()
}
