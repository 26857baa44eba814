//! What the frames look like.

use crate::common::mean_difference;
use crate::{hadal, place, succeed, video};
use hadal::unsupported::colour::{
    Blend, Colouring, Curve, FixedTransfer, Gradient, Painter, Palette, Scale, Srgb, Transfer,
};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Task, direct::rung_for};
use hadal::unsupported::export::Video;
use hadal::unsupported::export::video::{FrameRenderer, Keyframes, VideoFrame};
use hadal::unsupported::render::{
    Attempt, DeviceChoice, EngineChoice, Hardware, Renderer, Request, Scheduler,
};
use std::ops::Range;
use tempfile::tempdir;

/// Against `hadal render --samples 16`, in 8-bit levels averaged over a frame.
const TOLERANCE: f64 = 8.0;
/// A still fits the colour scale to its own view, where a video glides between its keyframes'.
const GLIDING_TOLERANCE: f64 = 20.0;

fn renderer(request: &Video, hardware: &Hardware) -> FrameRenderer {
    let scheduler = Scheduler::new(hardware, request.choices);
    FrameRenderer::new(&request.settings().unwrap(), None, &scheduler, &Control::default()).unwrap()
}

fn frames_of(video: &FrameRenderer, frames: Range<u32>, control: &Control) -> Vec<VideoFrame> {
    let render = |attempt: Attempt<'_>| {
        let mut made = Vec::new();
        video.compositor(attempt)?.render(frames.clone(), &mut |frame| {
            made.push(frame);
            Ok(())
        })?;
        Ok(made)
    };
    video.as_ref().scheduler.run(control, render).unwrap()
}

/// Red, green and blue for each pixel of each frame.
fn film_with(video: &FrameRenderer, frames: Range<u32>, control: &Control) -> Vec<Vec<u8>> {
    let rgb =
        |frame: VideoFrame| frame.picture.iter().flat_map(|pixel| &pixel[..3]).copied().collect();
    frames_of(video, frames, control).into_iter().map(rgb).collect()
}

fn film(request: &Video, hardware: &Hardware, frames: Range<u32>) -> Vec<Vec<u8>> {
    let (video, control) = (renderer(request, hardware), Control::default());
    let pictures = film_with(&video, frames, &control);
    assert_eq!(control.take_notices(), [""; 0]);
    let totals = video.as_ref().scheduler.totals();
    assert_eq!(totals.cross_checked > 0, request.choices.device == DeviceChoice::Gpu);
    pictures
}

/// Films a turned and flipped dive, and gives how far some of its frames are from `hadal render`.
/// Each comes with whether it is a keyframe.
fn differences_from_stills(colouring: Colouring) -> Vec<(bool, f64)> {
    let folder = tempdir().unwrap();
    let run = |words: &str| succeed(&mut hadal(folder.path(), &format!("{words} --size 128x72")));
    let open = |name: &str| image::open(folder.path().join(name)).unwrap().into_rgb8();
    let mut request = video(place("seahorses"), "128x72", 90);
    (request.location.view.rotation, request.location.view.flip) = (20.0, true);
    (request.location.colouring, request.turn) = (Some(colouring), -100.0);
    std::fs::write(folder.path().join("place.toml"), request.location.to_toml()).unwrap();
    run("video place.toml -o dive.png --seconds 1.5 --rotate -100");

    let keyframes = Keyframes::new(request.settings().unwrap().dive(), request.samples);
    let [early, late] = [5, 14].map(|number| keyframes.all()[number].index);
    let compare = |index: u32| {
        // Each frame holds its own location, and the last is the one that was asked for.
        let frame = format!("dive-{:05}.png", index + 1);
        let view = if index == 89 { "place.toml" } else { &frame };
        run(&format!("render {view} -o still.png --samples 16 --force"));
        let (still, neighbour) = (open("still.png"), format!("dive-{index:05}.png"));
        assert!(index != late || mean_difference(&open(&neighbour), &still) > GLIDING_TOLERANCE);
        (keyframes.share(index) == 0.0, mean_difference(&open(&frame), &still))
    };
    [0, 12, early, early + 1, 40, late, late + 1, late + 2, 75, 89].map(compare).into()
}

