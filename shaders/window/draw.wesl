// Draws one sheet over the whole window. Twin: `explorer/canvas/compositor.rs`.

import package::constants::{DOUBLING_SCALE, MAX_MORPHS};

struct ScreenUniform {
    // The frame's top left corner in the window, and its middle from there, in pixels.
    origin: vec2f,
    middle: vec2f,
    // The points that are morphed about, in half-heights rightward and downward.
    morphs: array<vec4f, MAX_MORPHS>,
    // The morphed place that is in the middle, and the half-heights of it in one of the screen's.
    lens_middle: vec2f,
    lens_scale: f32,
    morph_count: u32,
}

@group(0) @binding(0) var sheet: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;
@group(0) @binding(2) var<uniform> screen: ScreenUniform;

struct Placed {
    @builtin(position) pixel: vec4f,
    // One screen pixel across, and one down, in the sheet's pixels.
    @location(0) @interpolate(flat) steps: vec4f,
    // The screen's corner within the part that is held, and that part's corner in the texture.
    @location(1) @interpolate(flat) corners: vec4f,
    @location(2) @interpolate(flat) size: vec2f,
}

@vertex
fn cover(
    @builtin(vertex_index) vertex: u32,
    @location(0) steps: vec4f,
    @location(1) corners: vec4f,
    @location(2) size: vec2f,
) -> Placed {
    let position = vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0;
    return Placed(vec4f(position, 0.0, 1.0), steps, corners, size);
}

// The pixel of the present picture that the morphs would bring to this one: Kalles Fraktaler's
// inflection. Twin: `Place::squared` in `discover/place.rs`.
fn square(pixel: vec2f) -> vec2f {
    var u = screen.lens_middle + screen.lens_scale * (pixel - screen.middle) / screen.middle.y;
    for (var left = screen.morph_count; left > 0u; left--) {
        let squared = vec2f(u.x * u.x - u.y * u.y, 2.0 * u.x * u.y);
        // The bound is far outside every sheet, and its square is far from overflowing.
        u = clamp(screen.morphs[left - 1u].xy + DOUBLING_SCALE * squared, vec2f(-1e4), vec2f(1e4));
    }
    return u * screen.middle.y + screen.middle;
}

@fragment
fn look_up(placed: Placed) -> @location(0) vec4f {
    var pixel = placed.pixel.xy - screen.origin;
    if screen.morph_count > 0u {
        pixel = square(pixel);
    }
    let at = placed.corners.xy + pixel.x * placed.steps.xy + pixel.y * placed.steps.zw;
    // Filtering must not reach round to the opposite edge.
    let texel = clamp(at, vec2f(0.5), placed.size - 0.5) + placed.corners.zw;
    let colour = textureSampleLevel(sheet, filtering, texel / placed.size, 0.0);
    return select(vec4f(), colour, all(at >= vec2f()) && all(at < placed.size));
}
