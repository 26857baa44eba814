//! Floatexp numbers, reference orbits, the minibrot finder, and what only perturbation can reach.

#[path = "../common/mod.rs"]
mod common;

mod cache;
mod cache_commands;
mod cusp;
mod exact;
mod exact_gpu;
mod finder;
mod julia;
mod jumps;
mod known_interior;
mod numbers;
mod orbits;
mod reach;
mod repeats;
mod tower;

use fearless_simd::Level;
use hadal::unsupported::control::Control;
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::numeric::Complex;
use hadal::unsupported::orbit::{Orbit, Span, minibrot};
use hadal::unsupported::render::limit::after_morph;
use hadal::unsupported::render::{Choices, DeviceChoice, Hardware, Renderer, SampleRequest};
use hadal::unsupported::view::{Frame, Points, Size, View};
use proptest::test_runner::{Config, RngSeed};
use std::sync::LazyLock;

const CPU: Choices = Choices::PERTURBATION_ON_CPU;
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

/// For the tests that must not pass on a processor that cannot run their code.
#[cfg(target_arch = "x86_64")]
fn avx512() -> Level {
    Level::Avx512(Level::new().as_avx512().expect("this processor has no AVX-512 with IFMA"))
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
    let request = SampleRequest {
        iterations: Some(iterations),
        choices,
        ..SampleRequest::new(frame.clone())
    };
    Renderer::new(&request, &HARDWARE, &Control::default()).unwrap()
}

/// Evenly but irregularly spread.
fn spread(frame: &Frame, count: u32) -> Vec<[i32; 2]> {
    let along = |at: u32, stride: f64, side: u32| {
        ((f64::from(at) * stride).fract() * f64::from(side)) as u32
    };
    let width = frame.size.width;
    let height = frame.size.height;
    (1..=count)
        .map(|at| frame.site(along(at, 0.754878, width), along(at, 0.569840, height)))
        .collect()
}

fn counts(renderer: &Renderer, frame: &Frame, sites: &[[i32; 2]]) -> Vec<f64> {
    let points = Points::list(renderer.lattice(frame), sites.to_vec());
    let tile = renderer.sample(&points, &Control::default()).unwrap();
    tile.samples.iter().map(|sample| sample.smooth_count()).collect()
}

fn orbit_of(view: View, limit: u64) -> Orbit {
    let pitch = frame(view.clone(), 1920, 1080).pitch();
    Orbit::new(&view.centre, pitch, Span::UpTo(limit), &Control::default()).unwrap()
}

/// The view and the limit after Julia morphings that start near i at zoom 10^`depth`. Each hop is
/// a place in the picture, turned until a minibrot is near, and the share of the way to that.
fn morphed(depth: u32, hops: &[(f64, f64, f64)]) -> (View, u64) {
    let start = (View::new("0", "1", &format!("1e{depth}")).unwrap(), 1000);
    hops.iter().fold(start, |(view, limit), &(right, up, fraction)| {
        let found = (0..24).find_map(|turns| {
            let offset = view.offset(right, up) * Complex::from_degrees(15.0 * f64::from(turns));
            let radius = offset.norm() * 0.5;
            minibrot::find(&view, offset, radius, 100_000, &Control::default()).unwrap()
        });
        let found = found.unwrap();
        (found.view(&view, fraction), after_morph(limit, found.period, fraction))
    })
}
