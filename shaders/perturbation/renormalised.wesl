// Points that need no reference: `engine/perturbation/renormalisation.rs` says which those are.
// Twin: `engine/perturbation/cpu/renormalised.rs`.

import package::arithmetic::{
    Complex, EMPTY_PRODUCT, Product, Size, from_rough, grown, plus, rough, size_of, square_plus,
    times, times_plus,
};
import package::constants::{
    DETAIL, LEAF_STEPS, LOG2_BUDGET_RESERVE, LOG2_MAX_BUDGET_USED, LOG2_SHIFT_BUDGET, MAX_PLANES,
    SEARCH_STEPS, SERIES_TERMS, ZERO_EXPONENT,
};
import package::kernel::{State, log2_dz_dz1_squared, multiply_by_leaf};
import package::perturbation::float_exp::{
    ComplexExp, exp_times, in_units_of, log2_norm, norm_squared,
};
import package::perturbation::passage::passage_size_squared;
import package::rough_exp::{RoughExp, next_dz_dc, rough_exp};
import package::sample::{complex_product, power_of_two};
import package::uniforms::params;

// Twin: `engine/perturbation/gpu/params.rs`.
struct PlaneParams {
    centre: Complex,
    factor: Complex,
    scale: Complex,
    inverse_scale: Complex,
    terms: array<Complex, SERIES_TERMS>,
    // What dz/dc is multiplied by on entering, and on leaving.
    inward: RoughExp,
    outward: RoughExp,
    entry: vec2<f32>,
    factor_exponent: i32,
    scale_exponent: i32,
    period: u32,
    term_count: u32,
    precise_terms: u32,
    resolves: u32,
    exact_reach: f32,
    tail_reach: f32,
    min_tail_growth: f32,
    min_norm_squared: f32,
    radius_squared: f32,
    inside_margin: f32,
    log2_pixel: f32,
    // The plane's points step only in moves whose numbers have none of these bits.
    moves: u32,
}

// A point in a plane has `IN_PLANE` in place of an entry of the BLA table, plus the plane's number,
// plus one of the other two if it waits for that.
const IN_PLANE = 0xfffffff0u;
const AT_PASSAGE = u32(MAX_PLANES);
const TO_SEARCH = 2u * AT_PASSAGE;

// `centre`, plus the point's offset in the plane.
fn moved(centre: Complex, offset: ComplexExp, plane: u32) -> Complex {
    let factor = ComplexExp(params.planes[plane].factor, params.planes[plane].factor_exponent);
    return plus(centre, in_units_of(exp_times(offset, factor), 0));
}

// Is negative inside the cardioid and the largest bulb.
fn depth_outside(c: vec2<f32>) -> f32 {
    let from_cusp = c - vec2(0.25, 0.0);
    let square = dot(from_cusp, from_cusp);
    let cardioid = square * (square + from_cusp.x) - c.y * c.y * 0.25;
    let from_bulb = c + vec2(1.0, 0.0);
    return min(cardioid, dot(from_bulb, from_bulb) - 0.0625);
}

fn rescale(point: ptr<function, State>, factor: ComplexExp, dz_dc: RoughExp) {
    (*point).delta = times((*point).delta, factor.mantissa);
    (*point).delta_exponent += factor.exponent;
    if DETAIL {
        let mantissa = complex_product((*point).dz_dc.mantissa, dz_dc.mantissa);
        (*point).dz_dc = rough_exp(mantissa, (*point).dz_dc.exponent + dz_dc.exponent);
    }
}

