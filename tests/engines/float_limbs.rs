//! The shaders' floating-point building blocks, on the adapter, against rug.

use crate::common::test_gpu::{Fault, TestGpu};
use crate::{GPU, cases};
use hadal::unsupported::gpu::Shader;
use hadal::unsupported::gpu::limbs::{Variant, join, split};
use hadal::unsupported::gpu::self_test::{Operands, first_fault, fuses_multiply_add};
use hadal::unsupported::orbit::BlaStep;
use proptest::prelude::*;
use rug::Float;

/// Of either sign, with every limb full, or with runs of zeros or ones that leave some empty.
fn number() -> impl Strategy<Value = Float> {
    let run = (0..127u32, 0..127u32).prop_map(|(from, to)| (1u128 << from).abs_diff(1 << to));
    (prop_oneof![3 => any::<u128>(), 1 => run], -8..9i32, any::<bool>()).prop_map(
        |(bits, exponent, negative)| {
            let size: Float = Float::with_val(128, bits | 1 << 127) << (exponent - 128);
            if negative { -size } else { size }
        },
    )
}

/// Pairs of like size, of unlike size, that cancel to any depth, and with zero. No product
/// is so small that its limbs would underflow.
fn operands() -> Vec<Operands> {
    let pair = (number(), number(), 0..4, 0..100u32).prop_map(|(a, other, relation, depth)| {
        let b = match relation {
            0 => other,
            1 => other >> (depth / 4),
            2 => (other >> (depth + 17)) - &a,
            _ => other * u32::from(depth > 10) * 3u32,
        };
        [split(&a), split(&b)]
    });
    cases(pair, 2000).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]).collect()
}

fn chosen() -> Variant {
    GPU.limb_variant().unwrap().expect("the adapter passes the self-test")
}

#[test]
fn sums_and_products_are_within_their_stated_errors() {
    assert_eq!(first_fault(&GPU, chosen(), &operands()).unwrap(), None);
}

#[test]
fn the_same_test_fails_with_the_guards_taken_out() {
    let unguarded = TestGpu::with(Fault::SeesThroughGuards).hardware().gpu().unwrap();
    assert!(first_fault(&unguarded, chosen(), &operands()).unwrap().is_some());
}

#[test]
fn a_tiny_term_survives_beside_a_huge_one() {
    let terms = [[1e10, 0.0, 0.0, 0.0], [1e-10, 0.0, 0.0, 0.0]];
    assert_eq!(first_fault(&GPU, chosen(), &[terms]).unwrap(), None);
}

#[test]
fn fma_is_trusted_only_where_it_is_fused() {
    let fault = first_fault(&GPU, Variant { fused: true, ..chosen() }, &operands()).unwrap();
    assert_eq!(fault.is_none(), fuses_multiply_add(&GPU).unwrap(), "{fault:?}");
    assert_eq!(fault.is_none(), chosen().fused);
}

#[test]
fn four_limbs_hold_96_bits() {
    for value in cases(number(), 200) {
        let error = (join(&split::<4>(&value)) - &value).abs();
        assert!(error <= value.abs() >> 96u32);
    }
}

/// `frexp` and `ldexp` go wrong on these, so the shaders use neither.
#[test]
fn floatexp_copes_with_zero_subnormals_and_unlike_sizes() {
    let shader = Shader::new("test").constant("ZERO_EXPONENT", BlaStep::MIN_EXPONENT).module(
        "test",
        "import package::rough_exp::{RoughExp, next_dz_dc, rough_exp};
        @group(0) @binding(0) var<storage, read_write> numbers: array<vec2<f32>>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
            let dz_dc = rough_exp(vec2(numbers[id.x].x, 0.0), i32(numbers[id.x].y));
            let sum = next_dz_dc(dz_dc, RoughExp(vec2(0.5, 0.0), 0));
            numbers[id.x] = vec2(sum.mantissa.x, f32(sum.exponent));
        }",
    );
    let numbers: [[f32; 2]; 5] =
        [[0.0, 300.0], [1e-40, 0.0], [1.5, 300.0], [1.5, -300.0], [1.0, 1.0]];
    let buffer = GPU.upload("numbers", &numbers).unwrap();
    GPU.submit(|it| it.dispatch(&shader, &[("numbers", &buffer)], [5, 1])).unwrap().wait().unwrap();
    let plus_one = [[1.0, 0.0], [1.0, 0.0], [1.5, 300.0], [1.0, 0.0], [1.5, 1.0]];
    assert_eq!(GPU.read::<[f32; 2]>(&buffer, 5).unwrap(), plus_one);
}
