// Stores a band of samples in its strip. Twin: `StripLayout::pack`.

import package::constants::{
    ASPECT, COUNT_SHIFT, ESCAPED, FRACTION_SHIFT, GROUP_SIZE, ROW_PREFIX, UNESCAPED,
};
import package::dispatch::group_number;
import package::sample::{Detail, Sample, count_plus, distance_of};
import package::video::strip::{row_words, strip, words_at};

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

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_number(group) * GROUP_SIZE + lane;
    if index >= band.points {
        return;
    }
    let columns = ASPECT * strip.rows;
    let row = band.first_row + index / columns;
    if index % columns == 0u {
        words[row * row_words()] = row;
        words[row * row_words() + 1u] = 4u * (row_words() - ROW_PREFIX);
    }
    let at = words_at(index % columns, row);
    let sample = samples[index];
    let has_escaped = sample.status == ESCAPED;
    let count = select(vec2u(UNESCAPED), count_plus(sample.count, COUNT_SHIFT), has_escaped);
    words[at.count] = count.x;
    if strip.is_wide != 0u {
        words[at.count + columns] = count.y;
    }
    words[at.fraction] = bitcast<u32>(select(0.0, saturate(sample.fraction + FRACTION_SHIFT), has_escaped));
    if strip.has_detail != 0u {
        let detail = details[index];
        let away = distance_of(detail) * band.factors * exp2(f32(row) / f32(strip.rows));
        words[at.distance] = bitcast<u32>(away.x);
        words[at.distance + columns] = bitcast<u32>(away.y);
        words[at.angle] = bitcast<u32>(detail.angle);
        if strip.has_trace != 0u {
            words[at.angle + columns] = detail.trace.ending;
            words[at.angle + 2u * columns] = detail.trace.period;
            words[at.angle + 3u * columns] = detail.trace.window;
        }
    }
}
