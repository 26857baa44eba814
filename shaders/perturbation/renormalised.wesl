// Points that need no reference: `engine/perturbation/renormalisation.rs` says which those are.
// Twin: `engine/perturbation/cpu/renormalised.rs`.

import package::arithmetic::{
    Complex, EMPTY_PRODUCT, Product, Size, from_rough, grown, plus, rough, size_of, square_plus,
    times, times_plus,
};
import package::constants::{
    DETAIL, LEAF_STEPS, MAX_SPENT_OCTAVES, SEARCH_STEPS, SHIFT_OCTAVES, SPARE_OCTAVES,
};
import package::kernel::{State, gain_octaves, multiply_gain_by_leaf};
import package::perturbation::gate::gate_size_squared;
import package::perturbation::wide::{Wide, in_units_of, norm_squared, octaves, wide_times};
import package::sample::{complex_product, power_of_two};
import package::slope::{Scaled, ZERO_EXPONENT, next_slope, scaled};
import package::uniforms::params;

// Twin: `engine/perturbation/gpu/params.rs`.
struct Plane {
    centre: Complex,
    factor: Complex,
    scale: Complex,
    inverse_scale: Complex,
    terms: array<Complex, 4>,
    // What the slope is multiplied by on entering, and on leaving.
    inward: Scaled,
    outward: Scaled,
    entry: vec2<f32>,
    factor_exponent: i32,
    scale_exponent: i32,
    period: u32,
    term_count: u32,
    precise_terms: u32,
    resolves: u32,
    exact_reach: f32,
    tail_reach: f32,
    tail_gain: f32,
    dip_squared: f32,
    radius_squared: f32,
    inside_margin: f32,
    pixel_octaves: f32,
    // Its points step only in legs that have none of these bits.
    legs: u32,
}

// In place of an entry of the skip table, plus the plane's number and what the point waits for.
const IN_PLANE = 0xfffffff0u;
const AT_GATE = 4u;
const TO_SEARCH = 8u;

// `centre`, plus the point's offset in the plane.
fn moved(centre: Complex, offset: Wide, plane: u32) -> Complex {
    let factor = Wide(params.planes[plane].factor, params.planes[plane].factor_exponent);
    return plus(centre, in_units_of(wide_times(offset, factor), 0));
}

// Negative in the cardioid and the largest bulb.
fn depth_outside(c: vec2<f32>) -> f32 {
    let from_cusp = c - vec2(0.25, 0.0);
    let square = dot(from_cusp, from_cusp);
    let cardioid = square * (square + from_cusp.x) - c.y * c.y * 0.25;
    let from_bulb = c + vec2(1.0, 0.0);
    return min(cardioid, dot(from_bulb, from_bulb) - 0.0625);
}

fn rescale(point: ptr<function, State>, factor: Wide, slope: Scaled) {
    (*point).delta = times((*point).delta, factor.mantissa);
    (*point).delta_exponent += factor.exponent;
    if DETAIL {
        let mantissa = complex_product((*point).slope.mantissa, slope.mantissa);
        (*point).slope = scaled(mantissa, (*point).slope.exponent + slope.exponent);
    }
}

// Moves a rebased point into the deepest plane that takes it, if any does.
fn enter_plane(point: ptr<function, State>, offset: Wide, pixels: f32) {
    let size = octaves(Wide((*point).delta, (*point).delta_exponent));
    let gain = gain_octaves(point);
    var plane = AT_GATE;
    for (var at = params.plane_count; at > 0u; at--) {
        let entry = params.planes[at - 1u].entry;
        let is_exact = pixels < params.planes[at - 1u].exact_reach;
        let is_tail = pixels < params.planes[at - 1u].tail_reach && gain > params.planes[at - 1u].tail_gain;
        plane = select(plane, at - 1u, size < entry.y && (is_exact || (is_tail && size > entry.x)));
    }
    if plane == AT_GATE {
        return;
    }
    (*point).entry = IN_PLANE + plane;
    (*point).spent = 1.0;
    let scale = Wide(params.planes[plane].scale, params.planes[plane].scale_exponent);
    rescale(point, scale, params.planes[plane].inward);
    if pixels < params.planes[plane].exact_reach {
        let c = moved(params.planes[plane].centre, offset, plane);
        if depth_outside(rough(c)) < -params.planes[plane].inside_margin {
            (*point).gain_exponent = ZERO_EXPONENT;
        }
    }
}

// What the steps of one leaf share.
struct Rules {
    c: Complex,
    least: Size,
    most: Size,
    gate_size: Size,
}

// A point on its way through a leaf.
struct Walker {
    w: Complex,
    slope: Scaled,
    sizes: Product,
    leaves: bool,
    is_at_gate: bool,
}

// A step to `w`, whose derivative is twice `half_slope`.
fn walked(from_here: Walker, w: Complex, half_slope: vec2<f32>, rules: Rules) -> Walker {
    var next = from_here;
    let size = size_of(w);
    next.w = w;
    next.sizes = grown(next.sizes, size);
    next.leaves |= (size > rules.most) | (size < rules.least);
    @if(GATE) {
        next.is_at_gate |= size_of(w - params.gate.middle) < rules.gate_size;
    }
    if DETAIL {
        next.slope = next_slope(next.slope, Scaled(half_slope, 0));
    }
    return next;
}

fn plain_step(from_here: Walker, rules: Rules) -> Walker {
    return walked(from_here, square_plus(from_here.w, rules.c), rough(from_here.w), rules);
}

