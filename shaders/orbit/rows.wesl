// The middle of a step: finishes the transform along each row, squares, and starts back.
// Meanwhile one more workgroup notes the leading digits of the z that is being squared.

import package::constants::{COLUMNS, DIGITS, HEAD_DIGITS, ROWS, THREADS};
import package::orbit::heads::heads;
import package::orbit::residues::{high_half, low_half, reduced, times};
import package::orbit::transform::{backward, forward, load_roots, values};

@group(0) @binding(1) var<storage, read> spectrum: array<vec4i>;
@group(0) @binding(2) var<storage, read_write> square: array<vec4i>;
// Zeros follow the digits.
@group(0) @binding(3) var<storage, read> z: array<vec2i>;

var<workgroup> first_digit: atomic<u32>;

// One more carry leaves a digit within 2¹⁵ + 2, so that the first which is not zero outweighs the rest.
fn tidy_digit(at: u32) -> vec2i {
    return low_half(z[at].xyxy).xy + high_half(z[at + 1u].xyxy).xy;
}

fn note_head(thread: u32) {
    if thread == 0u {
        atomicStore(&first_digit, DIGITS);
    }
    workgroupBarrier();
    var at = thread;
    while at < DIGITS && all(tidy_digit(at) == vec2(0)) {
        at += THREADS;
    }
    atomicMin(&first_digit, at);
    let number = heads.count;
    workgroupBarrier();
    storageBarrier();
    let first = atomicLoad(&first_digit);
    if thread < HEAD_DIGITS {
        heads.list[number].digits[thread] = tidy_digit(first + thread);
    }
    if thread == 0u {
        heads.list[number].first = first;
        heads.count = number + 1u;
    }
}

// a² / 2⁶⁴.
fn squared(a: vec4i) -> vec4i {
    let small = reduced(a);
    let re = small.xz;
    let im = small.yw;
    return times(vec4(re + im, 2 * re).xzyw, vec4(re - im, im).xzyw);
}

fn square_row(row: u32, thread: u32) {
    load_roots(row, thread);
    for (var at = thread; at < COLUMNS; at += THREADS) {
        values[at] = spectrum[row * COLUMNS + at];
    }
    forward(thread);
    values[2u * thread] = squared(values[2u * thread]);
    values[2u * thread + 1u] = squared(values[2u * thread + 1u]);
    backward(thread);
    for (var at = thread; at < COLUMNS; at += THREADS) {
        square[row * COLUMNS + at] = values[at];
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if group.x == ROWS {
        note_head(thread);
    } else {
        square_row(group.x, thread);
    }
}
