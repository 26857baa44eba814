// dz/dc during one run of single steps, under an exponent that stays as it is.
//
// A run has at most 32 steps. With |z| up to 2, and the few steps from there to the escape radius,
// they multiply it by under 2⁷⁰. An orbit that escapes passes very near zero at most once in so few
// steps, and is no nearer than its rounding. So an f32 has the range.

import package::arithmetic::{Complex, Slope, as_slope, from_rough, rough_slope, slope_step};
import package::rough_exp::{RoughExp, rough_exp};
import package::sample::power_of_two;

struct Derivative {
    slope: Slope,
    exponent: i32,
}

@if(!JULIA)
fn derivative_from(dz_dc: RoughExp) -> Derivative {
    let exponent = max(dz_dc.exponent, 0);
    return Derivative(as_slope(from_rough(dz_dc.mantissa * power_of_two(dz_dc.exponent - exponent))), exponent);
}

@if(JULIA)
fn derivative_from(dz_dc: RoughExp) -> Derivative {
    return Derivative(as_slope(from_rough(dz_dc.mantissa)), dz_dc.exponent);
}

// What a step adds to the slope, if its own derivative by c is `by_c`.
fn addend_to(derivative: Derivative, by_c: vec2<f32>) -> Slope {
    @if(!JULIA) return as_slope(from_rough(by_c * power_of_two(-derivative.exponent)));
    @if(JULIA) return Slope();
}

// `2·z·dz/dc + addend`
fn next_derivative(derivative: Derivative, z: Complex, addend: Slope) -> Derivative {
    return Derivative(slope_step(derivative.slope + derivative.slope, z, addend), derivative.exponent);
}

fn dz_dc_of(derivative: Derivative) -> RoughExp {
    return rough_exp(rough_slope(derivative.slope), derivative.exponent);
}
