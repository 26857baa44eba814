// The first rung: one f32.

import package::kernel::Complex;

alias Real = f32;

fn real(limbs: vec4<f32>) -> Real {
    return limbs.x;
}

fn leading(a: Real) -> f32 {
    return a;
}

fn add(a: Real, b: Real) -> Real {
    return a + b;
}

fn square_plus(z: Complex, c: Complex) -> Complex {
    return Complex(fma(z.re, z.re, fma(-z.im, z.im, c.re)), fma(z.re + z.re, z.im, c.im));
}
