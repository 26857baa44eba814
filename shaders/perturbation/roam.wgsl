// Points that need no reference: `engine/perturbation/roaming.rs` says which those are.
// Twin: `engine/perturbation/cpu/roam.rs`.

// In place of an entry of the skip table.
const ROAMING = 0xffffffffu;

fn roaming_c(offset: Wide) -> Complex {
    let factor = Wide(params.factor, params.factor_exponent);
    return plus(params.centre, in_units_of(wide_times(offset, factor), 0));
}

fn first_entry(offset: Wide) -> u32 {
    let is_near = norm_squared(roaming_c(offset)) <= params.radius_squared;
    return select(0u, ROAMING, params.period == 1u || (params.period > 1u && is_near));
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
fn roam(point: ptr<function, State>, offset: Wide) -> u32 {
    let c = roaming_c(offset);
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
