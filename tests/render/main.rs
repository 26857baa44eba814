//! Planning, the iteration limit, verification, and faults of the GPU.

#[path = "../common/mod.rs"]
mod common;
#[allow(dead_code, reason = "the engines' suite uses the rest")]
#[path = "../engines/scene.rs"]
mod scene;
#[allow(dead_code, reason = "the engines' suite uses the rest")]
#[path = "../engines/subject.rs"]
mod subject;

mod commands;
mod cross_check;
mod faults;
mod learning;
mod limit;
mod priority;
mod verify;

use common::test_gpu::{Fault, TestGpu};
use hadal::unsupported::gpu::Gpu;
use std::sync::{Arc, LazyLock};

/// Shared, so that each shader is compiled once.
static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| Gpu::open(Default::default()).unwrap());
/// The least that any adapter offers: wgpu's default limits, and no 64-bit types.
static MODEST_GPU: LazyLock<Arc<Gpu>> =
    LazyLock::new(|| TestGpu::with(Fault::None).hardware().gpu().unwrap());

#[track_caller]
fn assert_says(message: impl std::fmt::Display, parts: &[&str]) {
    let message = message.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
