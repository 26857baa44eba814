// Draws one sheet over the whole screen. Twin: `explorer/canvas/compositor.rs`.

@group(0) @binding(0) var sheet: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;

struct Layer {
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
) -> Layer {
    let position = vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0;
    return Layer(vec4f(position, 0.0, 1.0), steps, corners, size);
}

@fragment
fn look_up(layer: Layer) -> @location(0) vec4f {
    let at = layer.corners.xy + layer.pixel.x * layer.steps.xy + layer.pixel.y * layer.steps.zw;
    // Filtering must not reach round to the opposite edge.
    let texel = clamp(at, vec2f(0.5), layer.size - 0.5) + layer.corners.zw;
    let colour = textureSampleLevel(sheet, filtering, texel / layer.size, 0.0);
    return select(vec4f(), colour, all(at >= vec2f()) && all(at < layer.size));
}
