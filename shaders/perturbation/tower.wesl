// Points in the tower, which need no reference: `orbit/tower/rules.rs` says which those are.
// Twin: `engine/perturbation/cpu/tower.rs`.

import package::arithmetic::{Complex, Size, rough, rough_slope, size_of, times};
import package::constants::{
    CHEAP_RUNS, DETAIL, LEAF_STEPS, MAX_LEVELS, MIN_NORM, ORDERS, SEARCH_STEPS, ZERO_EXPONENT,
};
import package::kernel::{State, log2_dz_dz1_squared, multiply_by_leaf};
import package::pages::step_at;
import package::perturbation::derivative::{derivative_from, dz_dc_of};
import package::perturbation::float_exp::{
    ComplexExp, exp_times, in_units_of, log2_norm, norm_squared,
};
import package::perturbation::jump::jump_for;
import package::perturbation::rest::rest_at;
import package::perturbation::run::{RunRules, Walker, is_quick, run};
import package::perturbation::series::{Series, coefficient};
import package::perturbation::step::used_on_return;
import package::rough_exp::{RoughExp, rough_exp};
import package::sample::{Count, complex_product, count_plus, power_of_two};
import package::uniforms::params;

// Twin: `engine/perturbation/gpu/params.rs`.
struct Level {
    factor: Complex,
    scale: Complex,
    inverse_scale: Complex,
    // What dz/dc is multiplied by on entering, and on leaving.
    inward: RoughExp,
    outward: RoughExp,
    // The step, less w² + c′. The row of c′ is the one before.
    rest: Series,
    // The same with all its terms, for the search for a cycle.
    whole_rest: Series,
    period: Count,
    factor_exponent: i32,
    scale_exponent: i32,
    centre_orders: u32,
    resolves: u32,
    reach: f32,
    exact_reach: f32,
    log2_radius: f32,
    log2_min_z: f32,
    radius: f32,
    // The next level holds the points within this |w|.
    inner_radius: f32,
    min_growth: f32,
    rough_growth: f32,
    inside_margin: f32,
    log2_pixel: f32,
    min_attraction: f32,
}

@group(0) @binding(7) var<storage, read> tile_table: array<Level>;

// A point in the tower has `IN_TOWER` in place of an entry of the BLA table, plus its level's
// index, plus one of the other two if it waits for that.
const IN_TOWER = 0xffffff00u;
const AT_JUMP = u32(MAX_LEVELS);
const TO_SEARCH = 2u * AT_JUMP;
// A log₂|dz/dz₁|² below any that a point has.
const NO_GROWTH = -1e30;

// The point's offset d in a level.
fn offset_in(level: u32, offset: ComplexExp) -> Complex {
    let factor = ComplexExp(tile_table[level].factor, tile_table[level].factor_exponent);
    return in_units_of(exp_times(offset, factor), 0);
}

// Whether the point is in the cardioid or the largest bulb of some level.
fn is_inside(offset: ComplexExp, pixels: f32) -> bool {
    var found = false;
    for (var level = 0u; level < params.level_count && pixels < tile_table[level].reach; level++) {
        if tile_table[level].inside_margin < 1.0 {
            let c = rough(step_at(tile_table[level].rest.first - ORDERS)) + rough(offset_in(level, offset));
            let from_cusp = c - vec2(0.25, 0.0);
            let square = dot(from_cusp, from_cusp);
            let cardioid = square * (square + from_cusp.x) - c.y * c.y * 0.25;
            let from_bulb = c + vec2(1.0, 0.0);
            found |= min(cardioid, dot(from_bulb, from_bulb) - 0.0625) < -tile_table[level].inside_margin;
        }
    }
    return found;
}

fn rescale(point: ptr<function, State>, factor: ComplexExp, dz_dc: RoughExp) {
    (*point).delta = times((*point).delta, factor.mantissa);
    (*point).delta_exponent += factor.exponent;
    if DETAIL {
        let mantissa = complex_product((*point).dz_dc.mantissa, dz_dc.mantissa);
        (*point).dz_dc = rough_exp(mantissa, (*point).dz_dc.exponent + dz_dc.exponent);
    }
}

// The z of a point that has been rebased or is in the tower.
fn z_of(point: ptr<function, State>) -> ComplexExp {
    let delta = ComplexExp((*point).delta, (*point).delta_exponent);
    let level = select(0u, (*point).entry % AT_JUMP, (*point).entry >= IN_TOWER);
    if level == 0u {
        return delta;
    }
    return exp_times(delta, ComplexExp(tile_table[level].inverse_scale, -tile_table[level].scale_exponent));
}

fn holds(level: u32, log2_z: f32, pixels: f32) -> bool {
    return (log2_z < tile_table[level].log2_radius) & (pixels < tile_table[level].reach);
}

// Moves a point from its z to the deepest level that holds it, if that admits it. The search for
// that level starts `near` it.
fn enter_level(point: ptr<function, State>, pixels: f32, near: u32) -> bool {
    let log2_z = log2_norm(ComplexExp((*point).delta, (*point).delta_exponent));
    var level = near;
    while level > 0u && !holds(level, log2_z, pixels) {
        level--;
    }
    while level + 1u < params.level_count && holds(level + 1u, log2_z, pixels) {
        level++;
    }
    let has_spread = log2_dz_dz1_squared(point) > tile_table[level].min_growth && log2_z > tile_table[level].log2_min_z;
    let is_admitted = holds(level, log2_z, pixels) && (has_spread || pixels < tile_table[level].exact_reach);
    if is_admitted {
        (*point).entry = IN_TOWER + level;
        rescale(point, ComplexExp(tile_table[level].scale, tile_table[level].scale_exponent), tile_table[level].inward);
    }
    return is_admitted;
}

