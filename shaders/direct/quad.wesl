// The third rung: four f32 limbs.

import package::kernel::Complex;
import package::limbs::quad::{Quad, quad_add, quad_multiply};

alias Real = Quad;

fn real(limbs: vec4<f32>) -> Real {
    return limbs;
}

fn leading(a: Real) -> f32 {
    return a.x;
}

fn add(a: Real, b: Real) -> Real {
    return quad_add(a, b);
}

fn square_plus(z: Complex, c: Complex) -> Complex {
    let re = quad_multiply(add(z.re, z.im), add(z.re, -z.im));
    return Complex(add(re, c.re), add(quad_multiply(2.0 * z.re, z.im), c.im));
}
