// Perturbation for one point. Twin: `engine/perturbation/cpu/kernels.rs`, which also has the
// constants. A step of the runner's budget is one leg: a jump, a walk through one leaf, as many
// steps in a plane, or a gate.

import package::arithmetic::{
    Complex, EMPTY_PRODUCT, Product, Size, factors_of, from_rough, from_site, grown, plus, rough,
    size_of, times_plus,
};
import package::constants::{
    DETAIL, ERROR_POWER, INTERIOR_OCTAVES, MAX_PLANES, ROUNDING_OCTAVES, SERIES_BITS,
    SHIFT_OCTAVES,
};
import package::pages::{jump_at, step_at};
import package::perturbation::attracting_cycle::search_for_cycle;
import package::perturbation::gate::{Gate, cross_gate};
import package::perturbation::renormalised::{
    AT_GATE, IN_PLANE, Plane, TO_SEARCH, enter_plane, iterate_renormalised,
};
import package::perturbation::table::{Jump, series};
import package::perturbation::wide::{
    Wide, in_units_of, norm_squared, normalised, octaves, wide_plus, wide_times,
};
import package::sample::{
    Count, Detail, Sample, ESCAPE_RADIUS, INTERIOR, LIMIT_REACHED, NOT_COMPUTED, complex_product,
    count_plus, escaped, power_of_two, unescaped,
};
import package::slope::{
    Scaled, LARGEST_EXPONENT, SCALED_ZERO, ZERO_EXPONENT, detail_from_slope, next_slope, scaled,
};
import package::uniforms::params;

// Twin: `engine/perturbation/gpu/mod.rs`.
struct Params {
    origin: Complex,
    unit: Complex,
    planes: array<Plane, MAX_PLANES>,
    gate: Gate,
    pixel: Scaled,
    limit: Count,
    exponent: i32,
    density: f32,
    margin: f32,
    spent: f32,
    ending: u32,
    plane_count: u32,
    // Gates are crossed, and cycles sought, only in legs that have none of these bits. Neighbours
    // then wait for each other, and do it together.
    gate_legs: u32,
    search_legs: u32,
}

struct State {
    delta: Complex,
    offset: Complex,
    slope: Scaled,
    // Iterations done before the last rebase.
    count: Count,
    delta_exponent: i32,
    offset_exponent: i32,
    // |dz/dz₁|², which falls towards zero inside the set.
    gain: f32,
    gain_exponent: i32,
    // One plus the allowances used; in a plane, one plus the steps really taken there.
    spent: f32,
    // The longest jump from where the point is, or from `IN_PLANE` up its plane.
    entry: u32,
}

const ESCAPE_SQUARED = ESCAPE_RADIUS * ESCAPE_RADIUS;

fn start(site: vec2<i32>) -> State {
    let offset =
        normalised(Wide(times_plus(from_site(site), params.unit, params.origin), params.exponent));
    var point = State(
        Complex(), offset.mantissa, SCALED_ZERO, Count(), ZERO_EXPONENT, offset.exponent,
        1.0, 0, params.spent, 0u,
    );
    enter_plane(&point, offset, pixels_to(offset));
    return point;
}

// From the reference.
fn pixels_to(offset: Wide) -> f32 {
    return length(rough(offset.mantissa)) * power_of_two(offset.exponent - params.exponent) * params.density;
}

fn set_delta(point: ptr<function, State>, value: Wide) {
    let delta = normalised(value);
    (*point).delta = delta.mantissa;
    (*point).delta_exponent = delta.exponent;
}

fn multiply_gain(point: ptr<function, State>, factor: f32, exponent: i32) {
    let bits = bitcast<u32>((*point).gain * factor);
    (*point).gain = bitcast<f32>((bits & 0x7fffffu) | 0x3f800000u);
    (*point).gain_exponent += exponent + i32(bits >> 23u) - 127;
}

// Each step's size comes with a factor of four.
fn multiply_gain_by_leaf(point: ptr<function, State>, sizes: Product, steps: u32) {
    let factors = factors_of(sizes);
    multiply_gain(point, factors.x, i32(factors.y) + 2 * i32(steps));
}

fn gain_octaves(point: ptr<function, State>) -> f32 {
    return log2((*point).gain) + f32((*point).gain_exponent);
}

