//! What only the fixed-point engine promises.

use crate::MODEST_GPU;
use crate::common::test_gpu::hardware_on;
use crate::scene::{DENDRITE, Scene, VALLEY};
use crate::subject::Subject;
use hadal::unsupported::engine::{EngineKind, Sample, Status};

const ON_CPU: Subject = Subject::cpu(EngineKind::Fixed);
const ON_GPU: Subject = Subject::gpu(EngineKind::Fixed);

fn samples(subject: Subject, scene: &Scene) -> Vec<Sample> {
    scene.sample(&subject.renderer(scene)).samples
}

/// Chaotic pixels included, where one different bit would change the count.
#[test]
fn every_device_gives_the_same_bits() {
    let scenes = [
        Scene::new(["-0.75", "0"], "0.01", 100).sized(64, 36),
        Scene::new(VALLEY, "1e3", 2000).turned(17.0, true).sized(32, 18),
        Scene::new(DENDRITE, "1e50", 300).sized(16, 9),
    ];
    for scene in &scenes {
        let on_cpu = samples(ON_CPU, scene);
        assert!(on_cpu.iter().filter(|sample| sample.is(Status::Escaped)).count() > 100);
        assert_eq!(samples(ON_GPU, scene), on_cpu, "{scene}");
        let with_detail = scene.sample(&ON_CPU.renderer_with_detail(scene));
        assert_eq!(with_detail.samples, on_cpu, "{scene}, with detail");
        let modest = hardware_on(&MODEST_GPU);
        let renderer = ON_GPU.renderer_for(&scene.request(ON_GPU.choices()), &modest);
        assert_eq!(scene.sample(&renderer).samples, on_cpu, "{scene}, without i64");
    }
}

#[test]
fn a_view_on_the_real_axis_is_its_own_mirror_image() {
    for (subject, height) in [(ON_CPU, 20), (ON_CPU, 21), (ON_GPU, 20), (ON_GPU, 21)] {
        let scene = Scene::new(["-1.7497", "0"], "3e2", 1000).sized(24, height);
        let samples = samples(subject, &scene);
        assert!(samples.iter().filter(|sample| sample.is(Status::Escaped)).count() > 100);
        assert!(samples.chunks(24).eq(samples.chunks(24).rev()), "{subject:?}, {height} rows");
    }
}

#[test]
fn it_reaches_well_beyond_2048_bits() {
    let scene = Scene::new(DENDRITE, "1e1052", 4000).every(900);
    scene.assert_matches(&scene.sample(&ON_CPU.renderer(&scene)));
}

#[test]
#[ignore = "a software adapter takes minutes to compile them"]
fn long_numbers_give_the_same_bits_on_the_gpu() {
    for zoom in ["1e140", "1e400", "1e1052"] {
        let scene = Scene::new(DENDRITE, zoom, 4000).every(360);
        let tile = scene.sample(&ON_GPU.renderer_with_detail(&scene));
        scene.assert_matches(&tile);
        assert_eq!(tile.samples, samples(ON_CPU, &scene), "{scene}");
    }
}
