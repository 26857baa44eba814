// An entry of the skip table. Twin: `orbit/skips.rs`.
//
// `engine/perturbation/gpu/table.rs` writes the module `pages`, which binds the table and the orbit
// in as many buffers as they need, and has `jump_at(index)` and `step_at(index)`.

import package::arithmetic::Complex;
import package::sample::complex_product;

struct Jump {
    z: Complex,
    a: Complex,
    b: Complex,
    series: array<vec4<f32>, 2>,
    z_exponent: i32,
    a_exponent: i32,
    b_exponent: i32,
    next: u32,
    strain_u: f32,
    strain_c: f32,
    iteration: vec2<u32>,
    first_step: u32,
    steps: u32,
    lowest: f32,
    padding: u32,
}

// The jump's series less its leading 1, with each term weighted.
fn series(jump: Jump, v: vec2<f32>, weights: vec4<f32>) -> vec2<f32> {
    var sum = complex_product(jump.series[1].zw * weights.w, v);
    sum = complex_product(sum + jump.series[1].xy * weights.z, v);
    sum = complex_product(sum + jump.series[0].zw * weights.y, v);
    return complex_product(sum + jump.series[0].xy * weights.x, v);
}