// Counts the iterations of a point that has been rebased or is in a plane, which may decide it.
fn review(point: ptr<function, State>, steps: Count) -> Sample {
    let z = Wide((*point).delta, (*point).delta_exponent);
    set_delta(point, z);
    let count = count_plus((*point).count, steps.x) + Count(0u, steps.y);
    (*point).count = count;
    (*point).gain_exponent = min((*point).gain_exponent, LARGEST_EXPONENT);

    let limit = params.limit;
    let is_within_limit = count.y < limit.y || (count.y == limit.y && count.x <= limit.x);
    let bare = rough(in_units_of(z, 0));
    if dot(bare, bare) > ESCAPE_SQUARED && is_within_limit {
        return escaped(count, bare);
    }
    // An f32 counts no further, and the iterations are at least as many.
    let is_counted = (*point).entry >= IN_PLANE && (*point).spent < power_of_two(24);
    let taken = select(f32(count.y) * power_of_two(32) + f32(count.x), (*point).spent, is_counted);
    if gain_octaves(point) + 4.0 * log2(taken) < 2.0 * INTERIOR_OCTAVES {
        return unescaped(INTERIOR);
    }
    return unescaped(select(LIMIT_REACHED, NOT_COMPUTED, is_within_limit && any(count != limit)));
}

// Steps through a leaf, and returns the index reached. Short of the leaf's end, the point has
// escaped or is near zero, and its δ holds z.
fn walk(point: ptr<function, State>, wide_offset: Wide, start: u32, end: u32) -> u32 {
    let offset = in_units_of(wide_offset, 0);
    var delta = in_units_of(Wide((*point).delta, (*point).delta_exponent), 0);
    var at = start;
    var reference = step_at(at);
    var z = plus(reference, delta);
    var sizes = EMPTY_PRODUCT;
    loop {
        at++;
        let next = step_at(at);
        if DETAIL {
            (*point).slope = next_slope((*point).slope, Scaled(rough(z), 0));
        }
        delta = times_plus(plus(reference, z), delta, offset);
        if at == end {
            break;
        }
        reference = next;
        z = plus(reference, delta);
        let size = size_of(z);
        sizes = grown(sizes, size);
        if size < size_of(delta) || size > Size(ESCAPE_SQUARED) {
            delta = z;
            break;
        }
    }
    multiply_gain_by_leaf(point, sizes, min(at, end - 1u) - start);
    set_delta(point, Wide(delta, 0));
    return at;
}

fn take_jump(point: ptr<function, State>, jump: Jump, z: Wide, u: Wide, offset: Wide) {
    let v = rough(u.mantissa) * power_of_two(u.exponent + i32(floor(jump.strain_u)));
    let correction = complex_product(rough(u.mantissa), series(jump, v, vec4(1.0)));
    let bent = Wide(plus(u.mantissa, from_rough(correction)), u.exponent);
    let pull = wide_times(Wide(jump.b, jump.b_exponent), offset);
    set_delta(point, wide_plus(wide_times(Wide(jump.a, jump.a_exponent), bent), pull));

    let bend = series(jump, v, vec4(2.0, 3.0, 4.0, 5.0)) + vec2(1.0, 0.0);
    let derivative = complex_product(rough(jump.a), bend);
    multiply_gain(point, dot(derivative, derivative), 2 * jump.a_exponent);
    if DETAIL {
        let slope = (*point).slope;
        let carried = complex_product(complex_product(slope.mantissa, rough(z.mantissa)), derivative);
        let exponent = slope.exponent + z.exponent + 1 + jump.a_exponent;
        let top = max(exponent, jump.b_exponent);
        let added = rough(jump.b) * power_of_two(jump.b_exponent - top);
        (*point).slope = scaled(carried * power_of_two(exponent - top) + added, top);
    }
}

fn slack_of(entry: u32, room_u: f32, room_c: f32) -> f32 {
    let jump = jump_at(entry);
    return min((room_u - jump.strain_u) * ERROR_POWER, room_c - jump.strain_c);
}

