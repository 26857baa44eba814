// Follows one point along the reference orbit, and stops wherever a signal must see it.
// Twin: `engine/trace/follow.rs`, which explains it.

import package::arithmetic::{
    Complex, from_rough, plus, rescaled, rough, square_plus, times, times_plus,
};
import package::constants::{
    ESCAPE_RADIUS, LEAF_STEPS, LOG2_HIGHEST, LOG2_Z_PER_NONLINEARITY, MAX_PLAIN_STEPS, TIE,
    ZERO_EXPONENT,
};
import package::pages::{bla_at, step_at};
import package::perturbation::checkpoint::Checkpoint;
import package::perturbation::float_exp::{
    ComplexExp, exp_plus, exp_times, in_units_of, log2_norm, norm_squared, normalised,
};
import package::perturbation::step::{
    allowed_by, budget_share, delta_after, first_step, is_ending, log2_nonlinearities, reference_of,
    series_argument, series_derivative, single_step, site_offset, slack_of, tolerance_at,
    used_on_return,
};
import package::rough_exp::RoughExp;
import package::sample::{Count, count_plus, power_of_two};
import package::trace::counts::{count_less, count_sum, is_before, narrowed};
import package::uniforms::params;

struct TracedPoint {
    offset: ComplexExp,
    @if(JULIA) first_delta: ComplexExp,
    checkpoint: Checkpoint,
    tolerance: f32,
    is_plain: u32,
}

struct TraceState {
    z: ComplexExp,
    delta: ComplexExp,
    @if(CYCLES) dz_dz1: ComplexExp,
    iteration: Count,
    entry: u32,
    taken: u32,
    budget_used: f32,
}

struct Stops {
    last_landing: Count,
    last_step: Count,
    floor: RoughExp,
    ceiling: f32,
}

const HIGHEST = RoughExp(vec2(1.0, 0.0), LOG2_HIGHEST);

// The point escapes at `count`.
fn traced_point(site: vec2<i32>, checkpoint: Checkpoint, count: Count) -> TracedPoint {
    let offset = site_offset(site);
    let pixels = length(rough(offset)) * exp2(-params.log2_pitch) + params.margin;
    let is_near = narrowed(count_less(count, checkpoint.iteration)) <= MAX_PLAIN_STEPS;
    let is_plain = params.plain_growth <= select(0.0, max(checkpoint.growth, 0.0), is_near);
    var traced: TracedPoint;
    traced.offset = normalised(ComplexExp(offset, params.exponent));
    traced.checkpoint = checkpoint;
    traced.tolerance = tolerance_at(pixels);
    traced.is_plain = u32(is_plain);
    @if(JULIA) {
        traced.first_delta = traced.offset;
        traced.offset = ComplexExp(params.julia.c_offset, params.julia.c_offset_exponent);
    }
    return traced;
}

fn c_of(traced: TracedPoint) -> Complex {
    return plus(params.centre, in_units_of(traced.offset, 0));
}

// The state of an orbit that starts from `z`.
fn state_at(z: ComplexExp) -> TraceState {
    var state: TraceState;
    state.z = z;
    state.delta = z;
    state.budget_used = params.budget_used;
    @if(CYCLES) { state.dz_dz1 = ComplexExp(from_rough(vec2(1.0, 0.0)), 0); }
    return state;
}

fn state_of_zero() -> TraceState {
    return state_at(ComplexExp(Complex(), ZERO_EXPONENT));
}

// The state of a Julia set's point at iteration zero.
fn state_beside_centre(delta: ComplexExp) -> TraceState {
    let entry = params.julia.first_entry;
    var state = state_at(normalised(exp_plus(reference_of(entry), delta)));
    if !is_ending(entry) && !is_smaller(state.z, roughly(delta)) {
        state.delta = delta;
        state.entry = entry;
    }
    return state;
}

// The state at the point's checkpoint.
fn first_state(traced: TracedPoint) -> TraceState {
    let checkpoint = traced.checkpoint;
    let z = normalised(ComplexExp(checkpoint.z, checkpoint.exponent));
    var state = state_at(z);
    state.iteration = checkpoint.iteration;
    if any(checkpoint.iteration != Count()) {
        let log2_footprint = 0.5 * checkpoint.growth + log2_c_pitch();
        state.budget_used = used_on_return(traced.tolerance, 2.0 * log2_norm(z) - log2_footprint);
    } else {
        @if(JULIA) { state = state_beside_centre(traced.first_delta); }
    }
    return state;
}

