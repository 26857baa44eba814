//! A faulty GPU gives the right picture and a notice, or a failure in place of the picture.

use crate::common::test_gpu::{Fault, TestGpu, VALLEY, WRONG_SAMPLES};
use crate::driver::Driver;
use crate::picture::assert_shows_its_export;
use crate::{SMALL, at, lopsided};
use egui::{Key, Modifiers};
use hadal::unsupported::engine::Device;
use hadal::unsupported::formats::Location;
use hadal::unsupported::render::{Choices, DeviceChoice};
use std::sync::Arc;

fn open(gpu: &Arc<TestGpu>, location: Location, device: DeviceChoice) -> Driver {
    let mut driver =
        Driver::new(gpu.hardware(), location, Choices { device, ..Choices::default() }, SMALL);
    driver.session().antialias = false;
    driver
}

#[track_caller]
fn wait_for_notice(driver: &mut Driver, part: &str) {
    driver.until(part, |session| session.notices.current().iter().any(|it| it.text.contains(part)));
}

#[track_caller]
fn wait_for_failure(driver: &mut Driver, part: &str) {
    driver
        .until(part, |session| session.report.failure.as_ref().is_some_and(|it| it.contains(part)));
}

#[test]
fn wrong_samples_move_auto_to_the_cpu_and_fail_a_forced_gpu() {
    for (fault, zoom) in WRONG_SAMPLES {
        let (gpu, location) = (TestGpu::with(fault), at(VALLEY[0], VALLEY[1], zoom));
        let mut driver = open(&gpu, location.clone(), DeviceChoice::Auto);
        wait_for_notice(&mut driver, "using the CPU");
        assert_shows_its_export(&mut driver);
        driver.wheel(1.0);
        driver.settle();
        assert_eq!(driver.session().report.plan.as_ref().unwrap().device, Device::Cpu);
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
