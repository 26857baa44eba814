//! GPUs that are lost, small or wrong. The picture is right, or there is an error that says why.

use crate::common::test_gpu::{Fault, TestGpu, hardware_on};
use crate::scene::{DENDRITE, Scene, VALLEY, sample};
use crate::subject::{Subject, choices, placement, plan};
use crate::{MODEST_GPU, assert_says};
use hadal::unsupported::cli::explain;
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Device, EngineKind, Tile};
use hadal::unsupported::error::{Error, Result};
use hadal::unsupported::gpu::{Abilities, Driver, Gpu, GpuOptions, Wgpu};
use hadal::unsupported::render::{DeviceChoice, EngineChoice, Hardware, Renderer};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use wgpu::{BufferDescriptor, BufferUsages, Limits, PollType};

fn own_gpu(limits: Limits) -> Hardware {
    TestGpu::within(limits).hardware()
}

fn start(
    scene: &Scene,
    engine: EngineChoice,
    device: DeviceChoice,
    hardware: &Hardware,
) -> (Result<Renderer>, String) {
    plan(&scene.request(choices(engine, device)), hardware)
}

#[track_caller]
fn assert_gpu_error<T>(outcome: Result<T>, parts: &[&str]) {
    match outcome.map(drop) {
        Err(error @ Error::Gpu(_)) => assert_says(explain(&error), parts),
        other => panic!("expected an error of the GPU, and got {other:?}"),
    }
}

/// Renders in six tiles, and destroys the device while each of the first `losses` is handed on.
fn render_losing(
    scene: &Scene,
    engine: EngineChoice,
    device: DeviceChoice,
    losses: usize,
) -> (Result<Tile>, String) {
    let (hardware, control) = (own_gpu(Limits::default()), Control::default());
    let renderer = plan(&scene.request(choices(engine, device)), &hardware).0.unwrap();
    assert_eq!(renderer.plan().device, Device::Gpu);
    let mut whole = Tile::default();
    let outcome =
        scene.points(&renderer).split(34).iter().enumerate().try_for_each(|(index, part)| {
            if (1..=losses).contains(&index) {
                hardware.gpu()?.device.destroy();
            }
            renderer.sample(part, &control).map(|tile| whole.append(tile))
        });
    (outcome.map(|()| whole), control.take_notices().join("\n"))
}

#[test]
fn a_lost_device_is_replaced() {
    let scene = Scene::new(VALLEY, "1e18", 3000);
    let (tile, notices) = render_losing(&scene, EngineChoice::Perturbation, DeviceChoice::Gpu, 1);
    scene.assert_matches(&tile.unwrap());
    assert_says(notices, &["device was lost", "restarted"]);
}

#[test]
fn a_device_that_is_lost_again_and_again_gives_way_to_the_cpu() {
    let scene = Scene::new(VALLEY, "1e2", 1000);
    let (tile, notices) = render_losing(&scene, EngineChoice::Direct, DeviceChoice::Auto, 4);
    scene.assert_matches(&tile.unwrap());
    assert_says(notices, &["restarted", "using the CPU"]);
}

#[test]
fn a_forced_device_that_is_lost_again_and_again_is_an_error() {
    let scene = Scene::new(VALLEY, "1e2", 1000);
    let (tile, _) = render_losing(&scene, EngineChoice::Direct, DeviceChoice::Gpu, 4);
    assert_gpu_error(tile, &["device was lost", "--device cpu"]);
}

#[test]
fn a_device_lost_with_work_in_flight_changes_no_sample() {
    let (scene, gpu) = (Scene::new(VALLEY, "1e2", 20_000).every(20), own_gpu(Limits::default()));
    let renderer = start(&scene, EngineChoice::Single, DeviceChoice::Gpu, &gpu).0.unwrap();
    let (points, control) = (scene.points(&renderer), Control::default());
    let undisturbed = sample(&renderer, &points).samples;
    std::thread::scope(|scope| {
        let saboteur = scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(20));
            gpu.gpu().unwrap().device.destroy();
        });
        let mut is_last = false;
        while !is_last {
            is_last = saboteur.is_finished();
            assert_eq!(renderer.sample(&points, &control).unwrap().samples, undisturbed);
        }
    });
    assert_says(control.take_notices().join("\n"), &["restarted"]);
}

