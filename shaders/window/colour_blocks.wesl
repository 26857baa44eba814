// Keeps a sheet's samples and colours them, a block to a workgroup.
// Twin: `explorer/canvas/sheet_buffers.rs`.

import package::colour::{paint, srgb_dithered};
import package::constants::{CLEAR, FINISH, RECOLOUR, SIDE, STORE};
import package::dispatch::group_number;
import package::sample::{Detail, Sample};

struct ListHeader {
    operation: u32,
    columns: u32,
    has_details: u32,
    length: u32,
}

struct BlockList {
    header: ListHeader,
    slots: array<u32>,
}

@group(0) @binding(0) var<storage, read> list: BlockList;
@group(0) @binding(1) var<storage, read> incoming_samples: array<Sample>;
@group(0) @binding(2) var<storage, read> incoming_details: array<Detail>;
@group(0) @binding(3) var<storage, read_write> samples: array<Sample>;
@group(0) @binding(4) var<storage, read_write> details: array<Detail>;
@group(0) @binding(5) var<storage, read> incoming_pixels: array<u32>;
@group(0) @binding(6) var<storage, read_write> pixels: array<u32>;

@compute @workgroup_size(SIDE * SIDE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_number(group);
    if number >= list.header.length {
        return;
    }
    let slot = list.slots[number];
    let columns = list.header.columns;
    let corner = vec2u(slot % columns, slot / columns) * SIDE;
    let pixel = corner + vec2u(lane % SIDE, lane / SIDE);
    let at = pixel.y * columns * SIDE + pixel.x;
    let index = number * SIDE * SIDE + lane;
    let operation = list.header.operation;
    if operation == CLEAR {
        pixels[at] = 0u;
        return;
    }
    if operation == FINISH {
        pixels[at] = incoming_pixels[index];
        return;
    }

    var sample: Sample;
    var detail = Detail();
    if operation == RECOLOUR {
        sample = samples[at];
        detail = details[at];
    } else {
        sample = incoming_samples[index];
        if list.header.has_details != 0u {
            detail = incoming_details[index];
        }
    }
    let light = paint(sample, detail);
    if operation == STORE {
        samples[at] = sample;
        details[at] = detail;
    }
    pixels[at] = pack4x8unorm(vec4f(srgb_dithered(light, pixel), 1.0));
}
