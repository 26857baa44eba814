// The attracting cycle of a point inside the set. Twin: `engine/trace/cycle.rs`, which explains it.

import package::arithmetic::{from_rough, plus, rescaled, rough};
import package::constants::{
    ESCAPE_RADIUS, LOG2_CHAOTIC, LOG2_NEAR, LOG2_SETTLED, MAX_MOVES, MAX_ROUNDS, PRECISION,
    ROUNDING,
};
import package::perturbation::float_exp::{ComplexExp, exp_plus, exp_times, in_units_of, normalised};
import package::rough_exp::{ROUGH_EXP_ZERO, RoughExp};
import package::sample::Trace;
import package::trace::counts::{is_before, narrowed};
import package::trace::escaping::turns_of;
import package::trace::follow::{
    Stops, TraceState, excess_over, has_escaped, is_smaller, log2_c_pitch, roughly, state_at,
};
import package::uniforms::params;

struct CycleSearch {
    // Where the point's own orbit waits during Newton's method.
    paused: TraceState,
    guess: ComplexExp,
    // The round of Newton's method, or zero outside it.
    round: u32,
    moves: u32,
}

fn search_stops(least: RoughExp) -> Stops {
    return Stops(params.limit, params.limit, least, ESCAPE_RADIUS);
}

// Looks at the end of a move. Returns whether the trace is complete.
fn observe_cycle(
    at: ptr<function, TraceState>,
    stops: ptr<function, Stops>,
    search: ptr<function, CycleSearch>,
    trace: ptr<function, Trace>,
) -> bool {
    (*search).moves++;
    if (*search).round != 0u {
        if newton_round(at, search, trace) {
            *at = (*search).paused;
            *stops = search_stops(roughly((*at).z));
            (*search).round = 0u;
        }
        return (*trace).period != 0u || (*search).moves >= MAX_MOVES;
    }
    let iteration = (*at).iteration;
    let log2_dz_dz1 = normalised(exp_times((*at).dz_dz1, (*at).z)).exponent + 1;
    if is_smaller((*at).z, (*stops).floor) {
        (*stops).floor = roughly((*at).z);
        if log2_dz_dz1 < LOG2_NEAR {
            *search = CycleSearch(*at, (*at).z, 1u, (*search).moves);
            *stops = Stops(iteration, iteration, ROUGH_EXP_ZERO, ESCAPE_RADIUS);
            *at = state_at((*search).guess);
            return false;
        }
    }
    let log2_iteration = select(32u + firstLeadingBit(iteration.y), firstLeadingBit(iteration.x | 1u), iteration.y == 0u);
    return (*search).moves >= MAX_MOVES || !is_before(iteration, params.limit) || has_escaped((*at).z)
        || log2_dz_dz1 + 2 * i32(log2_iteration) < LOG2_SETTLED
        || log2_dz_dz1 + i32(log2_c_pitch()) > LOG2_CHAOTIC;
}

// Returns whether the method has ended. It fills in the trace if the cycle attracts.
fn newton_round(
    at: ptr<function, TraceState>,
    search: ptr<function, CycleSearch>,
    trace: ptr<function, Trace>,
) -> bool {
    let period = (*search).paused.iteration;
    if has_escaped((*at).z) || is_before((*at).iteration, period) {
        return has_escaped((*at).z);
    }
    let guess = (*search).guess;
    let product = normalised(exp_times((*at).dz_dz1, ComplexExp(guess.mantissa, guess.exponent + 1)));
    let multiplier = in_units_of(product, 0);
    let divisor = rough(plus(multiplier, from_rough(vec2(-1.0, 0.0))));
    if product.exponent > 2 * LOG2_NEAR || dot(divisor, divisor) < 1e-36 {
        return true;
    }
    let miss = normalised(exp_plus(guess, ComplexExp(rescaled((*at).z.mantissa, -1.0), (*at).z.exponent)));
    let inverse = from_rough(vec2(divisor.x, -divisor.y) / dot(divisor, divisor));
    let correction = normalised(exp_times(miss, ComplexExp(inverse, 0)));
    let change = exp_times((*at).dz_dz1, correction);
    let excess = excess_over(multiplier, 1.0);
    if 2.0 * length(rough(in_units_of(ComplexExp(change.mantissa, min(change.exponent, 30)), 0))) < PRECISION * abs(excess) + ROUNDING {
        if excess < 0.0 {
            let near = rough(multiplier);
            *trace = Trace(narrowed(period), 0u, pack2x16unorm(vec2(length(near), turns_of(near))));
        }
        return true;
    }
    (*search).guess = normalised(exp_plus(guess, correction));
    (*search).round++;
    *at = state_at((*search).guess);
    return (*search).round > MAX_ROUNDS;
}
