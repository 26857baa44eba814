// The test for escape and the smooth count's fraction, in integers so that every device agrees.
// Twin: `engine/fixed/escape.rs`.

import package::column::{Column, carry, low_word, multiply_add};
import package::constants::{LIMB_BITS, LOG_BITS, SURELY_INSIDE};
import package::sample::power_of_two;

// |z|² is `norm × 2^(2·size − 28)`.
struct Magnitude {
    norm: i32,
    size: u32,
}

// Takes the top two limbs of each part of z. A whole part must be beyond `SURELY_INSIDE`.
fn magnitude(whole: vec2<i32>, next: vec2<i32>) -> Magnitude {
    let size = firstLeadingBit(u32(max(abs(whole.x), abs(whole.y)))) + 1u;
    let z = (whole << vec2(LIMB_BITS - size)) | (next >> vec2(size));
    return Magnitude(low_word(carry(multiply_add(multiply_add(Column(), z.x, z.x), z.y, z.y))), size);
}

fn is_outside(whole: vec2<i32>, next: vec2<i32>) -> bool {
    if max(abs(whole.x), abs(whole.y)) <= SURELY_INSIDE {
        return false;
    }
    let found = magnitude(whole, next);
    return found.size > 9u || found.norm > (1 << (44u - 2u * found.size));
}

// Of a number from 1 to 2³⁰, with `LOG_BITS` after the point. Each squaring yields one bit.
fn integer_log2(number: i32) -> i32 {
    var log = firstLeadingBit(number);
    var mantissa = (number << u32(30 - log)) >> 2u;
    for (var bit = 0u; bit < LOG_BITS; bit++) {
        mantissa = low_word(carry(multiply_add(Column(), mantissa, mantissa)));
        let doubled = mantissa >> (LIMB_BITS + 1u);
        mantissa >>= u32(doubled);
        log = 2 * log + doubled;
    }
    return log;
}

// 2 − log₂ log₂|z|², cut to as many bits as an f32 holds exactly.
fn escape_fraction(whole: vec2<i32>, next: vec2<i32>) -> f32 {
    let found = magnitude(whole, next);
    let log = integer_log2(found.norm) + ((2 * i32(found.size) - i32(LIMB_BITS)) << LOG_BITS);
    let fraction = (i32(2u + LOG_BITS) << LOG_BITS) - integer_log2(log);
    return f32(fraction >> 2u) * power_of_two(2 - i32(LOG_BITS));
}
