// Takes a point through a gate in one jump. Twin: `engine/perturbation/cpu/gate.rs`, which
// explains it.

import package::arithmetic::{
    Complex, floored, from_rough, from_site, imaginary_part, plus, rescaled, rough, times, times_plus, turned,
};
import package::constants::{DETAIL, EXIT_ROUNDS, GATE_ORDERS, MIN_V_OCTAVES, MAX_ITERATIONS};
import package::kernel::{State, multiply_gain};
import package::pages::step_at;
import package::perturbation::functions::{
    exponential, logarithm, real, reciprocal, rough_logarithm, rough_quotient, square_root,
};
import package::perturbation::renormalised::{AT_GATE, moved};
import package::perturbation::wide::{Wide, in_units_of, norm_squared};
import package::sample::{Count, complex_product, exponent_of, power_of_two};
import package::slope::{ZERO_EXPONENT, scaled};
import package::uniforms::params;

// Twin: `engine/perturbation/gpu/params.rs`. The rows lie after the orbit's steps.
struct Gate {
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

const RATE_ROW = 0u;
const POINT_ROW = 1u;
const POLE_ROW = 2u;
const B_ROW = 3u;

// The normal form of one point.
struct Form {
    parameter: Complex,
    tau: Complex,
    b: Complex,
    // 1/τ − b
    weight: Complex,
}

struct SeriesValue {
    value: Complex,
    slope: vec2<f32>,
}

// The time at some s, less `b·log s`.
struct Time {
    value: Complex,
    rate: vec2<f32>,
    by_tau: vec2<f32>,
}

// It never underflows.
fn magnitude(z: vec2<f32>) -> f32 {
    let exponent = exponent_of(z);
    return length(z * power_of_two(-exponent)) * power_of_two(exponent);
}

// Zero if the gate is not for this point.
fn gate_size_squared(offset: Wide, plane: u32) -> f32 {
    let gap = magnitude(rough(moved(params.gate.gap, offset, plane)));
    return select(0.0, norm_squared(params.gate.size), plane == params.gate.plane && gap <= params.gate.widest);
}

fn coefficient(row: u32, parameter: Complex, orders: u32) -> Complex {
    let first = params.gate.first_step + row * GATE_ORDERS;
    var sum = step_at(first + orders - 1u);
    for (var order = orders - 1u; order > 0u; order--) {
        sum = times_plus(sum, parameter, step_at(first + order - 1u));
    }
    return sum;
}

fn series_between(first: u32, end: u32, x: Complex, parameter: Complex, orders: u32) -> SeriesValue {
    var sum = Complex();
    var slope = vec2(0.0);
    for (var row = end; row > first; row--) {
        sum = times_plus(sum, x, coefficient(row - 1u, parameter, orders));
        slope = complex_product(slope, rough(x)) + rough(sum);
    }
    return SeriesValue(times(sum, x), slope);
}

fn time_at(form: Form, s: Complex, v: Complex, orders: u32) -> Time {
    let rise = times(form.tau, s);
    let whole = plus(rise, real(1.0));
    let whole_log = logarithm(whole, rise);
    let share = rough_quotient(rough(rise), rough(whole));
    let rest = series_between(params.gate.series.x, params.gate.series.y, v, form.parameter, orders);
    let rate = complex_product(rough(form.weight), share) + rough(form.b) - complex_product(rough(v), rest.slope);
    return Time(times_plus(form.weight, whole_log, rest.value), rate, share - rough(whole_log));
}

// Of a whole number below 2⁶⁴.
fn count_of(whole: Complex) -> Count {
    let high = floored(rescaled(whole, power_of_two(-32)));
    let rest = plus(whole, rescaled(high, -power_of_two(32)));
    let middle = floored(rescaled(rest, power_of_two(-16)));
    let low = plus(rest, rescaled(middle, -power_of_two(16)));
    return Count((u32(rough(middle).x) << 16u) + u32(round(rough(low).x)), u32(rough(high).x));
}

// Returns the iterations passed.
fn cross_gate(point: ptr<function, State>, offset: Wide) -> Count {
    (*point).entry -= AT_GATE;
    let orders = params.gate.orders;
    let petals = f32(params.gate.petals);
    let gap = moved(params.gate.gap, offset, params.gate.plane);
    let width = magnitude(rough(gap));
    if width < params.gate.narrowest {
        return params.limit;
    }
    var parameter = times(gap, params.gate.inverse_unit);
    if params.gate.petals == 1u {
        parameter = square_root(parameter);
    }
    let tau = times(parameter, coefficient(RATE_ROW, parameter, orders));
    let inverse_tau = reciprocal(tau);
    let b = coefficient(B_ROW, parameter, orders);
    let form = Form(parameter, tau, b, plus(inverse_tau, -b));
    let margin = (params.gate.gap_error / width + params.gate.margin) * magnitude(rough(inverse_tau));
    if max(rough(inverse_tau).x, -rough(form.weight).x) > margin {
        (*point).gain_exponent = ZERO_EXPONENT;
        return Count(1u, 0u);
    }

    let centre = coefficient(POINT_ROW, parameter, orders);
    let pole = coefficient(POLE_ROW, parameter, orders);
    let w = in_units_of(Wide((*point).delta, (*point).delta_exponent), 0);
    let x = times(plus(w, -centre), params.gate.inverse_size);
    let inward = series_between(params.gate.series.y, params.gate.series.z, x, parameter, orders);
    let octaves = max(i32(floor(MIN_V_OCTAVES / petals)) - exponent_of(rough(inward.value)), 0);
    let y = rescaled(inward.value, power_of_two(octaves));
    var v = y;
    for (var power = 1u; power < params.gate.petals; power++) {
        v = times(v, y);
    }
    let s = times(pole, reciprocal(v));
    let hidden = times(real(f32(octaves) * petals), params.gate.ln_2);
    let entry = time_at(form, s, v, orders);

    let sense = select(1.0, -1.0, rough(tau).y < 0.0);
    let first = select(0.0, 1.0, rough(times(tau, s)).y * sense >= 0.0);
    let whole_turn = rescaled(turned(params.gate.turn), sense);
    let facing = times(rescaled(s, 2.0 * first - 1.0), params.gate.inverse_edge);
    let log_s = logarithm(facing, plus(facing, real(-1.0)));
    var time = times_plus(hidden, inverse_tau, times_plus(b, log_s, entry.value));
    time = times_plus(rescaled(whole_turn, -first), plus(inverse_tau, rescaled(b, -0.5)), time);

    let side = select(1.0, -1.0, rough(time).y < 0.0);
    let circles_both = side != sense;
    let turn = times(whole_turn, select(form.weight, inverse_tau, circles_both));
    let height = plus(imaginary_part(rescaled(time, side)), -params.gate.edge);
    var turns = Complex();
    if rough(height).x > 0.0 {
        let progress = imaginary_part(rescaled(turn, side));
        if rough(progress).x * MAX_ITERATIONS < rough(height).x {
            return params.limit;
        }
        turns = -floored(times(-height, reciprocal(progress)));
    }
    time = times_plus(-turns, turn, time);
    let steps = floored(-plus(time, params.gate.edge));
    if rough(steps).x * f32(params.gate.iterations) > MAX_ITERATIONS {
        return params.limit;
    } else if !(rough(steps).x > 0.0) {
        return Count();
    }
    time = plus(time, steps);

    var exit_log = from_rough(rough_logarithm(-rough(time) * rough(params.gate.inverse_edge).x));
    var exit = entry;
    for (var number = 0u; number < EXIT_ROUNDS; number++) {
        let exit_s = times(exponential(exit_log), -params.gate.edge);
        exit = time_at(form, exit_s, times(pole, reciprocal(exit_s)), min(orders, 1u << number));
        let miss = plus(time, -times_plus(b, exit_log, exit.value));
        exit_log = plus(exit_log, from_rough(rough_quotient(rough(miss), exit.rate)));
    }
    let swept_turns = plus(rescaled(turns, f32(circles_both)), real(0.5 * first));
    let swept = times_plus(swept_turns, whole_turn, plus(exit_log, -log_s));
    let exit_y = times(y, exponential(times(swept, -params.gate.inverse_petals)));
    let exit_x = series_between(params.gate.series.z, params.gate.series.w, exit_y, parameter, orders);
    let exit_w = times_plus(exit_x.value, params.gate.size, centre);
    (*point).delta = exit_w;
    (*point).delta_exponent = 0;

    let outward = rough_quotient(complex_product(exit_x.slope, rough(exit_y)), exit.rate);
    let rate = scaled(complex_product(entry.rate, inward.slope), octaves);
    let ratio = scaled(rough_quotient(complex_product(outward, rate.mantissa), rough(y)), rate.exponent);
    let gain = dot(ratio.mantissa, ratio.mantissa) * norm_squared(exit_w) / norm_squared(w);
    multiply_gain(point, gain, 2 * ratio.exponent);
    if DETAIL {
        let turning = (rough(turns).x + first) * rough(whole_turn);
        let delay = entry.by_tau - exit.by_tau - rough(hidden) + turning;
        let late = complex_product(complex_product(outward, delay), rough(inverse_tau));
        let speed = complex_product(rough(step_at(params.gate.first_step + POINT_ROW * GATE_ORDERS + 1u)), rough(parameter));
        let carried_speed = complex_product(speed, ratio.mantissa) * power_of_two(ratio.exponent);
        let moves = speed - carried_speed - late * (rough(params.gate.size).x / petals);
        let wide_gap = scaled(rough(gap) * select(1.0, 2.0, params.gate.petals == 1u), 0);
        let added = scaled(rough_quotient(moves, wide_gap.mantissa), -wide_gap.exponent);
        let slope = (*point).slope;
        let carried = scaled(complex_product(slope.mantissa, ratio.mantissa), slope.exponent + ratio.exponent);
        let top = max(added.exponent, carried.exponent);
        let sum = added.mantissa * power_of_two(added.exponent - top) + carried.mantissa * power_of_two(carried.exponent - top);
        (*point).slope = scaled(sum, top);
    }
    return count_of(times(steps, from_site(vec2(params.gate.iterations, 0))));
}
