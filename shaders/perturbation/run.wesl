// A run of steps in one level of the tower.

import package::arithmetic::{
    Complex, EMPTY_PRODUCT, Product, Size, from_rough, grown, plus, rough, rough_slope, size_of, square_plus,
};
@if(!F64) import package::arithmetic::rough_square_plus;
import package::constants::LEAF_STEPS;
import package::perturbation::derivative::{Derivative, addend_to, next_derivative};
import package::perturbation::rest::{Rest, rest_sum};
import package::sample::complex_product;

// What the steps share.
struct RunRules {
    c: Complex,
    // The derivative of c′ by d.
    by_offset: vec2<f32>,
    min_size: Size,
    max_size: Size,
    // The disc from which the point jumps, with its radius squared.
    jump_middle: Complex,
    jump_size: Size,
}

// A point on its way through a run.
struct Walker {
    w: Complex,
    derivative: Derivative,
    sizes: Product,
    steps: u32,
    leaves: bool,
    is_at_jump: bool,
}

// Completes a step to `w`, whose derivative is twice `half_derivative`.
fn walked(from_here: Walker, w: Complex, half_derivative: Complex, by_offset: vec2<f32>, rules: RunRules) -> Walker {
    var next = from_here;
    let size = size_of(w);
    next.w = w;
    next.derivative = next_derivative(next.derivative, half_derivative, addend_to(next.derivative, by_offset));
    next.sizes = grown(next.sizes, size);
    next.steps++;
    next.leaves |= (size > rules.max_size) | (size < rules.min_size);
    @if(JUMP) {
        next.is_at_jump |= size_of(w - rules.jump_middle) < rules.jump_size;
    }
    return next;
}

fn precise_step(from_here: Walker, rules: RunRules) -> Walker {
    return walked(from_here, square_plus(from_here.w, rules.c), from_here.w, rules.by_offset, rules);
}

// A step in the device's own numbers: f64, or else one f32.
fn quick_step(from_here: Walker, rules: RunRules) -> Walker {
    @if(F64) return precise_step(from_here, rules);
    @if(!F64) return walked(from_here, rough_square_plus(from_here.w, rules.c), from_here.w, rules.by_offset, rules);
}

// A step with more terms than w² + c′.
fn bent_step(from_here: Walker, rules: RunRules, terms: Rest, is_rough: bool) -> Walker {
    let w = rough(from_here.w);
    var v = from_rough(complex_product(w, w));
    if !is_rough {
        v = square_plus(from_here.w, Complex());
    }
    let rest = rest_sum(terms, v);
    var value: Complex;
    if is_rough {
        // The rest joins the low limbs of c.
        @if(!F64) { value = rough_square_plus(from_here.w, rules.c + rest.value.yxwz); }
    } else {
        value = plus(plus(v, rules.c), rest.value);
    }
    // This is the step's derivative by v, less 1.
    let excess = rough_slope(rest.by_v);
    var next = from_here;
    next.sizes = grown(next.sizes, Size(1.0) + Size(2.0 * excess.x + dot(excess, excess)));
    let half_derivative = from_rough(complex_product(w, excess + vec2(1.0, 0.0)));
    return walked(next, value, half_derivative, rules.by_offset + rest.by_offset, rules);
}

fn is_running(now: Walker) -> bool {
    return now.steps < LEAF_STEPS && !now.leaves && !now.is_at_jump;
}

// Whether each step is a `quick_step`.
fn is_quick(terms: Rest, is_rough: bool) -> bool {
    @if(F64) return terms.rows == 0u;
    @if(!F64) return terms.rows == 0u && is_rough;
}

// Takes a leaf's number of steps, or fewer if the point leaves its bounds or comes to the jump.
fn run(w: Complex, derivative: Derivative, rules: RunRules, terms: Rest, is_rough: bool) -> Walker {
    var now = Walker(w, derivative, EMPTY_PRODUCT, 0u, false, false);
    if terms.rows > 0u {
        while is_running(now) {
            now = bent_step(now, rules, terms, is_rough);
        }
    } else if is_quick(terms, is_rough) {
        // A branch on a step's outcome takes longer than such a step, so four share one.
        var has_passed = false;
        while now.steps < LEAF_STEPS && !has_passed {
            let next = quick_step(quick_step(quick_step(quick_step(now, rules), rules), rules), rules);
            has_passed = next.leaves | next.is_at_jump;
            if !has_passed {
                now = next;
            }
        }
        while is_running(now) {
            now = quick_step(now, rules);
        }
    } else {
        @if(!F64) while is_running(now) {
            now = precise_step(now, rules);
        }
    }
    return now;
}
