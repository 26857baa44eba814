// Points that need no reference: `engine/perturbation/renormalisation.rs` says which those are.
// Twin: `engine/perturbation/cpu/renormalised.rs`.

import package::arithmetic::{Complex, plus, rough, square_plus};
import package::constants::{DETAIL, INSIDE_MARGIN, LEAF_STEPS};
import package::kernel::{State, multiply_gain};
import package::perturbation::wide::{Wide, in_units_of, norm_squared, wide_times};
import package::sample::complex_product;
import package::slope::{Scaled, ZERO_EXPONENT, next_slope, scaled};
import package::uniforms::params;

// In place of an entry of the skip table.
const RENORMALISED = 0xffffffffu;

fn renormalised_c(offset: Wide) -> Complex {
    let factor = Wide(params.factor, params.factor_exponent);
    return plus(params.centre, in_units_of(wide_times(offset, factor), 0));
}

fn first_entry(offset: Wide) -> u32 {
    let is_near = norm_squared(renormalised_c(offset)) <= params.radius_squared;
    return select(0u, RENORMALISED, params.period == 1u || (params.period > 1u && is_near));
}

// In the cardioid or the largest bulb.
fn is_plainly_interior(c: vec2<f32>) -> bool {
    let from_cusp = c - vec2(0.25, 0.0);
    let square = dot(from_cusp, from_cusp);
    let cardioid = square * (square + from_cusp.x) - c.y * c.y * 0.25;
    let from_bulb = c + vec2(1.0, 0.0);
    return min(cardioid, dot(from_bulb, from_bulb) - 0.0625) < -INSIDE_MARGIN;
}

// Takes a few steps, and returns how many iterations they stand for.
fn iterate_renormalised(point: ptr<function, State>, offset: Wide) -> u32 {
    let c = renormalised_c(offset);
    if is_plainly_interior(rough(c)) {
        (*point).gain_exponent = ZERO_EXPONENT;
        return params.period;
    }
    var w = in_units_of(Wide((*point).delta, (*point).delta_exponent), 0);
    var taken = 0u;
    var size = 0.0;
    for (; taken < LEAF_STEPS && size <= params.radius_squared; taken++) {
        if DETAIL {
            (*point).slope = next_slope((*point).slope, Scaled(rough(w), 0));
        }
        w = square_plus(w, c);
        size = norm_squared(w);
        multiply_gain(point, size, 2);
    }
    var z = Wide(w, 0);
    if params.period > 1u && size > params.radius_squared {
        z = wide_times(z, Wide(params.exit, params.exit_exponent));
        let slope = complex_product((*point).slope.mantissa, params.exit_slope.mantissa);
        (*point).slope = scaled(slope, (*point).slope.exponent + params.exit_slope.exponent);
        (*point).entry = 0u;
    }
    (*point).delta = z.mantissa;
    (*point).delta_exponent = z.exponent;
    return taken * params.period;
}
