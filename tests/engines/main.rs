//! Every engine against rug, and the arithmetic under them.

#[path = "../common/mod.rs"]
mod common;

mod fixed;
mod fixed_limbs;
mod float_limbs;
mod ladder;
mod oracle;
mod scene;
mod shaders;
mod subject;
mod suite;
mod trace;

use common::test_gpu::{Fault, TestGpu};
use hadal::unsupported::gpu::Gpu;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use std::sync::{Arc, LazyLock};

/// Shared, so that each shader is compiled once.
static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| Gpu::open(Default::default()).unwrap());
/// The least that any adapter offers: wgpu's default limits, and no 64-bit types.
static MODEST_GPU: LazyLock<Arc<Gpu>> =
    LazyLock::new(|| TestGpu::with(Fault::None).hardware().gpu().unwrap());

/// Seeded cases in one batch, since a dispatch for each would be slow.
fn cases<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

#[track_caller]
fn assert_says(message: impl std::fmt::Display, parts: &[&str]) {
    let message = message.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
