// Takes a point over a jump. Twin: `engine/perturbation/cpu/jump.rs`, which explains it.

import package::arithmetic::{
    Complex, floored, from_rough, imaginary_part, plus, rescaled, rough, rough_slope, times,
    times_plus, turned,
};
import package::constants::{
    B_ROW, DETAIL, ENTRY_ROUNDS, EXIT_ROUNDS, LOG_MIN_V, MAX_ITERATIONS, ORDERS,
    POINT_ROW, POLE_ROW, RATE_ROW, ZERO_EXPONENT,
};
import package::kernel::{State, log2_dz_dz1_squared, multiply_dz_dz1_squared};
import package::pages::step_at;
import package::perturbation::float_exp::{ComplexExp, in_units_of, norm_squared};
import package::perturbation::functions::{
    exponential, logarithm, real, reciprocal, rough_logarithm, rough_quotient, square_root,
};
import package::perturbation::series::{Series, coefficient, evaluate};
import package::perturbation::tower::{AT_JUMP, IN_TOWER, offset_in};
import package::rough_exp::{rough_exp, stepped_derivative};
import package::sample::{Count, complex_product, exponent_of, power_of_two};
import package::uniforms::params;

// Twin: `engine/perturbation/gpu/params.rs`.
struct JumpParams {
    gap: Complex,
    inverse_unit: Complex,
    middle: Complex,
    guess: Complex,
    size: Complex,
    inverse_size: Complex,
    edge: Complex,
    inverse_edge: Complex,
    inverse_petals: Complex,
    // The iterations in one unit of time.
    iterations: Complex,
    // H and ψ.
    @align(16) time: Series,
    @align(16) outward: Series,
    // Where the first row begins.
    first: u32,
    level: u32,
    petals: u32,
    orders: u32,
    widest: f32,
    narrowest: f32,
    min_growth: f32,
    entry_precision: f32,
    // The units of time by which points leave a passage early.
    lead: f32,
    entry_radius: f32,
}

// A point's y, and the derivative of ψ there.
struct Entrance {
    y: Complex,
    slope: vec2<f32>,
    is_found: bool,
}

struct Exit {
    y: Complex,
    // The units of time, which are `ENDLESS` if the point never leaves.
    steps: Complex,
    by_entry: vec2<f32>,
    by_parameter: vec2<f32>,
}

// The normal form of one point in a passage.
struct PassageForm {
    parameter: Complex,
    tau: Complex,
    b: Complex,
    // 1/τ − b
    weight: Complex,
}

// The time at some s, less `b·log s`.
struct Time {
    value: Complex,
    rate: vec2<f32>,
    by_tau: vec2<f32>,
}

// The jump that the point is taking.
var<private> taken_jump: JumpParams;

const ENDLESS = 2.0 * MAX_ITERATIONS;

// Unlike `length`, this never underflows.
fn magnitude(z: vec2<f32>) -> f32 {
    let exponent = exponent_of(z);
    return length(z * power_of_two(-exponent)) * power_of_two(exponent);
}

// The index of the last jump that serves the point, or else their number.
fn jump_for(point: ptr<function, State>, offset: Complex, level: u32) -> u32 {
    var found = params.jump_count;
    for (var index = 0u; index < params.jump_count; index++) {
        let is_served = level == params.jumps[index].level
            && magnitude(rough(plus(params.jumps[index].gap, offset))) <= params.jumps[index].widest
            && log2_dz_dz1_squared(point) > params.jumps[index].min_growth;
        found = select(found, index, is_served);
    }
    return found;
}

fn jump_row(row: u32, parameter: Complex) -> Complex {
    return coefficient(taken_jump.first + row * ORDERS, parameter, taken_jump.orders).value;
}

// A row's derivative where the parameter is zero.
fn first_slope(row: u32) -> vec2<f32> {
    return rough(step_at(taken_jump.first + row * ORDERS + 1u));
}

// Inverts ψ by Newton's method.
fn entrance(x: Complex, parameter: Complex) -> Entrance {
    var found = Entrance(times(x, taken_jump.guess), vec2(0.0), false);
    for (var number = 0u; number < ENTRY_ROUNDS && !found.is_found; number++) {
        let here = evaluate(taken_jump.outward, found.y, parameter);
        found.slope = rough_slope(here.by_x);
        let change = rough_quotient(rough(plus(x, -here.value)), found.slope);
        found.y = plus(found.y, from_rough(change));
        let size = magnitude(rough(found.y));
        if size > 1.0 {
            found.y = from_rough(rough(found.y) / size);
        }
        found.is_found = magnitude(change) < min(size, 1.0) * taken_jump.entry_precision;
    }
    return found;
}