#[test]
fn with_a_fixed_transfer_every_frame_matches_hadal_render() {
    let transfer = Transfer::Fixed(FixedTransfer { curve: Curve::Log, ..FixedTransfer::default() });
    let found = differences_from_stills(
        Colouring { density: 400.0, ..Colouring::classic() }.with_transfer(transfer),
    );
    assert!(found.iter().all(|(_, difference)| *difference < TOLERANCE), "{found:?}");
}

#[test]
fn with_a_fitted_transfer_keyframes_match_and_those_between_come_near() {
    let found = differences_from_stills(Colouring::classic());
    let limit = |is_keyframe| if is_keyframe { TOLERANCE } else { GLIDING_TOLERANCE };
    assert!(found.iter().all(|&(is_key, difference)| difference < limit(is_key)), "{found:?}");
}

/// So slow a dive hardly changes from frame to frame, and anything sudden stands out.
fn assert_steady_across_keyframes(request: &Video, crossings: &[usize]) {
    let (dive, control) = (renderer(request, &Hardware::default()), Control::default());
    for &number in crossings {
        let keyframe = dive.keyframes.all()[number];
        let pictures = film_with(&dive, keyframe.index - 3..keyframe.index + 4, &control);
        let steps: Vec<f64> =
            pictures.windows(2).map(|it| mean_difference(&it[0], &it[1])).collect();
        let (before, after) = (steps[0], steps[5]);
        assert!(before > 0.0 && before < 1.0, "{keyframe:?}: {steps:?}");
        assert!(
            steps.iter().all(|step| *step < 1.25 * before.max(after)),
            "{keyframe:?}: {steps:?}"
        );
    }
}

#[test]
fn nothing_pops_or_flickers_where_the_keyframes_change() {
    let mut request = video(place("crab"), "96x54", 100_000);
    request.turn = 300.0;
    assert_steady_across_keyframes(&request, &[3, 4, 5, 30, 60, 61]);
}

#[test]
fn nothing_pops_where_the_engine_changes() {
    let mut request = video(place("seahorses"), "64x36", 20_000);
    (request.choices.engine, request.choices.device) = (EngineChoice::Direct, DeviceChoice::Gpu);
    request.location.iterations = Some(1000);
    let settings = request.settings().unwrap();
    let keyframes = Keyframes::new(settings.dive(), settings.samples);
    let rung = |number| {
        let frame = keyframes.grid_frame(number);
        let reference = frame.view.centre.clone();
        rung_for(&Task { reference, pitch: frame.pitch(), iterations: 1000, detail: true })
    };
    let first_double = (0..keyframes.all().len()).find(|&at| rung(at) != rung(0)).unwrap();
    assert_steady_across_keyframes(&request, &[first_double - 1, first_double]);
}

#[test]
fn the_shader_and_the_cpu_make_the_same_frames() {
    let hardware = Hardware::default();
    // Integers give both devices the same samples.
    let mut request = video(place("seahorses"), "50x31", 200);
    (request.choices.engine, request.turn) = (EngineChoice::Fixed, 400.0);
    request.location.iterations = Some(200);
    for (samples, colouring) in [(4, None), (1, Some(Colouring::flat(Palette::default())))] {
        (request.samples, request.location.colouring) = (samples, colouring);
        let [cpu, gpu] = [DeviceChoice::Cpu, DeviceChoice::Gpu].map(|device| {
            request.choices.device = device;
            film(&request, &hardware, 25..45).concat()
        });
        let worst = cpu.iter().zip(&gpu).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(worst <= 1, "{samples} samples: {worst} levels apart");
    }
}