// Moves a rebased point into the deepest plane that takes it, if any does.
fn enter_plane(point: ptr<function, State>, offset: ComplexExp, pixels: f32) {
    let size = log2_norm(ComplexExp((*point).delta, (*point).delta_exponent));
    let log2_growth = log2_dz_dz1_squared(point);
    var plane = AT_PASSAGE;
    for (var at = params.plane_count; at > 0u; at--) {
        let entry = params.planes[at - 1u].entry;
        let is_exact = pixels < params.planes[at - 1u].exact_reach;
        let has_spread = log2_growth > params.planes[at - 1u].min_tail_growth;
        let is_tail = pixels < params.planes[at - 1u].tail_reach && has_spread;
        plane = select(plane, at - 1u, size < entry.y && (is_exact || (is_tail && size > entry.x)));
    }
    if plane == AT_PASSAGE {
        return;
    }
    (*point).entry = IN_PLANE + plane;
    (*point).budget_used = 1.0;
    let scale = ComplexExp(params.planes[plane].scale, params.planes[plane].scale_exponent);
    rescale(point, scale, params.planes[plane].inward);
    if pixels < params.planes[plane].exact_reach {
        let c = moved(params.planes[plane].centre, offset, plane);
        if depth_outside(rough(c)) < -params.planes[plane].inside_margin {
            (*point).dz_dz1_exponent = ZERO_EXPONENT;
        }
    }
}

// What the steps of one leaf share.
struct LeafRules {
    c: Complex,
    min_size: Size,
    max_size: Size,
    passage_size: Size,
}

// A point on its way through a leaf.
struct Walker {
    w: Complex,
    dz_dc: RoughExp,
    sizes: Product,
    leaves: bool,
    is_at_passage: bool,
}

// Completes a step to `w`, whose derivative is twice `half_derivative`.
fn walked(from_here: Walker, w: Complex, half_derivative: vec2<f32>, rules: LeafRules) -> Walker {
    var next = from_here;
    let size = size_of(w);
    next.w = w;
    next.sizes = grown(next.sizes, size);
    next.leaves |= (size > rules.max_size) | (size < rules.min_size);
    @if(PASSAGE) {
        next.is_at_passage |= size_of(w - params.passage.middle) < rules.passage_size;
    }
    if DETAIL {
        next.dz_dc = next_dz_dc(next.dz_dc, RoughExp(half_derivative, 0));
    }
    return next;
}

fn plain_step(from_here: Walker, rules: LeafRules) -> Walker {
    return walked(from_here, square_plus(from_here.w, rules.c), rough(from_here.w), rules);
}

// A distorted plane's step from v = w². The series is in Estrin's form, since a lone point waits on
// every product. Terms after the first `in_limbs` are so small that f32 will do.
fn distorted_value(v: Complex, c: Complex, terms: array<Complex, 4>, count: u32, in_limbs: u32) -> Complex {
    var sum = terms[0];
    @if(!F64) if in_limbs < min(count, 2u) {
        let near = rough(v);
        let higher = rough(terms[2]) + complex_product(rough(terms[3]), near);
        let rest = complex_product(rough(terms[1]) + complex_product(higher, near), near);
        if in_limbs == 0u {
            let all = complex_product(rough(sum) + rest, complex_product(near, near));
            return plus(v, plus(c, from_rough(all)));
        }
        return times_plus(plus(sum, from_rough(rest)), square_plus(v, Complex()), plus(v, c));
    }
    let square = square_plus(v, Complex());
    if count > 1u {
        sum = times_plus(times_plus(terms[3], v, terms[2]), square, times_plus(terms[1], v, terms[0]));
    }
    return times_plus(sum, square, plus(v, c));
}

fn distorted_step(from_here: Walker, rules: LeafRules, terms: array<Complex, 4>, count: u32, in_limbs: u32) -> Walker {
    let v = square_plus(from_here.w, Complex());
    let near = rough(v);
    // The step's derivative by v, less 1.
    var excess = 2.0 * rough(terms[0]);
    if count > 1u {
        let higher = complex_product(4.0 * rough(terms[2]) + complex_product(5.0 * rough(terms[3]), near), near);
        excess += complex_product(3.0 * rough(terms[1]) + higher, near);
    }
    excess = complex_product(excess, near);
    var next = from_here;
    next.sizes = grown(next.sizes, Size(1.0) + Size(2.0 * excess.x + dot(excess, excess)));
    let half_derivative = complex_product(rough(next.w), excess + vec2(1.0, 0.0));
    return walked(next, distorted_value(v, rules.c, terms, count, in_limbs), half_derivative, rules);
}

