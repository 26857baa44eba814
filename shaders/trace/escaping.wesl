// The signals of a point that escapes. Twin: `engine/trace/escaping.rs`, which explains them.

import package::arithmetic::{Complex, plus, rescaled, rough};
import package::constants::{
    ESCAPE_RADIUS, MAX_ESCAPE_STEPS, OVERSHOOT_BITS, OVERSHOOT_MASK, OVERSHOOT_UNITS, SPARE_STEPS,
    TRAP_CROSS, TRAP_POINT, TRAP_WIDTH,
};
import package::perturbation::float_exp::{ComplexExp, in_units_of};
import package::rough_exp::ROUGH_EXP_ZERO;
import package::sample::{Count, Sample, Trace, count_plus, escaped};
import package::trace::counts::{NO_END, count_less, count_sum, is_before, narrowed};
import package::trace::follow::{
    HIGHEST, Stops, TraceState, TracedPoint, c_of, excess_over, first_state, has_escaped,
    is_smaller, roughly,
};
import package::uniforms::params;

struct TraceFindings {
    // The weights, the weighted stripes, and the nearness to the trap.
    sums: vec3<f32>,
    is_again: u32,
    // The escape that is expected.
    sample: Sample,
}

fn escaping_stops(count: Count) -> Stops {
    var stops = Stops(
        count_less(count, Count(params.tail, 0u)), count_less(count, Count(params.window_steps, 0u)),
        ROUGH_EXP_ZERO, params.radius,
    );
    if params.has_atom != 0u {
        stops.floor = HIGHEST;
    }
    return stops;
}

// Looks at the end of a move. Returns whether the trace is complete.
fn observe_escaping(
    traced: TracedPoint,
    at: ptr<function, TraceState>,
    stops: ptr<function, Stops>,
    found: ptr<function, TraceFindings>,
    trace: ptr<function, Trace>,
) -> bool {
    let iteration = (*at).iteration;
    let count = (*found).sample.count;
    let z = in_units_of((*at).z, 0);
    if params.has_atom != 0u && is_smaller((*at).z, (*stops).floor) {
        (*stops).floor = roughly((*at).z);
        (*trace).period = narrowed(iteration);
    }
    let ahead = narrowed(count_less(count, iteration));
    let radius = (*stops).ceiling;
    if radius < ESCAPE_RADIUS && length(rough(z)) > 0.999 * radius && excess_over(z, radius * radius) > 0.0 {
        (*stops).ceiling = ESCAPE_RADIUS;
        let steps = min(ahead, MAX_ESCAPE_STEPS);
        let part = min(u32(max(overshoot(z, c_of(traced)), 0.0) * OVERSHOOT_UNITS), OVERSHOOT_MASK);
        (*trace).ending = (steps << OVERSHOOT_BITS) | part | pack2x16unorm(vec2(0.0, turns_of(rough(z))));
    }
    if ahead <= params.window_steps && params.window_steps != 0u {
        add_to_window(found, f32(ahead) + (*found).sample.fraction + 2.0, (*at).z);
    }

    let is_late = is_before(count, iteration);
    if has_escaped((*at).z) {
        let is_elsewhere = ahead > 1u || is_before(count_plus(count, 1u), iteration);
        if is_elsewhere && params.tail != 0u && (*found).is_again == 0u {
            *found = TraceFindings(vec3(0.0), 1u, escaped(iteration, rough(z)));
            *stops = escaping_stops(iteration);
            *at = first_state(traced);
            *trace = Trace();
            return false;
        }
    } else if !is_before(count_plus(count_sum(count, count), SPARE_STEPS), count_sum(iteration, traced.checkpoint.iteration)) {
        (*stops).last_landing = select((*stops).last_landing, NO_END, is_late);
        (*stops).last_step = select((*stops).last_step, NO_END, is_late);
        return false;
    }
    if params.window_steps != 0u {
        let sums = (*found).sums;
        (*trace).window = pack2x16unorm(vec2(0.5 + 0.5 * sums.y / max(sums.x, 1e-30), 1.0 - sums.z));
    }
    return true;
}

fn add_to_window(found: ptr<function, TraceFindings>, age: f32, z: ComplexExp) {
    let fading = 2.0 - 2.0 * age / f32(params.window_steps - 1u);
    let weight = smoothstep(0.0, 1.0, age) * smoothstep(0.0, 1.0, fading);
    // The built-in sine is accurate only within half a turn of zero.
    let stripe = -sin((fract(params.stripes * turns_of(rough(z.mantissa))) - 0.5) * radians(360.0));
    let away = rough(in_units_of(z, 0)) - params.trap_centre;
    var gap = abs(length(away) - select(params.trap_radius, 0.0, params.trap == TRAP_POINT));
    if params.trap == TRAP_CROSS {
        gap = min(abs(away.x), abs(away.y));
    }
    let sums = (*found).sums;
    let nearness = max(sums.z, weight * TRAP_WIDTH / (TRAP_WIDTH + gap));
    (*found).sums = vec3(sums.x + weight, sums.y + weight * stripe, nearness);
}

// Near the set's tip, z passes a radius of 2 by less than f32 can tell.
fn overshoot(z: Complex, c: Complex) -> f32 {
    let radius = params.radius;
    let square = radius * radius;
    let size = length(rough(z));
    if params.is_linear == 0u {
        return log2(log(size) / log(radius));
    }
    let past = excess_over(z, square) / (size + radius);
    let squared_before = plus(z, rescaled(c, -1.0));
    let before = length(rough(squared_before));
    let short = -excess_over(squared_before, square * square) / ((before + square) * (sqrt(before) + radius));
    return past / (past + max(short, 0.0));
}

fn turns_of(z: vec2<f32>) -> f32 {
    return select(fract(atan2(z.y, z.x) / radians(360.0)), 0.0, all(z == vec2(0.0)));
}
