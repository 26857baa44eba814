// Fixed-point numbers of `LIMBS` limbs, the lowest first. Twin: `engine/fixed/number.rs`.

import package::column::{Column, low_word};
import package::constants::{LIMBS, LIMB_BITS, LIMB_MASK};

// The signed whole part. The limbs below it are never negative.
const TOP = LIMBS - 1;

alias Fixed = array<i32, LIMBS>;

fn low_limb(column: Column) -> i32 {
    return low_word(column) & LIMB_MASK;
}

// a + times·b, for a small `times`.
fn fixed_add_multiple(a: Fixed, b: Fixed, times: i32) -> Fixed {
    var result: Fixed;
    var sum = 0;
    for (var at = 0; at < TOP; at++) {
        sum += a[at] + times * b[at];
        result[at] = sum & LIMB_MASK;
        sum >>= LIMB_BITS;
    }
    result[TOP] = sum + a[TOP] + times * b[TOP];
    return result;
}

fn fixed_add(a: Fixed, b: Fixed) -> Fixed {
    return fixed_add_multiple(a, b, 1);
}

fn fixed_subtract(a: Fixed, b: Fixed) -> Fixed {
    return fixed_add_multiple(a, b, -1);
}

// −1, 0 or 1 as a is less than, equal to or greater than b.
fn fixed_compare(a: Fixed, b: Fixed) -> i32 {
    var order = 0;
    for (var at = 0; at < LIMBS; at++) {
        order = select(sign(a[at] - b[at]), order, a[at] == b[at]);
    }
    return order;
}
