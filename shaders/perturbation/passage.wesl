// Takes a point through a parabolic passage at once. Twin: `engine/perturbation/cpu/passage.rs`,
// which explains it.

import package::arithmetic::{
    Complex, floored, from_rough, from_site, imaginary_part, plus, rescaled, rough, times,
    times_plus, turned,
};
import package::constants::{
    B_ROW, DETAIL, EXIT_ROUNDS, LOG2_MIN_V, MAX_ITERATIONS, PASSAGE_ORDERS, POINT_ROW, POLE_ROW,
    RATE_ROW, ZERO_EXPONENT,
};
import package::kernel::{State, multiply_dz_dz1_squared};
import package::pages::step_at;
import package::perturbation::float_exp::{ComplexExp, in_units_of, norm_squared};
import package::perturbation::functions::{
    exponential, logarithm, real, reciprocal, rough_logarithm, rough_quotient, square_root,
};
import package::perturbation::renormalised::{AT_PASSAGE, moved};
import package::rough_exp::rough_exp;
import package::sample::{Count, complex_product, exponent_of, power_of_two};
import package::uniforms::params;

// Twin: `engine/perturbation/gpu/params.rs`. The rows lie after the orbit's steps.
struct PassageParams {
    gap: Complex,
    inverse_unit: Complex,
    middle: Complex,
    size: Complex,
    inverse_size: Complex,
    edge: Complex,
    inverse_edge: Complex,
    inverse_petals: Complex,
    // Constants that no f32 can hold: ln 2, 2π, 1/2π and 1/9!.
    ln_2: Complex,
    turn: Complex,
    inverse_turn: Complex,
    inverse_factorial: Complex,
    // The rows at which H, φ and its inverse begin, and at which the last ends.
    series: vec4<u32>,
    first_step: u32,
    plane: u32,
    petals: u32,
    iterations: i32,
    orders: u32,
    widest: f32,
    narrowest: f32,
    gap_error: f32,
    margin: f32,
}

// The normal form of one point.
struct PointForm {
    parameter: Complex,
    tau: Complex,
    b: Complex,
    // 1/τ − b
    weight: Complex,
}

struct SeriesValue {
    value: Complex,
    derivative: vec2<f32>,
}

// The time at some s, less `b·log s`.
struct Time {
    value: Complex,
    rate: vec2<f32>,
    by_tau: vec2<f32>,
}

// Unlike `length`, this never underflows.
fn magnitude(z: vec2<f32>) -> f32 {
    let exponent = exponent_of(z);
    return length(z * power_of_two(-exponent)) * power_of_two(exponent);
}

// The squared radius of the entry disc, or zero if the passage does not serve this point.
fn passage_size_squared(offset: ComplexExp, plane: u32) -> f32 {
    let gap = magnitude(rough(moved(params.passage.gap, offset, plane)));
    return select(0.0, norm_squared(params.passage.size), plane == params.passage.plane && gap <= params.passage.widest);
}

fn coefficient(row: u32, parameter: Complex, orders: u32) -> Complex {
    let first = params.passage.first_step + row * PASSAGE_ORDERS;
    var sum = step_at(first + orders - 1u);
    for (var order = orders - 1u; order > 0u; order--) {
        sum = times_plus(sum, parameter, step_at(first + order - 1u));
    }
    return sum;
}

fn series_between(first: u32, end: u32, x: Complex, parameter: Complex, orders: u32) -> SeriesValue {
    var sum = Complex();
    var derivative = vec2(0.0);
    for (var row = end; row > first; row--) {
        sum = times_plus(sum, x, coefficient(row - 1u, parameter, orders));
        derivative = complex_product(derivative, rough(x)) + rough(sum);
    }
    return SeriesValue(times(sum, x), derivative);
}

fn time_at(form: PointForm, s: Complex, v: Complex, orders: u32) -> Time {
    let rise = times(form.tau, s);
    let whole = plus(rise, real(1.0));
    let whole_log = logarithm(whole, rise);
    let share = rough_quotient(rough(rise), rough(whole));
    let rest = series_between(params.passage.series.x, params.passage.series.y, v, form.parameter, orders);
    let rate = complex_product(rough(form.weight), share) + rough(form.b) - complex_product(rough(v), rest.derivative);
    return Time(times_plus(form.weight, whole_log, rest.value), rate, share - rough(whole_log));
}

// Converts a whole number below 2⁶⁴.
fn count_of(whole: Complex) -> Count {
    let high = floored(rescaled(whole, power_of_two(-32)));
    let rest = plus(whole, rescaled(high, -power_of_two(32)));
    let middle = floored(rescaled(rest, power_of_two(-16)));
    let low = plus(rest, rescaled(middle, -power_of_two(16)));
    return Count((u32(rough(middle).x) << 16u) + u32(round(rough(low).x)), u32(rough(high).x));
}

