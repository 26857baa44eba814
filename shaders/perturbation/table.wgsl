// An entry of the skip table. Twin: `orbit/skips.rs`.
//
// `engine/perturbation/gpu/table.rs` binds the table and the orbit, in as many buffers as they
// need, and writes `jump_at(index) -> Jump` and `step_at(index) -> Complex`.

struct Jump {
    z: Complex,
    a: Complex,
    b: Complex,
    first_terms: vec4<f32>,
    last_terms: vec4<f32>,
    z_exponent: i32,
    a_exponent: i32,
    b_exponent: i32,
    start: u32,
    strain_u: f32,
    strain_c: f32,
    next: u32,
    end: u32,
}

// The jump's series less its leading 1, with each term weighted.
fn series(jump: Jump, v: vec2<f32>, weights: vec4<f32>) -> vec2<f32> {
    var sum = complex_product(jump.last_terms.zw * weights.w, v);
    sum = complex_product(sum + jump.last_terms.xy * weights.z, v);
    sum = complex_product(sum + jump.first_terms.zw * weights.y, v);
    return complex_product(sum + jump.first_terms.xy * weights.x, v);
}
