// A complex floatexp of f32 precision. That is ample for dz/dc, which needs only the range.

import package::constants::ZERO_EXPONENT;
import package::sample::{Detail, complex_product, detail_of, exponent_of, power_of_two};

// `mantissa × 2^exponent`
struct RoughExp {
    mantissa: vec2<f32>,
    exponent: i32,
}

// A chaotic orbit's derivative grows without end, so exponents are held below this.
const MAX_EXPONENT = 0x10000000;
const ROUGH_EXP_ZERO = RoughExp(vec2(0.0), ZERO_EXPONENT);

fn rough_exp(value: vec2<f32>, exponent: i32) -> RoughExp {
    let shift = exponent_of(value);
    let total = select(min(exponent + shift, MAX_EXPONENT), ZERO_EXPONENT, shift == -127);
    return RoughExp(value * power_of_two(-shift), total);
}

// In a Julia set the pixels differ in z₀ and not in c, so dz/dc stands for dz/dz₀ throughout.
@if(!JULIA) const FIRST_DERIVATIVE = ROUGH_EXP_ZERO;
@if(JULIA) const FIRST_DERIVATIVE = RoughExp(vec2(1.0, 0.0), 0);

// The derivative after a step, from what it `carried` over and what the step's own c `added`.
@if(!JULIA)
fn stepped_derivative(carried: RoughExp, added: RoughExp) -> RoughExp {
    let top = max(carried.exponent, added.exponent);
    let own = added.mantissa * power_of_two(added.exponent - top);
    return rough_exp(carried.mantissa * power_of_two(carried.exponent - top) + own, top);
}

@if(JULIA)
fn stepped_derivative(carried: RoughExp, added: RoughExp) -> RoughExp {
    return rough_exp(carried.mantissa, carried.exponent);
}

// `2·z·dz/dc + 1`
fn next_dz_dc(dz_dc: RoughExp, z: RoughExp) -> RoughExp {
    let carried = RoughExp(complex_product(dz_dc.mantissa, z.mantissa), dz_dc.exponent + z.exponent + 1);
    return stepped_derivative(carried, RoughExp(vec2(1.0, 0.0), 0));
}

fn detail_from_dz_dc(z: vec2<f32>, dz_dc: RoughExp, pixel: RoughExp) -> Detail {
    let mantissa = complex_product(dz_dc.mantissa, pixel.mantissa);
    return detail_of(z, mantissa, dz_dc.exponent + pixel.exponent);
}
