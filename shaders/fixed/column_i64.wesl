// A sum of products of limbs, in a 64-bit integer. `column_i32.wesl` gives the same bits.

import package::constants::LIMB_BITS;

alias Column = i64;

fn multiply_add(column: Column, a: i32, b: i32) -> Column {
    return column + i64(a) * i64(b);
}

fn low_word(column: Column) -> i32 {
    return i32(column);
}

fn carry(column: Column) -> Column {
    return column >> LIMB_BITS;
}
