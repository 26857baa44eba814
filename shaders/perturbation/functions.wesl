// Elementary functions in the full precision. Twin: `engine/perturbation/cpu/functions.rs`.

import package::arithmetic::{
    Complex, floored, from_rough, plus, rescaled, rough, times, times_plus, turned,
};
import package::perturbation::float_exp::norm_squared;
import package::sample::{complex_product, exponent_of, power_of_two};
import package::uniforms::params;

// Those that no f32 can hold: ln 2, 2π, 1/2π and 1/9!. Twin: `engine/perturbation/gpu/params.rs`.
struct Constants {
    ln_2: Complex,
    turn: Complex,
    inverse_turn: Complex,
    inverse_factorial: Complex,
}

fn real(x: f32) -> Complex {
    return from_rough(vec2(x, 0.0));
}

fn rough_quotient(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    let scale = power_of_two(-exponent_of(b));
    let unit = b * scale;
    return complex_product(a, vec2(unit.x, -unit.y)) * (scale / dot(unit, unit));
}

// Takes the quotient in f32, and adds the first two terms of what that misses.
fn reciprocal(z: Complex) -> Complex {
    let guess = from_rough(rough_quotient(vec2(1.0, 0.0), rough(z)));
    let miss = times_plus(-z, guess, real(1.0));
    return times_plus(plus(miss, from_rough(complex_product(rough(miss), rough(miss)))), guess, guess);
}

fn rough_logarithm(z: vec2<f32>) -> vec2<f32> {
    // A driver's atan2 may have only 12 bits, or none on an axis.
    let half = (abs(z.y) - abs(z.x)) / (sqrt(2.0 * dot(z, z)) + abs(z.y) + abs(z.x));
    let quarter = half / (sqrt(half * half + 1.0) + 1.0);
    let square = -quarter * quarter;
    let series = (((square / 9.0 + 1.0 / 7.0) * square + 0.2) * square + 1.0 / 3.0) * square + 1.0;
    let first = 4.0 * series * quarter + radians(45.0);
    let upper = select(first, radians(180.0) - first, z.x < 0.0);
    return vec2(0.5 * log(dot(z, z)), select(upper, -upper, z.y < 0.0));
}

// `eˣ − 1`, for |x| up to 4. The series is taken times 9!, which makes its coefficients exact.
fn exp_less_one(x: Complex) -> Complex {
    let small = rescaled(x, power_of_two(-6));
    var sum = Complex();
    var weight = 1.0;
    for (var power = 9u; power > 0u; power--) {
        sum = times(plus(sum, real(weight)), small);
        weight *= f32(power);
    }
    sum = times(sum, params.constants.inverse_factorial);
    for (var halvings = 0u; halvings < 6u; halvings++) {
        sum = times_plus(sum, sum, rescaled(sum, 2.0));
    }
    return sum;
}

fn exponential(x: Complex) -> Complex {
    let exponent = round(rough(x).x / log(2.0));
    let turns = floored(times_plus(turned(x), -params.constants.inverse_turn, real(0.5)));
    let rest = times_plus(turned(turns), -params.constants.turn, times_plus(real(-exponent), params.constants.ln_2, x));
    return rescaled(plus(exp_less_one(rest), real(1.0)), power_of_two(i32(exponent)));
}

// The principal logarithm of `whole`. Its `rise` over 1 keeps the precision of a small result.
fn logarithm(whole: Complex, rise: Complex) -> Complex {
    let exponent = exponent_of(rough(whole) * sqrt(2.0));
    let near = rescaled(whole, power_of_two(-exponent));
    let x = select(plus(near, real(-1.0)), rise, exponent == 0);
    let small = rough(x) - 0.5 * complex_product(rough(x), rough(x));
    let guess = from_rough(select(rough_logarithm(rough(near)), small, norm_squared(x) < power_of_two(-16)));
    let back = exp_less_one(-guess);
    let miss = times_plus(x, back, plus(x, back));
    let found = plus(guess, plus(miss, from_rough(-0.5 * complex_product(rough(miss), rough(miss)))));
    return times_plus(real(f32(exponent)), params.constants.ln_2, found);
}

// One of the two square roots, by two steps of Newton's method from that in f32.
fn square_root(z: Complex) -> Complex {
    let half_exponent = exponent_of(rough(z)) / 2;
    let near = rescaled(z, power_of_two(-2 * half_exponent));
    let larger = sqrt(0.5 * (length(rough(near)) + abs(rough(near).x)));
    let guess = vec2(larger, 0.5 * rough(near).y / larger);
    var root = from_rough(select(guess, guess.yx, rough(near).x < 0.0));
    for (var step = 0u; step < 2u; step++) {
        root = plus(root, from_rough(rough_quotient(rough(times_plus(-root, root, near)), 2.0 * rough(root))));
    }
    return rescaled(root, power_of_two(half_exponent));
}
