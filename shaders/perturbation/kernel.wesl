// Perturbation for one point. Twin: `engine/perturbation/cpu/kernels.rs`. A step of the runner's
// budget is one move: a BLA step, a walk through one leaf, some steps in the tower, or a jump.

import package::arithmetic::{
    Complex, EMPTY_PRODUCT, Product, Size, factors_of, grown, plus, rough, size_of,
};
import package::constants::{
    DETAIL, ESCAPE_RADIUS, INTERIOR, LIMIT_REACHED, LOG2_INTERIOR_BOUND, MAX_JUMPS, NOT_COMPUTED,
    ZERO_EXPONENT,
};
import package::pages::{bla_at, step_at};
import package::perturbation::attracting_cycle::search_for_cycle;
import package::perturbation::checkpoint::Checkpoint;
import package::perturbation::derivative::{addend_to, derivative_from, dz_dc_of, next_derivative};
import package::perturbation::float_exp::{
    ComplexExp, exp_plus, in_units_of, log2_norm, norm_squared, normalised,
};
import package::perturbation::functions::Constants;
import package::perturbation::jump::{JumpParams, jump};
import package::perturbation::step::{
    BlaStep, JuliaParams, allowed_by, budget_share, delta_after, first_step, is_ending,
    log2_nonlinearities, reference_of, series_argument, series_derivative, single_step, site_offset,
    slack_of, tolerance_at,
};
import package::perturbation::tower::{
    AT_JUMP, IN_TOWER, TO_SEARCH, climb, enter_tower, is_inside, z_of,
};
import package::rough_exp::{
    FIRST_DERIVATIVE, MAX_EXPONENT, RoughExp, detail_from_dz_dc, stepped_derivative,
};
import package::sample::{
    Count, Detail, Sample, complex_product, count_plus, escaped, power_of_two, steps_until,
    unescaped,
};
import package::uniforms::params;

// Twin: `engine/perturbation/gpu/params.rs`.
struct Params {
    origin: Complex,
    across: Complex,
    up: Complex,
    julia: JuliaParams,
    jumps: array<JumpParams, MAX_JUMPS>,
    constants: Constants,
    pixel: RoughExp,
    limit: Count,
    exponent: i32,
    density: f32,
    margin: f32,
    budget_used: f32,
    ending: u32,
    level_count: u32,
    jump_count: u32,
    tail: u32,
    starts_inside: u32,
    // Whether any level's cardioid is in sight, and the least growth that any level admits.
    has_inside: u32,
    min_growth: f32,
    // Points step in the tower, and jump or seek a cycle, only in moves whose numbers have none of
    // these bits. Neighbours then wait for each other, and do it together.
    tower_moves: u32,
    jump_moves: u32,
    search_moves: u32,
}

struct State {
    delta: Complex,
    offset: Complex,
    dz_dc: RoughExp,
    // Iterations done before the last rebase.
    count: Count,
    delta_exponent: i32,
    offset_exponent: i32,
    // |dz/dz₁|², which falls towards zero inside the set.
    dz_dz1_squared: f32,
    dz_dz1_exponent: i32,
    // How much of the error budget is used, from 1 up. In the tower it is instead one plus the steps
    // really taken there.
    budget_used: f32,
    // The longest BLA step from where the point is, or from `IN_TOWER` up the index of its level.
    entry: u32,
    // The last two checkpoints. The older is always at least a tail ago.
    @if(CHECKPOINTS) newer: Checkpoint,
    @if(CHECKPOINTS) older: Checkpoint,
    // The error budget's tolerance, and the highest log₂|dz/dz₁|² that a review has seen.
    @if(JULIA) tolerance: f32,
    @if(JULIA) peak_growth: f32,
}

const ESCAPE_SQUARED = ESCAPE_RADIUS * ESCAPE_RADIUS;
// The entry of a Julia set's point before its first move.
const NOT_STARTED = IN_TOWER - 1u;

