// z²+c in floats. The module `arithmetic` is a rung's file. `engine/direct` writes the module
// `unrolled`, whose `take_block` is `BLOCK` steps.

import package::arithmetic::{Real, add, leading, real, square_plus};
import package::constants::{BLOCK, DETAIL, ESCAPE_RADIUS, LIMIT_REACHED, NOT_COMPUTED};
import package::limbs::double::{Double, double_dot};
import package::limbs::exact::fast_two_sum;
import package::rough_exp::{FIRST_DERIVATIVE, RoughExp, detail_from_dz_dc, next_dz_dc};
import package::sample::{Count, Detail, Sample, count_plus, escaped, steps_until, unescaped};
import package::uniforms::{opaque, params};
import package::unrolled::take_block;

// Twin: `engine/direct/mod.rs`. A rung takes as many of the origin's limbs as it needs.
struct Params {
    origin_re: vec4<f32>,
    origin_im: vec4<f32>,
    julia_re: vec4<f32>,
    julia_im: vec4<f32>,
    across_re: Double,
    across_im: Double,
    up_re: Double,
    up_im: Double,
    pixel: RoughExp,
    limit: Count,
}

struct Complex {
    re: Real,
    im: Real,
}

struct Orbit {
    z: Complex,
    dz_dc: RoughExp,
}

struct State {
    orbit: Orbit,
    c: Complex,
    count: Count,
}

// An f32 cannot hold every i32, but two can.
fn double_from_integer(number: i32) -> Double {
    let high = (number + 0x40) & ~0x7f;
    return fast_two_sum(f32(high), f32(number - high));
}

// Two limbs place any site to far less than a pixel, whatever the rung.
fn start(site: vec2<i32>) -> State {
    let i = double_from_integer(site.x);
    let j = double_from_integer(site.y);
    let re = real(vec4(double_dot(params.across_re, i, params.up_re, j), 0.0, 0.0));
    let im = real(vec4(double_dot(params.up_im, j, params.across_im, i), 0.0, 0.0));
    let point = Complex(add(real(params.origin_re), re), add(real(params.origin_im), im));
    // Given a zero that it can see, Mesa spends minutes folding it into the loop.
    let zero = real(vec4(bitcast<f32>(opaque().y)));
    var state = State(Orbit(Complex(zero, zero), FIRST_DERIVATIVE), point, Count());
    @if(JULIA) {
        state.orbit.z = point;
        state.c = Complex(real(params.julia_re), real(params.julia_im));
    }
    return state;
}

fn rough(z: Complex) -> vec2<f32> {
    return vec2(leading(z.re), leading(z.im));
}

fn take_step(orbit: Orbit, c: Complex) -> Orbit {
    var dz_dc = orbit.dz_dc;
    if DETAIL {
        dz_dc = next_dz_dc(dz_dc, RoughExp(rough(orbit.z), 0));
    }
    return Orbit(square_plus(orbit.z, c), dz_dc);
}

fn is_outside(z: Complex) -> bool {
    let near = rough(z);
    return dot(near, near) > ESCAPE_RADIUS * ESCAPE_RADIUS;
}

// The end of a block. A point that escapes in it overflows, and fast math may turn that into any
// number. So `take_block` ORs together the `bits_of` z while they are still finite.
struct BlockEnd {
    orbit: Orbit,
    bits: u32,
}

fn bits_of(z: Complex) -> u32 {
    return bitcast<u32>(leading(z.re)) | bitcast<u32>(leading(z.im));
}

// The bit of an f32's exponent that is set from a magnitude of 2.
const AT_LEAST_TWO = 0x40000000u;

// A point's way through one pass.
struct Run {
    orbit: Orbit,
    steps: u32,
    outside: bool,
}

fn step_by_step(from_here: Run, c: Complex, end: u32) -> Run {
    var run = from_here;
    for (; run.steps < end && !run.outside; run.steps++) {
        run.orbit = take_step(run.orbit, c);
        run.outside = is_outside(run.orbit.z);
    }
    return run;
}

// Stops before the block in which a part of z reaches 2, after which the point soon escapes.
fn block_by_block(from_here: Run, c: Complex, end: u32) -> Run {
    var run = from_here;
    for (; run.steps < end && !run.outside; run.steps += BLOCK) {
        let next = take_block(run.orbit, c);
        if (next.bits & AT_LEAST_TWO) != 0u {
            break;
        }
        run.orbit = next.orbit;
    }
    return run;
}

// Blocks start at multiples of their length, so the budget changes no rounding.
fn advance(state: ptr<function, State>, budget: u32) -> Sample {
    let c = (*state).c;
    let rounded_budget = (budget + BLOCK - 1u) / BLOCK * BLOCK;
    let steps = steps_until((*state).count, params.limit, rounded_budget);
    var run = Run((*state).orbit, 0u, false);
    @if(JULIA) { run.outside = is_outside(run.orbit.z); }
    // In a shallow view most points escape long before a long block would end.
    if BLOCK > 16u && all((*state).count == Count()) {
        run = step_by_step(run, c, min(BLOCK, steps));
    }
    if BLOCK > 1u {
        run = block_by_block(run, c, steps / BLOCK * BLOCK);
    }
    run = step_by_step(run, c, steps);
    let count = count_plus((*state).count, run.steps);
    (*state).orbit = run.orbit;
    (*state).count = count;
    if run.outside {
        return escaped(count, rough(run.orbit.z));
    }
    return unescaped(select(NOT_COMPUTED, LIMIT_REACHED, all(count == params.limit)));
}

fn detail(state: ptr<function, State>) -> Detail {
    return detail_from_dz_dc(rough((*state).orbit.z), (*state).orbit.dz_dc, params.pixel);
}
