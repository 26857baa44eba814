// Runs the limb operations on operands that the compiler cannot see. Twin: `gpu/self_test.rs`.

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
    overflow: vec2<f32>,
    quad_sum: Quad,
    quad_chain: Quad,
}

@group(0) @binding(0) var<uniform> opaque_bits: vec2<u32>;
@group(0) @binding(1) var<storage, read> operands: array<Operands>;
@group(0) @binding(2) var<storage, read_write> results: array<Results>;

fn opaque() -> vec2<u32> {
    return opaque_bits;
}

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let a = operands[id.x].a;
    let b = operands[id.x].b;
    let quad_sum = quad_add(a, b);
    // Some drivers keep each operation exact alone, yet spoil one that feeds another.
    let double_product = double_multiply(a.xy, b.xy);
    let huge = (abs(vec2(a.x, b.x)) + 1.0) * 1e30;
    results[id.x] = Results(
        two_sum(a.x, b.x),
        two_product(a.x, b.x),
        double_add(a.xy, b.xy),
        double_product,
        double_square(a.xy),
        double_dot(a.xy, a.xy, -b.xy, b.xy),
        double_subtract(double_product, double_square(a.xy)),
        vec2(huge.x * huge.x - huge.y * huge.y, huge.x * huge.y),
        quad_sum,
        quad_add(quad_multiply(quad_sum, a), -b),
    );
}
