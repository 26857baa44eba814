//! A faulty GPU gives the right picture and a notice, or a failure in place of the picture.

use crate::common::test_gpu::{Fault, TestGpu, VALLEY, WRONG_SAMPLES};
use crate::driver::Acting;
use crate::driver::Driver;
use crate::picture::assert_shows_its_export;
use crate::{SMALL, at, lopsided};
use egui::{Key, Modifiers};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::Device;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::formats::Location;
use hadal::unsupported::gpu::{self, GpuOptions};
use hadal::unsupported::render::{AdapterRecords, Choices, DeviceChoice, Hardware, Plan};
use hadal::unsupported::view::View;
use std::sync::{Arc, Mutex};
use std::time::Duration;

fn open(gpu: &Arc<TestGpu>, location: Location, device: DeviceChoice) -> Driver {
    let mut driver =
        Driver::new(gpu.hardware(), location, Choices { device, ..Choices::default() }, SMALL);
    driver.apply(Action::SetAntialias(false));
    driver
}

#[track_caller]
fn wait_for_notice(driver: &mut Driver, part: &str) {
    driver
        .until(part, |session| session.notices().current().iter().any(|it| it.text.contains(part)));
}

#[track_caller]
fn wait_for_failure(driver: &mut Driver, part: &str) {
    driver.until(part, |session| {
        session.drawing().report().failure.as_ref().is_some_and(|it| it.contains(part))
    });
}

#[test]
fn wrong_samples_move_auto_to_the_cpu_and_fail_a_forced_gpu() {
    for (fault, zoom) in WRONG_SAMPLES {
        let gpu = TestGpu::with(fault);
        let location = at(VALLEY[0], VALLEY[1], zoom);
        let mut driver = open(&gpu, location.clone(), DeviceChoice::Auto);
        wait_for_notice(&mut driver, "using the CPU");
        assert_shows_its_export(&mut driver);
        driver.wheel(1.0);
        driver.settle();
        assert_eq!(driver.session().drawing().report().plan.as_ref().unwrap().device, Device::Cpu);
        wait_for_failure(&mut open(&gpu, location, DeviceChoice::Gpu), "samples");
    }
}

/// The first is the self-test's. The others sample, sum up or colour.
#[test]
fn no_dropped_submission_changes_the_picture() {
    for number in [1, 4, 5, 6] {
        let gpu = TestGpu::with(Fault::DropsSubmission(number));
        let mut driver = open(&gpu, lopsided(), DeviceChoice::Gpu);
        wait_for_notice(&mut driver, "opened again");
        assert_shows_its_export(&mut driver);
        gpu.assert_reopened_after_release();
    }
}

#[test]
fn an_error_in_the_colour_shader_is_shown() {
    let gpu = TestGpu::with(Fault::RefusesColourShaders);
    wait_for_failure(&mut open(&gpu, lopsided(), DeviceChoice::Cpu), "refused the work");
}

/// A fresh render of the same view would pass.
#[test]
fn v_checks_the_samples_that_are_on_screen() {
    for (fault, verdict) in [(Fault::None, "passed"), (Fault::MisplacesShownSamples, "failed")] {
        let mut driver = open(&TestGpu::with(fault), lopsided(), DeviceChoice::Cpu);
        driver.settle();
        driver.drag(egui::PointerButton::Primary, Modifiers::NONE, [[75.0, 45.0], [112.0, 22.0]]);
        driver.press(Modifiers::NONE, Key::V);
        wait_for_notice(&mut driver, &format!("verification {verdict}"));
    }
}

#[test]
fn wrong_colours_are_caught() {
    let from = "paint(sample, detail)";
    let to = "paint(sample, detail).bgr";
    let gpu = TestGpu::with(Fault::Rewrites { shader: "window/colour_blocks", from, to });
    wait_for_failure(&mut open(&gpu, lopsided(), DeviceChoice::Cpu), "colour");
}

