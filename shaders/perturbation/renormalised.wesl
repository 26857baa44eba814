// Points that need no reference: `engine/perturbation/renormalisation.rs` says which those are.
// Twin: `engine/perturbation/cpu/renormalised.rs`.

import package::arithmetic::{
    Complex, EMPTY_PRODUCT, Size, from_rough, grown, plus, rough, size_of, square_plus, times,
    times_plus,
};
import package::constants::{
    DETAIL, LEAF_STEPS, MOST_SPENT_OCTAVES, SEARCH_STEPS, SHIFT_OCTAVES, SPARE_OCTAVES,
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
    resolves: u32,
    exact_reach: f32,
    tail_reach: f32,
    tail_gain: f32,
    dip_squared: f32,
    radius_squared: f32,
    inside_margin: f32,
    pixel_octaves: f32,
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

// A step of a bent plane, and its derivative over 2w.
struct Bent {
    w: Complex,
    slope: Complex,
}

fn bent_step(w: Complex, c: Complex, plane: u32) -> Bent {
    let v = times(w, w);
    let count = params.planes[plane].term_count;
    var bend = params.planes[plane].terms[0];
    var slope = bend;
    if count > 1u {
        bend = params.planes[plane].terms[1];
        slope = bend;
        if count > 2u {
            bend = times_plus(params.planes[plane].terms[3], v, params.planes[plane].terms[2]);
            slope = times_plus(params.planes[plane].terms[3], v, bend);
            bend = times_plus(bend, v, params.planes[plane].terms[1]);
            slope = times_plus(slope, v, bend);
        }
        bend = times_plus(bend, v, params.planes[plane].terms[0]);
        slope = times_plus(slope, v, bend);
    }
    bend = times_plus(bend, v, from_rough(vec2(1.0, 0.0)));
    return Bent(times_plus(bend, v, c), times_plus(slope, v, bend));
}

// Takes a few steps, or fewer up to the gate, and returns how many iterations they stand for.
fn iterate_renormalised(point: ptr<function, State>, offset: Wide, pixels: f32, tolerance: f32) -> u32 {
    let plane = (*point).entry - IN_PLANE;
    if (*point).gain_exponent == ZERO_EXPONENT {
        return 1u;
    }
    let c = moved(params.planes[plane].centre, offset, plane);
    let is_exact = pixels < params.planes[plane].exact_reach;
    let least = Size(select(params.planes[plane].dip_squared, 0.0, is_exact));
    let most = Size(params.planes[plane].radius_squared);
    let is_bent = params.planes[plane].term_count > 0u;
    @if(GATE) let gate_size = Size(gate_size_squared(offset, plane));

    var w = in_units_of(Wide((*point).delta, (*point).delta_exponent), 0);
    var sizes = EMPTY_PRODUCT;
    var taken = 0u;
    var leaves = false;
    var is_at_gate = false;
    for (; taken < LEAF_STEPS && !leaves && !is_at_gate; taken++) {
        var half_slope = rough(w);
        if is_bent {
            let next = bent_step(w, c, plane);
            w = next.w;
            sizes = grown(sizes, size_of(next.slope));
            half_slope = complex_product(half_slope, rough(next.slope));
        } else {
            w = square_plus(w, c);
        }
        if DETAIL {
            (*point).slope = next_slope((*point).slope, Scaled(half_slope, 0));
        }
        let size = size_of(w);
        sizes = grown(sizes, size);
        leaves = size > most || size < least;
        @if(GATE) {
            is_at_gate = size_of(w - params.gate.middle) < gate_size;
        }
    }
    multiply_gain_by_leaf(point, sizes, taken);
    (*point).delta = w;
    (*point).delta_exponent = 0;
    let before = u32(min((*point).spent, power_of_two(24)));
    let after = before + taken;
    (*point).spent += f32(taken);

    let gain = gain_octaves(point);
    let is_due = (after & SEARCH_STEPS) > before && (before ^ after) > before;
    if leaves || (!is_exact && gain < params.planes[plane].tail_gain) {
        leave_plane(point, plane, tolerance);
    } else if is_at_gate {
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
    (*point).spent = exp2(clamp(tolerance + pixels + SPARE_OCTAVES - SHIFT_OCTAVES, 0.0, MOST_SPENT_OCTAVES));
    let scale = Wide(params.planes[plane].inverse_scale, -params.planes[plane].scale_exponent);
    rescale(point, scale, params.planes[plane].outward);
    (*point).entry = 0u;
}
