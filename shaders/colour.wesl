// Samples to colours. Twins: `colour/{transfer,painter,srgb}.rs`, which explain the method.

import package::sample::{Sample, ESCAPED};

const SHAPE_POWER = 0u;
const SHAPE_MIRRORED_POWER = 1u;
const SHAPE_HISTOGRAM = 2u;
const SHAPE_LOG_LOG = 3u;
const SHAPE_ARCTANGENT = 4u;
const SCALE_SHARES = 63u;
const PALETTE_LENGTH = 1024u;
const GRAIN_PIXELS = 0.5;

struct Mapping {
    origin: vec2u,
    shift: f32,
    whole: u32,
    shape: u32,
    power: f32,
    knee: f32,
    least: f32,
    gain: f32,
    phase: f32,
    padding: vec2u,
    knots: array<f32, SCALE_SHARES + 1u>,
}

struct Painter {
    mapping: Mapping,
    interior: vec3f,
    smoothing: f32,
    light: vec2f,
    lighting: f32,
    relief: f32,
    shading: f32,
    filament: f32,
    padding: vec2f,
    palette: array<vec4f, PALETTE_LENGTH>,
}

@group(0) @binding(8) var<storage, read> painter: Painter;

// Linear light, from a sample and its detail's distance, which is zero where there is no detail.
fn paint(sample: Sample, away: vec2f) -> vec3f {
    if sample.status != ESCAPED {
        return painter.interior;
    }
    let gap = sqrt(dot(away, away));
    let colour = palette_look_up(palette_position(sample.count, sample.fraction, max(gap, 1e-20)));
    if gap == 0.0 {
        return colour;
    }
    let facing = dot(away, painter.light) / (gap + GRAIN_PIXELS);
    let lit = painter.lighting * facing * painter.relief / (painter.relief + gap);
    let shade = 1.0 - painter.shading * painter.filament / (painter.filament + gap);
    let glint = 0.25 * max(lit, 0.0) * max(lit, 0.0);
    return min((colour * (1.0 + lit) + glint) * shade * shade, vec3f(1.0));
}

fn palette_look_up(turns: f32) -> vec3f {
    let place = fract(turns) * f32(PALETTE_LENGTH);
    let entry = u32(place);
    let before = painter.palette[entry % PALETTE_LENGTH].rgb;
    let after = painter.palette[(entry + 1u) % PALETTE_LENGTH].rgb;
    return srgb_decode(before + (after - before) * (place - f32(entry)) * painter.smoothing);
}

fn palette_position(count: vec2u, fraction: f32, gap: f32) -> f32 {
    let origin = painter.mapping.origin;
    // The low word is taken as signed, so that a small fall below the origin stays exact.
    let low = bitcast<i32>(count.x - origin.x);
    let high = bitcast<i32>(count.y - origin.y - u32(count.x < origin.x) + u32(low < 0));
    let part = fraction + painter.mapping.shift;
    let steps = f32(high) * 4294967296.0 + f32(low);
    let rise = steps + select(floor(part), part, painter.mapping.whole == 0u);
    let curve = transfer_curve(max(rise, painter.mapping.least), gap);
    return painter.mapping.phase + painter.mapping.gain * curve;
}

fn transfer_curve(rise: f32, gap: f32) -> f32 {
    let knee = painter.mapping.knee;
    let x = rise / knee;
    switch painter.mapping.shape {
        case SHAPE_POWER: { return power_curve(x); }
        case SHAPE_MIRRORED_POWER: { return power_curve(abs(x)) * sign(x); }
        case SHAPE_HISTOGRAM: { return histogram_rank(rise); }
        case SHAPE_LOG_LOG: { return log_1p(log_1p(x) / (1.0 + log(knee))); }
        case SHAPE_ARCTANGENT: { return arctangent(rise / (1.0 + knee * (knee + rise))); }
        default: {
            if painter.mapping.power == 0.0 {
                return log_1p(knee / gap);
            }
            return min(pow(knee / gap, painter.mapping.power), 1024.0);
        }
    }
}

fn power_curve(x: f32) -> f32 {
    let power = painter.mapping.power;
    if power == 1.0 {
        return x;
    }
    if power == 0.0 {
        return log_1p(x);
    }
    return exp_m1(power * log_1p(x)) / power;
}

fn histogram_rank(rise: f32) -> f32 {
    var share = 0u;
    for (var stride = (SCALE_SHARES + 1u) / 2u; stride > 0u; stride /= 2u) {
        if share + stride < SCALE_SHARES && painter.mapping.knots[share + stride] <= rise {
            share += stride;
        }
    }
    let below = painter.mapping.knots[share];
    let above = painter.mapping.knots[share + 1u];
    return (f32(share) + saturate((rise - below) / max(above - below, 1e-6))) / f32(SCALE_SHARES);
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

fn srgb_encode(light: vec3f) -> vec3f {
    let held = saturate(light);
    let curved = 1.055 * pow(max(held, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, held * 12.92, held <= vec3f(0.0031308));
}

fn srgb_decode(encoded: vec3f) -> vec3f {
    let curved = pow((encoded + 0.055) / 1.055, vec3f(2.4));
    return select(curved, encoded / 12.92, encoded <= vec3f(0.04045));
}

// In 8-bit levels.
fn dither(pixel: vec2u) -> f32 {
    let bits = pixel.x * 0xc13fa9a9u + pixel.y * 0x91e10da5u;
    return (f32(bits >> 16u) / 65535.0 - 0.5) * 0.98;
}

// What to write to an 8-bit target that does no sRGB encoding of its own.
fn srgb_dithered(light: vec3f, pixel: vec2u) -> vec3f {
    return floor(srgb_encode(light) * 255.0 + dither(pixel) + 0.5) / 255.0;
}
