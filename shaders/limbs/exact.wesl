// Sums and products that return the rounded value with its exact residue.
//
// Drivers simplify float algebra, and would fold each residue to zero. So an operation whose
// rounding matters is written `keep(x + y)`, `keep(x - y)` or `keep(x * y)`, with no brackets
// inside, and `gpu/limbs.rs` rewrites it with `unseen` so that this adapter cannot see through it.
// It is not a function because Mesa takes minutes to inline so many calls.

import package::constants::FUSED;
import package::uniforms::opaque;

fn kept_sum(a: f32, b: f32) -> f32 {
    let unseen = opaque();
    return keep(a + b);
}

fn two_sum(a: f32, b: f32) -> vec2<f32> {
    let unseen = opaque();
    let sum = keep(a + b);
    let from_b = keep(sum - a);
    let from_a = keep(sum - from_b);
    let rest_of_a = keep(a - from_a);
    let rest_of_b = keep(b - from_b);
    return vec2(sum, keep(rest_of_a + rest_of_b));
}

// Exact if |a| ≥ |b|; otherwise it errs by no more than a rounding of b.
fn fast_two_sum(a: f32, b: f32) -> vec2<f32> {
    let unseen = opaque();
    let sum = keep(a + b);
    let from_b = keep(sum - a);
    return vec2(sum, keep(b - from_b));
}

fn two_product(a: f32, b: f32) -> vec2<f32> {
    let unseen = opaque();
    let product = keep(a * b);
    var residue: f32;
    if FUSED {
        residue = fma(a, b, -product);
    } else {
        // Dekker's method: halves so short that their products are exact.
        let high = bitcast<vec2<f32>>((bitcast<vec2<u32>>(vec2(a, b)) + 0x800u) & vec2(0xfffff000u));
        let low = vec2(keep(a - high.x), keep(b - high.y));
        let parts = vec4(high.x * high.y, high.x * low.y, low.x * high.y, low.x * low.y);
        let first = keep(parts.x - product);
        let second = keep(first + parts.y);
        let third = keep(second + parts.z);
        residue = keep(third + parts.w);
    }
    return vec2(product, residue);
}
