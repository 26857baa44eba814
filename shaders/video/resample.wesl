// Resamples a frame from its rings. Twin: `export/video/frames/cpu.rs`.

import package::colour::srgb_encode;
import package::constants::{ARCTANGENT, CORE, GROUP_SIDE, MIN_REACH, MAX_REACH};
import package::video::composition::{
    Exposure, Ring, geometry, packed_colour, ring_columns, ring_width, unpacked_colour
};

const TURN = 6.283185307179586;
const LN_2 = 0.6931471805599453;

@group(0) @binding(2) var<storage, read> colours: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> encoded: array<vec2u>;

fn bell(squared: f32) -> f32 {
    let rest = max(1.0 - squared, 0.0);
    return rest * rest;
}

// Twin: `turns_of` in `export/video/map/mod.rs`.
fn turns_of(place: vec2f) -> f32 {
    let size = abs(place);
    let slope = min(size.x, size.y) / max(size.x, size.y);
    let s = slope * slope;
    const a = ARCTANGENT;
    let high = a[4] + s * (a[5] + s * (a[6] + s * a[7]));
    let series = 1.0 + s * (a[0] + s * (a[1] + s * (a[2] + s * (a[3] + s * high))));
    var turns = slope * series / TURN;
    turns = select(turns, 0.25 - turns, size.y > size.x);
    turns = select(turns, 0.5 - turns, place.x < 0.0);
    return select(turns, 1.0 - turns, place.y < 0.0);
}

fn filtered(ring: Ring, radius: f32, doublings: f32, turns: f32) -> vec3f {
    let reach = clamp(f32(ring.rows) / (radius * LN_2), MIN_REACH, MAX_REACH);
    let place = vec2(turns * f32(ring_columns(ring)), doublings * f32(ring.rows) - f32(ring.first));
    let first = vec2i(ceil(place - reach));
    let last = vec2i(floor(place + reach));
    let start = i32(ring.start + select(0u, ring_columns(ring), first.x < 0));
    let inverse = 1.0 / reach;
    var sum = vec4f();
    for (var row = max(first.y, 0); row <= min(last.y, i32(ring.count) - 1); row++) {
        var line = vec4f();
        for (var column = first.x; column <= last.x; column++) {
            let across = (f32(column) - place.x) * inverse;
            let colour = unpacked_colour(colours[start + row * i32(ring_width(ring)) + column]);
            line += vec4(colour, 1.0) * bell(across * across);
        }
        let down = (f32(row) - place.y) * inverse;
        sum += line * bell(down * down);
    }
    return sum.rgb / sum.a;
}

fn core(exposure: Exposure, place: vec2f) -> vec3f {
    let ring = geometry.rings[geometry.ring_count - 1u];
    var sum = vec4f();
    for (var column = 0u; column < ring_columns(ring); column++) {
        // Sines are accurate only within half a turn of zero.
        let angle = TURN * (f32(column) / f32(ring_columns(ring)) - 0.5);
        let direction = -vec2(cos(angle), sin(angle));
        for (var row = 0u; row < ring.count; row++) {
            let radius = exp2(exposure.edge - f32(ring.first + row) / f32(ring.rows));
            let offset = radius * direction - place;
            let colour = unpacked_colour(colours[ring.start + row * ring_width(ring) + column]);
            sum += vec4(colour, 1.0) * (bell(dot(offset, offset)) * radius * radius);
        }
    }
    return sum.rgb / sum.a;
}

fn exposed(exposure: Exposure, pixel: vec2f) -> vec3f {
    let place = exposure.corner + pixel.x * exposure.across + pixel.y * exposure.down;
    let radius = length(place);
    if radius < CORE {
        return core(exposure, place);
    }
    let level = clamp(geometry.level - log2(radius), 0.0, f32(geometry.ring_count - 1u));
    let doublings = exposure.edge - log2(radius);
    let turns = turns_of(place);
    var colour = filtered(geometry.rings[u32(level)], radius, doublings, turns);
    if fract(level) > 0.0 {
        colour = mix(colour, filtered(geometry.rings[u32(level) + 1u], radius, doublings, turns), fract(level));
    }
    return colour;
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= geometry.size) {
        return;
    }
    var sum = vec3f();
    for (var number = 0u; number < geometry.exposure_count; number++) {
        sum += exposed(geometry.exposures[number], vec2f(id.xy));
    }
    encoded[id.y * geometry.size.x + id.x] = packed_colour(srgb_encode(sum / f32(geometry.exposure_count)));
}
