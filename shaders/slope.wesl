// dz/dc for the direct engines: f32 precision is ample, but it needs a wide exponent.

import package::sample::{Detail, complex_product, detail_of, exponent_of, power_of_two};

// `mantissa × 2^exponent`
struct Scaled {
    mantissa: vec2<f32>,
    exponent: i32,
}

// Far below any number in use, yet sums of a few cannot overflow.
const ZERO_EXPONENT = -0x10000000;
// A chaotic orbit's slope grows without end.
const LARGEST_EXPONENT = 0x10000000;
const SCALED_ZERO = Scaled(vec2(0.0), ZERO_EXPONENT);

fn scaled(value: vec2<f32>, exponent: i32) -> Scaled {
    let shift = exponent_of(value);
    let total = select(min(exponent + shift, LARGEST_EXPONENT), ZERO_EXPONENT, shift == -127);
    return Scaled(value * power_of_two(-shift), total);
}

// 2·z·slope + 1
fn next_slope(slope: Scaled, z: Scaled) -> Scaled {
    let exponent = slope.exponent + z.exponent + 1;
    let top = max(exponent, 0);
    let product = complex_product(slope.mantissa, z.mantissa) * power_of_two(exponent - top);
    return scaled(product + vec2(power_of_two(-top), 0.0), top);
}

fn detail_from_slope(z: vec2<f32>, slope: Scaled, pixel: Scaled) -> Detail {
    let mantissa = complex_product(slope.mantissa, pixel.mantissa);
    return detail_of(z, mantissa, slope.exponent + pixel.exponent);
}
