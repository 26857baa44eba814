// Sums up each block of samples that stay on the GPU. Twin: `explorer/canvas/harvest.rs`.

struct Digest {
    highest_count: Count,
    undecided: u32,
    @align(8) samples: array<Sample, PICKS>,
    details: array<Detail, PICKS>,
}

@group(0) @binding(0) var<storage, read> samples: array<Sample>;
@group(0) @binding(1) var<storage, read> details: array<Detail>;
@group(0) @binding(2) var<storage, read_write> digests: array<Digest>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let block = id.x;
    if block >= arrayLength(&digests) {
        return;
    }
    var highest = Count();
    var undecided = 0u;
    for (var at = block * AREA; at < (block + 1u) * AREA; at++) {
        let count = samples[at].count;
        let is_higher = count.y > highest.y || (count.y == highest.y && count.x > highest.x);
        highest = select(highest, count, is_higher);
        undecided += u32(samples[at].status == LIMIT_REACHED);
    }
    digests[block].highest_count = highest;
    digests[block].undecided = undecided;
    for (var pick = 0u; pick < PICKS; pick++) {
        let at = block * AREA + pick * PICK_STEP % AREA;
        digests[block].samples[pick] = samples[at];
        digests[block].details[pick] = details[at];
    }
}
