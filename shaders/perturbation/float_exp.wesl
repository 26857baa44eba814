// A complex floatexp, over either arithmetic.

import package::arithmetic::{Complex, plus, rescaled, rough, times};
import package::constants::ZERO_EXPONENT;
import package::sample::{exponent_of, power_of_two};

// `mantissa × 2^exponent`
struct ComplexExp {
    mantissa: Complex,
    exponent: i32,
}

fn normalised(z: ComplexExp) -> ComplexExp {
    let shift = exponent_of(rough(z.mantissa));
    let exponent = select(max(z.exponent + shift, ZERO_EXPONENT), ZERO_EXPONENT, shift == -127);
    return ComplexExp(rescaled(z.mantissa, power_of_two(-shift)), exponent);
}

// The value divided by `2^exponent`.
fn in_units_of(z: ComplexExp, exponent: i32) -> Complex {
    return rescaled(z.mantissa, power_of_two(z.exponent - exponent));
}

fn exp_plus(a: ComplexExp, b: ComplexExp) -> ComplexExp {
    let top = max(a.exponent, b.exponent);
    return ComplexExp(plus(in_units_of(a, top), in_units_of(b, top)), top);
}

fn exp_times(a: ComplexExp, b: ComplexExp) -> ComplexExp {
    return ComplexExp(times(a.mantissa, b.mantissa), a.exponent + b.exponent);
}

fn norm_squared(z: Complex) -> f32 {
    let near = rough(z);
    return dot(near, near);
}

fn log2_norm(z: ComplexExp) -> f32 {
    return 0.5 * log2(max(norm_squared(z.mantissa), 1.1754944e-38)) + f32(z.exponent);
}
