// Half-precision floats, as EXR has them. Twin: `export/video/map/half.rs`, which explains them.

const MIN_NORMAL_HALF = 0x1p-14f;
const MAX_HALF = 65504.0;
const SUBNORMAL_STEPS = 0x1p24f;
const REBIAS = 112u << 10u;

const KNEE = 0x1p-8f;
const KNEE_BITS = 119u << 23u;
const SQUEEZE = 8u;
const SHORTEST = 0x1p-96f;
const SHORTEST_STORED = 0x1p-19f;

fn to_half(value: f32) -> u32 {
    let size = min(abs(value), MAX_HALF);
    let normal = ((bitcast<u32>(size) + 0x1000u) >> 13u) - REBIAS;
    let subnormal = u32(min(size, MIN_NORMAL_HALF) * SUBNORMAL_STEPS + 0.5);
    return select(normal, subnormal, size < MIN_NORMAL_HALF) | ((bitcast<u32>(value) >> 31u) << 15u);
}

fn from_half(bits: u32) -> f32 {
    let steps = bits & 0x7fffu;
    let size = select(bitcast<f32>((steps + REBIAS) << 13u), f32(steps) / SUBNORMAL_STEPS, steps < 0x400u);
    return select(size, -size, (bits & 0x8000u) != 0u);
}

fn squeezed(away: vec2f) -> vec2f {
    let extent = clamp(max(abs(away.x), abs(away.y)), SHORTEST, KNEE);
    let stored = bitcast<f32>(KNEE_BITS - (KNEE_BITS - bitcast<u32>(extent)) / SQUEEZE);
    return away * select(1.0, stored / extent, extent < KNEE);
}

fn unsqueezed(stored: vec2f) -> vec2f {
    let extent = clamp(max(abs(stored.x), abs(stored.y)), SHORTEST_STORED, KNEE);
    let own = bitcast<f32>(KNEE_BITS - (KNEE_BITS - bitcast<u32>(extent)) * SQUEEZE);
    return stored * select(1.0, own / extent, extent < KNEE);
}
