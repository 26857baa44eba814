// Proves a point of the tower interior by finding its attracting cycle.
// Twin: `engine/perturbation/attracting_cycle.rs`.

import package::arithmetic::{
    Complex, conjugate, from_rough, plus, rescaled, rough, times, times_plus,
};
import package::constants::{
    HOPELESS, MAX_SEARCH_TERMS, NEWTON_STEPS, ORDERS, ROWS, SEARCH_PARTS, SETTLED,
};
import package::kernel::State;
import package::perturbation::float_exp::{ComplexExp, norm_squared};
import package::perturbation::functions::rough_quotient;
import package::perturbation::series::coefficient;
import package::perturbation::tower::{IN_TOWER, TO_SEARCH, offset_in, tile_table};

// It is one loop with a step in each turn, so that points with different periods do not wait for
// each other.
fn search_for_cycle(point: ptr<function, State>, exp_offset: ComplexExp) -> bool {
    (*point).entry -= TO_SEARCH;
    let level = (*point).entry - IN_TOWER;
    let offset = offset_in(level, exp_offset);
    let rest = tile_table[level].whole_rest;
    let c = coefficient(rest.first - ORDERS, offset, rest.orders).value;
    let radius = tile_table[level].radius;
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
    var terms: array<Complex, ROWS>;
    for (var row = 0u; row < rest.rows; row++) {
        terms[row] = coefficient(rest.first + row * ORDERS, offset, rest.orders).value;
    }
    let most = min(u32((*point).budget_used) / SEARCH_PARTS, MAX_SEARCH_TERMS / (1u + rest.rows));
    var is_held = true;
    for (var steps = most; steps > 0u && is_held && !is_found; steps--) {
        is_held = norm_squared(w) <= radius * radius;
        let v = times(w, w);
        var sum = Complex();
        var derivative = Complex();
        for (var row = rest.rows; row > 0u; row--) {
            sum = times_plus(sum, v, terms[row - 1u]);
            derivative = times_plus(derivative, v, sum);
        }
        multiplier = times(times(multiplier, rescaled(w, 2.0)), plus(derivative, one));
        w = times_plus(sum, v, plus(v, c));
        if !is_held && rounds > 0u {
            // Newton's method has gone astray, so the orbit of zero goes on to the next period.
            is_held = true;
            w = critical;
            rounds = 0u;
            left = 0u;
            continue;
        }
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
            let size = min(4.0 * norm_squared(start), 1.0);
            is_found = is_settled && attraction * size * length(divisor) > tile_table[level].min_attraction;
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
