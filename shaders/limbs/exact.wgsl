// Sums and products that return the rounded value with its exact residue.
//
// Drivers simplify float algebra, and would fold each residue to zero. So every operation whose
// rounding matters goes through `kept_sum`, `kept_difference` or `kept_product`, which
// `gpu/limbs.rs` defines, with `two_product`, in a way that this adapter cannot see through.

fn two_sum(a: f32, b: f32) -> vec2<f32> {
    let sum = kept_sum(a, b);
    let from_b = kept_difference(sum, a);
    let from_a = kept_difference(sum, from_b);
    return vec2(sum, kept_sum(kept_difference(a, from_a), kept_difference(b, from_b)));
}

// Exact if |a| ≥ |b|; otherwise it errs by no more than a rounding of b.
fn fast_two_sum(a: f32, b: f32) -> vec2<f32> {
    let sum = kept_sum(a, b);
    return vec2(sum, kept_difference(b, kept_difference(sum, a)));
}

fn two_product_by_fma(a: f32, b: f32) -> vec2<f32> {
    let product = kept_product(a, b);
    return vec2(product, fma(a, b, -product));
}

// Two halves, each so short that a product of halves is exact.
fn halves(a: f32) -> vec2<f32> {
    let high = bitcast<f32>((bitcast<u32>(a) + 0x800u) & 0xfffff000u);
    return vec2(high, kept_difference(a, high));
}

// Dekker's product, for drivers whose fma is not fused.
fn two_product_by_halves(a: f32, b: f32) -> vec2<f32> {
    let product = kept_product(a, b);
    let x = halves(a);
    let y = halves(b);
    var residue = kept_difference(x.x * y.x, product);
    residue = kept_sum(residue, x.x * y.y);
    residue = kept_sum(residue, x.y * y.x);
    return vec2(product, kept_sum(residue, x.y * y.y));
}
