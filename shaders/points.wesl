// The sites of a grid. Twin: `view/points.rs`.

const SUBPIXELS = 256;

fn hash_bits(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn jittered(site: vec2<i32>, seed: u32, sample: u32) -> vec2<i32> {
    let across = hash_bits(hash_bits(seed ^ u32(site.x)) ^ u32(site.y));
    let phase = vec2(across, hash_bits(across)) + sample * vec2(0xc13fa9a9u, 0x91e10da5u);
    return site + vec2<i32>(phase >> vec2(24u)) - SUBPIXELS / 2;
}
