// Where a strip keeps its samples. Twin: `export/video/map/strip.rs`.

import package::constants::{ASPECT, ROW_PREFIX};

struct StripLayout {
    number: u32,
    rows: u32,
    is_coarse: u32,
    is_wide: u32,
    has_detail: u32,
    has_angle: u32,
    has_trace: u32,
    has_halves: u32,
    real_words: u32,
    count_start: u32,
    fraction_start: u32,
    angle_start: u32,
    trace_start: u32,
    channel_words: u32,
}

@group(0) @binding(0) var<storage, read> strip: StripLayout;

fn strip_columns() -> u32 {
    return ASPECT * strip.rows;
}

// The index of the first word of a row's channels.
fn row_start(row: u32) -> u32 {
    return row * (ROW_PREFIX + strip.channel_words) + ROW_PREFIX;
}
