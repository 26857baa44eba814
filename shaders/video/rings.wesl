// Colours what a frame's rings take from one strip. Twins: `export/video/{frames/cpu,map/strip}.rs`.

import package::colour::paint_with;
import package::constants::{
    ASPECT, COUNT_SHIFT, ESCAPED, FRACTION_SHIFT, GROUP_SIZE, INTERIOR, LOG2_MAX_DISTANCE,
    MAX_PAINTERS, UNESCAPED,
};
import package::dispatch::group_number;
import package::sample::{Detail, Sample, Trace, power_of_two, unescaped};
import package::video::composition::{Ring, geometry, packed_colour, ring_columns, ring_width};
import package::video::strip::{Words, strip, words_at};

@group(0) @binding(2) var<storage, read> words: array<u32>;
@group(0) @binding(3) var<storage, read_write> colours: array<vec2u>;

fn stored_sample(at: Words) -> Sample {
    let low = words[at.count];
    let high = select(0u, words[at.count + ASPECT * strip.rows], strip.is_wide != 0u);
    if low == UNESCAPED && (strip.is_wide == 0u || high == UNESCAPED) {
        return unescaped(INTERIOR);
    }
    let count = vec2(low - COUNT_SHIFT, high - u32(low < COUNT_SHIFT));
    return Sample(count, bitcast<f32>(words[at.fraction]) - FRACTION_SHIFT, ESCAPED);
}

// The detail of a sample in a row whose radius is so many pixels.
fn stored_detail(at: Words, pixels: f32) -> Detail {
    var detail = Detail();
    let columns = ASPECT * strip.rows;
    if strip.has_detail != 0u {
        let unit = 2.0 * pixels / (length(vec2(f32(ASPECT), 1.0)) * f32(strip.rows));
        let away = bitcast<f32>(words[at.distance]) * (geometry.distance_axes[0] * unit)
            + bitcast<f32>(words[at.distance + columns]) * (geometry.distance_axes[1] * unit);
        let extent = max(max(abs(away.x), abs(away.y)), 1e-37);
        let held = clamp(extent, power_of_two(-LOG2_MAX_DISTANCE), power_of_two(LOG2_MAX_DISTANCE)) / extent;
        detail.distance = array(away.x * held, away.y * held);
        detail.angle = bitcast<f32>(words[at.angle]);
    }
    if strip.has_trace != 0u {
        detail.trace.ending = words[at.angle + columns];
        detail.trace.period = words[at.angle + 2u * columns];
        detail.trace.window = words[at.angle + 3u * columns];
    }
    return detail;
}

fn paint_sample(ring: Ring, column: u32, row: u32) {
    let source = vec2u(vec2f(vec2(column % ring_columns(ring), row % ring.rows)) * ring.stride);
    let at = words_at(source.x, source.y);
    let sample = stored_sample(at);
    let detail = stored_detail(at, exp2(geometry.edge - f32(row) / f32(ring.rows)));
    var colour = vec3f();
    for (var look = 0u; look < MAX_PAINTERS && geometry.shares[min(look, MAX_PAINTERS - 1u)] > 0.0; look++) {
        colour += geometry.shares[look] * paint_with(look, sample, detail);
    }
    colours[ring.start + (row - ring.first) * ring_width(ring) + column] = packed_colour(colour);
}

// The threads run through the rings in turn.
@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    var index = group_number(group) * GROUP_SIZE + lane;
    var number = 0u;
    var first = 0u;
    for (; number < geometry.ring_count; number++) {
        let ring = geometry.rings[number];
        let edge = (geometry.top - strip.number) * ring.rows;
        first = max(edge, ring.first);
        let end = max(min(edge + ring.rows, ring.first + ring.count), first);
        let count = select(0u, (end - first) * ring_width(ring), ring.is_coarse == strip.is_coarse);
        if index < count {
            break;
        }
        index -= count;
    }
    if number < geometry.ring_count {
        let ring = geometry.rings[number];
        paint_sample(ring, index % ring_width(ring), first + index / ring_width(ring));
    }
}
