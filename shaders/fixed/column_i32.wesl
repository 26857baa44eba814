// A sum of products of limbs, in two words.

import package::constants::LIMB_BITS;

// An alias of a vector would share its name in HLSL with `Count`, which naga then defines twice.
struct Column {
    low: u32,
    high: u32,
}

fn multiply_add(column: Column, a: i32, b: i32) -> Column {
    // Only the high halves are signed, and no partial sum overflows (Hacker's Delight, 8-2).
    let lows = u32(a & 0xffff) * u32(b & 0xffff);
    let first = (a >> 16u) * (b & 0xffff) + i32(lows >> 16u);
    let second = (a & 0xffff) * (b >> 16u) + (first & 0xffff);
    let high = (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
    let low = column.low + u32(a) * u32(b);
    return Column(low, column.high + u32(high) + u32(low < column.low));
}

fn low_word(column: Column) -> i32 {
    return i32(column.low);
}

fn carry(column: Column) -> Column {
    let low = (column.low >> LIMB_BITS) | (column.high << (32u - LIMB_BITS));
    return Column(low, u32(i32(column.high) >> LIMB_BITS));
}
