// The attracting cycle of a point inside the set. Twin: `engine/trace/cycle.rs`, which explains it.

import package::arithmetic::{from_rough, plus, rescaled, rough};
import package::constants::{
    CHAOTIC_OCTAVES, MAX_LEGS, MAX_ROUNDS, NEAR_OCTAVES, PRECISION, ROUNDING, SETTLED_OCTAVES,
};
import package::perturbation::wide::{Wide, in_units_of, normalised, wide_plus, wide_times};
import package::sample::{Count, ESCAPE_RADIUS, Trace};
import package::slope::{SCALED_ZERO, Scaled};
import package::trace::counts::{is_before, narrowed};
import package::trace::course::{
    Bounds, Place, excess_over, has_escaped, is_smaller, place_at, roughly,
};
import package::trace::escaping::turns_of;
import package::uniforms::params;

struct Search {
    // Where the point's own orbit waits during Newton's method.
    paused: Place,
    guess: Wide,
    // Zero except during Newton's method.
    round: u32,
    legs: u32,
}

fn search_bounds(least: Scaled) -> Bounds {
    return Bounds(params.limit, params.limit, least, ESCAPE_RADIUS);
}

// Looks at the end of a leg. Returns whether the trace is complete.
fn observe_cycle(
    at: ptr<function, Place>,
    bounds: ptr<function, Bounds>,
    search: ptr<function, Search>,
    trace: ptr<function, Trace>,
) -> bool {
    (*search).legs++;
    if (*search).round != 0u {
        if newton_round(at, search, trace) {
            *at = (*search).paused;
            *bounds = search_bounds(roughly((*at).z));
            (*search).round = 0u;
        }
        return (*trace).period != 0u || (*search).legs >= MAX_LEGS;
    }
    let iteration = (*at).iteration;
    let gain = normalised(wide_times((*at).slope, (*at).z)).exponent + 1;
    if is_smaller((*at).z, (*bounds).floor) {
        (*bounds).floor = roughly((*at).z);
        if gain < NEAR_OCTAVES {
            *search = Search(*at, (*at).z, 1u, (*search).legs);
            *bounds = Bounds(iteration, iteration, SCALED_ZERO, ESCAPE_RADIUS);
            *at = place_at((*search).guess);
            return false;
        }
    }
    let octaves = select(32u + firstLeadingBit(iteration.y), firstLeadingBit(iteration.x | 1u), iteration.y == 0u);
    return (*search).legs >= MAX_LEGS || !is_before(iteration, params.limit) || has_escaped((*at).z)
        || gain + 2 * i32(octaves) < SETTLED_OCTAVES
        || gain + params.exponent + i32(params.pitch_octaves) > CHAOTIC_OCTAVES;
}

// Returns whether the method has ended. It fills in the trace if the cycle attracts.
fn newton_round(
    at: ptr<function, Place>,
    search: ptr<function, Search>,
    trace: ptr<function, Trace>,
) -> bool {
    let period = (*search).paused.iteration;
    if has_escaped((*at).z) || is_before((*at).iteration, period) {
        return has_escaped((*at).z);
    }
    let guess = (*search).guess;
    let product = normalised(wide_times((*at).slope, Wide(guess.mantissa, guess.exponent + 1)));
    let multiplier = in_units_of(product, 0);
    let lean = rough(plus(multiplier, from_rough(vec2(-1.0, 0.0))));
    if product.exponent > 2 * NEAR_OCTAVES || dot(lean, lean) < 1e-36 {
        return true;
    }
    let miss = normalised(wide_plus(guess, Wide(rescaled((*at).z.mantissa, -1.0), (*at).z.exponent)));
    let inverse = from_rough(vec2(lean.x, -lean.y) / dot(lean, lean));
    let correction = normalised(wide_times(miss, Wide(inverse, 0)));
    let change = wide_times((*at).slope, correction);
    let excess = excess_over(multiplier, 1.0);
    if 2.0 * length(rough(in_units_of(Wide(change.mantissa, min(change.exponent, 30)), 0))) < PRECISION * abs(excess) + ROUNDING {
        if excess < 0.0 {
            let near = rough(multiplier);
            *trace = Trace(narrowed(period), 0u, pack2x16unorm(vec2(length(near), turns_of(near))));
        }
        return true;
    }
    (*search).guess = normalised(wide_plus(guess, correction));
    (*search).round++;
    *at = place_at((*search).guess);
    return (*search).round > MAX_ROUNDS;
}
