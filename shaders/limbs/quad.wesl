// Quad-double: the sum of four f32 limbs, the largest first, after Hida, Li and Bailey (2001).
// Terms are gathered by order of size, and each order passes its residues down to the next.
// Errors are below 2⁻⁹¹ of the operands' size, even when a sum cancels.

import package::limbs::exact::{kept_sum, two_product, two_sum};

alias Quad = vec4<f32>;

// One sweep up and one down. Unlike the paper's it has no branches, and may leave a limb empty.
fn quad_renormalise(order0: f32, order1: f32, order2: f32, order3: f32) -> Quad {
    let low = two_sum(order2, order3);
    let middle = two_sum(order1, low.x);
    let first = two_sum(order0, middle.x);
    let second = two_sum(first.y, middle.y);
    return Quad(first.x, second.x, two_sum(second.y, low.y));
}

// Adds a term to `total.x`, and its residue, inexactly, to `total.y`.
fn gather(total: vec2<f32>, term: f32) -> vec2<f32> {
    let sum = two_sum(total.x, term);
    return vec2(sum.x, kept_sum(total.y, sum.y));
}

fn quad_add(a: Quad, b: Quad) -> Quad {
    let order0 = two_sum(a.x, b.x);
    let seconds = two_sum(a.y, b.y);
    let order1 = two_sum(seconds.x, order0.y);
    var rest = gather(vec2(a.z, kept_sum(a.w, b.w)), b.z);
    rest = gather(gather(rest, seconds.y), order1.y);
    return quad_renormalise(order0.x, order1.x, rest.x, rest.y);
}

fn quad_multiply(a: Quad, b: Quad) -> Quad {
    let p00 = two_product(a.x, b.x);
    let p01 = two_product(a.x, b.y);
    let p10 = two_product(a.y, b.x);
    let p02 = two_product(a.x, b.z);
    let p11 = two_product(a.y, b.y);
    let p20 = two_product(a.z, b.x);
    let crossed = two_sum(p01.x, p10.x);
    let order1 = two_sum(crossed.x, p00.y);
    let residues = kept_sum(kept_sum(p02.y, p20.y), p11.y);
    let order3 = fma(a.x, b.w, fma(a.y, b.z, fma(a.z, b.y, fma(a.w, b.x, residues))));
    var rest = gather(gather(vec2(p02.x, order3), p20.x), p11.x);
    rest = gather(gather(rest, p01.y), p10.y);
    rest = gather(gather(rest, crossed.y), order1.y);
    return quad_renormalise(p00.x, order1.x, rest.x, rest.y);
}
