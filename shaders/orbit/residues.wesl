// Arithmetic modulo two primes at once, in 32-bit integers alone.
//
// A `vec4i` holds a complex number as (re, im) modulo the first prime, and then modulo the second.
// Each prime p is k·2¹⁶ + 1 and below 2²⁸, so that dividing by 2¹⁶ takes one short product (Longa
// and Naehrig's K-RED). Residues are not made least, and the powers of 2¹⁶ pile up until the end.

import package::constants::{FIRST_PRIME, SECOND_PRIME};

const FACTORS = vec2i(FIRST_PRIME >> 16u, SECOND_PRIME >> 16u).xxyy;

// The last 16 bits, as a number within ±2¹⁵.
fn low_half(a: vec4i) -> vec4i {
    return (a << vec4(16u)) >> vec4(16u);
}

// What `low_half` leaves, in units of 2¹⁶.
fn high_half(a: vec4i) -> vec4i {
    return (a + 0x8000) >> vec4(16u);
}

// a / 2¹⁶, between −p − 2¹⁵ and 2¹⁵.
fn reduced(a: vec4i) -> vec4i {
    return (a >> vec4(16u)) - FACTORS * (a & vec4(0xffff));
}

// a·b / 2³², for factors within ±2³⁰. Then `middle` is below 2²⁹ + 2³⁰ + 2²⁸, and the result is
// within |a·b| / 2³² of the range of `reduced`, and so within ±2²⁹.
fn times(a: vec4i, b: vec4i) -> vec4i {
    let a_high = a >> vec4(16u);
    let a_low = a & vec4(0xffff);
    let b_high = high_half(b);
    let b_low = low_half(b);
    let middle = a_high * b_low + a_low * b_high + reduced(a_low * b_low);
    return a_high * b_high + reduced(middle);
}
