//! Places that only perturbation reaches, against direct iteration in rug.

use crate::common::oracle::{Truth, assert_accurate, truths};
use crate::{
    CPU, EVERY_WAY, HARDWARE, counts, frame, levels, location, morphed, renderer, seeded, spread,
};
use fearless_simd::Level;
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::perturbation::CpuPerturbation;
use hadal::unsupported::engine::{CpuEngine, Status, Task, Tile};
use hadal::unsupported::numeric::FloatExp;
use hadal::unsupported::orbit::{Orbit, Span};
use hadal::unsupported::render::{Choices, Renderer, SampleRequest};
use hadal::unsupported::view::{Frame, Points, View};
use proptest::prelude::*;
use std::sync::Arc;

fn assert_right_every_way(frame: &Frame, sites: &[[i32; 2]], limit: u64) {
    let truths = truths(frame, sites, limit);
    for choices in EVERY_WAY {
        let counts = counts(&renderer(frame, limit, choices), frame, sites);
        assert_accurate(&format!("{:?}, {choices:?}", frame.view), counts, &truths);
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    /// Places that nothing was tuned on: each is reached by one or two random Julia morphings.
    #[test]
    fn random_morphings_are_right(
        depth in 3u32..25,
        hops in prop::collection::vec((0.3..0.9, -0.9..0.9, 0.3..1.0), 1..3),
        rotation in 0.0..360.0,
    ) {
        let (view, limit) = morphed(depth, &hops);
        let view = View { rotation, ..view };
        // A reference that is not the nucleus is the harder case.
        let frame = frame(view.moved(view.offset(0.31, 0.17)), 3840, 2160);
        assert_right_every_way(&frame, &spread(&frame, 60), limit);
    }
}

#[test]
fn the_exponent_does_not_run_out() {
    for (zoom, limit, points) in [("1e307", 2000, 30), ("1e309", 2000, 30), ("1e5000", 15_000, 6)] {
        let frame = frame(View::new("0", "1", zoom).unwrap(), 640, 360);
        assert_right_every_way(&frame, &spread(&frame, points), limit);
    }
}

#[test]
fn the_deepest_orbit_of_a_dive_serves_every_scale_above_it() {
    let deepest = frame(location("tests/fixtures/minibrot-1e254.toml").view, 1920, 1080);
    let renderers = EVERY_WAY.map(|choices| renderer(&deepest, 20_000, choices));
    for log2_factor in [0, 20, 32, 45, 130, 430, 640, 830] {
        let frame = frame(deepest.view.with_zoom(FloatExp::new(1.0, log2_factor)), 1920, 1080);
        let sites = spread(&frame, 40);
        let truths = truths(&frame, &sites, 20_000);
        for renderer in &renderers {
            assert!(renderer.serves(&frame));
            assert_accurate(&format!("2^{log2_factor}"), counts(renderer, &frame, &sites), &truths);
        }
    }
}

fn assert_right_in_detail(what: &str, tile: &Tile, truths: &[Truth]) {
    assert_accurate(what, tile.samples.iter().map(|sample| sample.smooth_count()), truths);
    for (detail, truth) in tile.details.iter().zip(truths).filter(|pair| !pair.1.is_chaotic()) {
        let [x, y] = [0, 1].map(|axis| f64::from(detail.distance[axis]) - truth.vector[axis]);
        assert!(x.hypot(y) <= 0.02 * truth.distance(), "{what}: {detail:?}, {truth:?}");
    }
}

/// Points leave a deep minibrot's own plane with their dz/dc.
fn assert_renormalised_points_are_right(ways: &[Choices], levels: &[Level]) {
    let view = location("tests/fixtures/minibrot-1e254.toml").view;
    let control = Control::default();
    for (right, up, zoom) in [(0.0, 0.0, 0.3), (0.4, 0.3, 1.5)] {
        let view = view.moved(view.offset(right, up)).with_zoom(view.zoom.to_float_exp() * zoom);
        let frame = frame(view, 640, 360);
        let iterations = 60_000;
        let sites = spread(&frame, 48);
        let truths = truths(&frame, &sites, iterations);
        let points = Points::list(frame.lattice(&frame.view.centre), sites);
        for &choices in ways {
            let usual = SampleRequest::new(frame.clone());
            let request =
                SampleRequest { iterations: Some(iterations), detail: true, choices, ..usual };
            let tile =
                Renderer::new(&request, &HARDWARE, &control).unwrap().sample(&points, &control);
            assert_right_in_detail(&format!("{choices:?}"), &tile.unwrap(), &truths);
        }
        let reference = frame.view.centre.clone();
        let pitch = frame.pitch();
        let orbit = Arc::new(Orbit::new(&reference, pitch, Span::Open, &control).unwrap());
        let task = Task { reference, pitch, iterations, detail: true, julia: None };
        for &level in levels {
            let engine = CpuPerturbation::new(&task, orbit.clone()).at_level(level);
            let tile = engine.sample(&points, &control).unwrap();
            assert_right_in_detail(&format!("{level:?}"), &tile, &truths);
        }
    }
}

#[test]
fn renormalised_points_come_out_right() {
    assert_renormalised_points_are_right(&EVERY_WAY, &levels());
}

#[cfg(target_arch = "x86_64")]
#[test]
#[ignore = "needs AVX-512 with IFMA"]
fn avx512_renormalised_points_come_out_right() {
    assert_renormalised_points_are_right(&[], &[crate::avx512()]);
}

#[test]
fn a_minibrots_interior_is_proven_long_before_a_huge_limit() {
    let view = location("tests/fixtures/minibrot-1e254.toml").view;
    let frame = frame(view.with_zoom(view.zoom.to_float_exp() * 6.0), 48, 27);
    let tile = |limit, choices| {
        renderer(&frame, limit, choices).render(&frame, &Control::default()).unwrap().samples
    };
    let escaped = tile(10_000_000, CPU).iter().filter(|sample| sample.is(Status::Escaped)).count();
    for choices in EVERY_WAY {
        let samples = tile(1_000_000_000_000_000, choices);
        let interior = samples.iter().filter(|sample| sample.is(Status::Interior)).count();
        assert!(interior > samples.len() / 2);
        assert_eq!(interior + escaped, samples.len(), "{choices:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_crops_of_16000_wide_frames_are_right() {
    for (name, side) in [("flake", 8), ("e227", 3)] {
        let location = location(&format!("../shared/locations/public/{name}.toml"));
        let frame = frame(location.view, 16_000, 9000);
        // The corners are furthest from the reference, and so have the least precision.
        let crop =
            |(x, y): (u32, u32)| (0..side * side).map(move |at| (x + at % side, y + at / side));
        let pixels = [(0, 0), (15_990, 8990), (5000, 3000)].into_iter().flat_map(crop);
        let sites: Vec<_> = pixels.map(|(x, y)| frame.site(x, y)).collect();
        assert_right_every_way(&frame, &sites, location.iterations.unwrap());
    }
}
