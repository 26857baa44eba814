//! Every engine against rug, the arithmetic under them, verification, and faults of the GPU.

#[path = "../common/mod.rs"]
mod common;

mod commands;
mod faults;
mod fixed;
mod fixed_limbs;
mod float_limbs;
mod ladder;
mod oracle;
mod scene;
mod subject;
mod suite;
mod verify;

use hadal::unsupported::gpu::Gpu;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use std::sync::{Arc, LazyLock};

/// Shared, so that each shader is compiled once.
static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| Arc::new(Gpu::open(None).unwrap()));
/// The least that any adapter offers: wgpu's default limits, and no 64-bit types.
static MODEST_GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| own_gpu(wgpu::Limits::default()));

/// A device to break. `--device auto` takes it even if it is software.
fn own_gpu(limits: wgpu::Limits) -> Arc<Gpu> {
    let mut gpu = Gpu::open_within(limits).unwrap();
    gpu.outruns_cpu = true;
    Arc::new(gpu)
}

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
