// z²+c in fixed point. Twin: `engine/fixed/cpu.rs`.

import package::column::{Column, carry, low_word, multiply_add};
import package::constants::{DETAIL, ESCAPED, LIMBS, LIMB_BITS, LIMIT_REACHED, NOT_COMPUTED};
import package::fixed::escape::{escape_fraction, is_outside};
import package::fixed::number::{
    Fixed, TOP, fixed_add, fixed_add_multiple, fixed_compare, fixed_subtract, low_limb,
};
import package::products::{fixed_multiply, fixed_square};
import package::rough_exp::{FIRST_DERIVATIVE, RoughExp, detail_from_dz_dc, next_dz_dc, rough_exp};
import package::sample::{Count, Detail, Sample, count_plus, power_of_two, steps_until, unescaped};
import package::uniforms::params;

// Twin: `engine/fixed/shader.rs`.
struct Params {
    pixel: RoughExp,
    limit: Count,
    // Each limb of the two parts of the origin, the axes and a Julia set's c, with one more limb at
    // the bottom.
    lattice: array<array<vec4<i32>, 2>, LIMBS + 1>,
}

struct State {
    re: Fixed,
    im: Fixed,
    c_re: Fixed,
    c_im: Fixed,
    dz_dc: RoughExp,
    count: Count,
    // −1 for a point below the real axis, whose mirror image is iterated instead.
    side: i32,
}

// The exact sum of one part of the lattice's numbers times their weights, less its extra limb.
fn combine(part: i32, weights: vec4<i32>) -> Fixed {
    var result: Fixed;
    var column = Column();
    for (var at = 0; at <= LIMBS; at++) {
        let limbs = params.lattice[at][part];
        column = multiply_add(multiply_add(column, limbs.x, weights.x), limbs.y, weights.y);
        column = multiply_add(multiply_add(column, limbs.z, weights.z), limbs.w, weights.w);
        result[max(at - 1, 0)] = select(low_limb(column), low_word(column), at == LIMBS);
        column = carry(column);
    }
    return result;
}

fn start(site: vec2<i32>) -> State {
    var state = State();
    var weights = vec4(1, site, 0);
    @if(!JULIA) { state.side = select(1, -1, fixed_compare(combine(1, weights), Fixed()) < 0); }
    @if(JULIA) {
        state.re = combine(0, weights);
        state.im = combine(1, weights);
        state.side = 1;
        weights = vec4(0, 0, 0, 1);
    }
    state.c_re = combine(0, weights);
    state.c_im = combine(1, weights * state.side);
    state.dz_dc = FIRST_DERIVATIVE;
    return state;
}

// However near z is to zero, this finds its leading bits.
fn rough(re: Fixed, im: Fixed) -> RoughExp {
    var lead = vec2(re[TOP], im[TOP]);
    var next = vec2(re[TOP - 1], im[TOP - 1]);
    var exponent = 0;
    for (var at = TOP - 2; at >= 0; at--) {
        if max(abs(lead.x), abs(lead.y)) < 4 {
            lead = (lead << vec2(LIMB_BITS)) | next;
            next = vec2(re[at], im[at]);
            exponent -= i32(LIMB_BITS);
        }
    }
    return rough_exp(vec2<f32>(lead) + vec2<f32>(next) * power_of_two(-i32(LIMB_BITS)), exponent);
}

fn advance(state: ptr<function, State>, budget: u32) -> Sample {
    let steps = steps_until((*state).count, params.limit, budget);
    var re = (*state).re;
    var im = (*state).im;
    var outside = false;
    @if(JULIA) { outside = is_outside(vec2(re[TOP], im[TOP]), vec2(re[TOP - 1], im[TOP - 1])); }
    var done = 0u;
    for (; done < steps && !outside; done++) {
        if DETAIL {
            (*state).dz_dc = next_dz_dc((*state).dz_dc, rough(re, im));
        }
        let crossed = fixed_multiply(re, im);
        re = fixed_add(fixed_subtract(fixed_square(re), fixed_square(im)), (*state).c_re);
        im = fixed_add_multiple((*state).c_im, crossed, 2);
        outside = is_outside(vec2(re[TOP], im[TOP]), vec2(re[TOP - 1], im[TOP - 1]));
    }
    let count = count_plus((*state).count, done);
    (*state).re = re;
    (*state).im = im;
    (*state).count = count;
    if outside {
        let fraction = escape_fraction(vec2(re[TOP], im[TOP]), vec2(re[TOP - 1], im[TOP - 1]));
        return Sample(count, fraction, ESCAPED);
    }
    return unescaped(select(NOT_COMPUTED, LIMIT_REACHED, all(count == params.limit)));
}

fn detail(state: ptr<function, State>) -> Detail {
    let mirror = vec2(1.0, f32((*state).side));
    let z = rough((*state).re, (*state).im);
    let dz_dc = RoughExp((*state).dz_dc.mantissa * mirror, (*state).dz_dc.exponent);
    return detail_from_dz_dc(z.mantissa * mirror * power_of_two(z.exponent), dz_dc, params.pixel);
}
