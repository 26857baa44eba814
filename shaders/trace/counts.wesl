// Arithmetic on two counts.

import package::sample::{Count, count_plus};

const NO_END = Count(0xffffffffu);

fn is_before(a: Count, b: Count) -> bool {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

fn count_sum(a: Count, b: Count) -> Count {
    return count_plus(a, b.x) + Count(0u, b.y);
}

// The difference, or zero if `b` is the larger.
fn count_less(a: Count, b: Count) -> Count {
    return select(a - b - Count(0u, u32(a.x < b.x)), Count(), is_before(a, b));
}

// The count as a `u32`, or the greatest `u32` if it does not fit.
fn narrowed(count: Count) -> u32 {
    return select(0xffffffffu, count.x, count.y == 0u);
}
