//! The cross-check, what is remembered of an adapter, pacing and priorities.

use crate::assert_says;
use crate::common::test_gpu::{Fault, TestGpu, WRONG_SAMPLES};
use crate::scene::{SCENES, Scene, VALLEY, sample};
use crate::subject::{Subject, choices, hardware, plan};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Device, EngineKind};
use hadal::unsupported::error::{Error, GpuError};
use hadal::unsupported::priority::Priority;
use hadal::unsupported::render::{
    AdapterRecords, DeviceChoice, EngineChoice, Hardware, Renderer, Scheduler,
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
            assert_eq!(renderer.scheduler.totals().cross_checked > 0, is_checked, "{scene}");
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
    let job = Scheduler::new(&hardware(), request.choices);
    for _ in 0..20 {
        // A plan's first points are always checked, however fast the device.
        let renderer = Renderer::in_job(&job, &request, None, &control).unwrap();
        renderer.sample(&points, &control).unwrap();
    }
    assert_eq!(job.totals().cross_checked, 160);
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

#[test]
fn stored_records_open_and_hold_for_their_own_driver_only() {
    let mut info = hardware().gpu().unwrap().abilities.info.clone();
    (info.name, info.backend, info.driver) =
        ("Example GPU".into(), wgpu::Backend::Vulkan, "Example".into());
    for (format, threads, longest) in [(1, None, None), (2, Some(60.0), Some(12))] {
        let records = AdapterRecords::new(Some(format!("tests/fixtures/adapters-{format}").into()));
        let found = ["1.2", "1.3"].map(|version| {
            let record =
                records.get(&wgpu::AdapterInfo { driver_info: version.into(), ..info.clone() });
            (record.faster_in_f64, record.gave_wrong_samples, record.longest_submission_ms)
        });
        assert_eq!(found, [(Some(false), true, longest), (None, false, None)]);
        assert_eq!(records.usual_speeds().map(|it| it.threads_in_limbs), threads);
    }
}

#[test]
fn no_kernel_depends_on_overflow() {
    let (scene, subject) = (Scene::new(VALLEY, "1e2", 1000), Subject::gpu(EngineKind::Single));
    let hardware = TestGpu::with(Fault::HealsOverflow).hardware();
    scene.assert_matches(
        &scene.sample(&subject.renderer_for(&scene.request(subject.choices()), &hardware)),
    );
}

#[test]
fn waiting_for_the_display_does_not_shrink_the_passes() {
    let (scene, subject) = (
        Scene::new(["-1.768", "0"], "100", 1_000_000).sized(4, 4),
        Subject::gpu(EngineKind::Single),
    );
    let submissions = |fault| {
        let driver = TestGpu::with(fault);
        scene.sample(&subject.renderer_for(&scene.request(subject.choices()), &driver.hardware()));
        driver.submissions.lock().unwrap().len()
    };
    let (plain, held_up) = (
        submissions(Fault::None),
        submissions(Fault::WaitsBeforeSubmitting(Duration::from_millis(100))),
    );
    // Taken for the GPU's own time, the wait would make each submission 64 times shorter.
    assert!(held_up < 4 * plain, "{held_up} submissions against {plain}");
}

#[test]
fn a_panic_on_a_sound_device_is_a_bug_and_not_a_loss() {
    let gpu = TestGpu::with(Fault::None).hardware().gpu().unwrap();
    let draw = || gpu.faults.guarded::<()>(|| panic!("a bug"));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(draw)).is_err());
    assert!(!gpu.faults.is_lost());
}

/// The background job never ends, and would keep every core.
#[test]
fn the_window_goes_before_background_work() {
    let (hardware, subject) = (Hardware::default(), Subject::cpu(EngineKind::Mpfr));
    let renderer =
        |scene: &Scene| subject.renderer_for(&scene.request(subject.choices()), &hardware);
    let (endless, quick) =
        (Scene::new(["-0.1", "0"], "100", 1 << 40), Scene::new(VALLEY, "1e2", 1000));
    let (slow, window, background) = (renderer(&endless), renderer(&quick), Control::default());
    let draft = || window.sample(&quick.points(&window), &Control::new(Priority::Draft)).unwrap();
    let alone = draft();
    std::thread::scope(|scope| {
        scope.spawn(|| slow.sample(&endless.points(&slow), &background));
        std::thread::sleep(Duration::from_millis(100));
        assert_eq!(draft().samples, alone.samples);
        background.cancel();
    });

    let waits = || {
        (0..400)
            .filter(|_| {
                std::thread::sleep(Duration::from_millis(1));
                hardware.priorities.background_must_wait()
            })
            .count()
    };
    assert_eq!(waits(), 0);
    let _running = hardware.priorities.start(Priority::Draft);
    assert!(waits() > 200);
    // It is slowed, and never stopped.
    assert_eq!(sample(&window, &quick.points(&window)).samples, alone.samples);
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