// The step's value from v = w². The series is in Estrin's form, since a lone point waits on every
// product. Terms after the first `in_limbs` are so small that f32 will do.
fn bent_value(v: Complex, c: Complex, terms: array<Complex, 4>, count: u32, in_limbs: u32) -> Complex {
    var bend = terms[0];
    @if(!F64) if in_limbs < min(count, 2u) {
        let near = rough(v);
        let higher = rough(terms[2]) + complex_product(rough(terms[3]), near);
        let rest = complex_product(rough(terms[1]) + complex_product(higher, near), near);
        if in_limbs == 0u {
            let all = complex_product(rough(bend) + rest, complex_product(near, near));
            return plus(v, plus(c, from_rough(all)));
        }
        return times_plus(plus(bend, from_rough(rest)), square_plus(v, Complex()), plus(v, c));
    }
    let square = square_plus(v, Complex());
    if count > 1u {
        bend = times_plus(times_plus(terms[3], v, terms[2]), square, times_plus(terms[1], v, terms[0]));
    }
    return times_plus(bend, square, plus(v, c));
}

fn bent_step(from_here: Walker, rules: Rules, terms: array<Complex, 4>, count: u32, in_limbs: u32) -> Walker {
    let v = square_plus(from_here.w, Complex());
    let near = rough(v);
    var slope = 2.0 * rough(terms[0]);
    if count > 1u {
        let higher = complex_product(4.0 * rough(terms[2]) + complex_product(5.0 * rough(terms[3]), near), near);
        slope += complex_product(3.0 * rough(terms[1]) + higher, near);
    }
    slope = complex_product(slope, near);
    var next = from_here;
    next.sizes = grown(next.sizes, Size(1.0) + Size(2.0 * slope.x + dot(slope, slope)));
    let half_slope = complex_product(rough(next.w), slope + vec2(1.0, 0.0));
    return walked(next, bent_value(v, rules.c, terms, count, in_limbs), half_slope, rules);
}

// Takes a few steps, or fewer up to the gate, and returns how many iterations they stand for.
fn iterate_renormalised(point: ptr<function, State>, offset: Wide, pixels: f32, tolerance: f32) -> u32 {
    let plane = (*point).entry - IN_PLANE;
    if (*point).gain_exponent == ZERO_EXPONENT {
        return 1u;
    }
    let c = moved(params.planes[plane].centre, offset, plane);
    let is_exact = pixels < params.planes[plane].exact_reach;
    let least = select(params.planes[plane].dip_squared, 0.0, is_exact);
    var rules = Rules(c, Size(least), Size(params.planes[plane].radius_squared), Size());
    @if(GATE) {
        rules.gate_size = Size(gate_size_squared(offset, plane));
    }
    let w = in_units_of(Wide((*point).delta, (*point).delta_exponent), 0);
    var now = Walker(w, (*point).slope, EMPTY_PRODUCT, false, false);
    var taken = 0u;
    let term_count = params.planes[plane].term_count;
    if term_count > 0u {
        let terms = params.planes[plane].terms;
        let in_limbs = params.planes[plane].precise_terms;
        for (; taken < LEAF_STEPS && !now.leaves && !now.is_at_gate; taken++) {
            now = bent_step(now, rules, terms, term_count, in_limbs);
        }
    } else {
        // A branch on a step's outcome takes longer than a step in f64, so four share one.
        var has_passed = false;
        @if(F64) while taken < LEAF_STEPS && !has_passed {
            let next = plain_step(plain_step(plain_step(plain_step(now, rules), rules), rules), rules);
            has_passed = next.leaves | next.is_at_gate;
            if !has_passed {
                now = next;
                taken += 4u;
            }
        }
        for (; taken < LEAF_STEPS && !now.leaves && !now.is_at_gate; taken++) {
            now = plain_step(now, rules);
        }
    }
    multiply_gain_by_leaf(point, now.sizes, taken);
    (*point).slope = now.slope;
    (*point).delta = now.w;
    (*point).delta_exponent = 0;
    let before = u32(min((*point).spent, power_of_two(24)));
    let after = before + taken;
    (*point).spent += f32(taken);

    let gain = gain_octaves(point);
    let is_due = (after & SEARCH_STEPS) > before && (before ^ after) > before;
    if now.leaves || (!is_exact && gain < params.planes[plane].tail_gain) {
        leave_plane(point, plane, tolerance);
    } else if now.is_at_gate {
        (*point).entry += AT_GATE;
    } else if is_due && is_exact && params.planes[plane].resolves != 0u && gain < 2.0 * log2(f32(after)) {
        (*point).entry += TO_SEARCH;
    }
    return taken * params.planes[plane].period;
}

// Gives the point its z, and an allowance that suits how far it now seems to be from the reference.
fn leave_plane(point: ptr<function, State>, plane: u32, tolerance: f32) {
    let slope = 0.5 * gain_octaves(point) + params.planes[plane].pixel_octaves;
    let pixels = log2(max(norm_squared((*point).delta), power_of_two(-126))) - slope;
    (*point).spent = exp2(clamp(tolerance + pixels + SPARE_OCTAVES - SHIFT_OCTAVES, 0.0, MAX_SPENT_OCTAVES));
    let scale = Wide(params.planes[plane].inverse_scale, -params.planes[plane].scale_exponent);
    rescale(point, scale, params.planes[plane].outward);
    (*point).entry = 0u;
}
