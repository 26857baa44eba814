// Where the tracer takes up a point that the engine has sampled. Twin: `engine/sample.rs`.

import package::arithmetic::Complex;
import package::sample::Count;

struct Checkpoint {
    // z, as a mantissa and an exponent.
    z: Complex,
    iteration: Count,
    exponent: i32,
    // log₂|dz/dz₁|²
    growth: f32,
}

@group(0) @binding(6) var<storage, read_write> checkpoints: array<Checkpoint>;
