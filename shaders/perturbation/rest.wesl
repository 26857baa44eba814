// The terms of a level's step beyond w² + c′, for one point. They are worked out once for a move,
// and in fours, so that they stay in registers and their loads overlap.

import package::arithmetic::{
    Complex, Slope, as_slope, from_rough, rough, slope_step, times_plus,
};
import package::constants::{DETAIL, ORDERS};
import package::pages::step_at;
import package::perturbation::series::Series;
import package::sample::complex_product;

// A row's value, and its derivative by d.
struct Term {
    value: Complex,
    slope: vec2<f32>,
}

struct FourTerms {
    first: Term,
    second: Term,
    third: Term,
    fourth: Term,
}

struct Rest {
    lowest: FourTerms,
    @if(MANY_TERMS) low: FourTerms,
    @if(MANY_TERMS) high: FourTerms,
    @if(MANY_TERMS) highest: FourTerms,
    rows: u32,
    precise_rows: u32,
}

// A sum by Horner's rule, with its derivatives.
struct RestSum {
    value: Complex,
    by_v: Slope,
    by_offset: vec2<f32>,
}

// `a·b + c`, in one f32 unless it has to be precise.
fn product_plus(a: Complex, b: Complex, c: Complex, is_precise: bool) -> Complex {
    @if(!F64) if !is_precise {
        return from_rough(slope_step(rough(a), b, rough(c)));
    }
    return times_plus(a, b, c);
}

fn with_order(term: Term, at: u32, offset: Complex, is_precise: bool) -> Term {
    var next = Term(product_plus(term.value, offset, step_at(at), is_precise), vec2(0.0));
    if DETAIL {
        next.slope = complex_product(term.slope, rough(offset)) + rough(term.value);
    }
    return next;
}

fn four_terms(series: Series, row: u32, offset: Complex) -> FourTerms {
    var terms = FourTerms();
    for (var order = select(0u, series.orders, row < series.rows); order > 0u; order--) {
        let at = series.first + row * ORDERS + order - 1u;
        terms.first = with_order(terms.first, at, offset, row < series.precise_rows);
        terms.second = with_order(terms.second, at + ORDERS, offset, row + 1u < series.precise_rows);
        terms.third = with_order(terms.third, at + 2u * ORDERS, offset, row + 2u < series.precise_rows);
        terms.fourth = with_order(terms.fourth, at + 3u * ORDERS, offset, row + 3u < series.precise_rows);
    }
    return terms;
}

fn rest_at(series: Series, offset: Complex) -> Rest {
    var rest: Rest;
    rest.lowest = four_terms(series, 0u, offset);
    @if(MANY_TERMS) {
        rest.low = four_terms(series, 4u, offset);
        rest.high = four_terms(series, 8u, offset);
        rest.highest = four_terms(series, 12u, offset);
    }
    rest.rows = series.rows;
    rest.precise_rows = series.precise_rows;
    return rest;
}

fn with_term(sum: RestSum, term: Term, v: Complex, is_precise: bool) -> RestSum {
    let value = product_plus(sum.value, v, term.value, is_precise);
    var next = RestSum(value, slope_step(sum.by_v, v, as_slope(value)), vec2(0.0));
    if DETAIL {
        next.by_offset = complex_product(sum.by_offset + term.slope, rough(v));
    }
    return next;
}

fn with_four(from_here: RestSum, terms: FourTerms, row: u32, rest: Rest, v: Complex) -> RestSum {
    var sum = from_here;
    if row + 2u < rest.rows {
        sum = with_term(sum, terms.fourth, v, row + 3u < rest.precise_rows);
        sum = with_term(sum, terms.third, v, row + 2u < rest.precise_rows);
    }
    if row < rest.rows {
        sum = with_term(sum, terms.second, v, row + 1u < rest.precise_rows);
        sum = with_term(sum, terms.first, v, row < rest.precise_rows);
    }
    return sum;
}

fn rest_sum(rest: Rest, v: Complex) -> RestSum {
    var sum = RestSum();
    @if(MANY_TERMS) if rest.rows > 4u {
        sum = with_four(sum, rest.highest, 12u, rest, v);
        sum = with_four(sum, rest.high, 8u, rest, v);
        sum = with_four(sum, rest.low, 4u, rest, v);
    }
    sum = with_four(sum, rest.lowest, 0u, rest, v);
    sum.value = product_plus(sum.value, v, Complex(), rest.precise_rows > 0u);
    return sum;
}
