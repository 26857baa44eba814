// The end of one step and the start of the next: transforms the square back down each column,
// adds c, carries, and transforms the new z forward again.
//
// Carries come from the next three columns. A workgroup transforms those too, and so needs nothing
// from any other.

import package::constants::{
    CARRIED_COLUMNS, COLUMNS, DIGITS, FIRST_PRIME, GROUP_COLUMNS, INVERSE_OF_FIRST_PRIME,
    SECOND_PRIME, THREADS, UNSCALE_FIRST, UNSCALE_SECOND,
};
import package::orbit::heads::heads;
import package::orbit::residues::{high_half, low_half, times};
import package::orbit::transform::{backward, forward, load_roots, values};

@group(0) @binding(1) var<storage, read> square: array<vec4i>;
@group(0) @binding(2) var<storage, read_write> spectrum: array<vec4i>;
@group(0) @binding(3) var<storage, read> c: array<vec2i>;
@group(0) @binding(5) var<storage, read_write> z: array<vec2i>;

// Digits are below 3·2¹⁵ + 2⁶, and a coefficient sums twice as many of their products as there are
// digits. So it is no more than this multiple of the first prime, which is below 2²⁵.
const MAX_MULTIPLE = 75 * i32(DIGITS);

// A coefficient, plus `addend`, as xy + zw·(p − 1) for the first prime p (Garner's method).
//
// In the second product a·b / 2³² is within ±2²⁵ too, so that gives zw, or zw less the second prime.
// A fault in a transform leaves random residues, whose zw is nearly always too large.
fn recovered(residues: vec4i, addend: vec2i) -> vec4i {
    let plain = times(residues, vec2i(UNSCALE_FIRST, UNSCALE_SECOND).xxyy);
    let quotient = times(plain - plain.xyxy, vec4(INVERSE_OF_FIRST_PRIME)).zw;
    let multiple = select(quotient, quotient + SECOND_PRIME, quotient < vec2(-SECOND_PRIME / 2));
    if any(abs(multiple) > vec2(MAX_MULTIPLE)) {
        heads.is_spoilt = 1u;
    }
    return vec4(plain.xy + multiple + addend, multiple);
}

// The four digits of a recovered coefficient, the lowest first.
fn digits_of(coefficient: vec4i) -> array<vec2i, 4> {
    let low = low_half(coefficient);
    let high = high_half(coefficient);
    let second = high.xyxy + (FIRST_PRIME >> 16u) * low.zwzw;
    let third = high_half(second) + (FIRST_PRIME >> 16u) * high.zwzw;
    return array(low.xy, low_half(second).xy, low_half(third).xy, high_half(third).xy);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    load_roots(0u, thread);
    // A thread has a digit of z, and the zero that pads it half a transform further on.
    let slot = thread % GROUP_COLUMNS;
    let column = group.x * (GROUP_COLUMNS - CARRIED_COLUMNS) + slot;
    let place = thread / GROUP_COLUMNS * COLUMNS + column % COLUMNS;
    let addend = c[place];
    values[thread] = square[place];
    values[thread + THREADS] = square[place + DIGITS];
    backward(thread);
    values[thread] = recovered(values[thread], addend);
    if thread < GROUP_COLUMNS {
        values[thread + THREADS] = recovered(values[thread + THREADS], vec2(0));
    }
    workgroupBarrier();

    let is_own = slot < GROUP_COLUMNS - CARRIED_COLUMNS && column < COLUMNS;
    var digit = vec2(0);
    if is_own {
        for (var later = 0u; later <= CARRIED_COLUMNS; later++) {
            // Past the last column come the first ones of the next row.
            let next_row = select(0u, GROUP_COLUMNS, column + later >= COLUMNS);
            digit += digits_of(values[thread + later + next_row])[later];
        }
        z[place] = digit;
    }
    workgroupBarrier();

    values[thread] = digit.xyxy;
    values[thread + THREADS] = vec4(0);
    forward(thread);
    if is_own {
        spectrum[place] = values[thread];
        spectrum[place + DIGITS] = values[thread + THREADS];
    }
}