// Returns the iterations that the crossing stands for.
fn cross_passage(point: ptr<function, State>, offset: ComplexExp) -> Count {
    (*point).entry -= AT_PASSAGE;
    let orders = params.passage.orders;
    let petals = f32(params.passage.petals);
    let gap = moved(params.passage.gap, offset, params.passage.plane);
    let width = magnitude(rough(gap));
    if width < params.passage.narrowest {
        return params.limit;
    }
    var parameter = times(gap, params.passage.inverse_unit);
    if params.passage.petals == 1u {
        parameter = square_root(parameter);
    }
    let tau = times(parameter, coefficient(RATE_ROW, parameter, orders));
    let inverse_tau = reciprocal(tau);
    let b = coefficient(B_ROW, parameter, orders);
    let form = PointForm(parameter, tau, b, plus(inverse_tau, -b));
    let margin = (params.passage.gap_error / width + params.passage.margin) * magnitude(rough(inverse_tau));
    if max(rough(inverse_tau).x, -rough(form.weight).x) > margin {
        (*point).dz_dz1_exponent = ZERO_EXPONENT;
        return Count(1u, 0u);
    }

    let centre = coefficient(POINT_ROW, parameter, orders);
    let pole = coefficient(POLE_ROW, parameter, orders);
    let w = in_units_of(ComplexExp((*point).delta, (*point).delta_exponent), 0);
    let x = times(plus(w, -centre), params.passage.inverse_size);
    let inward = series_between(params.passage.series.y, params.passage.series.z, x, parameter, orders);
    let shift = max(i32(floor(LOG2_MIN_V / petals)) - exponent_of(rough(inward.value)), 0);
    let y = rescaled(inward.value, power_of_two(shift));
    var v = y;
    for (var power = 1u; power < params.passage.petals; power++) {
        v = times(v, y);
    }
    let s = times(pole, reciprocal(v));
    let hidden = times(real(f32(shift) * petals), params.passage.ln_2);
    let entry = time_at(form, s, v, orders);

    let sense = select(1.0, -1.0, rough(tau).y < 0.0);
    let first = select(0.0, 1.0, rough(times(tau, s)).y * sense >= 0.0);
    let whole_turn = rescaled(turned(params.passage.turn), sense);
    let facing = times(rescaled(s, 2.0 * first - 1.0), params.passage.inverse_edge);
    let log_s = logarithm(facing, plus(facing, real(-1.0)));
    var time = times_plus(hidden, inverse_tau, times_plus(b, log_s, entry.value));
    time = times_plus(rescaled(whole_turn, -first), plus(inverse_tau, rescaled(b, -0.5)), time);

    let side = select(1.0, -1.0, rough(time).y < 0.0);
    let circles_both = side != sense;
    let turn = times(whole_turn, select(form.weight, inverse_tau, circles_both));
    let height = plus(imaginary_part(rescaled(time, side)), -params.passage.edge);
    var turns = Complex();
    if rough(height).x > 0.0 {
        let progress = imaginary_part(rescaled(turn, side));
        if rough(progress).x * MAX_ITERATIONS < rough(height).x {
            return params.limit;
        }
        turns = -floored(times(-height, reciprocal(progress)));
    }
    time = times_plus(-turns, turn, time);
    let steps = floored(-plus(time, params.passage.edge));
    if rough(steps).x * f32(params.passage.iterations) > MAX_ITERATIONS {
        return params.limit;
    } else if !(rough(steps).x > 0.0) {
        return Count();
    }
    time = plus(time, steps);

    var exit_log = from_rough(rough_logarithm(-rough(time) * rough(params.passage.inverse_edge).x));
    var exit = entry;
    for (var number = 0u; number < EXIT_ROUNDS; number++) {
        let exit_s = times(exponential(exit_log), -params.passage.edge);
        exit = time_at(form, exit_s, times(pole, reciprocal(exit_s)), min(orders, 1u << number));
        let miss = plus(time, -times_plus(b, exit_log, exit.value));
        exit_log = plus(exit_log, from_rough(rough_quotient(rough(miss), exit.rate)));
    }
    let swept_turns = plus(rescaled(turns, f32(circles_both)), real(0.5 * first));
    let swept = times_plus(swept_turns, whole_turn, plus(exit_log, -log_s));
    let exit_y = times(y, exponential(times(swept, -params.passage.inverse_petals)));
    let exit_x = series_between(params.passage.series.z, params.passage.series.w, exit_y, parameter, orders);
    let exit_w = times_plus(exit_x.value, params.passage.size, centre);
    (*point).delta = exit_w;
    (*point).delta_exponent = 0;

    let outward = rough_quotient(complex_product(exit_x.derivative, rough(exit_y)), exit.rate);
    let rate = rough_exp(complex_product(entry.rate, inward.derivative), shift);
    let ratio = rough_exp(rough_quotient(complex_product(outward, rate.mantissa), rough(y)), rate.exponent);
    let dz_dz1_squared = dot(ratio.mantissa, ratio.mantissa) * norm_squared(exit_w) / norm_squared(w);
    multiply_dz_dz1_squared(point, dz_dz1_squared, 2 * ratio.exponent);
    if DETAIL {
        let turning = (rough(turns).x + first) * rough(whole_turn);
        let delay = entry.by_tau - exit.by_tau - rough(hidden) + turning;
        let late = complex_product(complex_product(outward, delay), rough(inverse_tau));
        let speed = complex_product(rough(step_at(params.passage.first_step + POINT_ROW * PASSAGE_ORDERS + 1u)), rough(parameter));
        let carried_speed = complex_product(speed, ratio.mantissa) * power_of_two(ratio.exponent);
        let moves = speed - carried_speed - late * (rough(params.passage.size).x / petals);
        let exp_gap = rough_exp(rough(gap) * select(1.0, 2.0, params.passage.petals == 1u), 0);
        let added = rough_exp(rough_quotient(moves, exp_gap.mantissa), -exp_gap.exponent);
        let dz_dc = (*point).dz_dc;
        let carried = rough_exp(complex_product(dz_dc.mantissa, ratio.mantissa), dz_dc.exponent + ratio.exponent);
        let top = max(added.exponent, carried.exponent);
        let sum = added.mantissa * power_of_two(added.exponent - top) + carried.mantissa * power_of_two(carried.exponent - top);
        (*point).dz_dc = rough_exp(sum, top);
    }
    return count_of(times(steps, from_site(vec2(params.passage.iterations, 0))));
}
