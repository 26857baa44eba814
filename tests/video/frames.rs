//! What the frames look like.

use crate::common::mean_difference;
use crate::{film, film_with, hadal, place, renderer, succeed, video};
use hadal::unsupported::colour::{
    Blend, Colouring, Curve, FixedTransfer, Gradient, Palette, Srgb, Transfer,
};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Task, direct::rung_for};
use hadal::unsupported::export::Video;
use hadal::unsupported::export::video::{Codec, Look, Pace, Tier, Waypoint, Zoom};
use hadal::unsupported::render::{DeviceChoice, EngineChoice, Hardware};
use hadal::unsupported::view::Stretch;
use tempfile::tempdir;

/// Against `hadal render --samples 16`, in 8-bit levels averaged over a frame.
const TOLERANCE: f64 = 8.0;
/// A still fits the colour scale to its own view, where a video glides between a few fits.
const GLIDING_TOLERANCE: f64 = 12.0;

fn fixed_colours() -> Colouring {
    let transfer = Transfer::Fixed(FixedTransfer { curve: Curve::Log, ..FixedTransfer::default() });
    Colouring { density: 400.0, ..Colouring::classic() }.with_transfer(transfer)
}

/// Films a turned dive, and gives how far some of its frames are from `hadal render`. The last of
/// them is the video's last.
fn differences_from_stills(colouring: Colouring, flip: bool, stretch: Stretch) -> Vec<f64> {
    let folder = tempdir().unwrap();
    let run = |words: &str| succeed(&mut hadal(folder.path(), &format!("{words} --size 128x72")));
    let open = |name: &str| image::open(folder.path().join(name)).unwrap().into_rgb8();
    let mut location = place("seahorses");
    (location.view.rotation, location.view.flip, location.colouring) =
        (20.0, flip, Some(colouring));
    location.view.stretch = stretch;
    std::fs::write(folder.path().join("place.toml"), location.to_toml()).unwrap();
    run("video place.toml -o dive.png --seconds 2.5 --rotate -100");
    let compare = |index: u32| {
        // Each frame holds its own location, and the last is the one that was asked for.
        let frame = format!("dive-{:05}.png", index + 1);
        let view = if index == 149 { "place.toml" } else { &frame };
        run(&format!("render {view} -o still.png --samples 16 --force"));
        let (still, neighbour) = (open("still.png"), format!("dive-{index:05}.png"));
        assert!(index != 100 || mean_difference(&open(&neighbour), &still) > GLIDING_TOLERANCE);
        mean_difference(&open(&frame), &still)
    };
    [0, 20, 41, 66, 100, 101, 125, 149].map(compare).into()
}

#[test]
fn with_a_fixed_transfer_every_frame_matches_hadal_render() {
    let found = differences_from_stills(fixed_colours(), true, Stretch::NONE);
    assert!(found.iter().all(|difference| *difference < TOLERANCE), "{found:?}");
}

#[test]
fn with_a_fitted_look_the_last_frame_matches_and_the_others_come_near() {
    let found = differences_from_stills(Colouring::default(), false, Stretch::NONE);
    assert!(found.iter().all(|difference| *difference < GLIDING_TOLERANCE), "{found:?}");
    assert!(found[found.len() - 1] < TOLERANCE, "{found:?}");
}

#[test]
fn a_stretched_dive_matches_hadal_render_with_its_light() {
    let stretch = Stretch { ratio: 3.0, angle: 50.0 };
    let found = differences_from_stills(Colouring::default(), true, stretch);
    // More of this view is fine detail, where two sets of samples differ most.
    assert!(found.iter().all(|difference| *difference < GLIDING_TOLERANCE), "{found:?}");
}

#[test]
fn the_centre_and_the_corners_are_as_true_as_the_rest() {
    let folder = tempdir().unwrap();
    // With odd sides, one pixel lies on the very target.
    let flags = "--size 129x73 --samples 16 --look classic";
    succeed(&mut hadal(folder.path(), &format!("render seahorses -o still.png {flags}")));
    let words = format!("video seahorses -o dive.png --seconds 1 --fps 1 {flags}");
    succeed(&mut hadal(folder.path(), &words));
    let open = |name: &str| image::open(folder.path().join(name)).unwrap();
    let (still, frame) = (open("still.png"), open("dive-00001.png"));
    for (x, y, side) in [(63, 35, 3), (60, 32, 9), (0, 0, 9), (120, 0, 9), (0, 64, 9), (120, 64, 9)]
    {
        let [ours, theirs] = [&frame, &still].map(|it| it.crop_imm(x, y, side, side).into_rgb8());
        let difference = mean_difference(&ours, &theirs);
        assert!(difference < 1.5 * TOLERANCE, "at {x}, {y}: {difference}");
    }
}