// Takes the longest jump that the point's allowance permits, or else walks. Returns the iteration
// of the orbit at which the point must be rebased, with z in its δ, or else zero.
fn take_leg(point: ptr<function, State>, offset: Wide, tolerance: f32) -> Count {
    var entry = (*point).entry;
    let delta = Wide((*point).delta, (*point).delta_exponent);
    let reference = Wide(jump_at(entry).z, jump_at(entry).z_exponent);
    let z = wide_plus(reference, delta);
    let u = wide_times(wide_plus(reference, z), delta);
    let allowed = max(tolerance - log2((*point).spent), ROUNDING_OCTAVES);
    let room_u = min(allowed / ERROR_POWER, allowed + SERIES_BITS) - octaves(u);
    let room_c = allowed - octaves(offset);

    // No `break`: Mesa 22 forgets what a lane loaded in the turn in which it broke out.
    var slack = slack_of(entry, room_u, room_c);
    var is_leaf = jump_at(entry).next == entry + 1u;
    while slack <= 0.0 && !is_leaf {
        entry++;
        slack = slack_of(entry, room_u, room_c);
        is_leaf = jump_at(entry).next == entry + 1u;
    }
    let jump = jump_at(entry);
    (*point).entry = jump.next;
    if slack > 0.0 {
        (*point).spent += exp2(-min(slack, 64.0));
        take_jump(point, jump, z, u, offset);
    } else if jump.steps == 0u {
        // The repeat of a lap has no steps, so the point goes to the lap itself.
        set_delta(point, z);
        return jump.iteration;
    } else {
        let first = jump.first_step;
        let taken = walk(point, offset, first, first + jump.steps) - first;
        if taken < jump.steps {
            return count_plus(jump.iteration, taken);
        }
    }
    return select(Count(), jump_at(jump.next).iteration, arrive(point));
}

// Completes a leg. If the point must be rebased, puts z in its δ and says so.
fn arrive(point: ptr<function, State>) -> bool {
    let place = jump_at((*point).entry);
    let scale = max((*point).delta_exponent, place.z_exponent);
    let delta = in_units_of(Wide((*point).delta, (*point).delta_exponent), scale);
    let z = plus(in_units_of(Wide(place.z, place.z_exponent), scale), delta);
    let size = norm_squared(z);
    multiply_gain(point, size, 2 * scale + 2);
    let has_escaped = size * power_of_two(2 * scale) > ESCAPE_SQUARED;
    let leaves = (*point).entry == params.ending || has_escaped || size < norm_squared(delta);
    if leaves {
        (*point).delta = z;
        (*point).delta_exponent = scale;
    }
    return leaves;
}

fn advance(point: ptr<function, State>, budget: u32) -> Sample {
    let offset = Wide((*point).offset, (*point).offset_exponent);
    let pixels = pixels_to(offset);
    let tolerance = SHIFT_OCTAVES - log2(pixels + params.margin);
    var sample = Sample();
    for (var legs = 0u; legs < budget && sample.status == NOT_COMPUTED; legs++) {
        var steps = Count();
        let entry = (*point).entry;
        if entry < IN_PLANE {
            steps = take_leg(point, offset, tolerance);
            (*point).entry = select((*point).entry, 0u, any(steps != Count()));
        } else if entry < IN_PLANE + AT_GATE {
            if (legs & params.planes[entry - IN_PLANE].legs) == 0u {
                steps.x = iterate_renormalised(point, offset, pixels, tolerance);
            }
        } else if entry >= IN_PLANE + TO_SEARCH {
            if (legs & params.search_legs) == 0u && search_for_cycle(point, offset) {
                sample = unescaped(INTERIOR);
            }
        } else if (legs & params.gate_legs) == 0u {
            @if(GATE) {
                steps = cross_gate(point, offset);
            }
        }
        if any(steps != Count()) {
            sample = review(point, steps);
            if (*point).entry == 0u && sample.status == NOT_COMPUTED {
                enter_plane(point, offset, pixels);
            }
        }
    }
    return sample;
}

fn is_second_kind(point: ptr<function, State>) -> bool {
    return (*point).entry >= IN_PLANE;
}

fn detail(point: ptr<function, State>) -> Detail {
    let z = in_units_of(Wide((*point).delta, (*point).delta_exponent), 0);
    return detail_from_slope(rough(z), (*point).slope, params.pixel);
}
