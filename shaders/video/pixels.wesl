// A frame's bytes, as its encoder takes them. Twin: `export/video/pixels.rs`.

import package::colour::dither;
import package::constants::{CHROMA_ROWS, GROUP_SIZE, LUMA, VALUE_BYTES};
import package::dispatch::group_number;
import package::video::composition::{geometry, unpacked_colour};

@group(0) @binding(2) var<storage, read> encoded: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> bytes: array<u32>;

fn colour_at(index: u32) -> vec3f {
    return unpacked_colour(encoded[index]);
}

fn dither_at(index: u32) -> f32 {
    return dither(vec2(index % geometry.size.x, index / geometry.size.x));
}

fn value_at(index: u32) -> f32 {
    if CHROMA_ROWS == 0 {
        return 255.0 * colour_at(index / 3u)[index % 3u] + dither_at(index / 3u);
    }
    let gain = f32(VALUE_BYTES * VALUE_BYTES);
    let width = geometry.size.x;
    let pixels = width * geometry.size.y;
    if index < pixels {
        return gain * (16.0 + 219.0 * dot(LUMA, colour_at(index))) + dither_at(index);
    }
    let rows = max(u32(CHROMA_ROWS), 1u);
    let plane = pixels / (2u * rows);
    let channel = select(0u, 2u, index - pixels < plane);
    let place = 2u * ((index - pixels) % plane);
    var sum = vec3f();
    for (var row = 0u; row < rows; row++) {
        let at = (place / width * rows + row) * width + place % width;
        sum += 0.25 * (colour_at(at - min(place % width, 1u)) + colour_at(at + 1u)) + 0.5 * colour_at(at);
    }
    return gain * (128.0 + 112.0 * (sum[channel] - dot(LUMA, sum)) / f32(rows) / (1.0 - LUMA[channel]));
}

// Each thread writes one word.
@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_number(group) * GROUP_SIZE + lane;
    let pixels = geometry.size.x * geometry.size.y;
    let values = pixels + select(pixels / max(u32(CHROMA_ROWS), 1u), 2u * pixels, CHROMA_ROWS == 0);
    let first = index * u32(4 / VALUE_BYTES);
    if first >= values {
        return;
    }
    var word = 0u;
    for (var at = first; at < min(first + u32(4 / VALUE_BYTES), values); at++) {
        word |= u32(value_at(at) + 0.5) << ((at - first) * u32(8 * VALUE_BYTES));
    }
    bytes[index] = word;
}