fn log2_c_pitch() -> f32 {
    @if(!JULIA) return params.log2_pitch + f32(params.exponent);
    @if(JULIA) return params.julia.log2_c_pitch;
}

fn has_escaped(z: ComplexExp) -> bool {
    return norm_squared(in_units_of(z, 0)) > ESCAPE_RADIUS * ESCAPE_RADIUS;
}

fn roughly(z: ComplexExp) -> RoughExp {
    return RoughExp(rough(z.mantissa), z.exponent);
}

fn is_smaller(z: ComplexExp, other: RoughExp) -> bool {
    let power = power_of_two(2 * clamp(z.exponent - other.exponent, -30, 30));
    return norm_squared(z.mantissa) * power < dot(other.mantissa, other.mantissa);
}

// |z|² − `square`, with no loss where they nearly cancel.
fn excess_over(z: Complex, square: f32) -> f32 {
    let near = rough(z);
    let conjugate = from_rough(vec2(near.x, -near.y));
    let most = rough(times_plus(from_rough(near), conjugate, from_rough(vec2(-square, 0.0)))).x;
    return most + 2.0 * dot(near, rough(plus(z, from_rough(-near))));
}

fn take_move(traced: TracedPoint, at: ptr<function, TraceState>, stops: Stops) {
    let left = count_less(stops.last_step, (*at).iteration);
    let most = select(LEAF_STEPS, clamp(left.x, 1u, LEAF_STEPS), left.y == 0u);
    if traced.is_plain != 0u {
        multiply_by_first_step(at);
        iterate_plainly(c_of(traced), at, stops, most);
        return;
    }
    let u = first_step(reference_at(at), (*at).z, (*at).delta);
    var slack = 0.0;
    if (*at).taken == 0u {
        slack = choose_bla_step(traced, at, u, stops);
    }
    let steps = bla_at((*at).entry).steps;
    if slack > 0.0 || steps != 0u {
        multiply_by_first_step(at);
        if slack > 0.0 {
            (*at).budget_used += budget_share(slack);
            take_bla_step(traced, at, u);
        } else {
            walk(traced, at, u, stops, min(most, steps - (*at).taken));
        }
        (*at).z = normalised(exp_plus(reference_at(at), (*at).delta));
    }
    let is_stuck = slack <= 0.0 && steps == 0u;
    if is_stuck || is_smaller((*at).z, roughly((*at).delta)) || is_ending((*at).entry) {
        (*at).delta = (*at).z;
        (*at).entry = 0u;
        (*at).taken = 0u;
    }
}

fn reference_at(at: ptr<function, TraceState>) -> ComplexExp {
    if (*at).taken == 0u {
        return reference_of((*at).entry);
    }
    return ComplexExp(step_at(bla_at((*at).entry).first_step + (*at).taken), 0);
}

fn multiply_by_first_step(at: ptr<function, TraceState>) {
    @if(CYCLES) {
        if any((*at).iteration != Count()) {
            multiply_dz_dz1(at, ComplexExp((*at).z.mantissa, (*at).z.exponent + 1));
        }
    }
}

fn multiply_dz_dz1(at: ptr<function, TraceState>, factor: ComplexExp) {
    @if(CYCLES) { (*at).dz_dz1 = normalised(exp_times((*at).dz_dz1, factor)); }
}

