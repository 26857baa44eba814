//! Fixed-point limb operations against rug's integers, on the CPU and in every form of shader.

use crate::{GPU, MODEST_GPU, cases};
use hadal::unsupported::engine::fixed::Multiplier;
use hadal::unsupported::engine::fixed::number::{
    LIMB_BITS, MAX_LIMBS, add_multiple, compare, fraction_bits, from_integer, multiply, square,
};
use hadal::unsupported::gpu::{Gpu, Shader};
use proptest::prelude::*;
use rug::Integer;
use std::sync::Arc;

const FULL: i32 = (1 << LIMB_BITS) - 1;
/// On a software adapter the last has its products in loops, and the others written out.
const SHORT: [usize; 3] = [5, 6, 9];
/// The sum, the difference, the product, the square, and the order in a number's first limb.
const RESULTS: usize = 5;
const OPERATIONS_WGSL: &str = "
    import package::fixed::number::{Fixed, fixed_add, fixed_compare, fixed_subtract};
    import package::products::{fixed_multiply, fixed_square};
    @group(0) @binding(0) var<storage, read> operands: array<array<Fixed, 2>>;
    @group(0) @binding(1) var<storage, read_write> results: array<array<Fixed, 5>>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
        let a = operands[id.x][0];
        let b = operands[id.x][1];
        results[id.x][0] = fixed_add(a, b);
        results[id.x][1] = fixed_subtract(a, b);
        results[id.x][2] = fixed_multiply(a, b);
        results[id.x][3] = fixed_square(a);
        results[id.x][4][0] = fixed_compare(a, b);
    }";

type Pair = [Vec<i32>; 2];

/// Empty and full limbs make carries run far, and full ones make the largest columns.
fn pairs(limbs: usize, count: usize) -> Vec<Pair> {
    let limb = prop_oneof![2 => 0..=FULL, 1 => Just(0), 1 => Just(FULL), 1 => Just(1)];
    let fraction = prop_oneof![
        4 => proptest::collection::vec(limb, limbs - 1),
        1 => Just(vec![0; limbs - 1]),
        1 => Just(vec![FULL; limbs - 1]),
    ];
    let number = (fraction, prop_oneof![-256..=256, -1..=0])
        .prop_map(|(fraction, whole)| [fraction, vec![whole]].concat());
    let pair = (number.clone(), number, 0..2 * limbs).prop_map(move |(a, mut b, shared)| {
        // Half of the pairs begin alike, so that a lower limb decides their order, or none does.
        let from = shared.min(limbs);
        b[from..].copy_from_slice(&a[from..]);
        [a, b]
    });
    let edges = [0, 1, -1].map(|units| from_integer(&units.into(), limbs));
    let edge_pairs = edges.iter().flat_map(|a| edges.iter().map(|b| [a.clone(), b.clone()]));
    edge_pairs.chain(cases(pair, count)).collect()
}

fn integer(limbs: &[i32]) -> Integer {
    let fraction = &limbs[..limbs.len() - 1];
    assert!(fraction.iter().all(|limb| (0..=FULL).contains(limb)), "a carry was left: {limbs:?}");
    limbs.iter().rev().fold(Integer::new(), |high, &limb| (high << LIMB_BITS) + limb)
}

fn on_cpu([a, b]: &Pair) -> Vec<i32> {
    let mut results = [(); RESULTS].map(|()| vec![0; a.len()]);
    add_multiple(&mut results[0], a, b, 1);
    add_multiple(&mut results[1], a, b, -1);
    multiply(&mut results[2], a, b);
    square(&mut results[3], a);
    results[4][0] = compare(a, b) as i32;
    results.concat()
}

fn assert_right(pair: &Pair, results: &[i32]) {
    let limbs = pair[0].len();
    let [a, b] = pair.each_ref().map(|limbs| integer(limbs));
    let results = Vec::from_iter(results.chunks(limbs));
    assert_eq!(from_integer(&a, limbs), pair[0]);
    assert_eq!(integer(results[0]), a.clone() + &b, "the sum of {pair:?}");
    assert_eq!(integer(results[1]), a.clone() - &b, "the difference of {pair:?}");
    for (result, exact) in [(results[2], a.clone() * &b), (results[3], a.clone().square())] {
        let shortfall = (exact >> fraction_bits(limbs)) - integer(result);
        assert!(shortfall >= 0 && shortfall < limbs, "a product of {pair:?} lacks {shortfall}");
    }
    assert_eq!(results[4][0], a.cmp(&b) as i32, "the order of {pair:?}");
}

#[test]
fn the_cpu_matches_rug() {
    for limbs in [5, 6, 7, 19, 40, 75, MAX_LIMBS] {
        pairs(limbs, 300).iter().for_each(|pair| assert_right(pair, &on_cpu(pair)));
    }
}

fn shader_matches_rug_and_the_cpu(gpu: &Arc<Gpu>, lengths: &[usize]) {
    for &limbs in lengths {
        let pairs = pairs(limbs, 150);
        let operands = gpu.upload("operands", &pairs.concat().concat()).unwrap();
        let words = pairs.len() * RESULTS * limbs;
        let results = gpu.upload("results", &vec![0; words]).unwrap();
        let shader =
            Multiplier::new(gpu, limbs).apply(Shader::new("test").module("test", OPERATIONS_WGSL));
        let buffers = [("operands", &operands), ("results", &results)];
        gpu.submit(|it| it.dispatch(&shader, &buffers, [pairs.len() as u32, 1]))
            .unwrap()
            .wait()
            .unwrap();
        let results = gpu.read::<i32>(&results, words).unwrap();
        for (pair, results) in pairs.iter().zip(results.chunks(RESULTS * limbs)) {
            assert_right(pair, results);
            assert_eq!(results, on_cpu(pair));
        }
    }
}

#[test]
fn the_shader_matches_rug_and_the_cpu() {
    shader_matches_rug_and_the_cpu(&GPU, &SHORT);
}

#[test]
fn the_shader_needs_only_32_bit_integers() {
    assert!(!MODEST_GPU.has_i64());
    shader_matches_rug_and_the_cpu(&MODEST_GPU, &SHORT);
}

#[test]
#[ignore = "a software adapter takes minutes to compile them"]
fn the_shader_matches_rug_on_long_numbers() {
    shader_matches_rug_and_the_cpu(&GPU, &[19, 40, 75, MAX_LIMBS]);
    shader_matches_rug_and_the_cpu(&MODEST_GPU, &[19, MAX_LIMBS]);
}
