//! Wide numbers, reference orbits, and what only perturbation can reach.

#[path = "../common/mod.rs"]
mod common;

mod cusp;
mod exact;
mod library;
mod numbers;
mod orbits;
mod reach;

use fearless_simd::Level;
use hadal::unsupported::control::Control;
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::render::{
    Choices, DeviceChoice, EngineChoice, Hardware, Renderer, Request,
};
use hadal::unsupported::view::{Frame, Size, View};
use proptest::test_runner::{Config, RngSeed};
use std::sync::LazyLock;

const CPU: Choices =
    Choices { engine: EngineChoice::Perturbation, device: DeviceChoice::Cpu, no_f64: false };
const GPU: Choices = Choices { device: DeviceChoice::Gpu, ..CPU };
const GPU_WITHOUT_F64: Choices = Choices { no_f64: true, ..GPU };
const EVERY_WAY: [Choices; 3] = [CPU, GPU, GPU_WITHOUT_F64];

static HARDWARE: LazyLock<Hardware> = LazyLock::new(Hardware::default);

/// Every kind of vector that this processor has.
fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn location(path: &str) -> Location {
    read_location(path.as_ref(), None).unwrap().location
}

fn frame(view: View, width: u32, height: u32) -> Frame {
    Frame { view, size: Size::new(width, height).unwrap() }
}

fn renderer(frame: &Frame, iterations: u64, choices: Choices) -> Renderer {
    let request = Request { iterations: Some(iterations), choices, ..Request::new(frame.clone()) };
    Renderer::new(&request, &HARDWARE, &Control::default()).unwrap()
}
