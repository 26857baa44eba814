// Double-double: the sum of two f32 limbs, the larger first. Negate one, or scale it by a power
// of two, as a vector. Errors are below 2⁻⁴⁵ of the operands' size, even when a sum cancels,
// unless a limb underflows.

import package::limbs::exact::{fast_two_sum, kept_sum, two_product, two_sum};

alias Double = vec2<f32>;

fn double_add(a: Double, b: Double) -> Double {
    let high = two_sum(a.x, b.x);
    return fast_two_sum(high.x, kept_sum(high.y, kept_sum(a.y, b.y)));
}

fn double_subtract(a: Double, b: Double) -> Double {
    return double_add(a, -b);
}

fn double_multiply(a: Double, b: Double) -> Double {
    let high = two_product(a.x, b.x);
    return fast_two_sum(high.x, fma(a.x, b.y, fma(a.y, b.x, high.y)));
}

fn double_square(a: Double) -> Double {
    let high = two_product(a.x, a.x);
    return fast_two_sum(high.x, fma(2.0 * a.x, a.y, high.y));
}

// a·b + c·d, before it is renormalised.
fn dot_limbs(a: Double, b: Double, c: Double, d: Double) -> vec2<f32> {
    let left = two_product(a.x, b.x);
    let right = two_product(c.x, d.x);
    let high = two_sum(left.x, right.x);
    let left_low = fma(a.x, b.y, fma(a.y, b.x, left.y));
    let right_low = fma(c.x, d.y, fma(c.y, d.x, right.y));
    return vec2(high.x, kept_sum(high.y, kept_sum(left_low, right_low)));
}

// With one renormalisation rather than three: a part of a complex product.
fn double_dot(a: Double, b: Double, c: Double, d: Double) -> Double {
    let limbs = dot_limbs(a, b, c, d);
    return fast_two_sum(limbs.x, limbs.y);
}

// x² − y² and 2xy, before they are renormalised. `double_add` takes them as they are.
fn square_limbs(x: Double, y: Double) -> vec4<f32> {
    let twice = 2.0 * vec2(x.x, y.x);
    let left = two_product(x.x, x.x);
    let right = two_product(y.x, y.x);
    let high = two_sum(left.x, -right.x);
    let low = kept_sum(fma(twice.x, x.y, left.y), -fma(twice.y, y.y, right.y));
    let cross = two_product(twice.x, y.x);
    return vec4(high.x, kept_sum(high.y, low), cross.x, fma(twice.x, y.y, fma(twice.y, x.y, cross.y)));
}
