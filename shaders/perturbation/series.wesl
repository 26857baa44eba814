// Power series whose coefficients are polynomials in a parameter. Their rows lie after the orbit's
// steps, each with `ORDERS` terms.

import package::arithmetic::{
    Complex, Slope, as_slope, from_rough, rough, slope_step, times, times_plus,
};
import package::constants::{DETAIL, ORDERS};
import package::pages::step_at;

// Twin: `engine/perturbation/gpu/params.rs`.
struct Series {
    // Where the row of the linear term begins.
    first: u32,
    rows: u32,
    // The rows after these are so small that f32 will do.
    precise_rows: u32,
    orders: u32,
}

// A row's value, and its derivative by the parameter.
struct Coefficient {
    value: Complex,
    slope: Slope,
}

struct SeriesValue {
    value: Complex,
    by_x: Slope,
}

fn coefficient(first: u32, parameter: Complex, orders: u32) -> Coefficient {
    var sum = Coefficient(step_at(first + orders - 1u), Slope());
    for (var order = orders - 1u; order > 0u; order--) {
        if DETAIL {
            sum.slope = slope_step(sum.slope, parameter, as_slope(sum.value));
        }
        sum.value = times_plus(sum.value, parameter, step_at(first + order - 1u));
    }
    return sum;
}

// The same in one f32.
@if(!F64)
fn rough_coefficient(first: u32, parameter: Complex, orders: u32) -> Coefficient {
    var value = rough(step_at(first + orders - 1u));
    var slope = Slope();
    for (var order = orders - 1u; order > 0u; order--) {
        if DETAIL {
            slope = slope_step(slope, parameter, value);
        }
        value = slope_step(value, parameter, rough(step_at(first + order - 1u)));
    }
    return Coefficient(from_rough(value), slope);
}

fn evaluate(series: Series, x: Complex, parameter: Complex) -> SeriesValue {
    var sum = SeriesValue();
    var row = series.rows;
    @if(!F64) for (; row > series.precise_rows; row--) {
        let term = rough_coefficient(series.first + (row - 1u) * ORDERS, parameter, series.orders);
        sum.value = from_rough(slope_step(rough(sum.value), x, rough(term.value)));
        sum.by_x = slope_step(sum.by_x, x, as_slope(sum.value));
    }
    for (; row > 0u; row--) {
        let term = coefficient(series.first + (row - 1u) * ORDERS, parameter, series.orders);
        sum.value = times_plus(sum.value, x, term.value);
        sum.by_x = slope_step(sum.by_x, x, as_slope(sum.value));
    }
    return SeriesValue(times(sum.value, x), sum.by_x);
}
