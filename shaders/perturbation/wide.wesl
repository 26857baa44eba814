// A complex number with a wide exponent, over either arithmetic.

import package::arithmetic::{Complex, plus, rescaled, rough, times};
import package::sample::{exponent_of, power_of_two};
import package::slope::ZERO_EXPONENT;

// `mantissa × 2^exponent`
struct Wide {
    mantissa: Complex,
    exponent: i32,
}

fn normalised(z: Wide) -> Wide {
    let shift = exponent_of(rough(z.mantissa));
    let exponent = select(max(z.exponent + shift, ZERO_EXPONENT), ZERO_EXPONENT, shift == -127);
    return Wide(rescaled(z.mantissa, power_of_two(-shift)), exponent);
}

// The value divided by `2^exponent`.
fn in_units_of(z: Wide, exponent: i32) -> Complex {
    return rescaled(z.mantissa, power_of_two(z.exponent - exponent));
}

fn wide_plus(a: Wide, b: Wide) -> Wide {
    let top = max(a.exponent, b.exponent);
    return Wide(plus(in_units_of(a, top), in_units_of(b, top)), top);
}

fn wide_times(a: Wide, b: Wide) -> Wide {
    return Wide(times(a.mantissa, b.mantissa), a.exponent + b.exponent);
}

fn norm_squared(z: Complex) -> f32 {
    let near = rough(z);
    return dot(near, near);
}

// log₂ of the magnitude.
fn octaves(z: Wide) -> f32 {
    return 0.5 * log2(max(norm_squared(z.mantissa), 1.1754944e-38)) + f32(z.exponent);
}
