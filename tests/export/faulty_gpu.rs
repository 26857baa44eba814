//! A faulty GPU gives the right picture and a notice, or an error and no picture.

use crate::common::mean_difference;
use crate::common::test_gpu::{Fault, TestGpu, VALLEY, WRONG_SAMPLES};
use crate::studio::{Studio, assert_says};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::Device;
use hadal::unsupported::error::{Error, GpuError, Result};
use hadal::unsupported::export::Still;
use hadal::unsupported::formats::Location;
use hadal::unsupported::formats::Samples;
use hadal::unsupported::render::{DeviceChoice, Hardware};
use hadal::unsupported::view::{Size, View};
use image::RgbImage;

fn still(studio: &Studio, zoom: &str, device: DeviceChoice) -> Still {
    let location = Location {
        iterations: Some(3000),
        ..View::new(VALLEY[0], VALLEY[1], zoom).unwrap().into()
    };
    let mut still = Still::new(location, Size { width: 96, height: 54 }, studio.path("a.png"));
    still.choices.device = device;
    still.samples = Samples::Fixed(2);
    still
}

/// The picture and the device that finished it, and what the user was told.
fn export(
    zoom: &str,
    device: DeviceChoice,
    hardware: &Hardware,
) -> (Result<(RgbImage, Device)>, String) {
    let (studio, control) = (Studio::new(), Control::default());
    let report = still(&studio, zoom, device).export(hardware, &control);
    assert_eq!(studio.names_in(".").len(), usize::from(report.is_ok()));
    let outcome = report.map(|report| (studio.picture("a.png").into_rgb8(), report.plan.device));
    (outcome, control.take_notices().join("\n"))
}

fn on_cpu(zoom: &str) -> (RgbImage, Device) {
    export(zoom, DeviceChoice::Cpu, &Hardware::default()).0.unwrap()
}

#[test]
fn wrong_samples_move_auto_to_the_cpu_and_fail_a_forced_gpu() {
    for (fault, zoom) in WRONG_SAMPLES {
        let hardware = TestGpu::with(fault).hardware();
        let (outcome, notices) = export(zoom, DeviceChoice::Auto, &hardware);
        assert!(outcome.unwrap() == on_cpu(zoom), "{fault:?}");
        assert_says(&notices, "samples");
        assert_says(&notices, "using the CPU");
        let forced = export(zoom, DeviceChoice::Gpu, &hardware).0.map(drop);
        assert!(
            matches!(&forced, Err(Error::Gpu(it)) if it.is_wrong_result()),
            "{fault:?}: {forced:?}"
        );
    }
}

#[test]
fn no_dropped_submission_changes_the_picture() {
    let sound = TestGpu::with(Fault::None);
    let expected = export("30", DeviceChoice::Gpu, &sound.hardware()).0.unwrap();
    let mut submissions = sound.submissions.lock().unwrap().len();
    // The self-test's, and those that sample, sum up and colour the last pass.
    for from_end in [None, Some(4), Some(3), Some(2)] {
        loop {
            let number = from_end.map_or(1, |from_end| submissions - from_end);
            let driver = TestGpu::with(Fault::DropsSubmission(number));
            let (outcome, notices) = export("30", DeviceChoice::Gpu, &driver.hardware());
            assert!(outcome.unwrap() == expected, "submission {number}");
            let made = driver.submissions.lock().unwrap().len();
            if made >= number + 2 {
                assert_says(&notices, "dropped a submission");
                driver.assert_reopened_after_release();
                break;
            }
            // Submissions are sized by time, and this run needed fewer.
            submissions = made;
        }
    }
}

#[test]
fn wrong_colours_move_auto_to_the_cpu_and_fail_a_forced_gpu() {
    // The first fault spoils each pass, and the second only those after the first.
    for (from, to) in [("sum.r", "sum.b"), ("before[1]", "0.0")] {
        let hardware = TestGpu::with(Fault::Rewrites { shader: "accumulate", from, to }).hardware();
        let forced = export("30", DeviceChoice::Gpu, &hardware).0.map(drop);
        assert!(
            matches!(forced, Err(Error::Gpu(GpuError::WrongColours { .. }))),
            "{from}: {forced:?}"
        );
        let (outcome, notices) = export("30", DeviceChoice::Auto, &hardware);
        assert!(outcome.unwrap() == on_cpu("30"), "{from}");
        assert_says(&notices, "using the CPU");
    }
}

#[test]
fn an_error_in_the_colour_shader_is_reported() {
    let hardware = TestGpu::with(Fault::RefusesColourShaders).hardware();
    let forced = export("30", DeviceChoice::Gpu, &hardware).0.map(drop);
    assert!(matches!(forced, Err(Error::Gpu(GpuError::Refused(_)))), "{forced:?}");
    let (outcome, notices) = export("30", DeviceChoice::Auto, &hardware);
    let (picture, device) = outcome.unwrap();
    assert!(device == Device::Cpu && mean_difference(&picture, &on_cpu("30").0) < 1.0);
    assert_says(&notices, "refused the work");
}

#[test]
fn a_job_that_was_planned_for_the_gpu_keeps_its_fallback_and_none_of_the_gpus_bands() {
    let (studio, control, (fault, zoom)) = (Studio::new(), Control::default(), WRONG_SAMPLES[1]);
    let shard = |number| Still {
        shard: Some(format!("{number}/2").parse().unwrap()),
        ..still(&studio, zoom, DeviceChoice::Auto)
    };
    let export =
        |number, fault| shard(number).export(&TestGpu::with(fault).hardware(), &control).unwrap();
    let first = export(1, Fault::None);
    assert_eq!(first.plan.device, Device::Gpu);
    std::fs::remove_file(studio.path("a.png.parts/000002.part")).unwrap();
    let resumed = export(1, fault);
    assert_eq!((resumed.plan.device, resumed.parts_rendered), (Device::Cpu, first.parts_rendered));
    assert_eq!(export(2, Fault::FailsSelfTest).plan.device, Device::Cpu);
    studio.run("assemble a.png", 0);
    assert!(mean_difference(&studio.picture("a.png").into_rgb8(), &on_cpu(zoom).0) < 2.0);
}