fn endless() -> Exit {
    return Exit(Complex(), real(ENDLESS), vec2(0.0), vec2(0.0));
}

fn spiral_out(y: Complex, parameter: Complex) -> Exit {
    let rate = jump_row(RATE_ROW, parameter);
    let depth = -log(magnitude(rough(y)));
    if rough(rate).x * ENDLESS <= depth {
        return endless();
    }
    let steps = floor(depth / rough(rate).x);
    let exit_y = times(y, exponential(times(rate, real(steps))));
    return Exit(exit_y, real(steps), vec2(1.0, 0.0), first_slope(RATE_ROW) * steps);
}

fn time_at(form: PassageForm, s: Complex, v: Complex, orders: u32) -> Time {
    let rise = times(form.tau, s);
    let whole = plus(rise, real(1.0));
    let whole_log = logarithm(whole, rise);
    let share = rough_quotient(rough(rise), rough(whole));
    var series = taken_jump.time;
    series.orders = min(series.orders, orders);
    let rest = evaluate(series, v, form.parameter);
    let rate = complex_product(rough(form.weight), share) + rough(form.b) - complex_product(rough(v), rough_slope(rest.by_x));
    return Time(times_plus(form.weight, whole_log, rest.value), rate, share - rough(whole_log));
}

fn cross_passage(y: Complex, parameter: Complex) -> Exit {
    let petals = f32(taken_jump.petals);
    let tau = times(parameter, jump_row(RATE_ROW, parameter));
    let inverse_tau = reciprocal(tau);
    let b = jump_row(B_ROW, parameter);
    let pole = jump_row(POLE_ROW, parameter);
    let form = PassageForm(parameter, tau, b, plus(inverse_tau, -b));

    let true_log_v = times(logarithm(y, plus(y, real(-1.0))), real(petals));
    let hidden = real(max(LOG_MIN_V - rough(true_log_v).x, 0.0));
    let log_v = plus(true_log_v, hidden);
    let v = exponential(log_v);
    let s = times(pole, reciprocal(v));
    let entry = time_at(form, s, v, ORDERS);

    let sense = select(1.0, -1.0, rough(tau).y < 0.0);
    let first = select(0.0, 1.0, rough(times(tau, s)).y * sense >= 0.0);
    let whole_turn = rescaled(turned(params.constants.turn), sense);
    let facing = times(rescaled(s, 2.0 * first - 1.0), taken_jump.inverse_edge);
    let log_s = logarithm(facing, plus(facing, real(-1.0)));
    var time = times_plus(hidden, inverse_tau, times_plus(b, log_s, entry.value));
    time = times_plus(rescaled(whole_turn, -first), plus(inverse_tau, rescaled(b, -0.5)), time);

    let side = select(1.0, -1.0, rough(time).y < 0.0);
    let circles_both = side != sense;
    let turn = times(whole_turn, select(form.weight, inverse_tau, circles_both));
    let height = plus(imaginary_part(rescaled(time, side)), -taken_jump.edge);
    var turns = Complex();
    if rough(height).x > 0.0 {
        let progress = imaginary_part(rescaled(turn, side));
        if rough(progress).x * MAX_ITERATIONS < rough(height).x {
            return endless();
        }
        turns = -floored(times(-height, reciprocal(progress)));
    }
    time = times_plus(-turns, turn, time);
    let steps = floored(-plus(time, plus(taken_jump.edge, real(taken_jump.lead))));
    time = plus(time, steps);

    var exit_log = from_rough(rough_logarithm(-rough(time) * rough(taken_jump.inverse_edge).x));
    var exit = entry;
    for (var number = 0u; number < EXIT_ROUNDS; number++) {
        let exit_s = times(exponential(exit_log), -taken_jump.edge);
        exit = time_at(form, exit_s, times(pole, reciprocal(exit_s)), 1u << number);
        let miss = plus(time, -times_plus(b, exit_log, exit.value));
        exit_log = plus(exit_log, from_rough(rough_quotient(rough(miss), exit.rate)));
    }
    let swept_turns = plus(rescaled(turns, f32(circles_both)), real(0.5 * first));
    let swept = times_plus(swept_turns, whole_turn, plus(exit_log, -log_s));
    let delay = entry.by_tau - exit.by_tau - rough(hidden) + (rough(turns).x + first) * rough(whole_turn);
    return Exit(
        exponential(times(plus(log_v, -swept), taken_jump.inverse_petals)),
        steps,
        rough_quotient(entry.rate, exit.rate),
        rough_quotient(complex_product(delay, rough(inverse_tau)), exit.rate) / -petals,
    );
}