/// So slow a dive hardly changes from frame to frame, and anything sudden stands out. It looks at
/// the frames around the first that shows each of these full `strips`, and the first that does not.
fn assert_steady_where_strips_change(request: &Video, strips: &[u32]) {
    let video = renderer(request, &Hardware::default());
    let shown = |index| video.geometry(index).strips(Tier::Full);
    let all = Vec::from_iter(0..request.frames());
    for &strip in strips {
        let comes = all.partition_point(|&index| shown(index).start > strip) as u32;
        let goes = all.partition_point(|&index| shown(index).end > strip) as u32;
        for index in [comes, goes] {
            let pictures = film_with(&video, index - 3..index + 4, &Control::default());
            let steps: Vec<f64> =
                pictures.windows(2).map(|it| mean_difference(&it[0], &it[1])).collect();
            let (before, after) = (steps[0], steps[5]);
            assert!(before > 0.0 && before < 1.0, "strip {strip}: {steps:?}");
            assert!(steps.iter().all(|it| *it < 1.25 * before.max(after)), "{strip}: {steps:?}");
        }
    }
}

#[test]
fn nothing_pops_or_flickers_where_the_strips_change() {
    let mut request = video(place("seahorses"), "96x54", 20_000);
    request.direction.turn = 300.0;
    assert_steady_where_strips_change(&request, &[33, 27, 21]);
}

#[test]
fn nothing_pops_where_the_engine_changes() {
    let mut request = video(place("seahorses"), "64x36", 20_000);
    (request.choices.engine, request.choices.device) = (EngineChoice::Direct, DeviceChoice::Gpu);
    request.location.iterations = Some(1000);
    let map = request.map().unwrap();
    let rung = |number| {
        let frame = map.frame_around(Tier::Full, number);
        let reference = frame.view.centre.clone();
        rung_for(&Task {
            reference,
            pitch: frame.pitch(),
            iterations: 1000,
            detail: true,
            julia: None,
        })
    };
    let first_double = (0..38).rev().find(|&number| rung(number) != rung(38)).unwrap();
    assert_steady_where_strips_change(&request, &[first_double]);
}

#[test]
fn sharpness_does_not_pulse_with_the_doublings() {
    // Six frames to a doubling, in a place that is detailed all over.
    let mut request = video(place("seahorses"), "160x90", 75);
    (request.direction.from, request.direction.pace) = ("1e3".parse().ok(), Pace::Even);
    request.location.colouring = Some(fixed_colours());
    let frames = film(&request, &Hardware::default(), 18..54);
    let sharpness = frames.iter().map(|it| mean_difference(&it[3..], &it[..it.len() - 3]).ln());
    let sharpness = Vec::from_iter(sharpness);
    // The part that repeats with each doubling, once the trend is taken out.
    let wave = |phase: f64| {
        let change = |(at, pair): (usize, &[f64])| {
            (pair[1] - pair[0]) * (at as f64 * std::f64::consts::TAU / 6.0 + phase).sin()
        };
        2.0 * sharpness[..31].windows(2).enumerate().map(change).sum::<f64>() / 30.0
    };
    let pulse = wave(0.0).hypot(wave(std::f64::consts::FRAC_PI_2));
    assert!(pulse < 0.02, "{pulse}: {sharpness:?}");
}

#[test]
fn the_shutter_averages_the_moments_of_a_frame_in_linear_light() {
    let moving = |fps: f64, shutter: f64| {
        let mut request = video(place("seahorses"), "96x54", 1);
        (request.fps, request.seconds, request.direction.shutter) = (fps, Some(3.0), shutter);
        let end = Waypoint {
            time: 3.0,
            zoom: "5e3".parse().ok().map(Zoom::At),
            rotation: Some(60.0),
            ..Waypoint::default()
        };
        (request.direction.from, request.direction.timeline.waypoints) =
            ("1e3".parse().ok(), vec![end]);
        request.location.colouring = Some(fixed_colours());
        request
    };
    let hardware = Hardware::default();
    let [sharp, blurred] = [0.0, 1.0].map(|it| film(&moving(8.0, it), &hardware, 12..13).remove(0));
    let moments = film(&moving(72.0, 0.0), &hardware, 104..113);
    let mean = |at: usize| {
        let light = moments.iter().map(|it| Srgb([it[at]; 3]).to_linear()[0]).sum::<f32>() / 9.0;
        Srgb::from_linear([light; 3]).0[0]
    };
    let truth = Vec::from_iter((0..sharp.len()).map(mean));
    let [sharp, blurred] = [sharp, blurred].map(|it| mean_difference(&it, &truth));
    assert!(blurred < 0.3 && sharp > 10.0 * blurred, "{blurred} against {sharp}");
}

