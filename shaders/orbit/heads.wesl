// What the host learns of each step.

import package::constants::HEAD_DIGITS;

// Twin: `orbit/exact/gpu/digits.rs`.
struct Head {
    digits: array<vec2i, HEAD_DIGITS>,
    first: u32,
    padding: u32,
}

struct Heads {
    count: u32,
    // Set if any coefficient was larger than a square can have.
    is_spoilt: u32,
    list: array<Head>,
}

@group(0) @binding(4) var<storage, read_write> heads: Heads;