#[test]
fn a_loss_is_known_while_another_thread_holds_its_announcement() {
    type Work = fn(&Arc<Gpu>) -> Result<()>;
    let failures: [Work; 4] = [
        |gpu| gpu.upload("seven", &[7u32]).map(drop),
        |gpu| gpu.submit(|_| Ok(())).map(drop),
        |gpu| gpu.faults.guarded(|| panic!("as egui does on a lost device")),
        |gpu| {
            let (usage, size) = (BufferUsages::COPY_DST, 4);
            let descriptor =
                BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            gpu.queue.write_buffer(&gpu.device.create_buffer(&descriptor), 0, &[7; 4]);
            gpu.faults.poll(PollType::Poll)
        },
    ];
    for failure in failures {
        let gpu = own_gpu(Limits::default()).gpu().unwrap();
        let ((hold, is_held), (release, is_released)) = (mpsc::channel(), mpsc::channel::<()>());
        // The poll that finds the loss calls this before it announces it.
        gpu.queue.on_submitted_work_done(move || {
            hold.send(()).unwrap();
            _ = is_released.recv();
        });
        gpu.device.destroy();
        let outcome = std::thread::scope(|scope| {
            let _release_at_the_end = release;
            scope.spawn(|| gpu.device.poll(PollType::wait_indefinitely()));
            is_held.recv().unwrap();
            assert!(!gpu.faults.is_lost());
            failure(&gpu)
        });
        assert_gpu_error(outcome, &["device was lost"]);
    }
}

#[test]
fn threads_take_turns_to_open_devices() {
    #[derive(Default)]
    struct OneAtATime(Mutex<()>);
    impl Driver for OneAtATime {
        fn abilities(&self, adapter: &wgpu::Adapter) -> Abilities {
            let _inside = self.0.try_lock().expect("no other device is being opened");
            std::thread::sleep(Duration::from_millis(100));
            Wgpu.abilities(adapter)
        }
    }
    let options = GpuOptions { driver: Arc::new(OneAtATime::default()), ..Default::default() };
    let open_use_and_close = || {
        let gpu = Gpu::open(options.clone()).unwrap();
        assert_eq!(gpu.read::<u32>(&gpu.upload("seven", &[7u32]).unwrap(), 1).unwrap(), [7]);
    };
    std::thread::scope(|scope| {
        for times in 1..=4 {
            scope.spawn(move || (0..times).for_each(|_| open_use_and_close()));
        }
    });
}

#[test]
fn a_buffer_that_cannot_be_allocated_is_an_error_and_the_device_lives_on() {
    assert_gpu_error(MODEST_GPU.buffer(1 << 40, BufferUsages::STORAGE), &["--device cpu"]);
    let buffer = MODEST_GPU.upload("seven", &[7u32]).unwrap();
    assert_eq!(MODEST_GPU.read::<u32>(&buffer, 1).unwrap(), [7]);
}

#[test]
fn work_moves_to_the_cpu_when_its_buffers_cannot_be_allocated() {
    let gpu = own_gpu(Limits { max_buffer_size: 2048, ..Limits::default() });
    let scene = Scene::new(VALLEY, "1e2", 1000);
    for engine in
        [EngineChoice::Auto, EngineChoice::Direct, EngineChoice::Perturbation, EngineChoice::Fixed]
    {
        let (renderer, notices) = start(&scene, engine, DeviceChoice::Auto, &gpu);
        let renderer = renderer.unwrap();
        assert_eq!(renderer.plan().device, Device::Cpu);
        assert_says(notices, &["using the CPU"]);
        scene.assert_matches(&scene.sample(&renderer));
        assert_gpu_error(start(&scene, engine, DeviceChoice::Gpu, &gpu).0, &["--device cpu"]);
    }
}

#[test]
fn the_default_limits_are_enough() {
    for (engine, zoom) in [(EngineChoice::Double, "1e6"), (EngineChoice::Perturbation, "1e18")] {
        let scene = Scene::new(VALLEY, zoom, 3000);
        let renderer =
            start(&scene, engine, DeviceChoice::Gpu, &hardware_on(&MODEST_GPU)).0.unwrap();
        scene.assert_matches(&scene.sample(&renderer));
    }
}

#[test]
fn a_frame_larger_than_a_binding_is_cut_to_fit() {
    let gpu = own_gpu(Limits { max_storage_buffer_binding_size: 1 << 16, ..Limits::default() });
    let scene = Scene::new(DENDRITE, "3", 50).sized(101, 67);
    let renderer = start(&scene, EngineChoice::Single, DeviceChoice::Gpu, &gpu).0.unwrap();
    assert!(renderer.capacity() < 101 * 67 / 2);
    scene.assert_matches(&scene.sample(&renderer));
}