fn start(site: vec2<i32>) -> State {
    let offset = normalised(ComplexExp(site_offset(site), params.exponent));
    var point: State;
    point.offset = offset.mantissa;
    point.offset_exponent = offset.exponent;
    point.delta_exponent = ZERO_EXPONENT;
    point.dz_dc = FIRST_DERIVATIVE;
    point.dz_dz1_squared = 1.0;
    point.budget_used = params.budget_used;
    let pixels = pixels_to(offset);
    @if(JULIA) {
        set_delta(&point, offset);
        point.offset = params.julia.c_offset;
        point.offset_exponent = params.julia.c_offset_exponent;
        point.dz_dz1_exponent = params.julia.first_growth;
        point.peak_growth = f32(params.julia.first_growth);
        point.tolerance = tolerance_at(pixels + params.margin);
        point.entry = NOT_STARTED;
    }
    @if(!JULIA) if params.has_inside != 0u && is_inside(offset, pixels) {
        // Its first review finds it interior.
        point.entry = IN_TOWER;
        point.dz_dz1_exponent = ZERO_EXPONENT;
    } else if params.starts_inside != 0u {
        enter_tower(&point, pixels);
    }
    return point;
}

// The point's distance from the reference, in pixels.
fn pixels_to(offset: ComplexExp) -> f32 {
    return length(rough(offset.mantissa)) * power_of_two(offset.exponent - params.exponent) * params.density;
}

fn set_delta(point: ptr<function, State>, value: ComplexExp) {
    let delta = normalised(value);
    (*point).delta = delta.mantissa;
    (*point).delta_exponent = delta.exponent;
}

fn multiply_dz_dz1_squared(point: ptr<function, State>, factor: f32, exponent: i32) {
    let bits = bitcast<u32>((*point).dz_dz1_squared * factor);
    (*point).dz_dz1_squared = bitcast<f32>((bits & 0x7fffffu) | 0x3f800000u);
    (*point).dz_dz1_exponent += exponent + i32(bits >> 23u) - 127;
}

// Each step multiplies |dz/dz₁|² by four times its size.
fn multiply_by_leaf(point: ptr<function, State>, sizes: Product, steps: u32) {
    let factors = factors_of(sizes);
    multiply_dz_dz1_squared(point, factors.x, i32(factors.y) + 2 * i32(steps));
}

fn log2_dz_dz1_squared(point: ptr<function, State>) -> f32 {
    return log2((*point).dz_dz1_squared) + f32((*point).dz_dz1_exponent);
}

@if(CHECKPOINTS)
fn checkpoint_of(point: ptr<function, State>) -> Checkpoint {
    let z = z_of(point);
    return Checkpoint(z.mantissa, (*point).count, z.exponent, log2_dz_dz1_squared(point));
}

@if(!JULIA)
fn is_interior(point: ptr<function, State>, count: f32) -> bool {
    // An f32 counts no further, and the iterations are at least as many.
    let is_counted = (*point).entry >= IN_TOWER && (*point).budget_used < power_of_two(24);
    let taken = select(count, (*point).budget_used, is_counted);
    return log2_dz_dz1_squared(point) + 4.0 * log2(taken) < 2.0 * LOG2_INTERIOR_BOUND;
}

@if(JULIA)
fn is_interior(point: ptr<function, State>, count: f32) -> bool {
    let growth = log2_dz_dz1_squared(point);
    let log2_z = log2_norm(ComplexExp((*point).delta, (*point).delta_exponent));
    (*point).peak_growth = max((*point).peak_growth, growth - 2.0 * min(log2_z, 0.0));
    let fall = growth - (*point).peak_growth + params.julia.count_power * log2(max(count, 1.0));
    return fall < params.julia.interior_bound;
}

