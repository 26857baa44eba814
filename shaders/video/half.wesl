// Half-precision floats, as EXR has them. Twin: `export/video/map/half.rs`, which explains them.

const MIN_NORMAL_HALF = 1.0 / 16384.0;
const MAX_HALF = 65504.0;
const SUBNORMAL_STEPS = 16777216.0;
const REBIAS = 0x1c000u;

const KNEE = 1.0 / 256.0;
const KNEE_BITS = 0x3b800000u;
const SQUEEZE = 8u;
// 2⁻⁹⁶, and the 2⁻¹⁹ that it is stored as.
const SHORTEST = 1.262177448353619e-29;
const SHORTEST_STORED = 1.0 / 524288.0;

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
