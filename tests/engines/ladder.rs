//! The direct ladder's limits, and whole frames on both devices.

use crate::assert_says;
use crate::common::oracle::{MAX_SHIFT, Score, Truth};
use crate::scene::{DENDRITE, Scene, TIP, VALLEY, counts};
use crate::subject::{Subject, choices, hardware, placement, plan};
use hadal::unsupported::cli::explain;
use hadal::unsupported::engine::direct::RUNGS;
use hadal::unsupported::engine::{Device, EngineKind};
use hadal::unsupported::render::{Choices, DeviceChoice, EngineChoice};

/// A hair shallower than the rung's limit, and a hair deeper.
fn zooms_around(rung: usize) -> [String; 2] {
    [0.999, 1.001].map(|side| format!("{:e}", side * RUNGS[rung].deepest_zoom(1080)))
}

fn hands_over(rung: usize, engines: [EngineKind; 2]) {
    // Rounding is coarsest near the tip, where the numbers are largest.
    for centre in [VALLEY, DENDRITE, TIP] {
        for (zoom, engine) in zooms_around(rung).iter().zip(engines) {
            let scene = Scene::new(centre, zoom, 3000);
            let request = scene.request(choices(EngineChoice::Direct, DeviceChoice::Auto));
            let renderer = plan(&request, &hardware()).0.unwrap();
            let device = if engine == EngineKind::Mpfr { Device::Cpu } else { Device::Gpu };
            assert_eq!(placement(&renderer), (engine, device), "{scene}");
            let score = Score::new(counts(&scene.sample(&renderer)), scene.truths());
            assert!(score.checked > 100 && score.off == 0, "{engine} at {scene}: {score:?}");
        }
    }
}

#[test]
fn single_hands_over_to_double() {
    hands_over(0, [EngineKind::Single, EngineKind::Double]);
}

#[test]
fn double_hands_over_to_quad() {
    hands_over(1, [EngineKind::Double, EngineKind::Quad]);
}

#[test]
fn quad_hands_over_to_mpfr() {
    hands_over(2, [EngineKind::Quad, EngineKind::Mpfr]);
}

#[track_caller]
fn refusal(zoom: &str, choices: Choices) -> String {
    match plan(&Scene::new(DENDRITE, zoom, 100).request(choices), &hardware()).0 {
        Err(error) if error.is_bad_input() => explain(&error),
        other => panic!("{choices:?} at {zoom}: {:?}", other.map(|renderer| placement(&renderer))),
    }
}

#[test]
fn an_engine_forced_past_its_depth_is_refused_with_its_limit() {
    let limits = [("3.1e-5", "double"), ("3.6e-12", "quad"), ("5.2e-26", "mpfr")];
    for (rung, (limit, next)) in limits.into_iter().enumerate() {
        let kind = RUNGS[rung].kind;
        let message = refusal(&zooms_around(rung)[1], Subject::gpu(kind).choices());
        assert_says(message, &[&format!("the {kind} engine's limit"), limit, next]);
    }
    for subject in [Subject::gpu(EngineKind::Fixed), Subject::cpu(EngineKind::Fixed)] {
        assert_says(refusal("1e1060", subject.choices()), &["fixed engine's limit", "1e-1055"]);
    }
}

#[test]
fn an_engine_forced_onto_the_wrong_device_is_refused() {
    assert_says(refusal("1", Subject::cpu(EngineKind::Double).choices()), &["only on the GPU"]);
    assert_says(refusal("1", Subject::gpu(EngineKind::Mpfr).choices()), &["only on the CPU"]);
    let direct = choices(EngineChoice::Direct, DeviceChoice::Gpu);
    assert_says(refusal("1e30", direct), &["mpfr", "only on the CPU"]);
}

/// Rug is too slow for every pixel, so the CPU's own distances weigh the differences.
#[test]
fn whole_frames_agree_between_the_cpu_and_the_gpu() {
    let perturbation = Subject::gpu(EngineKind::Perturbation);
    let views = [
        ("30", 500, EngineKind::Single),
        ("1e9", 10_000, EngineKind::Double),
        ("1e14", 20_000, EngineKind::Quad),
    ];
    for (zoom, limit, rung) in views {
        let scene = Scene::new(VALLEY, zoom, limit).sized(64, 36);
        let tile =
            scene.sample(&Subject::cpu(EngineKind::Perturbation).renderer_with_detail(&scene));
        let on_cpu: Vec<Truth> = (counts(&tile).zip(&tile.details))
            .map(|(count, detail)| Truth {
                count,
                vector: detail.distance.map(f64::from),
                angle: 0.0,
            })
            .collect();
        for subject in [Subject::gpu(rung), perturbation, perturbation.with_f64()] {
            let score = Score::new(counts(&scene.sample(&subject.renderer(&scene))), &on_cpu);
            let agrees = score.checked > 1500 && score.off <= score.checked / 500;
            assert!(agrees, "{subject:?} at {scene} moves by over {MAX_SHIFT}: {score:?}");
        }
    }
}
