// What is the same for all the points of a tile.

import package::kernel::Params;

// Twin: `engine/gpu_runner/tile_params.rs`.
struct TileParams {
    first: vec2<i32>,
    step: vec2<i32>,
    columns: u32,
    rows: u32,
    // Zero if the first pass takes the points in order.
    blocks_in_row: u32,
    // What follows the live points: 0 nothing, 1 the sites, 2 the directions and the radii, or 3 the
    // centres and the offsets.
    lists: u32,
    is_jittered: u32,
    jitter_seed: u32,
    jitter_sample: u32,
    points: u32,
    opaque: vec2<u32>,
    // Where in `samples` the first point goes.
    first_sample: u32,
    // Whether the first list starts with a bit for each point, set if it is known to be interior.
    has_mask: u32,
    // The columns of the lattice's stretch.
    stretch: vec4<f32>,
}

// lavapipe compiles a shader again, at every submission, if it branches on a uniform.
@if(UNIFORMS_IN_STORAGE) @group(0) @binding(1) var<storage, read> stored_tile: TileParams;
@if(UNIFORMS_IN_STORAGE) @group(0) @binding(2) var<storage, read> stored_params: Params;
@if(UNIFORMS_IN_STORAGE) var<private> tile: TileParams;
@if(UNIFORMS_IN_STORAGE) var<private> params: Params;

@if(!UNIFORMS_IN_STORAGE) @group(0) @binding(1) var<uniform> tile: TileParams;
@if(!UNIFORMS_IN_STORAGE) @group(0) @binding(2) var<uniform> params: Params;

fn load_uniforms() {
    @if(UNIFORMS_IN_STORAGE) {
        tile = stored_tile;
        params = stored_params;
    }
}

fn opaque() -> vec2<u32> {
    return tile.opaque;
}