/// At ¼ + ε every point follows the whole orbit, of about π/√ε steps.
fn follows_a_long_orbit(max_storage_buffer_binding_size: u64, re: &str, steps: u64) {
    let gpu = &own_gpu(Limits {
        max_storage_buffer_binding_size,
        max_storage_buffers_per_shader_stage: 12,
        ..Limits::default()
    });
    // No encoding holds a step in fewer than two f32.
    assert!(8 * steps > max_storage_buffer_binding_size);
    let scene = Scene::new([re, "0"], "1e24", 2 * steps).sized(3, 2);
    let renderer = start(&scene, EngineChoice::Perturbation, DeviceChoice::Gpu, gpu).0.unwrap();
    let tile = scene.sample(&renderer);
    assert!(tile.samples.iter().all(|sample| sample.count.abs_diff(steps) < 10), "{tile:?}");
    scene.assert_matches(&tile);
}

#[test]
fn an_orbit_may_be_larger_than_one_storage_binding() {
    follows_a_long_orbit(1 << 19, "0.250000002", 70_248);
}

#[test]
#[ignore = "takes half a gigabyte, and a minute on a software adapter"]
fn an_orbit_of_17_million_steps_fits_bindings_of_the_default_size() {
    follows_a_long_orbit(128 << 20, "0.250000000000034", 17_037_680);
}

#[test]
fn an_orbit_too_long_for_the_adapter_moves_to_the_cpu() {
    let gpu = own_gpu(Limits { max_storage_buffer_binding_size: 1 << 15, ..Limits::default() });
    let scene = Scene::new(["0.250000002", "0"], "1e24", 100_000).sized(3, 2);
    let (renderer, notices) = start(&scene, EngineChoice::Auto, DeviceChoice::Auto, &gpu);
    assert_says(notices, &["orbit is too long", "using the CPU"]);
    scene.assert_matches(&scene.sample(&renderer.unwrap()));
}

fn inexact_gpu() -> Hardware {
    TestGpu::with(Fault::FailsSelfTest).hardware()
}

#[test]
fn a_failed_self_test_moves_direct_to_integers_and_the_rest_to_the_cpu() {
    let gpu = inexact_gpu();
    let moves = [
        (EngineChoice::Direct, "1e9", (EngineKind::Fixed, Device::Gpu)),
        (EngineChoice::Auto, "3", (EngineKind::Perturbation, Device::Cpu)),
        (EngineChoice::Perturbation, "1e40", (EngineKind::Perturbation, Device::Cpu)),
    ];
    for (engine, zoom, moved) in moves {
        let scene = Scene::new(DENDRITE, zoom, 300);
        let (renderer, notices) = start(&scene, engine, DeviceChoice::Auto, &gpu);
        let renderer = renderer.unwrap();
        assert_eq!(placement(&renderer), moved);
        assert_says(notices, &["fails the floating-point self-test"]);
        scene.assert_matches(&scene.sample(&renderer));
    }
}

#[test]
fn after_a_failed_self_test_direct_still_ends_in_mpfr() {
    let scene = Scene::new(DENDRITE, "1e1100", 4000).every(900);
    let renderer =
        start(&scene, EngineChoice::Direct, DeviceChoice::Auto, &inexact_gpu()).0.unwrap();
    assert_eq!(placement(&renderer), (EngineKind::Mpfr, Device::Cpu));
    scene.assert_matches(&scene.sample(&renderer));
}

#[test]
fn floats_forced_onto_an_adapter_that_fails_the_self_test_are_refused() {
    let (scene, gpu) = (Scene::new(DENDRITE, "1e6", 300), inexact_gpu());
    let forced = |engine| start(&scene, engine, DeviceChoice::Gpu, &gpu).0;
    assert_gpu_error(forced(EngineChoice::Double), &["self-test", "--engine fixed"]);
    assert_gpu_error(forced(EngineChoice::Perturbation), &["self-test", "--device cpu"]);
}

#[test]
fn waiting_for_the_display_is_not_taken_for_the_gpus_own_time() {
    const WAIT: Duration = Duration::from_millis(50);
    let gpu = TestGpu::with(Fault::WaitsBeforeSubmitting(WAIT)).hardware().gpu().unwrap();
    let began = std::time::Instant::now();
    let (_, took) = gpu.submit(|commands| commands.timed(|_| ())).unwrap().wait_timed().unwrap();
    // However slow the machine, the wait and the pass do not overlap.
    assert!(took + WAIT <= began.elapsed());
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
fn a_panic_on_a_sound_device_is_a_bug_and_not_a_loss() {
    let gpu = TestGpu::with(Fault::None).hardware().gpu().unwrap();
    let draw = || gpu.faults.guarded::<()>(|| panic!("a bug"));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(draw)).is_err());
    assert!(!gpu.faults.is_lost());
}
