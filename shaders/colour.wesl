// Samples to colours. Twins: `colour/{painter,srgb}.rs`, which explain the method.

import package::colour::layer::lay_layer;
import package::colour::lighting::finish_colour;
import package::colour::painter::painter;
import package::colour::signals::read_signals;
import package::constants::LIMIT_REACHED;
import package::sample::{Detail, Sample};

// The colour of a sample, in linear light. A sample that has no detail is given a zero one.
fn paint(sample: Sample, detail: Detail) -> vec3f {
    return paint_with(0u, sample, detail);
}

// The same by one of several painters, which the buffer holds one after another.
fn paint_with(which: u32, sample: Sample, detail: Detail) -> vec3f {
    let signals = read_signals(painter[which].reader, sample, detail);
    let is_undecided = sample.status == LIMIT_REACHED;
    let inside = select(painter[which].interior, painter[which].undecided, is_undecided);
    var colour = inside * (1.0 - signals.escaped);
    for (var layer = 0u; layer < painter[which].layer_count; layer++) {
        colour = lay_layer(which, layer, signals, colour);
    }
    return finish_colour(painter[which].lighting, signals, colour);
}

fn srgb_encode(light: vec3f) -> vec3f {
    let held = saturate(light);
    let curved = 1.055 * pow(max(held, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, held * 12.92, held <= vec3f(0.0031308));
}

// What to add before rounding, in 8-bit levels. The pattern is Roberts's R2 sequence.
fn dither(pixel: vec2u) -> f32 {
    let bits = pixel.x * 0xc13fa9a9u + pixel.y * 0x91e10da5u;
    return (f32(bits >> 16u) / 65535.0 - 0.5) * 0.98;
}

// What to write to an 8-bit target that does no sRGB encoding of its own.
fn srgb_dithered(light: vec3f, pixel: vec2u) -> vec3f {
    return floor(srgb_encode(light) * 255.0 + dither(pixel) + 0.5) / 255.0;
}
