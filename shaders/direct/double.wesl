// The second rung: two f32 limbs.

import package::kernel::Complex;
import package::limbs::double::{Double, double_add, double_dot, double_multiply};

alias Real = Double;

fn real(limbs: vec4<f32>) -> Real {
    return limbs.xy;
}

fn leading(a: Real) -> f32 {
    return a.x;
}

fn add(a: Real, b: Real) -> Real {
    return double_add(a, b);
}

fn square_plus(z: Complex, c: Complex) -> Complex {
    let re = double_dot(z.re, z.re, -z.im, z.im);
    return Complex(add(re, c.re), add(double_multiply(2.0 * z.re, z.im), c.im));
}
