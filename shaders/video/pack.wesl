// Stores a band of samples in its strip. Twin: `StripLayout::pack`.

import package::constants::{COUNT_SHIFT, ESCAPED, FRACTION_SHIFT, GROUP_SIZE, UNESCAPED};
import package::dispatch::group_number;
import package::sample::{Detail, Sample, count_plus, distance_of};
import package::video::half::{squeezed, to_half};
import package::video::strip::{row_start, strip, strip_columns};

// Twin: `export/video/map/pack.rs`.
struct StripBand {
    factors: vec2f,
    first_row: u32,
    points: u32,
}

@group(0) @binding(1) var<storage, read> band: StripBand;
@group(0) @binding(2) var<storage, read> samples: array<Sample>;
@group(0) @binding(3) var<storage, read> details: array<Detail>;
@group(0) @binding(4) var<storage, read_write> words: array<u32>;

// Stores a sample's integers at word `at` of their channels. Gives its real numbers: the two parts
// of the distance, the fraction and the angle.
fn store_integers(index: u32, row: u32, at: u32) -> vec4f {
    let columns = strip_columns();
    let sample = samples[index];
    let has_escaped = sample.status == ESCAPED;
    let count = select(vec2u(UNESCAPED), count_plus(sample.count, COUNT_SHIFT), has_escaped);
    words[at + strip.count_start] = count.x;
    if strip.is_wide != 0u {
        words[at + strip.count_start + columns] = count.y;
    }
    var reals = vec4f();
    reals.z = select(0.0, saturate(sample.fraction + FRACTION_SHIFT), has_escaped);
    if strip.has_detail != 0u {
        let detail = details[index];
        let away = distance_of(detail) * band.factors * exp2(f32(row) / f32(strip.rows));
        reals = vec4(select(away, squeezed(away), strip.has_halves != 0u), reals.z, detail.angle);
        if strip.has_trace != 0u {
            words[at + strip.trace_start] = detail.trace.ending;
            words[at + strip.trace_start + columns] = detail.trace.period;
            words[at + strip.trace_start + 2u * columns] = detail.trace.window;
        }
    }
    return reals;
}

// Stores the values of an even column and the next, in the channel that begins at `start`.
fn store_reals(start: u32, column: u32, even: f32, odd: f32) {
    if strip.has_halves != 0u {
        words[start + column / 2u] = to_half(even) | (to_half(odd) << 16u);
    } else {
        words[start + column] = bitcast<u32>(even);
        words[start + column + 1u] = bitcast<u32>(odd);
    }
}

// Each thread stores two samples, since two halves share a word.
@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = 2u * (group_number(group) * GROUP_SIZE + lane);
    if index >= band.points {
        return;
    }
    let column = index % strip_columns();
    let row = band.first_row + index / strip_columns();
    let start = row_start(row);
    if column == 0u {
        words[start - 2u] = row;
        words[start - 1u] = 4u * strip.channel_words;
    }
    let even = store_integers(index, row, start + column);
    let odd = store_integers(index + 1u, row, start + column + 1u);
    store_reals(start + strip.fraction_start, column, even.z, odd.z);
    if strip.has_detail != 0u {
        store_reals(start, column, even.x, odd.x);
        store_reals(start + strip.real_words, column, even.y, odd.y);
    }
    if strip.has_angle != 0u {
        store_reals(start + strip.angle_start, column, even.w, odd.w);
    }
}
