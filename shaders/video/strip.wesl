// Where a strip keeps its samples. Twin: `export/video/map/strip.rs`.

import package::constants::{ASPECT, ROW_PREFIX};

struct StripLayout {
    number: u32,
    rows: u32,
    is_coarse: u32,
    is_wide: u32,
    has_detail: u32,
    has_trace: u32,
}

@group(0) @binding(0) var<storage, read> strip: StripLayout;

fn row_words() -> u32 {
    return ROW_PREFIX + (2u + strip.is_wide + 3u * (strip.has_detail + strip.has_trace)) * ASPECT * strip.rows;
}

// Where a sample's words lie. The distance's second part, the count's high word and the trace each follow
// a row's length after the one before.
struct Words {
    distance: u32,
    count: u32,
    fraction: u32,
    angle: u32,
}

fn words_at(column: u32, row: u32) -> Words {
    let columns = ASPECT * strip.rows;
    let first = row * row_words() + ROW_PREFIX + column;
    let count = first + 2u * strip.has_detail * columns;
    let fraction = count + (1u + strip.is_wide) * columns;
    return Words(first, count, fraction, fraction + columns);
}
