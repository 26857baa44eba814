// The sites of a grid, of clusters and of circles. Twin: `view/points.rs`.

import package::constants::SUBPIXELS;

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

fn cluster_site(centre: vec2<i32>, offset: vec2<i32>) -> vec2<i32> {
    let bits = hash_bits(hash_bits(u32(centre.x)) ^ u32(centre.y));
    let mirrored = vec2(select(offset.x, -offset.x, (bits & 1u) != 0u), offset.y);
    return centre + select(mirrored, mirrored.yx, (bits & 2u) != 0u);
}

// The product over 2²³, in halves of 12 bits, since shaders may have no 64-bit integers.
fn polar_site(direction: vec2<i32>, radius: i32) -> vec2<i32> {
    let high = direction >> vec2(12u);
    let low = direction & vec2(0xfff);
    let middle = (radius >> 12u) * low + (radius & 0xfff) * high + (((radius & 0xfff) * low) >> vec2(12u));
    return (2 * (radius >> 12u) * high + (middle >> vec2(11u))) | vec2(1);
}
