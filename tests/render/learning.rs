//! What `--device auto` learns of simulated devices, whose times come from counted work.

use crate::scene::{Scene, VALLEY};
use crate::subject::{choices, hardware, plan};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::Device;
use hadal::unsupported::gpu::{Abilities, Driver, GpuOptions, Wgpu};
use hadal::unsupported::render::{AdapterRecords, DeviceChoice, EngineChoice, Hardware, Renderer};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tempfile::{TempDir, tempdir};

/// Operations a second, far below and far above any processor's.
const SLOW: f64 = 1e8;
const FAST: f64 = 1e15;
const POSTER: u64 = 1 << 32;

#[derive(Default)]
struct Simulated {
    name: &'static str,
    rate: f64,
    watchdog: Option<Duration>,
    openings: AtomicU32,
    resets: AtomicU32,
    busy: Mutex<Duration>,
}

impl Driver for Simulated {
    fn abilities(&self, adapter: &wgpu::Adapter) -> Abilities {
        self.openings.fetch_add(1, Relaxed);
        let real = Wgpu.abilities(adapter);
        // The first guess at its speed comes from its kind, which must not be the real adapter's.
        let (driver, device_type) = (self.name.into(), wgpu::DeviceType::Cpu);
        let info = wgpu::AdapterInfo { driver, device_type, ..real.info };
        Abilities { info, features: wgpu::Features::empty(), outruns_cpu: None, ..real }
    }

    fn time(&self, device: &wgpu::Device, _: Duration, operations: f64) -> Duration {
        let time = Duration::from_secs_f64(operations / self.rate + 1e-8);
        *self.busy.lock().unwrap() += time;
        if self.watchdog.is_some_and(|patience| time > patience) {
            self.resets.fetch_add(1, Relaxed);
            device.destroy();
        }
        time
    }
}

fn device(name: &'static str, rate: f64) -> Arc<Simulated> {
    Arc::new(Simulated { name, rate, ..Default::default() })
}

/// As a new process would start a job of so many points.
fn start(driver: &Arc<Simulated>, home: &TempDir, device: DeviceChoice, points: u64) -> Renderer {
    let options = GpuOptions { driver: driver.clone(), ..GpuOptions::default() };
    let hardware = Hardware::new(options, AdapterRecords::new(Some(home.path().into())));
    let mut request = scene().request(choices(EngineChoice::Perturbation, device));
    request.workload = points;
    plan(&request, &hardware).0.unwrap()
}

fn scene() -> Scene {
    Scene::new(VALLEY, "1e18", 3000).sized(32, 18)
}

#[test]
fn auto_follows_what_it_measured_once_for_each_adapter() {
    let (home, slow, fast) = (tempdir().unwrap(), device("slow", SLOW), device("fast", FAST));
    let stored = || std::fs::read(home.path().join("adapters.json")).unwrap();
    let run = |driver, points| start(driver, &home, DeviceChoice::Auto, points);
    let mut tiles = Vec::new();
    for (driver, expected) in [(&slow, Device::Cpu), (&fast, Device::Gpu)] {
        let (first, learnt) = (run(driver, POSTER).plan().clone(), stored());
        assert_eq!(first.device, expected);
        assert_eq!((run(driver, POSTER).plan(), stored()), (&first, learnt));

        let openings = driver.openings.load(Relaxed);
        assert_eq!(run(driver, 100).plan().device, Device::Cpu);
        assert_eq!(driver.openings.load(Relaxed), openings, "a small job opens nothing");
        tiles.push(start(driver, &home, DeviceChoice::Gpu, POSTER).capacity());
    }
    assert!(tiles[0] * 100 < tiles[1], "{tiles:?}");
}

#[test]
fn a_short_watchdog_is_learnt_and_does_not_strike_again() {
    let (home, watchdog) = (tempdir().unwrap(), Some(Duration::from_millis(15)));
    let driver = Arc::new(Simulated { rate: 1e9, watchdog, ..Default::default() });
    let resets = [(); 2].map(|()| {
        let renderer = start(&driver, &home, DeviceChoice::Gpu, POSTER);
        let tile = renderer.sample(&scene().points(&renderer), &Default::default()).unwrap();
        scene().assert_matches(&tile);
        driver.resets.swap(0, Relaxed)
    });
    assert!(matches!(resets, [1 | 2, 0]), "{resets:?}");
}

/// Smaller tiles cannot shorten one slow pixel, so work must be cut by iterations too.
#[test]
fn slow_pixels_bring_no_submission_near_a_watchdog() {
    let patience = Duration::from_millis(200);
    let driver = Arc::new(Simulated { rate: 1e9, watchdog: Some(patience), ..Default::default() });
    let options = GpuOptions { driver: driver.clone(), ..GpuOptions::default() };
    let hardware = Hardware::new(options, AdapterRecords::new(None));
    let scene = Scene::new(["-1.768", "0"], "100", 4_000_000).sized(8, 8);
    let request = scene.request(choices(EngineChoice::Single, DeviceChoice::Gpu));
    scene.sample(&plan(&request, &hardware).0.unwrap());
    let busy = *driver.busy.lock().unwrap();
    assert!(busy > 2 * patience, "{busy:?}");
    assert_eq!(driver.resets.load(Relaxed), 0);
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
fn records_that_are_damaged_or_newer_are_kept_and_others_are_learnt_beside_them() {
    let info = hardware().gpu().unwrap().abilities.info.clone();
    for text in [r#"{"version": 9, "usual": null, "adapters": {}, "new": 1}"#, r#"{"version": 2, "#]
    {
        let home = tempdir().unwrap();
        let path = home.path().join("adapters.json");
        std::fs::write(&path, text).unwrap();
        let records = || AdapterRecords::new(Some(home.path().into()));
        let notices = [(); 2].map(|()| {
            let control = Control::default();
            records().update(&info, &control, |it| it.gave_wrong_samples = true).unwrap();
            control.take_notices().len()
        });
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        assert!(records().get(&info).gave_wrong_samples);
        assert_eq!(notices, [1, 0]);
    }
}
