// Adds one sample's colour to each pixel of a band. It follows colour.wgsl.
// Twin: src/export/darkroom.rs.

@group(0) @binding(0) var<storage, read> painter: Painter;
@group(0) @binding(1) var<storage, read> weight: f32;
// Samples and details as src/engine/sample.rs lays them out.
@group(0) @binding(2) var<storage, read> samples: array<vec4u>;
@group(0) @binding(3) var<storage, read> details: array<array<f32, 3>>;
// Linear light.
@group(0) @binding(4) var<storage, read_write> sums: array<array<f32, 3>>;

@compute @workgroup_size(256)
fn add_samples(@builtin(global_invocation_id) id: vec3u) {
    let sample = samples[id.x];
    let away = vec2f(details[id.x][0], details[id.x][1]);
    let light = weight * paint(sample.xy, bitcast<f32>(sample.z), sample.w, away);
    let sum = sums[id.x];
    sums[id.x] = array(sum[0] + light.r, sum[1] + light.g, sum[2] + light.b);
}
