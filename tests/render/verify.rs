//! `verify` passes right pictures, and only those.

use crate::common::test_gpu::hardware_on;
use crate::scene::{MINIBROT, Scene, VALLEY};
use crate::subject::{Subject, choices, plan};
use crate::{MODEST_GPU, assert_says};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Device, EngineKind, Sample};
use hadal::unsupported::error::{Error, GpuError};
use hadal::unsupported::export::{Still, request_for};
use hadal::unsupported::render::verify::{Doubt, HigherLimit, Outcome, Verdict, Verifier, verify};
use hadal::unsupported::render::{DeviceChoice, EngineChoice, Hardware, Plan, Renderer};
use std::time::Duration;

const AMPLE: Duration = Duration::from_secs(600);
const FAST_PATH: Subject = Subject::cpu(EngineKind::Perturbation);

fn check(renderer: &Renderer, scene: &Scene, budget: Duration) -> Verdict {
    verify(renderer, &scene.frame, budget, &Control::default()).unwrap()
}

#[test]
fn the_picture_that_is_checked_is_the_one_that_would_be_exported() {
    let (scene, folder) =
        (Scene::new(VALLEY, "1e9", 2000).sized(16, 9), tempfile::tempdir().unwrap());
    let still =
        Still::new(scene.frame.view.clone().into(), scene.frame.size, folder.path().join("a.png"));
    let exported = still.export(&Hardware::default(), &Control::default()).unwrap().plan;
    let request = request_for(&still.location, still.size, still.choices);
    assert!(
        exported.task.detail && *plan(&request, &Hardware::default()).0.unwrap().plan() == exported
    );
}

#[test]
fn a_right_picture_passes() {
    let scene = Scene::new(VALLEY, "1e14", 20_000).sized(48, 27);
    let verdict = check(&FAST_PATH.renderer(&scene), &scene, AMPLE);
    assert_eq!((verdict.outcome(), verdict.engine), (Outcome::Passed, EngineKind::Mpfr));
    assert_eq!(verdict.tally.checked + verdict.tally.chaotic, 1000);
    assert_eq!(verdict.higher_limit, HigherLimit::NoneReachedIt);
    assert_says(&verdict, &["passed", "pixels checked", "worst shift", "would change nothing"]);
}

/// The plan of a shallower view is put to a deeper one.
#[test]
fn a_picture_with_its_precision_lowered_fails() {
    let trials = [
        (Subject::gpu(EngineKind::Single), "1e6"),
        (Subject::gpu(EngineKind::Double), "1e13"),
        (Subject::cpu(EngineKind::Mpfr), "1e18"),
        (Subject::cpu(EngineKind::Fixed), "1e33"),
    ];
    for (subject, zoom) in trials {
        let scene = Scene::new(VALLEY, zoom, 6000).sized(12, 9);
        let renderer = subject.renderer(&Scene::new(VALLEY, "1", 6000));
        let verdict = match verify(&renderer, &scene.frame, AMPLE, &Control::default()) {
            // A GPU's samples do not get as far as a verdict.
            Err(Error::Gpu(GpuError::WrongSamples { .. })) if subject.device == Device::Gpu => {
                continue;
            }
            verdict => verdict.unwrap(),
        };
        assert_eq!(verdict.outcome(), Outcome::Failed, "{subject:?}: {verdict}");
        assert_ne!(verdict.engine, subject.engine, "an engine judged itself");
    }
}

#[test]
fn pixels_wrongly_called_interior_fail() {
    let scene = Scene::new(VALLEY, "1e9", 2000).sized(16, 9);
    let renderer = FAST_PATH.renderer(&scene);
    let mut samples = scene.sample(&renderer).samples;
    samples[..16].fill(Sample::INTERIOR);
    let mut verifier = Verifier::new(&scene.frame);
    verifier.observe(&scene.points(&renderer), &samples);
    let verdict = verifier.conclude(&renderer, AMPLE, &Control::default()).unwrap();
    assert_eq!(verdict.outcome(), Outcome::Failed);
    assert_says(&verdict, &["escaped in only one"]);
}

