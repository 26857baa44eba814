//! A faulty GPU gives the right video and a notice, or an error.

use crate::common::test_gpu::{Fault, TestGpu, VALLEY, WRONG_SAMPLES};
use crate::common::{mean_difference, names_in};
use crate::video;
use hadal::unsupported::control::Control;
use hadal::unsupported::error::{Error, GpuError, Result};
use hadal::unsupported::formats::Location;
use hadal::unsupported::render::{DeviceChoice, EngineChoice, Hardware};
use hadal::unsupported::view::View;

/// The bytes of all the frames, and what the user was told.
fn export(zoom: &str, device: DeviceChoice, hardware: &Hardware) -> (Result<Vec<u8>>, String) {
    let (folder, control) = (tempfile::tempdir().unwrap(), Control::default());
    let location = Location {
        iterations: Some(3000),
        ..View::new(VALLEY[0], VALLEY[1], zoom).unwrap().into()
    };
    let mut request = video(location, "32x18", 8);
    (request.choices.engine, request.choices.device) = (EngineChoice::Perturbation, device);
    request.output = folder.path().join("dive.png");
    let frame =
        |name: String| image::open(folder.path().join(name)).unwrap().into_rgb8().into_raw();
    let frames = request
        .export(hardware, &control)
        .map(|_| names_in(folder.path()).into_iter().flat_map(frame).collect());
    (frames, control.take_notices().join("\n"))
}

fn on_cpu(zoom: &str) -> Vec<u8> {
    export(zoom, DeviceChoice::Cpu, &Hardware::default()).0.unwrap()
}

/// Limbs and the skip table matter only part of the way down, after frames have been written.
#[test]
fn wrong_samples_move_auto_to_the_cpu_and_fail_a_forced_gpu() {
    for (fault, zoom) in WRONG_SAMPLES {
        let hardware = TestGpu::with(fault).hardware();
        let (frames, notices) = export(zoom, DeviceChoice::Auto, &hardware);
        assert!(frames.unwrap() == on_cpu(zoom), "{fault:?}");
        assert!(notices.contains("samples") && notices.contains("using the CPU"), "{notices}");
        let forced = export(zoom, DeviceChoice::Gpu, &hardware).0.map(drop);
        assert!(
            matches!(&forced, Err(Error::Gpu(it)) if it.is_wrong_result()),
            "{fault:?}: {forced:?}"
        );
    }
}

#[test]
fn the_strips_of_a_gpu_that_proves_wrong_are_not_kept() {
    let (fault, zoom) = WRONG_SAMPLES[WRONG_SAMPLES.len() - 1];
    let (folder, view) =
        (tempfile::tempdir().unwrap(), View::new(VALLEY[0], VALLEY[1], zoom).unwrap());
    let mut request = video(Location { iterations: Some(3000), ..view.into() }, "32x18", 8);
    (request.choices.engine, request.choices.device) =
        (EngineChoice::Perturbation, DeviceChoice::Gpu);
    (request.output, request.strips) = (folder.path().join("a.png"), Some(folder.path().join("s")));
    let outcome = request.export(&TestGpu::with(fault).hardware(), &Control::default());
    assert!(matches!(outcome, Err(Error::Gpu(it)) if it.is_wrong_result()));
    assert_eq!(names_in(&folder.path().join("s")), ["coarse", "survey"]);
}

#[test]
fn no_dropped_submission_changes_a_frame() {
    let sound = TestGpu::with(Fault::None);
    let expected = export("1e3", DeviceChoice::Gpu, &sound.hardware()).0.unwrap();
    let submissions = sound.submissions.lock().unwrap().len();
    for number in submissions / 2..submissions / 2 + 3 {
        let driver = TestGpu::with(Fault::DropsSubmission(number));
        let (frames, notices) = export("1e3", DeviceChoice::Gpu, &driver.hardware());
        assert!(frames.unwrap() == expected, "submission {number}");
        assert!(
            notices.contains("dropped a submission") && notices.contains("restarted"),
            "{notices}"
        );
        driver.assert_reopened_after_release();
    }
}

#[test]
fn a_fault_in_any_of_the_videos_own_shaders_is_caught() {
    let expected = on_cpu("30");
    for (shader, from, to) in [
        ("video/pack", "= count.x;", "= count.x + 1u;"),
        ("video/pack", "band.factors", "band.factors * 2.0"),
        ("video/rings", "packed_colour(colour)", "packed_colour(colour.bgr)"),
        ("video/resample", "turns_of(place)", "turns_of(place.yx)"),
        ("video/pixels", "255.0 *", "240.0 *"),
    ] {
        let hardware = TestGpu::with(Fault::Rewrites { shader, from, to }).hardware();
        let forced = export("30", DeviceChoice::Gpu, &hardware).0.map(drop);
        assert!(
            matches!(&forced, Err(Error::Gpu(fault)) if fault.is_wrong_result()),
            "{to}: {forced:?}"
        );
        let (frames, notices) = export("30", DeviceChoice::Auto, &hardware);
        assert!(
            frames.unwrap() == expected && notices.contains("using the CPU"),
            "{to}: {notices}"
        );
    }
}

#[test]
fn an_error_in_the_frame_shader_is_reported() {
    let forced =
        export("1e3", DeviceChoice::Gpu, &TestGpu::with(Fault::RefusesColourShaders).hardware()).0;
    assert!(matches!(forced, Err(Error::Gpu(GpuError::Refused(_)))));
}

#[test]
fn strips_that_the_gpu_cannot_hold_are_resampled_on_the_cpu() {
    let small = wgpu::Limits { max_storage_buffer_binding_size: 1 << 15, ..Default::default() };
    let (frames, notices) = export("1e3", DeviceChoice::Gpu, &TestGpu::within(small).hardware());
    assert!(notices.contains("cannot hold the strips"), "{notices}");
    assert!(mean_difference(&frames.unwrap(), &on_cpu("1e3")) < 1.0);
}
