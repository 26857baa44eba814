// Proves a point of a plane interior by finding its attracting cycle.
// Twin: `engine/perturbation/attracting_cycle.rs`.

import package::arithmetic::{
    Complex, conjugate, from_rough, plus, rescaled, rough, times, times_plus,
};
import package::constants::{HOPELESS, MIN_ATTRACTION, NEWTON_STEPS, SEARCH_PARTS, SETTLED};
import package::kernel::State;
import package::perturbation::float_exp::{ComplexExp, norm_squared};
import package::perturbation::functions::rough_quotient;
import package::perturbation::renormalised::{IN_PLANE, TO_SEARCH, moved};
import package::uniforms::params;

// It is one loop with a step in each turn, so that points with different periods do not wait for
// each other.
fn search_for_cycle(point: ptr<function, State>, offset: ComplexExp) -> bool {
    (*point).entry -= TO_SEARCH;
    let plane = (*point).entry - IN_PLANE;
    let c = moved(params.planes[plane].centre, offset, plane);
    let one = from_rough(vec2(1.0, 0.0));
    var critical = Complex();
    var start = Complex();
    var w = Complex();
    var multiplier = one;
    var before = Complex();
    var lowest = 1e30;
    var period = 0u;
    // What is left of Newton's steps, and of the present one. Between periods both are zero.
    var rounds = 0u;
    var left = 0u;
    var is_found = false;
    for (var steps = u32((*point).budget_used) / SEARCH_PARTS; steps > 0u && !is_found; steps--) {
        let v = times(w, w);
        var sum = Complex();
        var derivative = Complex();
        for (var term = params.planes[plane].term_count; term > 0u; term--) {
            sum = times_plus(sum, v, params.planes[plane].terms[term - 1u]);
            derivative = times_plus(derivative, v, sum);
        }
        sum = times_plus(sum, v, one);
        multiplier = times(times(multiplier, rescaled(w, 2.0)), times_plus(derivative, v, sum));
        w = times_plus(sum, v, c);
        left = max(left, 1u) - 1u;
        if left > 0u {
            continue;
        }
        if rounds == 0u {
            period++;
            critical = w;
            start = w;
            before = from_rough(vec2(1e9, 0.0));
            rounds = select(0u, NEWTON_STEPS, norm_squared(w) < lowest);
            lowest = min(lowest, norm_squared(w));
        } else {
            let attraction = rough(times_plus(-multiplier, conjugate(multiplier), one)).x;
            let divisor = rough(plus(one, -multiplier));
            let change = length(rough(plus(multiplier, -before)));
            // A shader may take any comparison with an overflowed number either way.
            let is_finite = (bitcast<u32>(attraction + change) & 0x7f800000u) != 0x7f800000u;
            let is_settled = is_finite && change < SETTLED * attraction;
            is_found = is_settled && attraction * length(divisor) > MIN_ATTRACTION;
            let is_hopeful = is_finite && change >= -SETTLED * attraction && attraction >= HOPELESS;
            rounds = select(0u, rounds - 1u, is_hopeful);
            start = plus(start, from_rough(rough_quotient(rough(plus(w, -start)), divisor)));
            before = multiplier;
        }
        w = select(start, critical, rounds == 0u);
        left = select(period, 0u, rounds == 0u);
        multiplier = one;
    }
    return is_found;
}
