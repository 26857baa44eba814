//! The automatic iteration limit, and the points that a limit leaves undecided.

use crate::scene::{MINIBROT, Scene, VALLEY};
use crate::subject::{Subject, plan};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{EngineKind, Status};
use hadal::unsupported::render::{Choices, Hardware, SampleRequest, automatic_limit};

/// Each of its points crawls through the neck at −¾ for π / 5e-7 steps.
const NECK: [&str; 2] = ["-0.75", "0.0000005"];

fn limit_of(scene: &Scene) -> u64 {
    automatic_limit(&scene.frame, &Hardware::default(), &Control::default()).unwrap()
}

#[test]
fn the_limit_rises_past_a_passage_that_the_pixels_are_too_fine_to_jump() {
    // At the greater zoom, even the smallest frame has to iterate through it.
    for zoom in ["1e14", "1e19"] {
        let scene = Scene::new(NECK, zoom, 20_000_000).every(1000);
        let request =
            SampleRequest { iterations: None, ..scene.request(Choices::PERTURBATION_ON_CPU) };
        let renderer = plan(&request, &Hardware::default()).0.unwrap();
        let tile = scene.sample(&renderer);
        for sample in tile.samples {
            // Boll's observation: the count times the distance from the axis is π.
            let passages = sample.count as f64 * 5e-7 / std::f64::consts::PI;
            assert!(passages > 0.99 && (passages - passages.round()).abs() < 1e-3, "{sample:?}");
        }
    }
}

#[test]
fn a_larger_frame_never_gets_a_lower_limit() {
    let places = [
        (["-0.75", "0"], "1"),
        (["-0.75", "0.000005"], "1e13"),
        (["0.2500000001", "0"], "1e18"),
        (MINIBROT, "1.95e30"),
    ];
    let valley = ["1e3", "1e5", "1e7", "1e10", "1e13", "1e17", "1e22"].map(|zoom| (VALLEY, zoom));
    for (centre, zoom) in places.into_iter().chain(valley) {
        let limits = [1, 4, 20, 120, 480]
            .map(|scale| limit_of(&Scene::new(centre, zoom, 1).sized(16 * scale, 9 * scale)));
        assert!(limits.is_sorted(), "{centre:?} at {zoom}: {limits:?}");
    }
}

#[test]
fn nor_does_a_wider_one() {
    for (centre, zoom) in [(["-0.75", "0"], "1.4"), (VALLEY, "1e2"), (VALLEY, "1e9")] {
        let sizes = [(500, 500), (640, 480), (800, 500), (800, 452), (1920, 1080), (3440, 1440)];
        let limits = sizes
            .map(|(width, height)| limit_of(&Scene::new(centre, zoom, 1).sized(width, height)));
        assert!(limits.is_sorted(), "{centre:?} at {zoom}: {limits:?}");
    }
}

#[test]
fn a_plan_gets_the_automatic_limit_and_knows_that_it_did() {
    let scene = Scene::new(VALLEY, "1e9", 500);
    let given = scene.request(Choices::PERTURBATION_ON_CPU);
    let automatic = SampleRequest { iterations: None, ..given.clone() };
    let found = [given, automatic].map(|request| {
        let plan = plan(&request, &Hardware::default()).0.unwrap().plan().clone();
        (plan.task.iterations, plan.has_automatic_limit)
    });
    assert_eq!(found, [(500, false), (limit_of(&scene), true)]);
}

#[test]
fn the_interior_is_not_undecided_on_an_engine_that_cannot_prove_it() {
    let scene = Scene::new(["-0.745", "0.113"], "100", 30).sized(64, 36);
    let subjects = [
        Subject::cpu(EngineKind::Perturbation),
        Subject::cpu(EngineKind::Mpfr),
        Subject::gpu(EngineKind::Single),
    ];
    let found = subjects.map(|subject| {
        let renderer = subject.renderer(&scene);
        let samples = scene.sample(&renderer).samples;
        let reached = samples.iter().filter(|it| it.is(Status::LimitReached)).count() as u64;
        let points = scene.points(&renderer);
        (reached, renderer.undecided(&points, reached, 1 << 16, &Control::default()).unwrap())
    });
    let (proven, direct) = (found[0].0, found[1].0);
    assert!(0 < proven && proven < direct, "{found:?}");
    assert_eq!(found.map(|(_, undecided)| undecided), [proven; 3]);
}
