// What an engine finds out about a point. Twin: `engine/sample.rs`. A shader that imports this
// module gets its constants by starting from `Sample::shader`.

import package::constants::{
    ESCAPED, LOG2_MAX_DISTANCE, MAX_ESCAPE_STEPS, OVERSHOOT_BITS, OVERSHOOT_MASK, OVERSHOOT_UNITS,
};

// 64 bits, the low word first.
alias Count = vec2<u32>;

struct Sample {
    count: Count,
    fraction: f32,
    status: u32,
}

struct Detail {
    // It is an array, since a vector would be padded.
    distance: array<f32, 2>,
    angle: f32,
    trace: Trace,
}

struct Trace {
    period: u32,
    // Each of these holds two numbers of 16 bits.
    window: u32,
    ending: u32,
}

// The steps from a smaller escape radius to ours, the overshoot of that radius, and the angle
// there.
fn escape_of(trace: Trace) -> vec3<f32> {
    let overshoot = (f32(trace.ending & OVERSHOOT_MASK) + 0.5) / OVERSHOOT_UNITS;
    return vec3(f32((trace.ending >> OVERSHOOT_BITS) & MAX_ESCAPE_STEPS), overshoot, unpack2x16unorm(trace.ending).y);
}

fn distance_of(detail: Detail) -> vec2<f32> {
    return vec2(detail.distance[0], detail.distance[1]);
}

fn count_plus(count: Count, steps: u32) -> Count {
    let low = count.x + steps;
    return Count(low, count.y + u32(low < steps));
}

// The steps from `count` up to `limit`, or `most` if they are more.
fn steps_until(count: Count, limit: Count, most: u32) -> u32 {
    let high = limit.y - count.y - u32(limit.x < count.x);
    return select(most, min(limit.x - count.x, most), high == 0u);
}

fn unescaped(status: u32) -> Sample {
    return Sample(Count(), 0.0, status);
}

fn escaped(count: Count, z: vec2<f32>) -> Sample {
    return Sample(count, 2.0 - log2(log2(dot(z, z))), ESCAPED);
}

// The result is zero below f32's normal range and is held at its top, where `ldexp` is undefined.
fn power_of_two(exponent: i32) -> f32 {
    return bitcast<f32>(u32(clamp(exponent, -127, 127) + 127) << 23u);
}

// ⌊log₂⌋ of the larger component; −127 for zero and subnormals, on which `frexp` is unreliable.
// The signs are shifted out, since FXC fails on the bits of an `abs`.
fn exponent_of(z: vec2<f32>) -> i32 {
    let sizes = bitcast<vec2<u32>>(z) << vec2(1u);
    return i32(max(sizes.x, sizes.y) >> 24u) - 127;
}

fn complex_product(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// `dz_dc × 2^exponent` is the derivative times the lattice's pixel.
fn detail_of(z: vec2<f32>, dz_dc: vec2<f32>, exponent: i32) -> Detail {
    let shift = exponent_of(dz_dc);
    let flat = shift == -127;
    let unit = select(dz_dc * power_of_two(-shift), vec2(1.0, 0.0), flat);
    let distance = complex_product(z, vec2(unit.x, -unit.y)) * (log(length(z)) / dot(unit, unit));
    let size = exponent_of(distance);
    let log2_size = select(size - shift - exponent, LOG2_MAX_DISTANCE, flat);
    let held = distance * power_of_two(clamp(log2_size, -LOG2_MAX_DISTANCE, LOG2_MAX_DISTANCE) - size);
    return Detail(array(held.x, held.y), fract(atan2(z.y, z.x) / radians(360.0)), Trace());
}

// The distance in the pixels of a lattice with this `stretch`.
fn stretched_distance(distance: vec2<f32>, stretch: mat2x2<f32>) -> array<f32, 2> {
    let size = exponent_of(distance);
    let unit = distance * power_of_two(-size);
    let gradient = stretch * unit;
    let seen = gradient * (dot(unit, unit) / max(dot(gradient, gradient), 0.5));
    let held = seen * power_of_two(max(size, -LOG2_MAX_DISTANCE - exponent_of(seen)));
    return array(held.x, held.y);
}