#[test]
fn the_shaders_and_the_cpu_make_the_same_frames() {
    let hardware = Hardware::default();
    // Integers give both devices the same samples.
    let mut request = video(place("seahorses"), "50x30", 200);
    (request.choices.engine, request.direction.turn) = (EngineChoice::Fixed, 400.0);
    (request.location.iterations, request.location.view.zoom) = (Some(200), "30".parse().unwrap());
    let next = Look::named("harlequin", Colouring::look("harlequin").unwrap());
    let fade = vec![Waypoint { time: 1.0, look: Some(next), ..Waypoint::default() }];
    let cases = [
        ("a.png", None, 4, 0.0, None, fade),
        ("a.mp4", None, 1, 0.7, Some(Colouring::flat(Palette::default())), vec![]),
        ("a.mov", Some(Codec::Prores), 16, 0.0, None, vec![]),
    ];
    for (name, codec, samples, shutter, colouring, waypoints) in cases {
        (request.output, request.codec, request.samples) = (name.into(), codec, samples);
        (request.direction.shutter, request.direction.timeline.waypoints) = (shutter, waypoints);
        request.location.colouring = colouring;
        let [cpu, gpu] = [DeviceChoice::Cpu, DeviceChoice::Gpu].map(|device| {
            request.choices.device = device;
            let bytes = film(&request, &hardware, 35..38).concat();
            let value =
                |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &it| 256 * sum + i32::from(it));
            Vec::from_iter(bytes.chunks(1 + usize::from(codec.is_some())).map(value))
        });
        let worst = cpu.iter().zip(&gpu).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(cpu.len() == gpu.len() && worst <= 1, "{name}: {worst} levels apart");
    }
}

#[test]
fn samples_that_stay_on_the_gpu_give_the_frames_of_the_cpu() {
    let mut request = video(place("crab"), "64x36", 60);
    // It has a signal for which points are followed again.
    request.location.colouring = Colouring::look("silk").ok();
    request.direction.from = "1e24".parse().ok();
    let [cpu, gpu] = [DeviceChoice::Cpu, DeviceChoice::Gpu].map(|device| {
        request.choices.device = device;
        film(&request, &Hardware::default(), 50..54).concat()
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
    let pixel_area = request.end().pitch().to_f64().powi(2);
    let area = picture.iter().step_by(3).map(dark).sum::<f64>() * pixel_area;
    // The set's area, as pixel counting has found it. Averaging sRGB bytes would add about 3%.
    assert!((area / 1.5066 - 1.0).abs() < 0.008, "{area}");
}

#[test]
fn every_depth_uses_much_of_the_palette() {
    let mut request = video(place("maelstrom"), "48x28", 12);
    request.location.colouring = Some(Colouring::flat(Palette::default()));
    for (index, picture) in film(&request, &Hardware::default(), 0..12).iter().enumerate() {
        let mut reds: Vec<u8> = picture.iter().step_by(3).copied().collect();
        reds.sort_unstable();
        assert!(reds[reds.len() * 9 / 10] - reds[reds.len() / 10] > 128, "frame {index}");
    }
}

#[test]
fn a_panned_frame_is_as_true_as_the_rest() {
    let folder = tempdir().unwrap();
    let run = |words: &str| succeed(&mut hadal(folder.path(), &format!("{words} --size 96x54")));
    let open = |name: &str| image::open(folder.path().join(name)).unwrap().into_rgb8();
    for pan in ["[0.7, -0.5]", "[-2, 1.5]"] {
        let timeline = format!("[[waypoint]]\ntime = 0\nzoom = 3e3\nrotation = 40\npan = {pan}");
        std::fs::write(folder.path().join("pan.toml"), timeline).unwrap();
        run("video seahorses -o a.png --seconds 2 --fps 1 --timeline pan.toml --force");
        run("render a-00001.png -o still.png --samples 16 --force");
        let difference = mean_difference(&open("a-00001.png"), &open("still.png"));
        assert!(difference < GLIDING_TOLERANCE, "{pan}: {difference}");
    }
}

#[test]
fn a_dive_that_ends_far_from_the_set_has_no_bands() {
    let folder = tempdir().unwrap();
    let place = "--re 0.4 --im 0.5 --zoom 1e5 --size 96x54 --look classic";
    succeed(&mut hadal(folder.path(), &format!("video {place} -o a.png --seconds 1 --fps 1")));
    succeed(&mut hadal(folder.path(), &format!("render {place} -o still.png --samples 4")));
    let open = |name: &str| image::open(folder.path().join(name)).unwrap().into_rgb8();
    let difference = mean_difference(&open("a-00001.png"), &open("still.png"));
    assert!(difference < 1.5, "{difference}");
}