// Counts the iterations of a point that has been rebased or is in the tower, which may decide it.
fn review(point: ptr<function, State>, steps: Count) -> Sample {
    let z = ComplexExp((*point).delta, (*point).delta_exponent);
    set_delta(point, z);
    let count = count_plus((*point).count, steps.x) + Count(0u, steps.y);
    (*point).count = count;
    (*point).dz_dz1_exponent = min((*point).dz_dz1_exponent, MAX_EXPONENT);

    @if(CHECKPOINTS) if steps_until((*point).newer.iteration, count, params.tail) == params.tail {
        (*point).older = (*point).newer;
        (*point).newer = checkpoint_of(point);
    }

    let limit = params.limit;
    let is_within_limit = count.y < limit.y || (count.y == limit.y && count.x <= limit.x);
    let bare = rough(in_units_of(z, 0));
    if dot(bare, bare) > ESCAPE_SQUARED && is_within_limit {
        return escaped(count, bare);
    }
    if is_interior(point, f32(count.y) * power_of_two(32) + f32(count.x)) {
        return unescaped(INTERIOR);
    }
    return unescaped(select(LIMIT_REACHED, NOT_COMPUTED, is_within_limit && any(count != limit)));
}

// Takes single steps through a leaf, and returns the index reached. If that is short of the leaf's
// end, the point has escaped or is near zero, and its δ holds z.
fn walk(point: ptr<function, State>, exp_offset: ComplexExp, start: u32, end: u32) -> u32 {
    let offset = in_units_of(exp_offset, 0);
    var delta = in_units_of(ComplexExp((*point).delta, (*point).delta_exponent), 0);
    var at = start;
    var reference = step_at(at);
    var z = plus(reference, delta);
    var sizes = EMPTY_PRODUCT;
    var derivative = derivative_from((*point).dz_dc);
    let addend = addend_to(derivative, vec2(1.0, 0.0));
    var leaves = false;
    // There is no `break`, for the reason given in `take_move`.
    while at < end && !leaves {
        at++;
        let next = step_at(at);
        derivative = next_derivative(derivative, z, addend);
        delta = single_step(reference, z, delta, offset);
        if at < end {
            reference = next;
            z = plus(reference, delta);
            let size = size_of(z);
            sizes = grown(sizes, size);
            leaves = size < size_of(delta) || size > Size(ESCAPE_SQUARED);
        }
    }
    if leaves {
        delta = z;
    }
    if DETAIL {
        (*point).dz_dc = dz_dc_of(derivative);
    }
    multiply_by_leaf(point, sizes, min(at, end - 1u) - start);
    set_delta(point, ComplexExp(delta, 0));
    return at;
}

fn take_bla_step(point: ptr<function, State>, bla: BlaStep, z: ComplexExp, u: ComplexExp, offset: ComplexExp) {
    let v = series_argument(bla, u);
    set_delta(point, delta_after(bla, u, v, offset));

    let derivative = complex_product(rough(bla.a), series_derivative(bla, v) + vec2(1.0, 0.0));
    multiply_dz_dz1_squared(point, dot(derivative, derivative), 2 * bla.a_exponent);
    if DETAIL {
        let dz_dc = (*point).dz_dc;
        let carried = complex_product(complex_product(dz_dc.mantissa, rough(z.mantissa)), derivative);
        let exponent = dz_dc.exponent + z.exponent + 1 + bla.a_exponent;
        (*point).dz_dc = stepped_derivative(RoughExp(carried, exponent), RoughExp(rough(bla.b), bla.b_exponent));
    }
}

// `allowed` has the greatest log₂ N_u and log₂ N_c that the point's error budget allows.
fn slack_at(entry: u32, allowed: vec2<f32>) -> f32 {
    return slack_of(allowed - log2_nonlinearities(entry));
}