// Takes a rebased point into the tower, if it may go.
fn enter_tower(point: ptr<function, State>, pixels: f32) {
    if log2_dz_dz1_squared(point) > params.min_growth && enter_level(point, pixels, 0u) {
        (*point).budget_used = 1.0;
    }
}

// Takes the point out of its level, and into another if it may. Otherwise it gets an error budget
// that suits how far it now seems to be from the reference.
fn change_level(point: ptr<function, State>, level: u32, pixels: f32, tolerance: f32) {
    let log2_footprint = 0.5 * log2_dz_dz1_squared(point) + tile_table[level].log2_pixel;
    let log2_pixels = log2(max(norm_squared((*point).delta), power_of_two(-126))) - log2_footprint;
    let scale = ComplexExp(tile_table[level].inverse_scale, -tile_table[level].scale_exponent);
    rescale(point, scale, tile_table[level].outward);
    if !enter_level(point, pixels, level) {
        (*point).budget_used = used_on_return(tolerance, log2_pixels);
        (*point).entry = 0u;
    }
}

// What the point's steps in its level share. They are in one f32 if it `is_rough`.
fn rules_for(point: ptr<function, State>, level: u32, offset: Complex, pixels: f32, is_rough: bool) -> RunRules {
    let centre = coefficient(tile_table[level].rest.first - ORDERS, offset, tile_table[level].centre_orders);
    let has_deeper = level + 1u < params.level_count && pixels < tile_table[level + 1u].reach;
    let inner = select(0.0, tile_table[level].inner_radius, has_deeper);
    let least = max(inner, select(MIN_NORM, 0.0, pixels < tile_table[level].exact_reach && !is_rough));
    let radius = tile_table[level].radius;
    var rules = RunRules(centre.value, rough_slope(centre.slope), Size(least * least), Size(radius * radius), Complex(), Size());
    @if(JUMP) {
        let index = jump_for(point, offset, level);
        if index < params.jump_count {
            rules.jump_middle = params.jumps[index].middle;
            rules.jump_size = Size(params.jumps[index].entry_radius * params.jumps[index].entry_radius);
        }
    }
    return rules;
}

// Takes a few steps in the point's level, or fewer up to the jump, and returns how many iterations
// they stand for.
fn climb(point: ptr<function, State>, exp_offset: ComplexExp, pixels: f32, tolerance: f32) -> Count {
    let level = (*point).entry - IN_TOWER;
    if (*point).dz_dz1_exponent == ZERO_EXPONENT {
        return Count(1u, 0u);
    }
    let offset = offset_in(level, exp_offset);
    let w = in_units_of(ComplexExp((*point).delta, (*point).delta_exponent), 0);
    let is_exact = pixels < tile_table[level].exact_reach;
    var series = tile_table[level].rest;
    var least_growth = select(tile_table[level].min_growth, NO_GROWTH, is_exact);
    var is_rough = false;
    @if(!F64) if log2_dz_dz1_squared(point) > tile_table[level].rough_growth && norm_squared(w) > MIN_NORM * MIN_NORM {
        is_rough = true;
        least_growth = max(least_growth, tile_table[level].rough_growth);
        series.precise_rows = 0u;
    }
    let rules = rules_for(point, level, offset, pixels, is_rough);
    let terms = rest_at(series, offset);
    // Steps in two limbs, or with more terms, outweigh the rest of a move.
    let most = select(LEAF_STEPS, u32(CHEAP_RUNS * LEAF_STEPS), is_quick(terms, is_rough));
    var now: Walker;
    now.w = w;
    var taken = 0u;
    var goes_on = true;
    while goes_on {
        now = run(now.w, derivative_from((*point).dz_dc), rules, terms, is_rough);
        multiply_by_leaf(point, now.sizes, now.steps);
        if DETAIL {
            (*point).dz_dc = dz_dc_of(now.derivative);
        }
        taken += now.steps;
        goes_on = taken < most && !now.leaves && !now.is_at_jump && log2_dz_dz1_squared(point) > least_growth;
    }
    (*point).delta = now.w;
    (*point).delta_exponent = 0;
    let before = u32(min((*point).budget_used, power_of_two(24)));
    let after = before + taken;
    (*point).budget_used += f32(taken);

    let log2_growth = log2_dz_dz1_squared(point);
    let is_due = (after & SEARCH_STEPS) > before && (before ^ after) > before;
    let has_escaped = level == 0u && size_of(now.w) > rules.max_size;
    if !has_escaped && (now.leaves || (!is_exact && log2_growth < tile_table[level].min_growth)) {
        change_level(point, level, pixels, tolerance);
    } else if now.is_at_jump {
        (*point).entry += AT_JUMP;
    } else if is_due && is_exact && tile_table[level].resolves != 0u && log2_growth < 2.0 * log2(f32(after)) {
        (*point).entry += TO_SEARCH;
    }
    let period = tile_table[level].period;
    let middle = (period.x >> 16u) * taken;
    return count_plus(Count(middle << 16u, (middle >> 16u) + period.y * taken), (period.x & 0xffffu) * taken);
}
