// Keeps a sheet's samples and colours them, a block to a workgroup.
// Twin: `explorer/canvas/sheet_buffers.rs`.

import package::colour::{paint, srgb_dithered};
import package::constants::{BLEND, CLEAR, RECOLOUR, SIDE, STORE};
import package::dispatch::group_number;
import package::sample::{Detail, Sample};

struct ListedBlock {
    slot: u32,
    // The jittered samples that the block holds already.
    extra_samples: u32,
}

struct ListHeader {
    operation: u32,
    columns: u32,
    has_details: u32,
    length: u32,
}

struct BlockList {
    header: ListHeader,
    blocks: array<ListedBlock>,
}

@group(0) @binding(0) var<storage, read> list: BlockList;
@group(0) @binding(1) var<storage, read> incoming_samples: array<Sample>;
@group(0) @binding(2) var<storage, read> incoming_details: array<Detail>;
@group(0) @binding(3) var<storage, read_write> samples: array<Sample>;
@group(0) @binding(4) var<storage, read_write> details: array<Detail>;
// The running mean of each pixel's samples: linear light, in 16 bits a channel.
@group(0) @binding(5) var<storage, read_write> means: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> pixels: array<u32>;

@compute @workgroup_size(SIDE * SIDE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_number(group);
    if number >= list.header.length {
        return;
    }
    let block = list.blocks[number];
    let columns = list.header.columns;
    let corner = vec2u(block.slot % columns, block.slot / columns) * SIDE;
    let pixel = corner + vec2u(lane % SIDE, lane / SIDE);
    let at = pixel.y * columns * SIDE + pixel.x;
    let operation = list.header.operation;
    if operation == CLEAR {
        pixels[at] = 0u;
        return;
    }

    var sample: Sample;
    var detail = Detail();
    if operation == RECOLOUR {
        sample = samples[at];
        detail = details[at];
    } else {
        let index = number * SIDE * SIDE + lane;
        sample = incoming_samples[index];
        if list.header.has_details != 0u {
            detail = incoming_details[index];
        }
    }
    var light = paint(sample, detail);
    if operation == STORE {
        samples[at] = sample;
        details[at] = detail;
    }
    if operation == BLEND {
        let weight = 1.0 / f32(block.extra_samples + 2u);
        light = mix(mean_so_far(at, block.extra_samples), light, weight);
        means[at] = vec2u(pack2x16unorm(light.rg), pack2x16unorm(light.bb));
    }
    pixels[at] = pack4x8unorm(vec4f(srgb_dithered(light, pixel), 1.0));
}

fn mean_so_far(at: u32, extra_samples: u32) -> vec3f {
    if extra_samples == 0u {
        return paint(samples[at], details[at]);
    }
    return vec3f(unpack2x16unorm(means[at].x), unpack2x16unorm(means[at].y).x);
}
