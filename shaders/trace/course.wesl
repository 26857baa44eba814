// Follows one point along the reference orbit, and halts wherever a signal must see it.
// Twin: `engine/trace/course.rs`, which explains it.

import package::arithmetic::{
    Complex, from_rough, from_site, plus, rescaled, rough, square_plus, times, times_plus,
};
import package::constants::{
    ERROR_POWER, HIGHEST_OCTAVES, LEAF_STEPS, OCTAVES_PER_STRAIN, ROUNDING_OCTAVES, SERIES_BITS,
    SHIFT_OCTAVES, TIE,
};
import package::pages::{jump_at, step_at};
import package::perturbation::table::series;
import package::perturbation::wide::{
    Wide, in_units_of, norm_squared, normalised, octaves, wide_plus, wide_times,
};
import package::sample::{Count, ESCAPE_RADIUS, complex_product, count_plus, power_of_two};
import package::slope::{Scaled, ZERO_EXPONENT};
import package::trace::counts::{count_less, count_sum, is_before};
import package::uniforms::params;

struct Course {
    offset: Wide,
    tolerance: f32,
}

struct Place {
    z: Wide,
    delta: Wide,
    @if(CYCLES) slope: Wide,
    iteration: Count,
    entry: u32,
    taken: u32,
    spent: f32,
}

struct Bounds {
    last_landing: Count,
    last_step: Count,
    floor: Scaled,
    ceiling: f32,
}

const HIGHEST = Scaled(vec2(1.0, 0.0), HIGHEST_OCTAVES);

fn course_of(site: vec2<i32>) -> Course {
    let offset = times_plus(from_site(site), params.unit, params.origin);
    let pixels = length(rough(offset)) * exp2(-params.pitch_octaves) + params.margin;
    return Course(normalised(Wide(offset, params.exponent)), SHIFT_OCTAVES - log2(pixels));
}

fn c_of(course: Course) -> Complex {
    return plus(params.centre, in_units_of(course.offset, 0));
}

// At iteration zero.
fn place_at(z: Wide) -> Place {
    var place: Place;
    place.z = z;
    place.delta = z;
    place.spent = 1.0;
    @if(CYCLES) { place.slope = Wide(from_rough(vec2(1.0, 0.0)), 0); }
    return place;
}

fn first_place() -> Place {
    return place_at(Wide(Complex(), ZERO_EXPONENT));
}

fn has_escaped(z: Wide) -> bool {
    return norm_squared(in_units_of(z, 0)) > ESCAPE_RADIUS * ESCAPE_RADIUS;
}

fn roughly(z: Wide) -> Scaled {
    return Scaled(rough(z.mantissa), z.exponent);
}

