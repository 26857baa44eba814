// Colours what a frame's rings take from one strip. Twins: `export/video/{frames/cpu,map/strip}.rs`.

import package::colour::paint_with;
import package::constants::{
    ASPECT, COUNT_SHIFT, ESCAPED, FRACTION_SHIFT, GROUP_SIZE, INTERIOR, LOG2_MAX_DISTANCE, UNESCAPED,
};
import package::dispatch::group_number;
import package::sample::{Detail, Sample, Trace, power_of_two, unescaped};
import package::video::composition::{Ring, geometry, packed_colour, ring_columns, ring_width};
import package::video::half::{from_half, unsqueezed};
import package::video::strip::{row_start, strip, strip_columns};

@group(0) @binding(2) var<storage, read> words: array<u32>;
@group(0) @binding(3) var<storage, read_write> colours: array<vec2u>;

// The value in a column of the channel that begins at `start`.
fn stored_real(start: u32, column: u32) -> f32 {
    if strip.has_halves != 0u {
        return from_half(words[start + column / 2u] >> (16u * (column % 2u)));
    }
    return bitcast<f32>(words[start + column]);
}

// The sample in a column of the row that begins at `start`.
fn stored_sample(start: u32, column: u32) -> Sample {
    let at = start + strip.count_start + column;
    let low = words[at];
    let high = strip.is_wide * words[at + strip.is_wide * strip_columns()];
    if low == UNESCAPED && (strip.is_wide == 0u || high == UNESCAPED) {
        return unescaped(INTERIOR);
    }
    let count = vec2(low - COUNT_SHIFT, high - u32(low < COUNT_SHIFT));
    return Sample(count, stored_real(start + strip.fraction_start, column) - FRACTION_SHIFT, ESCAPED);
}

// Its detail, if the row's radius is so many pixels.
fn stored_detail(start: u32, column: u32, pixels: f32) -> Detail {
    var detail = Detail();
    if strip.has_detail != 0u {
        var stored = vec2(stored_real(start, column), stored_real(start + strip.real_words, column));
        stored = select(stored, unsqueezed(stored), strip.has_halves != 0u);
        let unit = 2.0 * pixels / (length(vec2(f32(ASPECT), 1.0)) * f32(strip.rows));
        let away = stored.x * (geometry.distance_axes[0] * unit) + stored.y * (geometry.distance_axes[1] * unit);
        let extent = max(max(abs(away.x), abs(away.y)), 1e-37);
        let held = clamp(extent, power_of_two(-LOG2_MAX_DISTANCE), power_of_two(LOG2_MAX_DISTANCE)) / extent;
        detail.distance = array(away.x * held, away.y * held);
    }
    if strip.has_angle != 0u {
        detail.angle = stored_real(start + strip.angle_start, column);
    }
    if strip.has_trace != 0u {
        let at = start + strip.trace_start + column;
        detail.trace.ending = words[at];
        detail.trace.period = words[at + strip_columns()];
        detail.trace.window = words[at + 2u * strip_columns()];
    }
    return detail;
}

fn paint_sample(ring: Ring, column: u32, row: u32) {
    let source = vec2u(vec2f(vec2(column % ring_columns(ring), row % ring.rows)) * ring.stride);
    let start = row_start(source.y);
    let sample = stored_sample(start, source.x);
    let detail = stored_detail(start, source.x, exp2(geometry.edge - f32(row) / f32(ring.rows)));
    // The look comes first, and in a fade the next look and the matte. As a loop, the painter is
    // compiled only once.
    var colour = vec3f();
    var next = vec3f();
    for (var number = 0u; number < geometry.painter_count; number++) {
        let painted = paint_with(number, sample, detail);
        colour = select(select(colour, painted, number == 0u), mix(colour, next, painted.r), number == 2u);
        next = painted;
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
