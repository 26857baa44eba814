// Adds the colours of samples to the pixels of a band. Twin: `export/accumulator.rs`.

import package::colour::paint;
import package::constants::{DETAIL, GROUP_SIZE};
import package::dispatch::group_number;
import package::sample::{Detail, Sample};

struct PassParams {
    // Each column of the samples is for one pixel.
    columns: u32,
    rows: u32,
    is_listed: u32,
    kept: f32,
    weight: f32,
}

@group(0) @binding(0) var<storage, read> this_pass: PassParams;
@group(0) @binding(1) var<storage, read> samples: array<Sample>;
@group(0) @binding(2) var<storage, read> details: array<Detail>;
// The sums are in linear light.
@group(0) @binding(3) var<storage, read_write> sums: array<array<f32, 3>>;
// Each column's pixel, if they are listed.
@group(0) @binding(4) var<storage, read> pixels: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let column = group_number(group) * GROUP_SIZE + lane;
    if column >= this_pass.columns {
        return;
    }
    var added = vec3f();
    for (var row = 0u; row < this_pass.rows; row++) {
        let at = row * this_pass.columns + column;
        var detail = Detail();
        if DETAIL {
            detail = details[at];
        }
        added += paint(samples[at], detail);
    }
    var pixel = column;
    if this_pass.is_listed != 0u {
        pixel = pixels[column];
    }
    let before = sums[pixel];
    let sum = this_pass.kept * vec3(before[0], before[1], before[2]) + this_pass.weight * added;
    sums[pixel] = array(sum.r, sum.g, sum.b);
}
