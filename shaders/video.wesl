// One frame of a video from two keyframes. Twins: `export/video/{composition,cpu}.rs`.

import package::colour::{paint, srgb_dithered};
import package::constants::{DETAIL, GROUP_SIDE};
import package::sample::{Detail, Sample, complex_product, distance_of};

struct Layer {
    corner: vec2f,
    across: vec2f,
    down: vec2f,
    to_pixels: vec2f,
    size: vec2u,
    radius: f32,
    opacity: f32,
    feather: f32,
    padding: f32,
}

// Twin: `export/video/gpu.rs`.
struct Params {
    outer: Layer,
    inner: Layer,
    size: vec2u,
}

@group(0) @binding(0) var<storage, read_write> pixels: array<u32>;
@group(0) @binding(1) var<storage, read> params: Params;
@group(0) @binding(2) var<storage, read> outer_samples: array<Sample>;
@group(0) @binding(3) var<storage, read> outer_details: array<Detail>;
@group(0) @binding(4) var<storage, read> inner_samples: array<Sample>;
@group(0) @binding(5) var<storage, read> inner_details: array<Detail>;

fn place_in(layer: Layer, pixel: vec2u) -> vec2f {
    return layer.corner + f32(pixel.x) * layer.across + f32(pixel.y) * layer.down;
}

fn cover_of(layer: Layer, place: vec2f) -> f32 {
    let room = min(place, vec2f(layer.size - 1u) - place);
    return layer.opacity * saturate((min(room.x, room.y) - layer.radius) / layer.feather);
}

fn colour_of(layer: Layer, is_inner: bool, index: u32) -> vec3f {
    var sample: Sample;
    var detail = Detail();
    if is_inner {
        sample = inner_samples[index];
        if DETAIL {
            detail = inner_details[index];
        }
    } else {
        sample = outer_samples[index];
        if DETAIL {
            detail = outer_details[index];
        }
    }
    let away = complex_product(distance_of(detail), layer.to_pixels);
    detail.distance = array(away.x, away.y);
    return paint(sample, detail);
}

fn filtered(layer: Layer, is_inner: bool, place: vec2f) -> vec3f {
    let first = vec2u(place - layer.radius + 1.0);
    let last = min(vec2u(place + layer.radius), layer.size - 1u);
    var sum = vec4f();
    for (var row = first.y; row <= last.y; row++) {
        for (var column = first.x; column <= last.x; column++) {
            let offset = (vec2f(vec2(column, row)) - place) / layer.radius;
            let bell = max(1.0 - offset * offset, vec2f());
            let colour = colour_of(layer, is_inner, row * layer.size.x + column);
            sum += vec4(colour, 1.0) * (bell.x * bell.x * bell.y * bell.y);
        }
    }
    return sum.rgb / sum.a;
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= params.size) {
        return;
    }
    var colour = filtered(params.outer, false, place_in(params.outer, pixel));
    let place = place_in(params.inner, pixel);
    let cover = cover_of(params.inner, place);
    if cover > 0.0 {
        colour = mix(colour, filtered(params.inner, true, place), cover);
    }
    pixels[pixel.y * params.size.x + pixel.x] = pack4x8unorm(vec4(srgb_dithered(colour, pixel), 1.0));
}