// Takes the longest BLA step that the point's error budget permits, or else walks. Returns the
// iteration of the orbit at which the point must be rebased, with z in its δ, or else zero.
fn take_move(point: ptr<function, State>, offset: ComplexExp, tolerance: f32) -> Count {
    var entry = (*point).entry;
    let delta = ComplexExp((*point).delta, (*point).delta_exponent);
    let reference = reference_of(entry);
    let z = exp_plus(reference, delta);
    let u = first_step(reference, z, delta);
    let allowed = allowed_by(tolerance, (*point).budget_used) - vec2(log2_norm(u), log2_norm(offset));

    // There is no `break`, since Mesa 22 forgets what a lane loaded in the turn in which it broke
    // out.
    var slack = slack_at(entry, allowed);
    var is_leaf = bla_at(entry).next == entry + 1u;
    while slack <= 0.0 && !is_leaf {
        entry++;
        slack = slack_at(entry, allowed);
        is_leaf = bla_at(entry).next == entry + 1u;
    }
    let bla = bla_at(entry);
    (*point).entry = bla.next;
    if slack > 0.0 {
        (*point).budget_used += budget_share(slack);
        take_bla_step(point, bla, z, u, offset);
    } else if bla.steps == 0u {
        // The repeat of a prefix has no steps, so the point goes to the prefix itself.
        set_delta(point, z);
        return bla.iteration;
    } else {
        let first = bla.first_step;
        let taken = walk(point, offset, first, first + bla.steps) - first;
        if taken < bla.steps {
            return count_plus(bla.iteration, taken);
        }
    }
    return select(Count(), bla_at(bla.next).iteration, arrive(point));
}

// Completes a move. If the point must be rebased, puts z in its δ and says so.
fn arrive(point: ptr<function, State>) -> bool {
    let reference = reference_of((*point).entry);
    let scale = max((*point).delta_exponent, reference.exponent);
    let delta = in_units_of(ComplexExp((*point).delta, (*point).delta_exponent), scale);
    let z = plus(in_units_of(reference, scale), delta);
    let size = norm_squared(z);
    multiply_dz_dz1_squared(point, size, 2 * scale + 2);
    let has_escaped = size * power_of_two(2 * scale) > ESCAPE_SQUARED;
    let leaves = is_ending((*point).entry) || has_escaped || size < norm_squared(delta);
    if leaves {
        (*point).delta = z;
        (*point).delta_exponent = scale;
    }
    return leaves;
}

fn advance(point: ptr<function, State>, budget: u32) -> Sample {
    let offset = ComplexExp((*point).offset, (*point).offset_exponent);
    @if(!JULIA) let pixels = pixels_to(offset);
    @if(!JULIA) let tolerance = tolerance_at(pixels + params.margin);
    @if(JULIA) let pixels = params.julia.c_pixels;
    @if(JULIA) let tolerance = (*point).tolerance;
    var sample = Sample();
    for (var moves = 0u; moves < budget && sample.status == NOT_COMPUTED; moves++) {
        var steps = Count();
        var starts_rebased = false;
        @if(JULIA) if (*point).entry == NOT_STARTED {
            (*point).entry = params.julia.first_entry;
            starts_rebased = arrive(point);
        }
        let entry = (*point).entry;
        if starts_rebased {
            (*point).entry = 0u;
        } else if entry < IN_TOWER {
            steps = take_move(point, offset, tolerance);
            (*point).entry = select((*point).entry, 0u, any(steps != Count()));
        } else if entry < IN_TOWER + AT_JUMP {
            if (moves & params.tower_moves) == 0u {
                steps = climb(point, offset, pixels, tolerance);
            }
        } else if entry < IN_TOWER + TO_SEARCH {
            @if(JUMP) if (moves & params.jump_moves) == 0u {
                steps = jump(point, offset);
            }
        } else if (moves & params.search_moves) == 0u && search_for_cycle(point, offset) {
            sample = unescaped(INTERIOR);
        }
        if any(steps != Count()) || starts_rebased {
            sample = review(point, steps);
            // The tracer cannot jump, so no earlier checkpoint may be left.
            @if(CHECKPOINTS) if entry >= IN_TOWER + AT_JUMP {
                (*point).newer = checkpoint_of(point);
                (*point).older = (*point).newer;
            }
            if entry < IN_TOWER && sample.status == NOT_COMPUTED {
                enter_tower(point, pixels);
            }
        }
    }
    return sample;
}

fn is_second_kind(point: ptr<function, State>) -> bool {
    return (*point).entry >= IN_TOWER;
}

fn detail(point: ptr<function, State>) -> Detail {
    let z = in_units_of(ComplexExp((*point).delta, (*point).delta_exponent), 0);
    return detail_from_dz_dc(rough(z), (*point).dz_dc, params.pixel);
}