/// A driver that panics when it first compiles the shader of this name.
struct Panicking(Mutex<Option<&'static str>>);

impl gpu::Driver for Panicking {
    unsafe fn compile(&self, device: &wgpu::Device, name: &str, wgsl: &str) -> wgpu::ShaderModule {
        let is_due = self.0.lock().unwrap().take_if(|doomed| *doomed == name).is_some();
        assert!(!is_due, "a planted bug");
        // SAFETY: the shader is unchanged.
        unsafe { gpu::Wgpu.compile(device, name, wgsl) }
    }
}

/// The shaders are compiled by the preparer, the sampler and the colouring thread.
#[test]
fn a_panic_in_any_thread_of_the_canvas_is_shown_and_drawing_again_recovers() {
    for shader in ["limbs/self_test", "summary", "window/colour_blocks"] {
        let options = GpuOptions {
            driver: Arc::new(Panicking(Mutex::new(Some(shader)))),
            ..GpuOptions::default()
        };
        let hardware = Hardware::new(options, AdapterRecords::new(None));
        let choices = Choices { device: DeviceChoice::Gpu, ..Choices::default() };
        let mut driver = Driver::new(hardware, lopsided(), choices, SMALL);
        driver.apply(Action::SetAntialias(false));
        wait_for_failure(&mut driver, "a planted bug");
        driver.press(Modifiers::NONE, Key::F5);
        assert_shows_its_export(&mut driver);
    }
}

/// A driver that compiles no engine's kernel for as long as someone holds its lock.
struct Slow(Arc<Mutex<()>>, Arc<TestGpu>);

impl gpu::Driver for Slow {
    fn abilities(&self, adapter: &wgpu::Adapter) -> gpu::Abilities {
        self.1.abilities(adapter)
    }

    unsafe fn compile(&self, device: &wgpu::Device, name: &str, wgsl: &str) -> wgpu::ShaderModule {
        drop((name == "runner/pass").then(|| self.0.lock()));
        // SAFETY: the shader is unchanged.
        unsafe { gpu::Wgpu.compile(device, name, wgsl) }
    }
}

#[test]
fn the_cpu_draws_and_follows_the_user_until_a_kernel_is_compiled() {
    let gate = Arc::new(Mutex::new(()));
    let driver = Arc::new(Slow(gate.clone(), TestGpu::with(Fault::None)));
    let options = GpuOptions { driver, ..GpuOptions::default() };
    let hardware = Hardware::new(options, AdapterRecords::new(None));
    // On a failure the gate must open before the window waits for its threads.
    let mut driver;
    let closed = gate.lock().unwrap();
    driver = Driver::new(hardware, lopsided(), Choices::default(), SMALL);
    driver.apply(Action::SetAntialias(false));
    let mut pitch = None;
    for _ in 0..2 {
        driver.until("a whole picture from the CPU", |session| {
            let report = session.drawing().report();
            let is_new = |plan: &Plan| plan.device == Device::Cpu && Some(plan.task.pitch) != pitch;
            let is_whole = report.fraction == 1.0 && report.stage.starts_with("compiling");
            is_whole && report.plan.as_ref().is_some_and(is_new)
        });
        pitch = driver.session().drawing().report().plan.as_ref().map(|plan| plan.task.pitch);
        driver.wheel(1.0);
    }
    drop(closed);
    assert_shows_its_export(&mut driver);
    assert_eq!(driver.session().drawing().report().plan.as_ref().unwrap().device, Device::Gpu);
}

#[test]
fn a_deep_orbit_goes_to_the_gpu_though_the_cpu_stands_in_for_the_pixels() {
    let gpu = TestGpu::with(Fault::None);
    let view = View::new("0", "1", "1e15000").unwrap();
    let location = Location { view, iterations: Some(50_000), ..lopsided() };
    let mut driver = Driver::new(gpu.hardware(), location, Choices::default(), SMALL);
    driver.until("a plan", |session| session.drawing().report().plan.is_some());
    assert!(gpu.compiled.lock().unwrap().iter().any(|name| name == "orbit/rows"));
}

/// Stands for a real adapter, which after a loss is away for so many openings. Meanwhile only the
/// software one is there.
struct Returning {
    openings: Mutex<usize>,
    away_for: usize,
}

impl gpu::Driver for Returning {
    fn abilities(&self, adapter: &wgpu::Adapter) -> gpu::Abilities {
        let mut abilities = gpu::Wgpu.abilities(adapter);
        let mut openings = self.openings.lock().unwrap();
        let (name, kind) = match (1..=self.away_for).contains(&*openings) {
            true => ("Slowpipe", wgpu::DeviceType::Cpu),
            false => ("Realforce", wgpu::DeviceType::DiscreteGpu),
        };
        abilities.info.name = name.into();
        abilities.info.device_type = kind;
        *openings += 1;
        abilities
    }
}

fn returning(away_for: usize, beside_window: bool) -> Hardware {
    let driver = Arc::new(Returning { openings: Mutex::new(0), away_for });
    let mut hardware = Hardware::new(
        GpuOptions { driver, beside_window, ..GpuOptions::default() },
        AdapterRecords::new(None),
    );
    if away_for == usize::MAX {
        hardware.reopening_patience = Duration::ZERO;
    }
    hardware
}

fn lose(gpu: &gpu::Gpu) {
    gpu.device.destroy();
    _ = gpu.faults.poll(wgpu::PollType::wait_indefinitely());
    assert!(gpu.faults.is_lost());
}

#[test]
fn a_gpu_that_comes_back_late_is_waited_for_and_software_never_quietly_replaces_it() {
    for (away_for, notice) in [
        (2, "has been opened again"),
        (
            usize::MAX,
            "Realforce was lost and did not return, so Slowpipe, a slow software adapter,",
        ),
    ] {
        let choices = Choices { device: DeviceChoice::Cpu, ..Choices::default() };
        let mut driver = Driver::new(returning(away_for, true), lopsided(), choices, SMALL);
        driver.apply(Action::SetAntialias(false));
        lose(driver.frame_loop.gpu());
        wait_for_notice(&mut driver, notice);
        assert_shows_its_export(&mut driver);
    }
    let without_window = returning(usize::MAX, false);
    lose(&without_window.gpu().unwrap());
    let refusal = without_window.reopen(&Control::default()).err().unwrap();
    assert!(refusal.to_string().contains("Realforce did not return"), "{refusal}");
}
