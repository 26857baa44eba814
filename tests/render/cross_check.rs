//! A GPU that computes wrongly is caught, and a sound one is not.

use crate::assert_says;
use crate::common::test_gpu::{Fault, TestGpu, WRONG_SAMPLES};
use crate::scene::{SCENES, Scene, VALLEY, sample};
use crate::subject::{choices, hardware, plan};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Device, Escape, Tracing, Window};
use hadal::unsupported::error::{Error, GpuError};
use hadal::unsupported::render::{
    AdapterRecords, DeviceChoice, EngineChoice, Hardware, Job, Renderer, SampleRequest,
};
use std::time::Duration;

fn start(scene: &Scene, device: DeviceChoice, hardware: &Hardware) -> (Renderer, String) {
    let (renderer, notices) =
        plan(&scene.request(choices(EngineChoice::Perturbation, device)), hardware);
    (renderer.unwrap(), notices)
}

#[test]
fn a_sound_gpu_is_cross_checked_and_the_cpu_is_not() {
    for scene in SCENES.iter() {
        for (device, is_checked) in [(DeviceChoice::Gpu, true), (DeviceChoice::Cpu, false)] {
            let renderer = start(scene, device, &hardware()).0;
            scene.sample(&renderer);
            assert_eq!(renderer.job.totals().cross_checked > 0, is_checked, "{scene}");
        }
    }
}

/// No pixel of it is far enough from the set for its count to be compared by itself.
#[test]
fn a_wrong_gpu_is_caught_where_all_counts_are_chaotic() {
    let scene = Scene::new(VALLEY, "1e18", 3000).sized(4, 3);
    let renderer =
        start(&scene, DeviceChoice::Gpu, &TestGpu::with(Fault::CorruptsSkipTable).hardware()).0;
    let outcome = renderer.probe(&scene.frame, &Control::default());
    assert!(matches!(outcome, Err(Error::Gpu(GpuError::WrongSamples { .. }))), "{outcome:?}");
}

/// The explorer repeats its antialiasing samples after each change of colour.
#[test]
fn chaotic_points_that_are_sampled_again_and_again_do_not_condemn_a_sound_gpu() {
    let (scene, control) = (Scene::new(VALLEY, "1e9", 10_000).sized(64, 36), Control::default());
    let request = scene.request(choices(EngineChoice::Double, DeviceChoice::Gpu));
    let on_gpu = plan(&request, &hardware()).0.unwrap();
    let on_cpu = start(&scene, DeviceChoice::Cpu, &hardware()).0;
    let [claims, truths] =
        [&on_gpu, &on_cpu].map(|it| it.sample(&it.centres(&scene.frame), &control).unwrap());
    let higher: Vec<u32> = (0..)
        .zip(claims.samples.iter().zip(&truths.samples))
        .filter(|(_, (claim, truth))| truth.count > 0 && claim.count * 8 > truth.count * 9)
        .map(|(index, _)| index)
        .collect();
    assert!(higher.len() >= 8, "{higher:?}");
    let points = on_gpu.centres(&scene.frame).select(&higher[..8]);
    let job = Job::new(&hardware(), request.choices);
    for _ in 0..20 {
        // A plan's first points are always checked, however fast the device.
        let renderer = Renderer::in_job(&job, &request, None, &control).unwrap();
        renderer.sample(&points, &control).unwrap();
    }
    assert_eq!(job.totals().cross_checked, 160);
}

#[test]
fn a_wrong_trace_of_any_signal_is_caught() {
    let none = Tracing::default();
    let window = Tracing { window: Some(Window::default()), ..none };
    let spoiled = [
        (window, "trace.window ^= 0x4000u;"),
        (window, "trace.window ^= 0x40000000u;"),
        (Tracing { escape: Some(Escape::default()), ..none }, "trace.ending ^= 0x200u;"),
        (Tracing { escape: Some(Escape::default()), ..none }, "trace.ending ^= 0x40000000u;"),
        (Tracing { atom: true, ..none }, "trace.period += 1u;"),
        (Tracing { cycle: true, ..none }, "trace.period += 1u;"),
        (Tracing { cycle: true, ..none }, "trace.ending ^= 0x4000u;"),
    ];
    let scene = Scene::new(["-0.5", "0"], "1.8", 500).sized(32, 18);
    for (tracing, statement) in spoiled {
        let choices = choices(EngineChoice::Perturbation, DeviceChoice::Gpu);
        let request = SampleRequest { detail: true, tracing, ..scene.request(choices) };
        let render = |hardware: Hardware| {
            plan(&request, &hardware).0.unwrap().render(&scene.frame, &Control::default()).map(drop)
        };
        render(hardware()).unwrap();
        let outcome = render(TestGpu::with(Fault::SpoilsTraces(statement)).hardware());
        let is_caught = matches!(outcome, Err(Error::Gpu(GpuError::WrongSamples { .. })));
        assert!(is_caught, "{tracing:?} with {statement} gave {outcome:?}");
    }
}

#[test]
fn the_traces_of_a_sound_gpu_pass_however_sensitive_they_are() {
    let window = Some(Window { iterations: 2, stripes: Window::MAX_STRIPES, ..Window::default() });
    let tracing = Tracing { window, escape: Some(Escape::default()), atom: true, cycle: true };
    for scene in SCENES.iter() {
        let choices = choices(EngineChoice::Perturbation, DeviceChoice::Gpu);
        let request = SampleRequest { detail: true, tracing, ..scene.request(choices) };
        scene.sample(&plan(&request, &hardware()).0.unwrap());
    }
}

#[test]
fn an_adapter_that_gave_wrong_samples_is_avoided_by_later_runs() {
    let (home, (fault, zoom)) = (tempfile::tempdir().unwrap(), WRONG_SAMPLES[1]);
    let run = |fault, device| {
        let records = AdapterRecords::new(Some(home.path().join("hadal")));
        let scene = Scene::new(VALLEY, zoom, 2000).sized(32, 18);
        let (renderer, notices) =
            start(&scene, device, &TestGpu::with(fault).hardware_with(records));
        scene.assert_matches(&scene.sample(&renderer));
        (renderer.plan().device, notices)
    };
    assert_eq!(run(Fault::None, DeviceChoice::Auto), (Device::Gpu, String::new()));
    assert_eq!(run(fault, DeviceChoice::Auto).0, Device::Cpu);
    let (device, notices) = run(Fault::None, DeviceChoice::Auto);
    assert_eq!(device, Device::Cpu);
    assert_says(notices, &["given wrong samples before", "using the CPU"]);
    assert_eq!(run(Fault::None, DeviceChoice::Gpu).0, Device::Gpu);
}

/// As in `verify` on one core, or in a program that renders from a parallel iterator.
#[test]
fn the_gpu_can_be_sampled_from_every_thread_of_the_shared_pool_at_once() {
    let (sender, finished) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let scene = Scene::new(VALLEY, "1e2", 1000);
        let request = scene.request(choices(EngineChoice::Single, DeviceChoice::Gpu));
        let tiles = rayon::broadcast(|_| {
            let renderer = plan(&request, &hardware()).0.unwrap();
            sample(&renderer, &scene.points(&renderer))
        });
        tiles.iter().for_each(|tile| scene.assert_matches(tile));
        sender.send(()).unwrap();
    });
    finished.recv_timeout(Duration::from_secs(300)).expect("it neither deadlocks nor fails");
}
