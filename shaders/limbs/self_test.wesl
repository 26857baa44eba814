// Runs the limb operations on operands that the compiler cannot see. Twin: `gpu/self_test.rs`.

import package::limbs::double::{
    Double, double_add, double_dot, double_multiply, double_square, double_subtract,
};
import package::limbs::exact::{two_product, two_sum};
import package::limbs::quad::{Quad, quad_add, quad_multiply};

struct Operands {
    a: Quad,
    b: Quad,
}

struct Results {
    two_sum: vec2<f32>,
    two_product: vec2<f32>,
    double_sum: Double,
    double_product: Double,
    double_square: Double,
    double_dot: Double,
    double_chain: Double,
    quad_sum: Quad,
    quad_chain: Quad,
}

@group(0) @binding(1) var<storage, read> operands: array<Operands>;
@group(0) @binding(2) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let a = operands[id.x].a;
    let b = operands[id.x].b;
    let quad_sum = quad_add(a, b);
    // Some drivers keep each operation exact alone, yet spoil one that feeds another.
    let double_product = double_multiply(a.xy, b.xy);
    results[id.x] = Results(
        two_sum(a.x, b.x),
        two_product(a.x, b.x),
        double_add(a.xy, b.xy),
        double_product,
        double_square(a.xy),
        double_dot(a.xy, a.xy, -b.xy, b.xy),
        double_subtract(double_product, double_square(a.xy)),
        quad_sum,
        quad_add(quad_multiply(quad_sum, a), -b),
    );
}