// Returns the slack of the BLA step that it goes down to, or zero at a leaf that must be walked.
fn choose_bla_step(traced: TracedPoint, at: ptr<function, TraceState>, u: ComplexExp, stops: Stops) -> f32 {
    let allowed = allowed_by(traced.tolerance, (*at).budget_used);
    let sizes = vec2(log2_norm(u), log2_norm(traced.offset));
    let level = log2_norm(ComplexExp(from_rough(stops.floor.mantissa), stops.floor.exponent));
    let lowest = level - TIE * (abs(level) + 1.0);
    let longest = count_less(stops.last_landing, (*at).iteration);
    var entry = (*at).entry;
    var slack = 0.0;
    // There is no `break`, since Mesa 22 forgets what a lane loaded in the turn in which it broke
    // out.
    for (var goes_on = true; goes_on; entry += u32(goes_on)) {
        let next = bla_at(entry).next;
        let terms = sizes + log2_nonlinearities(entry);
        slack = slack_of(allowed - terms);
        if slack > 0.0 {
            let nonlinearity = exp2(max(max(terms.x, terms.y), -64.0));
            let stays_high = bla_at(entry).log2_min_z - LOG2_Z_PER_NONLINEARITY * nonlinearity > lowest;
            let span = count_less(bla_at(next).iteration, bla_at(entry).iteration);
            slack = select(0.0, slack, stays_high && !is_before(longest, span));
        }
        goes_on = slack <= 0.0 && next != entry + 1u;
    }
    (*at).entry = entry;
    return max(slack, 0.0);
}

fn take_bla_step(traced: TracedPoint, at: ptr<function, TraceState>, u: ComplexExp) {
    let bla = bla_at((*at).entry);
    let v = series_argument(bla, u);
    (*at).delta = normalised(delta_after(bla, u, v, traced.offset));
    let excess = from_rough(series_derivative(bla, v));
    multiply_dz_dz1(at, ComplexExp(times_plus(bla.a, excess, bla.a), bla.a_exponent));
    (*at).entry = bla.next;
    let span = count_less(bla_at(bla.next).iteration, bla.iteration);
    (*at).iteration = count_sum((*at).iteration, span);
}

// The squares of the floor and the ceiling. The ceiling is lowered a little, since f32 may not
// tell.
fn squares_of(stops: Stops) -> vec2<f32> {
    let low = stops.floor.mantissa * power_of_two(stops.floor.exponent);
    return vec2(dot(low, low), stops.ceiling * stops.ceiling * 0.99999);
}

fn walk(traced: TracedPoint, at: ptr<function, TraceState>, u: ComplexExp, stops: Stops, most: u32) {
    let first = bla_at((*at).entry).first_step + (*at).taken;
    let exponent = max(u.exponent, traced.offset.exponent);
    let scale = power_of_two(exponent);
    let offset = in_units_of(traced.offset, exponent);
    let squares = squares_of(stops);
    var delta = plus(in_units_of(u, exponent), offset);
    var dz_dz1 = from_rough(vec2(1.0, 0.0));
    var taken = 1u;
    for (var goes_on = most > 1u; goes_on; goes_on = goes_on && taken < most) {
        let reference = step_at(first + taken);
        let bare = rescaled(delta, scale);
        let z = plus(reference, bare);
        let size = norm_squared(z);
        goes_on = size >= max(norm_squared(bare), squares.x) && size <= squares.y;
        if goes_on {
            @if(CYCLES) { dz_dz1 = times(dz_dz1, rescaled(z, 2.0)); }
            delta = single_step(reference, z, delta, offset);
            taken++;
        }
    }
    multiply_dz_dz1(at, ComplexExp(dz_dz1, 0));
    (*at).delta = normalised(ComplexExp(delta, exponent));
    (*at).iteration = count_plus((*at).iteration, taken);
    (*at).taken += taken;
    if (*at).taken == bla_at((*at).entry).steps {
        (*at).entry++;
        (*at).taken = 0u;
    }
}

fn iterate_plainly(c: Complex, at: ptr<function, TraceState>, stops: Stops, most: u32) {
    let squares = squares_of(stops);
    var z = square_plus(in_units_of((*at).z, 0), c);
    var dz_dz1 = from_rough(vec2(1.0, 0.0));
    var taken = 1u;
    for (; taken < most && norm_squared(z) >= squares.x && norm_squared(z) <= squares.y; taken++) {
        @if(CYCLES) { dz_dz1 = times(dz_dz1, rescaled(z, 2.0)); }
        z = square_plus(z, c);
    }
    multiply_dz_dz1(at, ComplexExp(dz_dz1, 0));
    (*at).z = normalised(ComplexExp(z, 0));
    (*at).iteration = count_plus((*at).iteration, taken);
}
