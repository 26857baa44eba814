// Complex numbers in double-double: the real part's two limbs, then the imaginary part's.

import package::limbs::double::{double_add, double_dot, double_multiply};
import package::limbs::exact::two_sum;

alias Complex = vec4<f32>;

fn rough(z: Complex) -> vec2<f32> {
    return z.xz;
}

fn from_rough(z: vec2<f32>) -> Complex {
    return Complex(z.x, 0.0, z.y, 0.0);
}

fn from_site(site: vec2<i32>) -> Complex {
    let high = site & vec2(~0x7f);
    let low = vec2<f32>(site - high);
    return Complex(two_sum(f32(high.x), low.x), two_sum(f32(high.y), low.y));
}

// `power` is a power of two.
fn rescaled(z: Complex, power: f32) -> Complex {
    return z * power;
}

fn plus(a: Complex, b: Complex) -> Complex {
    return Complex(double_add(a.xy, b.xy), double_add(a.zw, b.zw));
}

fn times(a: Complex, b: Complex) -> Complex {
    return Complex(double_dot(a.xy, b.xy, -a.zw, b.zw), double_dot(a.xy, b.zw, a.zw, b.xy));
}

fn times_plus(a: Complex, b: Complex, c: Complex) -> Complex {
    return plus(times(a, b), c);
}

fn square_plus(z: Complex, c: Complex) -> Complex {
    return plus(Complex(double_dot(z.xy, z.xy, -z.zw, z.zw), double_multiply(2.0 * z.xy, z.zw)), c);
}
