// All that decides a sample's colour. Twins: the structs of these names in `colour/`.

import package::constants::{MAX_LAYERS, MAX_WAVES, PALETTE_LENGTH, SCALE_SHARES};

struct Mapping {
    origin: vec2u,
    input: u32,
    shift: f32,
    whole: u32,
    shape: u32,
    power: f32,
    knee: f32,
    least: f32,
    gain: f32,
    phase: f32,
    padding: u32,
    knots: array<f32, SCALE_SHARES + 1u>,
}

struct WaveTerm {
    channel: u32,
    frequency: f32,
    phase: f32,
    swing: f32,
}

struct LayerPainter {
    // The layer's mapping and its mask's.
    mappings: array<Mapping, 2>,
    middles: vec3f,
    wave_count: u32,
    mode: u32,
    is_ring: u32,
    is_inside: u32,
    opacity: f32,
    smoothing: f32,
    twist: f32,
    padding: vec2f,
    waves: array<WaveTerm, MAX_WAVES>,
    table: array<vec2u, PALETTE_LENGTH>,
}

struct SignalReader {
    escape: u32,
    is_linear: u32,
    log2_radius: f32,
    radius_level: f32,
    upward: f32,
    padding: array<f32, 3>,
}

struct Lighting {
    lamp: vec3f,
    reach: f32,
    halfway: vec3f,
    depth: f32,
    lamp_colour: vec3f,
    edge: f32,
    grain: f32,
    diffuse: f32,
    specular: f32,
    shininess: f32,
    metallic: f32,
    slope_ratio: f32,
    shadow: vec2f,
    classic_light: vec2f,
    classic_lighting: f32,
    classic_relief: f32,
    classic_shading: f32,
    classic_filament: f32,
    exposure: f32,
    contrast: f32,
    saturation: f32,
    roll_off: f32,
    softness: f32,
    bounce: f32,
    occlusion: f32,
    dense_edge: f32,
    dense_depth: f32,
    padding: f32,
}

struct Painter {
    interior: vec3f,
    layer_count: u32,
    undecided: vec3f,
    padding: u32,
    reader: SignalReader,
    lighting: Lighting,
    layers: array<LayerPainter, MAX_LAYERS>,
}

@group(0) @binding(8) var<storage, read> painter: array<Painter>;
