// Adds one sample's colour to each pixel of a band. Twin: `export/still/accumulator.rs`.

import package::colour::paint;
import package::constants::{DETAIL, GROUP_SIZE};
import package::dispatch::group_number;
import package::sample::{Detail, Sample};

struct Pass {
    pixels: u32,
    weight: f32,
}

@group(0) @binding(0) var<storage, read> this_pass: Pass;
@group(0) @binding(1) var<storage, read> samples: array<Sample>;
@group(0) @binding(2) var<storage, read> details: array<Detail>;
// The sums are in linear light.
@group(0) @binding(3) var<storage, read_write> sums: array<array<f32, 3>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = group_number(group) * GROUP_SIZE + lane;
    if at >= this_pass.pixels {
        return;
    }
    var detail = Detail();
    if DETAIL {
        detail = details[at];
    }
    let light = this_pass.weight * paint(samples[at], detail);
    let sum = sums[at];
    sums[at] = array(sum[0] + light.r, sum[1] + light.g, sum[2] + light.b);
}
