// How one frame is made from strips. Twin: `export/video/frames/composition.rs`.

import package::constants::{ASPECT, MAX_EXPOSURES, MAX_RINGS, OVERLAP};

struct Ring {
    start: u32,
    rows: u32,
    first: u32,
    count: u32,
    is_coarse: u32,
    stride: f32,
}

struct Exposure {
    corner: vec2f,
    across: vec2f,
    down: vec2f,
    edge: f32,
    padding: f32,
}

struct Geometry {
    size: vec2u,
    distance_axes: array<vec2f, 2>,
    top: u32,
    edge: f32,
    level: f32,
    ring_count: u32,
    exposure_count: u32,
    painter_count: u32,
    rings: array<Ring, MAX_RINGS>,
    exposures: array<Exposure, MAX_EXPOSURES>,
}

@group(0) @binding(1) var<storage, read> geometry: Geometry;

fn ring_columns(ring: Ring) -> u32 {
    return ASPECT * ring.rows;
}

fn ring_width(ring: Ring) -> u32 {
    return ring_columns(ring) + OVERLAP;
}

// Packs three channels from 0 to 1, in 16 bits each.
fn packed_colour(colour: vec3f) -> vec2u {
    return vec2(pack2x16unorm(colour.rg), pack2x16unorm(colour.bb));
}

fn unpacked_colour(words: vec2u) -> vec3f {
    return vec3(unpack2x16unorm(words.x), unpack2x16unorm(words.y).x);
}