#[test]
fn samples_that_stay_on_the_gpu_give_the_frames_of_the_cpu() {
    let mut request = video(place("crab"), "64x36", 600);
    let [cpu, gpu] = [DeviceChoice::Cpu, DeviceChoice::Gpu].map(|device| {
        request.choices.device = device;
        film(&request, &Hardware::default(), 500..504).concat()
    });
    let difference = mean_difference(&cpu, &gpu);
    assert!(difference < 1.0, "{difference}");
}

#[test]
fn a_video_outlives_its_graphics_device() {
    let mut request = video(place("seahorses"), "48x28", 100);
    request.choices.device = DeviceChoice::Gpu;
    let (hardware, control) = (Hardware::default(), Control::default());
    let dive = renderer(&request, &hardware);
    let before = film_with(&dive, 20..24, &control);
    hardware.gpu().unwrap().device.destroy();
    assert!(film_with(&dive, 20..24, &control) == before);
    assert!(control.take_notices().concat().contains("the GPU was restarted"));
}

#[test]
fn edges_are_averaged_in_linear_light() {
    let mut request = video(place("whole-set"), "160x90", 1);
    let white = Palette::Custom(Gradient::even(vec![Srgb([255; 3]); 2], Blend::Oklab));
    (request.samples, request.location.colouring) = (16, Some(Colouring::flat(white)));
    let picture = film(&request, &Hardware::default(), 0..1).concat();
    let dark = |byte: &u8| 1.0 - f64::from(Srgb([*byte; 3]).to_linear()[0]);
    let pixel_area = request.settings().unwrap().end.pitch().to_f64().powi(2);
    let area = picture.iter().step_by(3).map(dark).sum::<f64>() * pixel_area;
    // The set's area, as pixel counting has found it. Averaging sRGB bytes would add about 3%.
    assert!((area / 1.5066 - 1.0).abs() < 0.008, "{area}");
}

#[test]
fn every_depth_uses_much_of_the_palette() {
    let mut request = video(place("maelstrom"), "48x28", 24);
    request.location.colouring = Some(Colouring::flat(Palette::default()));
    for (index, picture) in film(&request, &Hardware::default(), 0..24).iter().enumerate() {
        let mut reds: Vec<u8> = picture.iter().step_by(3).copied().collect();
        reds.sort_unstable();
        assert!(reds[reds.len() * 9 / 10] - reds[reds.len() / 10] > 128, "frame {index}");
    }
}

#[test]
fn a_place_keeps_its_colour_while_the_scale_follows_the_counts() {
    let mut request = video(place("seahorses"), "96x54", 1200);
    request.location.colouring = Some(Colouring::flat(Palette::default()));
    let (hardware, control) = (Hardware::default(), Control::default());
    let dive = renderer(&request, &hardware);
    let (mut steadied, mut refitted) = (0.0, 0.0);
    for number in 8..dive.keyframes.all().len() - 3 {
        let [now, later] = [number, number + 1].map(|at| dive.keyframes.all()[at].index);
        let frame = dive.keyframes.dive.frame(later);
        let renderer = Renderer::new(&Request::new(frame.clone()), &hardware, &control).unwrap();
        let tile = renderer.render(&frame, &control).unwrap();
        // The later frame's points, coloured as each of the two frames would colour them.
        let [now, later] = [now, later].map(|index| {
            let view = dive.keyframes.dive.frame(index);
            let scale = Scale::measure(&renderer, &view, &control).unwrap();
            let steadied = frames_of(&dive, index..index + 1, &control).remove(0).colouring;
            let colourings = [request.settings().unwrap().colouring, steadied];
            let bytes = |colouring| {
                let colours = Painter::new(colouring, &scale, view.size, false).paint_tile(&tile);
                colours.into_iter().flat_map(|colour| Srgb::from_linear(colour).0).collect()
            };
            colourings.iter().map(bytes).collect::<Vec<Vec<u8>>>()
        });
        refitted += mean_difference(&now[0], &later[0]);
        steadied += mean_difference(&now[1], &later[1]);
    }
    assert!(steadied < 0.7 * refitted, "{steadied} against {refitted}");
}
