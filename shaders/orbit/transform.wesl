// One workgroup's part of a number-theoretic transform, with a thread for each butterfly.
//
// A stage takes each block, a polynomial modulo xᵐ − r², to its remainders modulo x^(m/2) ∓ r.
// So a block needs one root, and no other twiddle factors come between columns and rows. Each
// stage also divides by 2¹⁶.

import package::constants::{STAGES, THREADS};
import package::orbit::residues::{reduced, times};

// For each block of a stage, r·2¹⁶ and 2¹⁶/r, modulo both primes. Twin: `orbit/exact/gpu/roots.rs`.
@group(0) @binding(0) var<storage, read> roots: array<vec4i>;

var<workgroup> values: array<vec4i, 2u * THREADS>;
var<private> own_roots: array<vec4i, STAGES>;

// Fetches the roots of all stages at once, since each fetch is slow. `values` is this `block` of
// its first stage.
fn load_roots(block: u32, thread: u32) {
    for (var stage = 0u; stage < STAGES; stage++) {
        own_roots[stage] = roots[(block << stage) + (thread << stage) / THREADS];
    }
}

// One stage, which is the `turn`th in its direction. Going back doubles the values.
fn butterfly(thread: u32, turn: u32, is_forward: bool) {
    if turn < STAGES {
        let stage = select(STAGES - 1u - turn, turn, is_forward);
        let half = THREADS >> stage;
        let first = 2u * thread - (thread & (half - 1u));
        let a = values[first];
        let b = values[first + half];
        if is_forward {
            let turned = times(b, own_roots[stage].xxyy);
            values[first] = reduced(a) + turned;
            values[first + half] = reduced(a) - turned;
        } else {
            values[first] = reduced(a + b);
            values[first + half] = times(a - b, own_roots[stage].zzww);
        }
        workgroupBarrier();
    }
}

// NVIDIA's compiler does not unroll a loop over the stages, and a step then takes 40% longer.
fn transform(thread: u32, is_forward: bool) {
    const_assert STAGES <= 11u;
    workgroupBarrier();
    butterfly(thread, 0u, is_forward);
    butterfly(thread, 1u, is_forward);
    butterfly(thread, 2u, is_forward);
    butterfly(thread, 3u, is_forward);
    butterfly(thread, 4u, is_forward);
    butterfly(thread, 5u, is_forward);
    butterfly(thread, 6u, is_forward);
    butterfly(thread, 7u, is_forward);
    butterfly(thread, 8u, is_forward);
    butterfly(thread, 9u, is_forward);
    butterfly(thread, 10u, is_forward);
}

fn forward(thread: u32) {
    transform(thread, true);
}

fn backward(thread: u32) {
    transform(thread, false);
}
