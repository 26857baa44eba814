// From a sample to a place on a palette. Twin: `colour/mapping.rs`, which explains the method.

import package::colour::painter::painter;
import package::colour::signals::Signals;
import package::constants::{
    FIELD_LINES, GOLDEN_TURN, INPUT_ANGLE, INPUT_COUNT, INPUT_DISTANCE, INPUT_FIELD_LINES,
    INPUT_MULTIPLIER, INPUT_PERIOD, INPUT_SCATTERED_PERIOD, INPUT_SLOPE, INPUT_STEEPNESS,
    INPUT_STEEPNESS_BY_AXES, INPUT_STRIPES, INPUT_TRAP, INPUT_WHOLE_COUNT, MAX_CAPPED_POWER,
    SCALE_SHARES, SHAPE_ARCTANGENT, SHAPE_CAPPED_POWER, SHAPE_EXPONENTIAL, SHAPE_HISTOGRAM,
    SHAPE_LOG_BANDS, SHAPE_LOG_LOG, SHAPE_MIRRORED_POWER, SHAPE_OLD_LOG_BANDS, SHAPE_POWER,
    SHAPE_STRAIGHT
};

// `at` is the painter, its layer, and which of that layer's mappings.
fn mapped_curve(at: vec3u, signals: Signals) -> f32 {
    return transfer_curve(at, mapping_input(at, signals));
}

fn mapping_input(at: vec3u, signals: Signals) -> f32 {
    let mapping = &painter[at.x].layers[at.y].mappings[at.z];
    let gap = max(signals.gap, 1e-20);
    let trace = signals.detail.trace;
    switch (*mapping).input {
        case INPUT_COUNT, INPUT_WHOLE_COUNT: {
            let count = signals.sample.count;
            let origin = (*mapping).origin;
            // The low word is taken as signed, so that a small fall below the origin stays exact.
            let low = bitcast<i32>(count.x - origin.x);
            let high = bitcast<i32>(count.y - origin.y - u32(count.x < origin.x) + u32(low < 0));
            let part = select(signals.steps, signals.fraction, (*mapping).input == INPUT_COUNT) + (*mapping).shift;
            let steps = f32(high) * 4294967296.0 + f32(low);
            return max(steps + select(floor(part), part, (*mapping).whole == 0u), (*mapping).least);
        }
        case INPUT_STEEPNESS: { return 1.0 / gap; }
        case INPUT_STEEPNESS_BY_AXES: {
            let unit = abs(signals.away / gap);
            return (unit.x + unit.y + (unit.x + unit.y + abs(unit.x - unit.y)) * sqrt(0.5)) / gap;
        }
        case INPUT_DISTANCE: { return log2(gap) + (*mapping).shift; }
        case INPUT_SLOPE: {
            return select(fract(atan2(signals.away.y, signals.away.x) / radians(360.0)), 0.125, signals.gap == 0.0);
        }
        case INPUT_ANGLE: { return signals.angle; }
        case INPUT_FIELD_LINES: {
            let turns = signals.detail.angle * FIELD_LINES;
            let share = saturate(signals.sample.fraction + 3.0);
            return 0.5 + 0.5 * mix(sine_of_turns(turns + 0.25), sine_of_turns(2.0 * turns + 0.25), share);
        }
        case INPUT_STRIPES: { return unpack2x16unorm(trace.window).x; }
        case INPUT_TRAP: { return unpack2x16unorm(trace.window).y; }
        case INPUT_PERIOD: { return f32(trace.period); }
        case INPUT_SCATTERED_PERIOD: { return f32((trace.period * GOLDEN_TURN) >> 8u) / 16777216.0; }
        case INPUT_MULTIPLIER: { return unpack2x16unorm(trace.ending).x; }
        default: { return unpack2x16unorm(trace.ending).y; }
    }
}

fn transfer_curve(at: vec3u, x: f32) -> f32 {
    let mapping = &painter[at.x].layers[at.y].mappings[at.z];
    let knee = (*mapping).knee;
    let power = (*mapping).power;
    switch (*mapping).shape {
        case SHAPE_STRAIGHT: { return x; }
        case SHAPE_POWER: { return power_curve(x / knee, power); }
        case SHAPE_MIRRORED_POWER: { return power_curve(abs(x / knee), power) * sign(x); }
        case SHAPE_HISTOGRAM: { return histogram_rank(at, x); }
        case SHAPE_LOG_LOG: { return log_1p(log_1p(x / knee) / (1.0 + log(knee))); }
        case SHAPE_ARCTANGENT: { return arctangent(x / (1.0 + knee * (knee + x))); }
        case SHAPE_CAPPED_POWER: {
            let capped = min(select(sqrt(max(knee * x, 0.0)), knee * x, power == 1.0), MAX_CAPPED_POWER);
            return select(capped, log_1p(knee * x), power == 0.0);
        }
        case SHAPE_EXPONENTIAL: { return exp2(clamp(power * x, -120.0, 120.0)); }
        case SHAPE_LOG_BANDS, SHAPE_OLD_LOG_BANDS: {
            let level = knee * log(max(x, 1.0));
            let is_narrow = (*mapping).shape == SHAPE_LOG_BANDS && x <= level;
            return select(select(floor(level) + 1.0, x + power, is_narrow), 1.0, x <= 1.0);
        }
        default: { return min(max(x, 0.0), floor(knee * sqrt(max(x, 0.0)))) + 1.0; }
    }
}

fn power_curve(x: f32, power: f32) -> f32 {
    let level = log_1p(x);
    if power == 0.0 {
        return level;
    }
    return exp_m1(power * level) / power;
}

fn histogram_rank(at: vec3u, x: f32) -> f32 {
    let knots = &painter[at.x].layers[at.y].mappings[at.z].knots;
    var share = 0u;
    for (var stride = (SCALE_SHARES + 1u) / 2u; stride > 0u; stride /= 2u) {
        if share + stride < SCALE_SHARES && (*knots)[share + stride] <= x {
            share += stride;
        }
    }
    let below = (*knots)[share];
    let above = (*knots)[share + 1u];
    return (f32(share) + saturate((x - below) / max(above - below, 1e-6))) / f32(SCALE_SHARES);
}

// The built-in sine is accurate only within half a turn of zero.
fn sine_of_turns(turns: f32) -> f32 {
    return -sin((fract(turns) - 0.5) * radians(360.0));
}

// Near zero these three use series: the built-in functions promise only an absolute error.

fn log_1p(x: f32) -> f32 {
    if abs(x) < 0.03 {
        return x * (1.0 - x * (1.0 / 2.0 - x * (1.0 / 3.0 - x * (1.0 / 4.0 - x / 5.0))));
    }
    return log(max(1.0 + x, 1e-30));
}

fn exp_m1(x: f32) -> f32 {
    if abs(x) < 0.03 {
        return x * (1.0 + x * (1.0 / 2.0 + x * (1.0 / 6.0 + x / 24.0)));
    }
    return exp(x) - 1.0;
}

fn arctangent(x: f32) -> f32 {
    if abs(x) < 0.03 {
        return x * (1.0 - x * x * (1.0 / 3.0 - x * x / 5.0));
    }
    return atan(x);
}
