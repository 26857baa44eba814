// Sums up samples that stay on the GPU, and copies out a few. Twin: `engine/summary.rs`.

import package::constants::{
    BLOCK_SAMPLES, DETAIL, ESCAPED, GROUP_SIZE, LIMIT_REACHED, THREADS_IN_BLOCK,
};
import package::dispatch::group_number;
import package::sample::{Detail, Sample};

struct BlockSummary {
    computed: atomic<u32>,
    undecided: atomic<u32>,
    highest_count: atomic<u32>,
    inverted_lowest_count: atomic<u32>,
}

struct PickedSample {
    sample: Sample,
    detail: Detail,
}

struct Request {
    samples: u32,
    picks: u32,
    indices: array<u32>,
}

@group(0) @binding(0) var<storage, read> request: Request;
@group(0) @binding(1) var<storage, read> samples: array<Sample>;
@group(0) @binding(2) var<storage, read> details: array<Detail>;
@group(0) @binding(3) var<storage, read_write> blocks: array<BlockSummary>;
@group(0) @binding(4) var<storage, read_write> picks: array<PickedSample>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let thread = group_number(group) * GROUP_SIZE + lane;
    if thread < request.picks {
        picks[thread].sample = samples[request.indices[thread]];
        if DETAIL {
            picks[thread].detail = details[request.indices[thread]];
        }
    }
    let block = thread / THREADS_IN_BLOCK;
    let end = min((block + 1u) * BLOCK_SAMPLES, request.samples);
    var found = vec4(0u);
    for (var at = block * BLOCK_SAMPLES + thread % THREADS_IN_BLOCK; at < end; at += THREADS_IN_BLOCK) {
        let sample = samples[at];
        found.x += u32(sample.status >= ESCAPED && sample.status <= LIMIT_REACHED);
        found.y += u32(sample.status == LIMIT_REACHED);
        let count = select(0xffffffffu, sample.count.x, sample.count.y == 0u);
        found.z = max(found.z, count);
        found.w = max(found.w, select(0u, ~count, sample.status == ESCAPED));
    }
    if found.x > 0u {
        atomicAdd(&blocks[block].computed, found.x);
        atomicAdd(&blocks[block].undecided, found.y);
        atomicMax(&blocks[block].highest_count, found.z);
        atomicMax(&blocks[block].inverted_lowest_count, found.w);
    }
}