// Takes a few steps, or fewer up to the passage, and returns how many iterations they stand for.
fn iterate_renormalised(point: ptr<function, State>, offset: ComplexExp, pixels: f32, tolerance: f32) -> u32 {
    let plane = (*point).entry - IN_PLANE;
    if (*point).dz_dz1_exponent == ZERO_EXPONENT {
        return 1u;
    }
    let c = moved(params.planes[plane].centre, offset, plane);
    let is_exact = pixels < params.planes[plane].exact_reach;
    let min_size = select(params.planes[plane].min_norm_squared, 0.0, is_exact);
    var rules = LeafRules(c, Size(min_size), Size(params.planes[plane].radius_squared), Size());
    @if(PASSAGE) {
        rules.passage_size = Size(passage_size_squared(offset, plane));
    }
    let w = in_units_of(ComplexExp((*point).delta, (*point).delta_exponent), 0);
    var now = Walker(w, (*point).dz_dc, EMPTY_PRODUCT, false, false);
    var taken = 0u;
    let term_count = params.planes[plane].term_count;
    if term_count > 0u {
        let terms = params.planes[plane].terms;
        let in_limbs = params.planes[plane].precise_terms;
        for (; taken < LEAF_STEPS && !now.leaves && !now.is_at_passage; taken++) {
            now = distorted_step(now, rules, terms, term_count, in_limbs);
        }
    } else {
        // A branch on a step's outcome takes longer than a step in f64, so four share one.
        var has_passed = false;
        @if(F64) while taken < LEAF_STEPS && !has_passed {
            let next = plain_step(plain_step(plain_step(plain_step(now, rules), rules), rules), rules);
            has_passed = next.leaves | next.is_at_passage;
            if !has_passed {
                now = next;
                taken += 4u;
            }
        }
        for (; taken < LEAF_STEPS && !now.leaves && !now.is_at_passage; taken++) {
            now = plain_step(now, rules);
        }
    }
    multiply_by_leaf(point, now.sizes, taken);
    (*point).dz_dc = now.dz_dc;
    (*point).delta = now.w;
    (*point).delta_exponent = 0;
    let before = u32(min((*point).budget_used, power_of_two(24)));
    let after = before + taken;
    (*point).budget_used += f32(taken);

    let log2_growth = log2_dz_dz1_squared(point);
    let is_due = (after & SEARCH_STEPS) > before && (before ^ after) > before;
    if now.leaves || (!is_exact && log2_growth < params.planes[plane].min_tail_growth) {
        leave_plane(point, plane, tolerance);
    } else if now.is_at_passage {
        (*point).entry += AT_PASSAGE;
    } else if is_due && is_exact && params.planes[plane].resolves != 0u && log2_growth < 2.0 * log2(f32(after)) {
        (*point).entry += TO_SEARCH;
    }
    return taken * params.planes[plane].period;
}

// Gives the point its z, and an error budget that suits how far it now seems to be from the
// reference.
fn leave_plane(point: ptr<function, State>, plane: u32, tolerance: f32) {
    let log2_footprint = 0.5 * log2_dz_dz1_squared(point) + params.planes[plane].log2_pixel;
    let log2_pixels = log2(max(norm_squared((*point).delta), power_of_two(-126))) - log2_footprint;
    let log2_used = tolerance + log2_pixels + LOG2_BUDGET_RESERVE - LOG2_SHIFT_BUDGET;
    (*point).budget_used = exp2(clamp(log2_used, 0.0, LOG2_MAX_BUDGET_USED));
    let scale = ComplexExp(params.planes[plane].inverse_scale, -params.planes[plane].scale_exponent);
    rescale(point, scale, params.planes[plane].outward);
    (*point).entry = 0u;
}