// Converts a whole number below 2⁶⁴.
fn count_of(whole: Complex) -> Count {
    let high = floored(rescaled(whole, power_of_two(-32)));
    let rest = plus(whole, rescaled(high, -power_of_two(32)));
    let middle = floored(rescaled(rest, power_of_two(-16)));
    let low = plus(rest, rescaled(middle, -power_of_two(16)));
    return Count((u32(rough(middle).x) << 16u) + u32(round(rough(low).x)), u32(rough(high).x));
}

// Returns the iterations that the jump stands for.
fn jump(point: ptr<function, State>, exp_offset: ComplexExp) -> Count {
    (*point).entry -= AT_JUMP;
    let level = (*point).entry - IN_TOWER;
    let offset = offset_in(level, exp_offset);
    let index = jump_for(point, offset, level);
    if index == params.jump_count {
        return Count();
    }
    taken_jump = params.jumps[index];
    let gap = plus(taken_jump.gap, offset);
    if magnitude(rough(gap)) < taken_jump.narrowest {
        return params.limit;
    }
    var parameter = times(gap, taken_jump.inverse_unit);
    if taken_jump.petals == 1u {
        parameter = square_root(parameter);
    }
    let centre = jump_row(POINT_ROW, parameter);
    let w = in_units_of(ComplexExp((*point).delta, (*point).delta_exponent), 0);
    let entry = entrance(times(plus(w, -centre), taken_jump.inverse_size), parameter);
    if !entry.is_found {
        return Count();
    }
    var exit: Exit;
    if taken_jump.petals == 0u {
        exit = spiral_out(entry.y, parameter);
    } else {
        @if(PASSAGE) { exit = cross_passage(entry.y, parameter); }
    }
    if rough(exit.steps).x * rough(taken_jump.iterations).x > MAX_ITERATIONS {
        // In a Julia set that has an interior, a point that never leaves is in it.
        @if(JULIA) { (*point).dz_dz1_exponent = ZERO_EXPONENT; }
        return params.limit;
    } else if !(rough(exit.steps).x > 0.0) {
        return Count();
    }
    let exit_x = evaluate(taken_jump.outward, exit.y, parameter);
    let exit_w = times_plus(exit_x.value, taken_jump.size, centre);
    (*point).delta = exit_w;
    (*point).delta_exponent = 0;

    let by_log_y = complex_product(rough_slope(exit_x.by_x), rough(exit.y));
    let inward = rough_exp(complex_product(entry.slope, rough(entry.y)), 0);
    let ratio = rough_exp(rough_quotient(complex_product(by_log_y, exit.by_entry), inward.mantissa), -inward.exponent);
    let dz_dz1_squared = dot(ratio.mantissa, ratio.mantissa) * norm_squared(exit_w) / norm_squared(w);
    multiply_dz_dz1_squared(point, dz_dz1_squared, 2 * ratio.exponent);
    if DETAIL {
        var speed = first_slope(POINT_ROW);
        var unit = rough_exp(rough_quotient(vec2(1.0, 0.0), rough(taken_jump.inverse_unit)), 0);
        if taken_jump.petals > 0u {
            speed = complex_product(speed, rough(parameter));
            unit = rough_exp(rough(gap) * select(1.0, 2.0, taken_jump.petals == 1u), 0);
        }
        let late = complex_product(by_log_y, exit.by_parameter) * rough(taken_jump.size).x;
        let carried_speed = complex_product(speed, ratio.mantissa) * power_of_two(ratio.exponent);
        let added = rough_exp(rough_quotient(late + speed - carried_speed, unit.mantissa), -unit.exponent);
        let dz_dc = (*point).dz_dc;
        let carried = rough_exp(complex_product(dz_dc.mantissa, ratio.mantissa), dz_dc.exponent + ratio.exponent);
        (*point).dz_dc = stepped_derivative(carried, added);
    }
    return count_of(times(exit.steps, taken_jump.iterations));
}
