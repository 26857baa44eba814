// The perturbation step and its error budget, for the engine and the tracer alike.
// `orbit/bla/map.rs` derives a BLA step's error, and `engine/perturbation/budget.rs` the budget.
//
// `engine/perturbation/gpu/table.rs` writes the module `pages`, which binds the BLA table and the
// orbit in as many buffers as they need, and has `bla_at(index)` and `step_at(index)`.

import package::arithmetic::{Complex, from_rough, from_site, plus, rough, times_plus};
import package::constants::{
    ERROR_POWER, LOG2_BUDGET_RESERVE, LOG2_MAX_BUDGET_USED, LOG2_MIN_ERROR, LOG2_SHIFT_BUDGET,
    SERIES_BITS,
};
import package::pages::bla_at;
import package::perturbation::float_exp::{ComplexExp, exp_plus, exp_times};
import package::sample::{complex_product, power_of_two};
import package::uniforms::params;

// Twin: `orbit/bla_table.rs`.
struct BlaStep {
    z: Complex,
    a: Complex,
    b: Complex,
    series: array<vec4<f32>, 2>,
    z_exponent: i32,
    a_exponent: i32,
    b_exponent: i32,
    next: u32,
    log2_nonlinearity_u: f32,
    log2_nonlinearity_c: f32,
    iteration: vec2<u32>,
    first_step: u32,
    steps: u32,
    log2_min_z: f32,
    padding: u32,
}

// Twin: `engine/perturbation/gpu/julia.rs`. `engine/perturbation/julia.rs` explains it.
struct JuliaParams {
    c_offset: Complex,
    c_offset_exponent: i32,
    // The length of that offset, in pixels of c.
    c_pixels: f32,
    log2_c_pitch: f32,
    // Where the orbit of the view's centre begins and ends in the BLA table.
    first_entry: u32,
    ending: u32,
    first_growth: i32,
    interior_bound: f32,
    count_power: f32,
}

// Whether an entry holds the last value of an orbit.
fn is_ending(entry: u32) -> bool {
    @if(!JULIA) return entry == params.ending;
    @if(JULIA) return entry == params.ending || entry == params.julia.ending;
}

// log₂ of the relative error that the first BLA step may have, so many `pixels` from the reference.
fn tolerance_at(pixels: f32) -> f32 {
    return LOG2_SHIFT_BUDGET - log2(pixels);
}

// The budget used by a point that comes back to the reference, and then seems to be two to the
// power `log2_pixels` from it.
fn used_on_return(tolerance: f32, log2_pixels: f32) -> f32 {
    return exp2(clamp(tolerance + log2_pixels + LOG2_BUDGET_RESERVE - LOG2_SHIFT_BUDGET, 0.0, LOG2_MAX_BUDGET_USED));
}

// log₂ of the greatest N_u·|u|, and of the greatest N_c·|δc|, that the next BLA step may have.
fn allowed_by(tolerance: f32, budget_used: f32) -> vec2<f32> {
    let error = max(tolerance - log2(budget_used), LOG2_MIN_ERROR);
    return vec2(min(error / ERROR_POWER, error + SERIES_BITS), error);
}

fn log2_nonlinearities(entry: u32) -> vec2<f32> {
    return vec2(bla_at(entry).log2_nonlinearity_u, bla_at(entry).log2_nonlinearity_c);
}

// log₂ of the allowed error over a step's own, from how far its two terms are below what is
// allowed.
fn slack_of(spare: vec2<f32>) -> f32 {
    return min(spare.x * ERROR_POWER, spare.y);
}

// How much of the budget a step with this slack uses.
fn budget_share(slack: f32) -> f32 {
    return exp2(-min(slack, 64.0));
}

// Z at the start of an entry.
fn reference_of(entry: u32) -> ComplexExp {
    return ComplexExp(bla_at(entry).z, bla_at(entry).z_exponent);
}

// `(2Z + δ)·δ + δc`, where z is Z + δ.
fn single_step(reference: Complex, z: Complex, delta: Complex, offset: Complex) -> Complex {
    return times_plus(plus(reference, z), delta, offset);
}

// `u = (2Z + δ)·δ`, with which a BLA step begins.
fn first_step(reference: ComplexExp, z: ComplexExp, delta: ComplexExp) -> ComplexExp {
    return exp_times(exp_plus(reference, z), delta);
}

// The v of a BLA step's series.
fn series_argument(bla: BlaStep, u: ComplexExp) -> vec2<f32> {
    return rough(u.mantissa) * power_of_two(u.exponent + i32(floor(bla.log2_nonlinearity_u)));
}

// The series less its leading 1, with each term weighted.
fn series(bla: BlaStep, v: vec2<f32>, weights: vec4<f32>) -> vec2<f32> {
    var sum = complex_product(bla.series[1].zw * weights.w, v);
    sum = complex_product(sum + bla.series[1].xy * weights.z, v);
    sum = complex_product(sum + bla.series[0].zw * weights.y, v);
    return complex_product(sum + bla.series[0].xy * weights.x, v);
}

// The derivative of u times the series, less its leading 1.
fn series_derivative(bla: BlaStep, v: vec2<f32>) -> vec2<f32> {
    return series(bla, v, vec4(2.0, 3.0, 4.0, 5.0));
}

// `a·u·(1 + c₁v + …) + b·δc`, which is δ at the end of a BLA step. It is not normalised.
fn delta_after(bla: BlaStep, u: ComplexExp, v: vec2<f32>, offset: ComplexExp) -> ComplexExp {
    let correction = complex_product(rough(u.mantissa), series(bla, v, vec4(1.0)));
    let corrected = ComplexExp(plus(u.mantissa, from_rough(correction)), u.exponent);
    let by_offset = exp_times(ComplexExp(bla.b, bla.b_exponent), offset);
    return exp_plus(exp_times(ComplexExp(bla.a, bla.a_exponent), corrected), by_offset);
}

// A site's offset from the reference, over two to the power of the lattice's exponent.
fn site_offset(site: vec2<i32>) -> Complex {
    let row = times_plus(from_site(vec2(site.y, 0)), params.up, params.origin);
    return times_plus(from_site(vec2(site.x, 0)), params.across, row);
}