fn is_smaller(z: Wide, other: Scaled) -> bool {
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

fn take_leg(course: Course, at: ptr<function, Place>, bounds: Bounds) {
    let left = count_less(bounds.last_step, (*at).iteration);
    let most = select(LEAF_STEPS, clamp(left.x, 1u, LEAF_STEPS), left.y == 0u);
    if params.is_plain != 0u {
        multiply_by_first_step(at);
        iterate_plainly(c_of(course), at, bounds, most);
        return;
    }
    let u = wide_times(wide_plus(reference_at(at), (*at).z), (*at).delta);
    var slack = 0.0;
    if (*at).taken == 0u {
        slack = choose_jump(course, at, u, bounds);
    }
    let steps = jump_at((*at).entry).steps;
    if slack > 0.0 || steps != 0u {
        multiply_by_first_step(at);
        if slack > 0.0 {
            (*at).spent += exp2(-min(slack, 64.0));
            take_jump(course, at, u);
        } else {
            walk(course, at, u, bounds, min(most, steps - (*at).taken));
        }
        (*at).z = normalised(wide_plus(reference_at(at), (*at).delta));
    }
    let is_stuck = slack <= 0.0 && steps == 0u;
    if is_stuck || is_smaller((*at).z, roughly((*at).delta)) || (*at).entry == params.ending {
        (*at).delta = (*at).z;
        (*at).entry = 0u;
        (*at).taken = 0u;
    }
}

fn reference_at(at: ptr<function, Place>) -> Wide {
    if (*at).taken == 0u {
        return Wide(jump_at((*at).entry).z, jump_at((*at).entry).z_exponent);
    }
    return Wide(step_at(jump_at((*at).entry).first_step + (*at).taken), 0);
}

fn multiply_by_first_step(at: ptr<function, Place>) {
    @if(CYCLES) {
        if any((*at).iteration != Count()) {
            multiply_slope(at, Wide((*at).z.mantissa, (*at).z.exponent + 1));
        }
    }
}

fn multiply_slope(at: ptr<function, Place>, factor: Wide) {
    @if(CYCLES) { (*at).slope = normalised(wide_times((*at).slope, factor)); }
}

// Returns the slack of the jump that it goes down to, or zero at a leaf that must be walked.
fn choose_jump(course: Course, at: ptr<function, Place>, u: Wide, bounds: Bounds) -> f32 {
    let allowed = max(course.tolerance - log2((*at).spent), ROUNDING_OCTAVES);
    let room_u = min(allowed / ERROR_POWER, allowed + SERIES_BITS);
    let sizes = vec2(octaves(u), octaves(course.offset));
    let level = octaves(Wide(from_rough(bounds.floor.mantissa), bounds.floor.exponent));
    let lowest = level - TIE * (abs(level) + 1.0);
    let longest = count_less(bounds.last_landing, (*at).iteration);
    var entry = (*at).entry;
    var slack = 0.0;
    // No `break`: Mesa 22 forgets what a lane loaded in the turn in which it broke out.
    for (var goes_on = true; goes_on; entry += u32(goes_on)) {
        let next = jump_at(entry).next;
        let strains = sizes + vec2(jump_at(entry).strain_u, jump_at(entry).strain_c);
        slack = min((room_u - strains.x) * ERROR_POWER, allowed - strains.y);
        if slack > 0.0 {
            let strain = exp2(max(max(strains.x, strains.y), -64.0));
            let stays_high = jump_at(entry).lowest - OCTAVES_PER_STRAIN * strain > lowest;
            let span = count_less(jump_at(next).iteration, jump_at(entry).iteration);
            slack = select(0.0, slack, stays_high && !is_before(longest, span));
        }
        goes_on = slack <= 0.0 && next != entry + 1u;
    }
    (*at).entry = entry;
    return max(slack, 0.0);
}

fn take_jump(course: Course, at: ptr<function, Place>, u: Wide) {
    let jump = jump_at((*at).entry);
    let v = rough(u.mantissa) * power_of_two(u.exponent + i32(floor(jump.strain_u)));
    let correction = complex_product(rough(u.mantissa), series(jump, v, vec4(1.0)));
    let bent = Wide(plus(u.mantissa, from_rough(correction)), u.exponent);
    let pull = wide_times(Wide(jump.b, jump.b_exponent), course.offset);
    (*at).delta = normalised(wide_plus(wide_times(Wide(jump.a, jump.a_exponent), bent), pull));
    let bend = from_rough(series(jump, v, vec4(2.0, 3.0, 4.0, 5.0)));
    multiply_slope(at, Wide(times_plus(jump.a, bend, jump.a), jump.a_exponent));
    (*at).entry = jump.next;
    let span = count_less(jump_at(jump.next).iteration, jump.iteration);
    (*at).iteration = count_sum((*at).iteration, span);
}

// The squares of the floor and the ceiling. That is a little low, since f32 may not tell.
fn squares_of(bounds: Bounds) -> vec2<f32> {
    let low = bounds.floor.mantissa * power_of_two(bounds.floor.exponent);
    return vec2(dot(low, low), bounds.ceiling * bounds.ceiling * 0.99999);
}

fn walk(course: Course, at: ptr<function, Place>, u: Wide, bounds: Bounds, most: u32) {
    let first = jump_at((*at).entry).first_step + (*at).taken;
    let exponent = max(u.exponent, course.offset.exponent);
    let scale = power_of_two(exponent);
    let offset = in_units_of(course.offset, exponent);
    let squares = squares_of(bounds);
    var delta = plus(in_units_of(u, exponent), offset);
    var slope = from_rough(vec2(1.0, 0.0));
    var taken = 1u;
    for (var goes_on = most > 1u; goes_on; goes_on = goes_on && taken < most) {
        let reference = step_at(first + taken);
        let bare = rescaled(delta, scale);
        let z = plus(reference, bare);
        let size = norm_squared(z);
        goes_on = size >= max(norm_squared(bare), squares.x) && size <= squares.y;
        if goes_on {
            @if(CYCLES) { slope = times(slope, rescaled(z, 2.0)); }
            delta = times_plus(plus(reference, z), delta, offset);
            taken++;
        }
    }
    multiply_slope(at, Wide(slope, 0));
    (*at).delta = normalised(Wide(delta, exponent));
    (*at).iteration = count_plus((*at).iteration, taken);
    (*at).taken += taken;
    if (*at).taken == jump_at((*at).entry).steps {
        (*at).entry++;
        (*at).taken = 0u;
    }
}

fn iterate_plainly(c: Complex, at: ptr<function, Place>, bounds: Bounds, most: u32) {
    let squares = squares_of(bounds);
    var z = square_plus(in_units_of((*at).z, 0), c);
    var slope = from_rough(vec2(1.0, 0.0));
    var taken = 1u;
    for (; taken < most && norm_squared(z) >= squares.x && norm_squared(z) <= squares.y; taken++) {
        @if(CYCLES) { slope = times(slope, rescaled(z, 2.0)); }
        z = square_plus(z, c);
    }
    multiply_slope(at, Wide(slope, 0));
    (*at).z = normalised(Wide(z, 0));
    (*at).iteration = count_plus((*at).iteration, taken);
}