#[test]
fn chaotic_pixels_near_the_limit_are_not_held_against_a_picture() {
    let scene = Scene::new(VALLEY, "1e14", 1400).sized(40, 25);
    let verdict = check(&FAST_PATH.renderer(&scene), &scene, AMPLE);
    assert!(verdict.tally.chaotic > 100 && verdict.tally.off <= 1, "{verdict}");
}

#[test]
fn undecided_pixels_are_counted_and_prove_nothing() {
    let scene = Scene::new(VALLEY, "1e14", 200).sized(16, 9);
    let verdict = check(&FAST_PATH.renderer(&scene), &scene, AMPLE);
    assert_eq!(verdict.outcome(), Outcome::Inconclusive(Doubt::Undecided));
    assert_says(&verdict, &["0 pixels checked", "144 of 144 pixels (100.0%) are undecided"]);
}

#[test]
fn a_picture_that_its_automatic_limit_left_undecided_does_not_pass() {
    let scene = Scene::new(VALLEY, "1e9", 400).sized(20, 12);
    let given = FAST_PATH.renderer(&scene);
    let plan = Plan { has_automatic_limit: true, ..given.plan().clone() };
    let automatic = Renderer::from_plan(plan, &given.job, &Control::default()).unwrap();
    let outcomes = [given, automatic].map(|renderer| check(&renderer, &scene, AMPLE).outcome());
    assert_eq!(outcomes, [Outcome::Passed, Outcome::Inconclusive(Doubt::Undecided)]);
}

#[test]
fn too_few_pixels_are_inconclusive() {
    let scene = Scene::new(VALLEY, "1e9", 2000).sized(4, 4);
    let verdict = check(&FAST_PATH.renderer(&scene), &scene, AMPLE);
    assert_eq!(
        (verdict.outcome(), verdict.passed()),
        (Outcome::Inconclusive(Doubt::TooFewPixels), false)
    );
    assert_says(&verdict, &["inconclusive", "too few"]);
}

#[test]
fn too_little_time_is_inconclusive() {
    // Deep inside a minibrot, each pixel takes the judge a million steps.
    let scene = Scene::new(MINIBROT, "1e34", 1_000_000).sized(16, 9);
    let verdict = check(&FAST_PATH.renderer(&scene), &scene, Duration::from_millis(1));
    assert_eq!(
        (verdict.outcome(), verdict.out_of_time),
        (Outcome::Inconclusive(Doubt::OutOfTime), true)
    );
    assert_says(&verdict, &["time ran out"]);
}

#[test]
fn it_says_how_much_a_higher_limit_would_change() {
    let [low, high] = [400, 6400].map(|limit| Scene::new(VALLEY, "1e9", limit).sized(20, 12));
    let unescaped =
        |scene: &Scene| scene.truths().iter().filter(|truth| truth.count.is_infinite()).count();
    let true_share = (unescaped(&low) - unescaped(&high)) as f64 / 240.0;
    let verdict = check(&FAST_PATH.renderer(&low), &low, AMPLE);
    let HigherLimit::Tried { limit: 6400, share } = verdict.higher_limit else {
        panic!("{verdict}")
    };
    assert!(verdict.passed() && share > 0.1 && (share - true_share).abs() < 0.01, "{verdict}");
}

#[test]
fn a_gpu_that_outruns_the_cpu_judges_in_fixed_point() {
    let scene = Scene::new(VALLEY, "1e6", 1000).sized(40, 25);
    let request = scene.request(choices(EngineChoice::Double, DeviceChoice::Auto));
    let renderer = plan(&request, &hardware_on(&MODEST_GPU)).0.unwrap();
    let verdict = check(&renderer, &scene, AMPLE);
    assert_eq!((verdict.engine, verdict.device), (EngineKind::Fixed, Device::Gpu));
    assert!(verdict.passed(), "{verdict}");
}

#[test]
fn a_cancelled_check_gives_no_verdict() {
    let scene = Scene::new(VALLEY, "1e9", 2000).sized(16, 9);
    let renderer = FAST_PATH.renderer(&scene);
    let (mut verifier, control) = (Verifier::new(&scene.frame), Control::default());
    verifier.observe(&scene.points(&renderer), &scene.sample(&renderer).samples);
    control.cancel();
    assert!(matches!(verifier.conclude(&renderer, AMPLE, &control), Err(Error::Cancelled)));
}
